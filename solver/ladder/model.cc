#include "ladder/model.h"

#include <algorithm>
#include <utility>

namespace dimsat::internal {

Model::Model(const EGraph& graph, const Premises& premises, const Budgets& budgets) {
  // A sample seldom meets more than this many at once, and costs their number squared.
  constexpr size_t kFewPremises = 24;
  const auto samples = [&](std::span<const Id> group, int64_t first, int64_t last) {
    return Settles(Sample({graph, group}, first, std::min(last, budgets.samples)), Rung::kSampling);
  };
  const std::vector<Id> all = premises.All();
  if (all.empty() || (all.size() <= kFewPremises && samples(all, 0, kFirstSamples))) return;
  for (std::vector<Id>& group : premises.Groups()) {
    const bool samples_first = group.size() <= kFewPremises;
    const bool settled =
        (samples_first && group.size() < all.size() && samples(group, 0, kFirstSamples)) ||
        Settles(ReasonAbout({graph, group}, Share(budgets.linear_steps, 8)), Rung::kLinear) ||
        samples(group, samples_first ? kFirstSamples : 0,
                samples_first ? budgets.samples : kFirstSamples);
    if (ruled_out_by_) return;
    if (!settled) open_.push_back(std::move(group));
  }
}

void Model::Finish(const EGraph& graph, Smt& smt, const Budgets& budgets) {
  for (const std::vector<Id>& group : std::exchange(open_, {})) {
    if (!ruled_out_by_) Settles(smt.Solve({graph, group}, budgets), Rung::kSmt);
  }
}

bool Model::Settles(const SearchResult& result, Rung rung) {
  if (result.finding == Finding::kNoSolution) ruled_out_by_ = rung;
  if (result.finding == Finding::kSolution)
    point_.insert(point_.end(), result.solution.begin(), result.solution.end());
  return result.finding != Finding::kGaveUp;
}

}  // namespace dimsat::internal
