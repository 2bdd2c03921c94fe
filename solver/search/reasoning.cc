#include <algorithm>

#include "search/chains.h"
#include "search/periodic.h"
#include "search/problem.h"

namespace dimsat::internal {
namespace {

SearchResult ReasonAboutAnyNumber(const Problem& problem, int64_t steps) {
  constexpr size_t kFewConstraints = 24;
  if (problem.constraints.size() <= kFewConstraints) return ReasonLinearly(problem, steps);
  SearchResult result = ReasonAfterShortening(problem, steps);
  if (result.finding != Finding::kGaveUp) return result;
  const Problem first{problem.graph, problem.constraints.first(kFewConstraints)};
  const bool conflict = ReasonLinearly(first, steps).finding == Finding::kNoSolution;
  return {conflict ? Finding::kNoSolution : Finding::kGaveUp};
}

}  // namespace

SearchResult ReasonAbout(const Problem& problem, int64_t steps) {
  // Linear reasoning is the quicker on a shallow term, and chokes on a deep one.
  constexpr uint16_t kShallow = 10;
  // Computing a term is cheaper than deriving a row.
  constexpr int64_t kTermsPerRow = 8;
  if (steps <= 0) return {};
  const int64_t terms = std::min(steps, INT64_MAX / kTermsPerRow) * kTermsPerRow;
  const bool is_deep = problem.graph.terms()[problem.constraints[0]].depth > kShallow;
  SearchResult result = is_deep ? TryOnePeriod(problem, terms) : SearchResult();
  if (result.finding == Finding::kGaveUp) result = ReasonAboutAnyNumber(problem, steps);
  return result.finding == Finding::kGaveUp && !is_deep ? TryOnePeriod(problem, terms) : result;
}

// The method that suits the goal goes first. Steps in a radix are the cheaper ones, so it has a
// larger share at first, and seldom gains from the whole budget.
SearchResult Deduce(const Problem& problem, int64_t budget, int64_t share) {
  constexpr size_t kMaxInRadix = 256;
  const Problem nearest{
      problem.graph, problem.constraints.first(std::min(problem.constraints.size(), kMaxInRadix))};
  const bool radix_first = share > 1 && problem.graph.terms()[problem.constraints[0]].is_nonlinear;
  for (const bool in_radix : {radix_first, !radix_first}) {
    SearchResult result = in_radix ? ReasonInRadix(nearest, Share(budget, 1 + share / 3))
                                   : ReasonAbout(problem, Share(budget, share));
    if (result.finding != Finding::kGaveUp) return result;
  }
  return {};
}

}  // namespace dimsat::internal
