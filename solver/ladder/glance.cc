// The first question after many assumptions seldom needs the long ones, and taking those into the
// e-graph is most of the work. So it is first tried with the short ones alone. The long ones are
// only evaluated: a binding that meets them all shows that they are consistent, or refutes the
// claim.
#include <algorithm>
#include <utility>

#include "ladder/prover.h"
#include "terms/tape.h"

namespace dimsat::internal {

std::optional<Verdict> Prover::Glance(Partial claim) {
  constexpr size_t kFewestLong = 2;
  constexpr uint32_t kShortSize = 12;
  const auto is_long = [&](Partial fact) {
    return terms_[fact.term].size + terms_[fact.defined].size > kShortSize;
  };
  const size_t first = absorbed_;
  const std::span<const Partial> waiting = std::span(assumptions_).subspan(first);
  if (waiting.size() < kFewestLong || std::exchange(glanced_, true) ||
      !terms_.functions().empty() || std::ranges::any_of(assumptions_, IsUnusable) ||
      static_cast<size_t>(std::ranges::count_if(waiting, is_long)) < kFewestLong) {
    return std::nullopt;
  }
  // Bounds come first, since they say what the rest mean.
  std::vector<Partial> short_ones;
  std::ranges::remove_copy_if(waiting, std::back_inserter(short_ones), is_long);
  std::ranges::stable_sort(short_ones, {}, [&](Partial fact) { return terms_[fact.term].size; });
  absorbed_ = assumptions_.size();
  Push();
  std::optional<Verdict> verdict;
  try {
    verdict = DecideAtAGlance(claim, short_ones);
  } catch (const LimitExceeded&) {
    verdict.reset();
  }
  Pop();
  absorbed_ = first;
  glanced_ = true;
  return verdict;
}

std::optional<Verdict> Prover::DecideAtAGlance(Partial claim, std::span<const Partial> short_ones) {
  constexpr uint32_t kBoundSize = 4;
  const int64_t samples = std::min<int64_t>(32, budgets_.samples);
  std::vector<Id> constraints = RootsOf(claim);
  constraints[0] = MakeNot(terms_, claim.term);
  const auto refuted_by = [&](const SearchResult& result) -> std::optional<Verdict> {
    return result.finding == Finding::kSolution
               ? Counterexample(result.solution, Rung::kSampling, claim)
               : std::nullopt;
  };
  SearchResult model;
  for (const bool bounds_alone : {true, false}) {
    for (const Partial& fact : short_ones) {
      if ((terms_[fact.term].size <= kBoundSize) == bounds_alone) Enforce(fact);
    }
    if (model.finding == Finding::kSolution) break;
    model = Sample({graph_, std::span(constraints).subspan(1)}, 0, samples);
    if (model.finding != Finding::kSolution) continue;
    if (claim.term == kTrue) return Verdict{Outcome::kProved, Rung::kNormalForm};
    if (std::ranges::count(assumptions_, claim.term, &Partial::term) > 0 || IsProved(claim.term)) {
      return Verdict{Outcome::kProved, Rung::kEGraph};
    }
    const auto value_of = [&](Id symbol) {
      const auto found = std::ranges::find(model.solution, symbol, &Point::value_type::first);
      return found != model.solution.end() ? found->second : graph_.ValuesOf(symbol).Snap(0);
    };
    if (EvaluateTerm(terms_, claim.term, value_of) == 0) return refuted_by(model);
  }
  if (model.finding != Finding::kSolution) return std::nullopt;
  Enforce({claim.defined});
  if (std::optional<Verdict> verdict = FirstPass(claim)) return verdict;
  return refuted_by(Sample({graph_, constraints}, 0, samples));
}

}  // namespace dimsat::internal
