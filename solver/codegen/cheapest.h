#pragma once

#include "dimsat/codegen.h"
#include "ladder/prover.h"

namespace dimsat::internal {

// See Solver::Cheapest. The symbols and functions of `expr` are declared.
Expr FindCheapest(Prover& prover, const Expr& expr, const Costs& costs);

}  // namespace dimsat::internal
