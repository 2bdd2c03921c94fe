// Decides a problem in one symbol by trying all the values that can differ.
//
// Without products, such a term is eventually periodic: from some point on, it rises by the same
// amount over each period. So does a comparison, with a rise of 0. The cost follows the period,
// and not the nesting of quotients and extrema, which linear reasoning must split on.
#pragma once

#include <cstdint>

#include "search/problem.h"

namespace dimsat::internal {

// Gives up at once unless the first constraint is of that kind. It computes at most `steps` terms.
SearchResult TryOnePeriod(const Problem& problem, int64_t steps);

}  // namespace dimsat::internal
