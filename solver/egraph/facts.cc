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
    const auto [symbol, scale, offset] = AffineOf(terms_, terms_[fact].operand(0));
    AddPremise(substitution_.Apply(fact));
    Narrow(symbol, Unscale(ValueSet::AtLeast(-offset), scale), kNarrowingDepth);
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
  if (premise == kTrue) return;
  premises_.push_back(kTrue);
  SetPremise(premises_.size() - 1, premise);
  if (premises_.back() == kTrue) {
    premises_.pop_back();
    replaced_.pop_back();
  }
}

void Facts::SetPremise(size_t index, Id premise) {
  const Term& term = terms_[premise];
  if (premise == kFalse) graph_.Assert(kFalse);
  if (term.kind == Kind::kZero) unsolved_.push_back(index);
  const bool bounds_a_symbol = BoundsASymbol(term);
  replaced_.emplace_back(index, std::exchange(premises_[index], bounds_a_symbol ? kTrue : premise));
  if (bounds_a_symbol) {
    const auto [symbol, scale, offset] = AffineOf(terms_, term.operand(0));
    Narrow(symbol, Unscale(ValueSet::AtLeast(-offset), scale), /*depth=*/1);
  }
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
  const uint64_t filter = terms_[elimination.symbol].symbol_filter;
  for (size_t index = 0; index < premises_.size(); ++index) {
    if ((terms_[premises_[index]].symbol_filter & filter) == 0) continue;
    const Id substituted = substitution_.Apply(premises_[index]);
    if (substituted != premises_[index]) SetPremise(index, substituted);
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

std::vector<Id> Facts::PremisesFor(Id goal, size_t limit, bool with_nonlinear) const {
  std::vector<Id> chosen;
  uint64_t reached = terms_[goal].symbol_filter;
  const auto choose = [&](bool with_new_symbols) {
    uint64_t added = 0;
    for (size_t i = premises_.size(); i > 0 && chosen.size() < limit; --i) {
      const Id premise = premises_[i - 1];
      const uint64_t filter = terms_[premise].symbol_filter;
      if ((filter & reached) == 0 || (!with_new_symbols && (filter & ~reached) != 0)) continue;
      if (terms_[premise].is_nonlinear && !with_nonlinear) continue;
      if (std::find(chosen.begin(), chosen.end(), premise) != chosen.end()) continue;
      chosen.push_back(premise);
      added |= filter & ~reached;
    }
    reached |= added;
    return added != 0;
  };
  choose(/*with_new_symbols=*/false);
  while (choose(/*with_new_symbols=*/true)) {
  }
  return chosen;
}

std::vector<Id> Facts::AllPremises() const {
  std::vector<Id> all = premises_;
  std::erase(all, kTrue);
  std::sort(all.begin(), all.end());
  all.erase(std::unique(all.begin(), all.end()), all.end());
  return all;
}

Facts::Mark Facts::Checkpoint() {
  return {graph_.Checkpoint(), premises_.size(), replaced_.size(),
          substitution_.eliminations().size(), enforced_.size()};
}

void Facts::Rewind(const Mark& mark) {
  for (; replaced_.size() > mark.replaced; replaced_.pop_back()) {
    premises_[replaced_.back().first] = replaced_.back().second;
  }
  premises_.resize(mark.premises);
  enforced_.resize(mark.enforced);
  unsolved_.clear();
  substitution_.Rewind(mark.eliminations);
  graph_.Rewind(mark.graph);
}

}  // namespace dimsat::internal
