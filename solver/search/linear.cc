// Solves the relaxation, finds what its solution gets wrong, and splits or adds a lemma to rule
// that out. A conflict that does not depend on a split settles all its other cases too.
#include <algorithm>
#include <optional>

#include "search/products.h"
#include "search/relaxation.h"
#include "terms/normal_form.h"
#include "terms/tape.h"

namespace dimsat::internal {
namespace {

constexpr int kMaxSplits = 63;
constexpr int kLemmaRounds = 24;

struct CaseResult {
  Finding finding;
  Causes causes = 0;
};

class CaseSearch {
 public:
  CaseSearch(const Problem& problem, int64_t steps)
      : problem_(problem), terms_(problem.graph.terms()), relaxation_(problem.graph, steps) {}

  SearchResult Run() {
    for (const Id constraint : problem_.constraints) relaxation_.Assert(constraint, 0);
    AddFactoredForms(relaxation_);
    // Splits on products can go on forever, so they are deepened by degrees.
    for (const int product_splits : {0, 2, 5, 12}) {
      const Finding finding = Search(0, product_splits).finding;
      if (finding != Finding::kGaveUp) return {finding, std::move(solution_)};
    }
    return {};
  }

 private:
  CaseResult Search(int depth, int product_splits) {
    for (int round = 0;; ++round) {
      const Feasibility feasibility = relaxation_.Solve();
      if (!feasibility.feasible) return {Finding::kNoSolution, feasibility.causes};
      if (SymbolsSolveProblem()) return {Finding::kSolution};
      if (const auto violated = ShortestOpen(/*violated_only=*/true)) {
        return SplitOn(*violated, depth, product_splits);
      }
      if (round < kLemmaRounds && CorrectACall()) continue;
      const Id product = WrongProduct();
      if (product == kNoTerm) {
        // A call in a disjunction is no variable, and so has no meaning, until that is split.
        const auto open =
            terms_.functions().empty() ? std::nullopt : ShortestOpen(/*violated_only=*/false);
        return open ? SplitOn(*open, depth, product_splits) : CaseResult{Finding::kGaveUp};
      }
      if (round < kLemmaRounds && (AddMonotonicity(relaxation_) || AddProductLemmas(relaxation_) ||
                                   AddBridgingLemmas(relaxation_))) {
        continue;
      }
      if (product_splits == 0) return {Finding::kGaveUp};
      // A disjunction that this solution happens to meet still hides facts from the lemmas.
      if (const auto open = ShortestOpen(/*violated_only=*/false))
        return SplitOn(*open, depth, product_splits);
      return Split(CasesFor(relaxation_, product), 0, depth, product_splits - 1);
    }
  }

  CaseResult SplitOn(Relaxation::Disjunction disjunction, int depth, int product_splits) {
    split_on_.push_back(disjunction.formula);
    const CaseResult result =
        Split(CasesOf(disjunction.formula), disjunction.causes, depth, product_splits);
    split_on_.pop_back();
    return result;
  }

  CaseResult Split(const std::vector<Id>& cases, Causes causes, int depth, int product_splits) {
    if (cases.empty() || depth == kMaxSplits) return {Finding::kGaveUp};
    const Causes this_split = Causes{1} << depth;
    const Relaxation::Mark outside = relaxation_.mark();
    CaseResult result{Finding::kNoSolution, causes};
    for (const Id formula : cases) {
      const Relaxation::Mark before = relaxation_.mark();
      relaxation_.Assert(formula, this_split);
      const CaseResult inner = Search(depth + 1, product_splits);
      relaxation_.Rewind(before);
      if (inner.finding == Finding::kGaveUp) {
        result.finding = Finding::kGaveUp;
      } else if (inner.finding == Finding::kSolution || (inner.causes & this_split) == 0) {
        result = inner;
        break;
      } else {
        result.causes |= inner.causes & ~this_split;
        if (terms_[formula].kind == Kind::kNonNegative) {
          relaxation_.Assert(MakeNot(terms_, formula), inner.causes & ~this_split);
        }
      }
    }
    relaxation_.Rewind(outside);
    return result;
  }

  std::vector<Id> CasesOf(Id disjunction) {
    const Term& term = terms_[disjunction];
    if (term.kind == Kind::kOr) return {term.operands().begin(), term.operands().end()};
    const Polynomial value = Expand(terms_, term.operand(0));
    return {MakeNonNegative(terms_, value - 1), MakeNonNegative(terms_, -value - 1)};
  }

  std::optional<Relaxation::Disjunction> ShortestOpen(bool violated_only) {
    std::optional<Relaxation::Disjunction> shortest;
    for (const Relaxation::Disjunction& disjunction : relaxation_.disjunctions()) {
      const uint32_t length = terms_[disjunction.formula].operand_count;
      if (shortest && std::max(length, 2U) >= terms_[shortest->formula].operand_count) continue;
      if (std::find(split_on_.begin(), split_on_.end(), disjunction.formula) != split_on_.end())
        continue;
      relaxation_.Spend(terms_[disjunction.formula].size / 8);
      if (!violated_only || relaxation_.ValueOf(disjunction.formula) == 0) shortest = disjunction;
    }
    return shortest;
  }

  // If the solution gives a call another value than its evaluator does, states the right one.
  bool CorrectACall() {
    if (terms_.functions().empty()) return false;
    for (const Id variable : relaxation_.variables()) {
      if (terms_[variable].kind != Kind::kCall) continue;
      const std::span<const Id> arguments = terms_[variable].operands().subspan(1);
      absl::InlinedVector<Int, 4> point;
      for (const Id argument : arguments) point.push_back(relaxation_.ValueOf(argument));
      const Int value = terms_.function_of(terms_[variable]).ValueAt(point);
      if (value == kOverflowed || value == relaxation_.ValueOf(variable)) continue;
      Ids cases = {MakeZero(terms_, Polynomial::Single(variable) - value)};
      for (size_t i = 0; i < point.size(); ++i) {
        cases.push_back(MakeNonZero(terms_, Expand(terms_, arguments[i]) - point[i]));
      }
      relaxation_.Assert(MakeJunction(terms_, Kind::kOr, cases), 0);
      return true;
    }
    return false;
  }

  Id WrongProduct() const {
    for (const Id variable : relaxation_.variables()) {
      if (terms_[variable].kind == Kind::kProduct &&
          relaxation_.ValueOf(variable) != relaxation_.ComputedValueOf(variable)) {
        return variable;
      }
    }
    return kNoTerm;
  }

  bool SymbolsSolveProblem() {
    if (!tape_) tape_.emplace(terms_, problem_.constraints);
    absl::InlinedVector<Int, 8> values;
    for (const Id symbol : tape_->unknowns()) values.push_back(relaxation_.ValueOf(symbol));
    tape_->Run(values);
    for (size_t i = 0; i < problem_.constraints.size(); ++i) {
      if (tape_->result(i) != 1) return false;
    }
    for (size_t i = 0; i < values.size(); ++i)
      solution_.emplace_back(tape_->unknowns()[i], values[i]);
    return true;
  }

  const Problem& problem_;
  TermStore& terms_;
  Relaxation relaxation_;
  std::vector<Id> split_on_;
  std::optional<Tape> tape_;
  Point solution_;
};

}  // namespace

SearchResult ReasonLinearly(const Problem& problem, int64_t steps) {
  if (steps <= 0) return {};
  const ScratchTerms scratch(problem.graph.terms());
  try {
    return CaseSearch(problem, steps).Run();
  } catch (const OutOfSteps&) {
    return {};
  } catch (const LimitExceeded&) {
    return {};
  }
}

}  // namespace dimsat::internal
