#include "ladder/quick_search.h"

#include <algorithm>

#include "terms/kind_info.h"

namespace dimsat::internal {
namespace {

constexpr size_t kNearestPremises = 16;

// Whether a second search can be afforded. Past this, a graph tends to ask at every node.
bool IsModest(const TermStore& terms, Id goal) {
  constexpr uint32_t kMaxNodes = 256;
  constexpr size_t kMaxSymbols = 12;
  return terms[goal].size <= kMaxNodes && terms.SymbolsOf({&goal, 1}).size() <= kMaxSymbols;
}

bool IsOpaqueToSmt(const TermStore& terms, Id goal) {
  return std::ranges::any_of(terms.PartsOf({&goal, 1}), [&](Id part) {
    const Kind kind = terms[part].kind;
    return kind != Kind::kSum && kind != Kind::kSymbol && InfoOf(kind).encode == nullptr;
  });
}

}  // namespace

Impression QuickSearch::At(Id goal) const {
  const auto sort = terms_[goal].is_nonlinear ? Premises::Sort::kAny : Premises::Sort::kLinear;
  Premises::Selection near = premises_.Near(goal, sort, kNearestPremises);
  const Problem problem{graph_, near.After(goal)};
  Finding finding = Sample(problem, 0, std::min(kFirstSamples, budgets_.samples)).finding;
  if (finding == Finding::kGaveUp)
    finding = Deduce(problem, budgets_.linear_steps, kQuickLinearShare).finding;
  if (finding == Finding::kNoSolution || (near.cut_short && ChainRulesOut(goal, near.premises)))
    return Impression::kProved;
  if (finding == Finding::kGaveUp) return Impression::kOutOfSteps;
  return near.passed_over ? Impression::kFalseWithoutProducts : Impression::kLikelyFalse;
}

// Comparisons are cheap to chain, so they are followed much further than other premises. Bounds on
// one symbol travel through the e-graph, and need that less.
bool QuickSearch::ChainRulesOut(Id goal, std::span<const Id> tried) const {
  if (!IsModest(terms_, goal)) return false;
  const bool has_one_symbol = terms_.SymbolsOf({&goal, 1}).size() == 1;
  const auto links = static_cast<size_t>(Share(budgets_.linear_steps, has_one_symbol ? 6400 : 400));
  Premises::Selection rows = premises_.Near(goal, Premises::Sort::kRows, links);
  const auto was_tried = [&](Id row) { return std::ranges::count(tried, row) > 0; };
  if (std::ranges::all_of(rows.premises, was_tried)) return false;
  const int64_t steps = Share(budgets_.linear_steps, kQuickLinearShare);
  return ReasonAbout({graph_, rows.After(goal)}, steps).finding == Finding::kNoSolution;
}

bool QuickSearch::RulesOutWithSmt(Id goal, Smt& smt, SmtAllowance& allowance) const {
  constexpr int64_t kPointsOfAMiss = 32;
  // The time-out is a backstop, and must be far off for the result to be repeatable.
  constexpr int64_t kPatience = 10;
  if (budgets_.smt_rlimit <= 0 || !IsModest(terms_, goal)) return false;
  Premises::Selection near = premises_.Near(goal, Premises::Sort::kAny, 2 * kNearestPremises);
  const Problem problem{graph_, near.After(goal)};
  if (Sample(problem, 0, Share(budgets_.samples, 8)).finding == Finding::kSolution) return false;

  --allowance.points;
  // Starting Z3 takes longer than inferring most models.
  const Finding finding = Deduce(problem, budgets_.linear_steps, /*share=*/16).finding;
  if (finding != Finding::kGaveUp) return finding == Finding::kNoSolution;
  if (IsOpaqueToSmt(terms_, goal)) return false;
  Budgets share = budgets_;
  share.smt_rlimit = Share(share.smt_rlimit, 4);
  share.smt_timeout_ms = std::min(share.smt_timeout_ms, INT64_MAX / kPatience) * kPatience;
  if (smt.Solve(problem, share).finding == Finding::kNoSolution) return true;
  allowance.points -= kPointsOfAMiss;
  return false;
}

}  // namespace dimsat::internal
