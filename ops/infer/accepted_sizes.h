// Reduces what the nodes demand, one by one, to the short list that a person would write.
#pragma once

#include <vector>

#include "dimsat/infer.h"

namespace dimsat::internal {

// Requirements that, under the assumptions of `solver`, hold exactly where all of `checks` do.
std::vector<Requirement> ReduceChecks(Solver& solver, const std::vector<Requirement>& checks,
                                      SmtAllowance* smt = nullptr);

// Drops each requirement that the others imply.
void DropImplied(Solver& solver, std::vector<Requirement>& all, SmtAllowance* smt = nullptr);

}  // namespace dimsat::internal
