// Searches around sizes that a model refuses for ones that it accepts.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "dimsat/formulas.h"

namespace dimsat::internal {

// `conditions` give 1 where they hold, and `mentions` lists the symbols in each. Returns a few
// sizes that meet them all, closest to `sizes` first; none if the search fails.
std::vector<std::vector<int64_t>> NearestSizes(Formulas conditions,
                                               const std::vector<std::vector<size_t>>& mentions,
                                               std::span<const int64_t> sizes);

}  // namespace dimsat::internal
