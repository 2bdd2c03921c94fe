// Shortens a problem that has too many symbols for the Omega test, whose matrix is dense.
//
// A symbol that occurs only in a few comparisons, each time alone and with a coefficient of 1 or
// -1, is eliminated by pairing its lower bounds with its upper ones. That is exact over the
// integers, and it takes a chain, a ring or a star of any size apart in linear time.
#pragma once

#include <cstdint>

#include "search/problem.h"

namespace dimsat::internal {

// ReasonLinearly on what remains. A solution has values for the eliminated symbols too.
SearchResult ReasonAfterShortening(const Problem& problem, int64_t steps);

}  // namespace dimsat::internal
