#pragma once

#include "egraph/egraph.h"

namespace dimsat::internal {

// The values that `term` can take, from those of its operands. A predicate is 0 or 1.
ValueSet Analyze(const EGraph& graph, Id term);

// Summand by summand.
ValueSet ValuesOfSum(const EGraph& graph, const Polynomial& sum);

}  // namespace dimsat::internal
