// An expression in C, and the sizes of its intermediate results.
#pragma once

#include "absl/status/statusor.h"
#include "dimsat/codegen.h"
#include "ladder/prover.h"

namespace dimsat::internal {

// See the methods of Solver. The symbols and functions of `expr` are declared.
absl::StatusOr<CCode> WriteC(Prover& prover, const Expr& expr, const COptions& options);
bool FitsInt32(Prover& prover, const Expr& expr);

}  // namespace dimsat::internal
