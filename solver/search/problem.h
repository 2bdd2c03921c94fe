// What the searching rungs share: each looks for a binding at which some predicates all hold.
#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "egraph/egraph.h"

namespace dimsat::internal {

// Values of symbols, and of calls. Of two calls with equal arguments, the first counts.
using Point = std::vector<std::pair<Id, Int>>;

struct Problem {
  // Gives bounds, which every solution respects.
  const EGraph& graph;
  std::span<const Id> constraints;
};

enum class Finding : uint8_t { kSolution, kNoSolution, kGaveUp };

struct SearchResult {
  Finding finding = Finding::kGaveUp;
  Point solution;
};

// Tries bindings number `first` to `last` of a fixed sequence. Never finds kNoSolution.
SearchResult Sample(const Problem& problem, int64_t first, int64_t last);

// Writes quotients out in digits, and puts indices at their bounds. The first constraint is the one
// in doubt. Never finds kSolution.
SearchResult ReasonInRadix(const Problem& problem, int64_t steps);

// Integer linear reasoning over monomials, with case splits and lemmas about products.
SearchResult ReasonLinearly(const Problem& problem, int64_t steps);

}  // namespace dimsat::internal
