// What requirements on other symbols ask of the input sizes. TopK of 2 among the `u <= n` elements
// that are not zero needs `u >= 2`, and so `n >= 2`.
#pragma once

#include <vector>

#include "context/symbol_table.h"
#include "dimsat/infer.h"

namespace dimsat::internal {

// Claims over the input symbols that follow from `checks`, each blamed on one of them. `solver` has
// assumed the checks and the bounds of the symbols.
std::vector<Requirement> ProjectOntoInputs(Solver& solver, const SymbolTable& symbols,
                                           const std::vector<Requirement>& checks);

}  // namespace dimsat::internal
