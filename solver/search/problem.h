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

// A part of a budget, which is 0 only if the budget is.
inline int64_t Share(int64_t budget, int64_t share) {
  return budget / share + (budget > 0 ? 1 : 0);
}

// Most false claims fail at one of the first bindings.
inline constexpr int64_t kFirstSamples = 8;

// Tries bindings number `first` to `last` of a fixed sequence. Never finds kNoSolution.
SearchResult Sample(const Problem& problem, int64_t first, int64_t last);

// Writes quotients out in digits, and puts indices at their bounds. The first constraint is the one
// in doubt. Never finds kSolution.
SearchResult ReasonInRadix(const Problem& problem, int64_t steps);

// Integer linear reasoning over monomials, with case splits and lemmas about products.
SearchResult ReasonLinearly(const Problem& problem, int64_t steps);

// ReasonLinearly, or one period of a single symbol, whichever suits the first constraint. There may
// be any number of others, with those that matter most in front.
SearchResult ReasonAbout(const Problem& problem, int64_t steps);

// ReasonInRadix and ReasonAbout, with that share of a budget of steps.
SearchResult Deduce(const Problem& problem, int64_t budget, int64_t share);

}  // namespace dimsat::internal
