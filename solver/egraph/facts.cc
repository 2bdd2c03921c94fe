#include "egraph/facts.h"

#include <algorithm>

#include "egraph/analysis.h"

namespace dimsat::internal {
namespace {

constexpr int kNarrowingDepth = 5;
constexpr int kSettleRounds = 64;

}  // namespace

bool Facts::BoundsASymbol(const Term& fact) {
  return fact.kind == Kind::kNonNegative &&
         terms_[AffineOf(terms_, fact.operand(0)).base].kind == Kind::kSymbol;
}

void Facts::Assume(Id fact) {
  if (BoundsASymbol(terms_[fact])) {
    // As a node it would only be repaired again by every later bound on the same symbol.
    if (const Id current = substitution_.Apply(fact); current != fact) AddPremise(current);
    BoundSymbol(terms_[fact], kNarrowingDepth);
  } else {
    graph_.Assert(fact);
  }
  Settle();
}

void Facts::Settle() {
  for (int round = 0; round < kSettleRounds && !graph_.contradictory(); ++round) {
    // Facts are read before the rebuild, which could reduce them to True.
    std::vector<Id> facts = graph_.TakeAsserted();
    if (facts.empty() && unsolved_.empty()) {
      graph_.Rebuild();
      facts = graph_.TakeAsserted();
      if (facts.empty()) return;
    }
    try {
      for (const Id fact : facts) Enforce(fact);
      while (!unsolved_.empty() && !graph_.contradictory()) {
        const size_t index = unsolved_.back();
        unsolved_.pop_back();
        SolvePremise(index);
      }
    } catch (const LimitExceeded&) {
      // Knowing less is safe: a counterexample is checked against the assumptions themselves.
      unsolved_.clear();
    }
  }
}

void Facts::Enforce(Id fact) {
  const Term& term = terms_[fact];
  enforced_.push_back(fact);
  if (term.kind == Kind::kAnd) {
    for (const Id conjunct : term.operands()) graph_.Assert(conjunct);
    return;
  }
  AddPremise(substitution_.Apply(fact));
  if (term.kind == Kind::kNonNegative) {
    Narrow(term.operand(0), ValueSet::AtLeast(0), kNarrowingDepth);
  } else if (term.kind == Kind::kNonZero) {
    graph_.Merge(MakeNot(terms_, fact), kFalse, kByAssumption);
    const ValueSet values = graph_.ValuesOf(term.operand(0));
    if (values.low == 0) Narrow(term.operand(0), ValueSet::AtLeast(1), kNarrowingDepth);
    if (values.high == 0) Narrow(term.operand(0), ValueSet::AtMost(-1), kNarrowingDepth);
  }
}

void Facts::AddPremise(Id premise) {
  const Term& term = terms_[premise];
  if (term.is_constant()) {
    if (premise == kFalse) graph_.Assert(kFalse);
  } else if (BoundsASymbol(term)) {
    BoundSymbol(term, /*depth=*/1);
  } else {
    const size_t index = premises_.Add(premise);
    if (term.kind == Kind::kZero) unsolved_.push_back(index);
  }
}

void Facts::BoundSymbol(const Term& bound, int depth) {
  const auto [symbol, scale, offset] = AffineOf(terms_, bound.operand(0));
  Narrow(symbol, Unscale(ValueSet::AtLeast(-offset), scale), depth);
  // A dead end is the last premise to be chosen, so what it now says of its other symbols is noted.
  const Term& premise = terms_[premises_.OnlyOneMentioning(symbol)];
  if (premise.kind == Kind::kNonNegative)
    Narrow(premise.operand(0), ValueSet::AtLeast(0), kNarrowingDepth);
}

void Facts::SolvePremise(size_t index) {
  const Term& premise = terms_[premises_[index]];
  if (premise.kind != Kind::kZero) return;
  const Polynomial zero = Expand(terms_, premise.operand(0));
  if (const std::optional<Elimination> elimination = substitution_.Solve(zero)) {
    Eliminate(*elimination);
    return;
  }
  MergeLargestMonomial(zero);
  graph_.Narrow(AffineOf(terms_, premise.operand(0)).base, ValueSet::Exactly(-zero.constant));
  Narrow(premise.operand(0), ValueSet::Exactly(0), kNarrowingDepth);
}

void Facts::Eliminate(const Elimination& elimination) {
  const ValueSet values = graph_.ValuesOf(elimination.symbol);
  if (elimination.auxiliary != kNoTerm) {
    graph_.Merge(elimination.quotient, elimination.auxiliary, kByEquation);
  }
  graph_.Merge(elimination.symbol, elimination.value, kByEquation);
  for (const size_t index : premises_.Mentioning(elimination.symbol)) {
    const Id substituted = substitution_.Apply(premises_[index]);
    premises_.Retire(index);
    AddPremise(substituted);
  }
  const Polynomial value = Expand(terms_, elimination.value);
  if (values.has_low()) AddPremise(MakeNonNegative(terms_, value - values.low));
  if (values.has_high()) AddPremise(MakeNonNegative(terms_, -value + values.high));
  Narrow(elimination.value, values, kNarrowingDepth);
}

void Facts::MergeLargestMonomial(const Polynomial& zero) {
  const Summand* largest = nullptr;
  for (const Summand& summand : zero.summands) {
    if (Magnitude(summand.coefficient) == 1 && terms_[summand.monomial].kind != Kind::kSymbol &&
        (largest == nullptr || terms_[summand.monomial].size >= terms_[largest->monomial].size)) {
      largest = &summand;
    }
  }
  if (largest == nullptr) return;
  const Id rest = Intern(terms_, Isolate(zero, largest->monomial));
  graph_.Merge(largest->monomial, rest, kByEquation);
}

// The graph passes bounds up from operands; this passes an assumed bound down to them.
void Facts::Narrow(Id term, const ValueSet& values, int depth) {
  if (terms_[term].is_number()) return graph_.Narrow(term, values);
  const bool was_open = !graph_.ValuesOf(term).is_point();
  graph_.Narrow(term, values);
  const ValueSet known = graph_.ValuesOf(term);
  if (depth == 0 || graph_.contradictory()) return;
  const auto [base, scale, offset] = AffineOf(terms_, term);
  if (base != term) return Narrow(base, Unscale(Shifted(known, -offset), scale), depth);
  if (was_open && known.is_point())
    graph_.Assert(MakeZero(terms_, Expand(terms_, term) - known.low));
  NarrowOperands(terms_[term], known, depth - 1);
  if (graph_.Find(term) != term) Narrow(graph_.Find(term), known, depth - 1);
}

void Facts::NarrowOperands(const Term& term, const ValueSet& values, int depth) {
  constexpr size_t kMaxOperands = 8;
  if (term.operand_count > kMaxOperands) return;
  const std::span<const Id> operands = term.operands();
  const auto narrow_each = [&](const ValueSet& bound) {
    for (const Id operand : operands) Narrow(operand, bound, depth);
  };
  if (term.kind == Kind::kSum) {
    const Polynomial sum = Expand(terms_, term.id);
    for (const auto& [monomial, coefficient] : sum.summands) {
      const ValueSet others = ValuesOfSum(graph_, Polynomial::Single(monomial, coefficient) - sum);
      const ValueSet bound = Unscale(SumOf(values, others), coefficient);
      const ValueSet known = graph_.ValuesOf(monomial);
      if (Intersect(known, bound) != known) Narrow(monomial, bound, depth);
    }
  } else if (const std::optional<Int> divisor = ConstantDivisor(terms_, term.id)) {
    Narrow(operands[0], SumOf(Multiple(values, *divisor), {0, *divisor - 1}), depth);
  } else if (term.kind == Kind::kMin) {
    narrow_each(ValueSet::AtLeast(values.low));
  } else if (term.kind == Kind::kMax) {
    narrow_each(ValueSet::AtMost(values.high));
  } else if (term.kind == Kind::kProduct && values.low > 0 &&
             std::all_of(operands.begin(), operands.end(),
                         [&](Id operand) { return graph_.ValuesOf(operand).low >= 0; })) {
    narrow_each({1, values.high});
  }
}

Facts::Mark Facts::Checkpoint() {
  return {graph_.Checkpoint(), premises_.mark(), substitution_.eliminations().size(),
          enforced_.size()};
}

void Facts::Rewind(const Mark& mark) {
  premises_.Rewind(mark.premises);
  enforced_.resize(mark.enforced);
  unsolved_.clear();
  substitution_.Rewind(mark.eliminations);
  graph_.Rewind(mark.graph);
}

}  // namespace dimsat::internal
