// The search behind a guard or a quick question: a small share of the budgets, on the premises that
// are nearest. It looks for a binding at which `goal`, the negated claim, holds.
#pragma once

#include <cstdint>

#include "dimsat/verdict.h"
#include "egraph/premises.h"
#include "search/smt.h"

namespace dimsat::internal {

inline constexpr int64_t kQuickLinearShare = 40;

// Of the claim.
enum class Impression : uint8_t {
  kProved,
  kLikelyFalse,
  kFalseWithoutProducts,  // But nonlinear premises were left out.
  kOutOfSteps,
};

class QuickSearch {
 public:
  QuickSearch(const EGraph& graph, const Premises& premises, const Budgets& budgets)
      : graph_(graph), terms_(graph.terms()), premises_(premises), budgets_(budgets) {}

  Impression At(Id goal) const;
  // For a goal that `At` left in doubt: whether a longer search, ending in Z3, rules it out.
  bool RulesOutWithSmt(Id goal, Smt& smt, SmtAllowance& allowance) const;

 private:
  bool ChainRulesOut(Id goal, std::span<const Id> tried) const;

  const EGraph& graph_;
  const TermStore& terms_;
  const Premises& premises_;
  const Budgets& budgets_;
};

}  // namespace dimsat::internal
