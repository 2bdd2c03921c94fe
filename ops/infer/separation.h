// Splits a claim about several symbols into one about each, where that says the same.
#pragma once

#include <optional>
#include <vector>

#include "absl/functional/function_ref.h"
#include "dimsat/findings.h"
#include "dimsat/solver.h"

namespace dimsat::internal {

// Gives plain requirements that hold exactly where a claim about one symbol does.
using ReduceOne = absl::FunctionRef<std::vector<Requirement>(const Dim& symbol, Requirement need)>;

// The guess holds all symbols but one at sizes that work. It is tried on samples, and then proved.
std::optional<std::vector<Requirement>> Separate(Solver& solver, const Requirement& need,
                                                 ReduceOne reduce);

}  // namespace dimsat::internal
