// Looks for a contradiction among the digits of the constraints, case by case.
#include <algorithm>

#include "search/digits.h"
#include "search/omega.h"
#include "search/problem.h"

namespace dimsat::internal {
namespace {

constexpr size_t kMaxCases = 8;  // Inside each other.

class RadixSearch {
 public:
  RadixSearch(const Problem& problem, std::span<const Id> premises, int64_t steps)
      : graph_(problem.graph),
        terms_(graph_.terms()),
        goal_(problem.constraints[0]),
        premises_(premises),
        steps_(steps) {}

  bool Refute() {
    const ScratchTerms scratch(terms_);
    std::vector<Id> cases;
    if (Contradicts(cases)) return true;
    return !cases.empty() && cases_.size() < kMaxCases &&
           std::ranges::all_of(
               cases,
               [this](Id formula) {
                 cases_.push_back(formula);
                 const bool refuted = Refute();
                 cases_.pop_back();
                 return refuted;
               });
  }

 private:
  // If not, `cases` gets the split that looks best.
  bool Contradicts(std::vector<Id>& cases) {
    // What bounds the parts of a term comes before the term.
    std::vector<Id> formulas = cases_;
    formulas.insert(formulas.end(), premises_.begin(), premises_.end());
    std::ranges::stable_sort(formulas, {}, [this](Id id) { return terms_[id].depth; });
    formulas.push_back(goal_);
    Digits digits(graph_, formulas, steps_);
    for (const Id formula : formulas) digits.Assert(formula);
    if (!digits.contradictory()) digits.Reconsider();
    if (digits.contradictory()) return true;

    const Digits::Split* best = nullptr;
    for (const Digits::Split& split : digits.splits()) {
      const bool is_new = std::ranges::find_first_of(split.cases, cases_) == split.cases.end();
      // Of disjunctions the goal's, which is the last, matters most.
      if (is_new && (best == nullptr || split.of < best->of ||
                     (split.of == best->of && split.of == Digits::Split::Of::kDisjunction))) {
        best = &split;
      }
    }
    if (best != nullptr) cases = best->cases;
    return false;
  }

  const EGraph& graph_;
  TermStore& terms_;
  const Id goal_;
  const std::span<const Id> premises_;
  std::vector<Id> cases_;
  int64_t steps_;
};

bool Refutes(const Problem& problem, std::span<const Id> premises, int64_t steps) try {
  return RadixSearch(problem, premises, steps).Refute();
} catch (const OutOfSteps&) {
  return false;
} catch (const LimitExceeded&) {
  return false;
}

// The premises that bring in no atom but symbols and those of the goal.
std::vector<Id> PlainPremises(const Problem& problem) {
  const TermStore& terms = problem.graph.terms();
  const std::vector<Id> familiar = terms.PartsOf(problem.constraints.first(1));
  const auto is_plain = [&](const auto& self, Id id) -> bool {
    const Term& term = terms[id];
    if (term.kind == Kind::kSymbol || std::ranges::binary_search(familiar, id)) return true;
    return (term.is_predicate() || term.kind == Kind::kSum || term.kind == Kind::kProduct) &&
           std::ranges::all_of(term.operands(), [&](Id operand) { return self(self, operand); });
  };
  std::vector<Id> plain;
  for (const Id premise : problem.constraints.subspan(1)) {
    if (is_plain(is_plain, premise)) plain.push_back(premise);
  }
  return plain;
}

}  // namespace

// Each quotient that is written out makes all else longer, so it first tries without the others'.
SearchResult ReasonInRadix(const Problem& problem, int64_t steps) {
  const auto is_nonlinear = [&](Id id) { return problem.graph.terms()[id].is_nonlinear; };
  if (steps <= 0 || std::ranges::none_of(problem.constraints, is_nonlinear)) return {};
  const std::span<const Id> all = problem.constraints.subspan(1);
  const std::vector<Id> plain = PlainPremises(problem);
  const bool refuted = (plain.size() < all.size() && Refutes(problem, plain, steps / 4)) ||
                       Refutes(problem, all, steps);
  return {refuted ? Finding::kNoSolution : Finding::kGaveUp};
}

}  // namespace dimsat::internal
