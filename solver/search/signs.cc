// If value == cofactor * fact + rest, and the cofactor and the rest are at least 0, so is the
// value. A fact is chosen that bounds something which the value subtracts, and that is divided out.
// This puts each index at its upper end, innermost first, until constant bounds settle what is
// left.
//
//   A*B - 1 - i*B - j,  given  A - 1 - i >= 0  and  B - 1 - j >= 0
//
// Dividing out j leaves A*B - i*B - B, with the cofactor 1. Dividing out i then leaves 0, with the
// cofactor B. Each choice is kept, so the work grows with the number of indices and not faster.
#include "search/signs.h"

#include <algorithm>
#include <utility>

#include "search/omega.h"

namespace dimsat::internal {
namespace {

constexpr size_t kMaxFacts = 64;  // The bits of a FactSet.
constexpr int kMaxPower = 4;

bool IsMultipleOf(const TermStore& terms, Id monomial, Id factor) {
  return monomial == factor ||
         (terms[monomial].kind == Kind::kProduct &&
          std::ranges::includes(AtomsOf(terms, monomial), AtomsOf(terms, factor)));
}

// Whether a summand with that sign is a multiple of `factor`.
bool Has(const TermStore& terms, const Polynomial& value, Id factor, int sign) {
  return std::ranges::any_of(value.summands, [&](const Summand& summand) {
    return summand.coefficient * sign > 0 && IsMultipleOf(terms, summand.monomial, factor);
  });
}

bool IsLinearIn(const TermStore& terms, const Polynomial& value, Id variable) {
  return terms[variable].kind != Kind::kProduct &&
         std::ranges::all_of(value.summands, [&](const Summand& summand) {
           return std::ranges::count(AtomsOf(terms, summand.monomial), variable) <= 1;
         });
}

}  // namespace

void Signs::Spend(size_t steps) {
  terms_.interruption().Poll();
  if ((steps_ -= static_cast<int64_t>(steps)) < 0) throw OutOfSteps{};
}

// A search that succeeds takes about one step for each fact and summand, a few times over.
bool Signs::AtLeastZero(const Polynomial& value) {
  floor_ = steps_ - static_cast<int64_t>(200 + 16 * value.length() * (facts_.size() + 2));
  return Search(value, 0);
}

ValueSet Signs::Interval(const Polynomial& value) {
  ValueSet sum = ValueSet::Exactly(value.constant);
  for (const auto& [monomial, coefficient] : value.summands) {
    ValueSet product = ValueSet::Exactly(coefficient);
    const std::span<const Id> atoms = AtomsOf(terms_, monomial);
    for (size_t i = 0; i < atoms.size(); ++i) {
      const ValueSet factor = BoundsOf(atoms[i]);
      const bool squared = i + 1 < atoms.size() && atoms[i + 1] == atoms[i];
      product = ProductOf(product, squared ? SquareOf(factor) : factor);
      if (squared) ++i;
    }
    sum = SumOf(sum, {product.low, product.high});
    if (!sum.has_low() && !sum.has_high()) break;
  }
  return sum;
}

void Signs::Add(Polynomial fact) {
  if (facts_.size() < kMaxFacts) facts_.push_back(std::move(fact));
  probes_.Unsettle();
}

std::vector<Polynomial> Signs::TakeFacts(absl::FunctionRef<bool(const Polynomial&)> wanted) {
  std::vector<Polynomial> taken;
  std::erase_if(facts_, [&](const Polynomial& fact) {
    if (wanted(fact)) taken.push_back(fact);
    return !taken.empty() && taken.back() == fact;
  });
  return taken;
}

// A positive multiple of `value` is quotient * fact + remainder, which has no multiple of `head`
// unless the fact brings one back.
LongDivision Signs::Reduce(Polynomial value, const Polynomial& fact, Id head) {
  const Int leading = fact.CoefficientOf(head);
  Polynomial cofactor;
  for (int power = 0; power < kMaxPower; ++power) {
    Polynomial part;
    for (const auto& [monomial, coefficient] : value.summands) {
      if (!IsMultipleOf(terms_, monomial, head)) continue;
      part.Add(Polynomial::Single(*MonomialQuotient(terms_, monomial, head),
                                  leading > 0 ? coefficient : -coefficient));
    }
    if (part.is_zero()) break;
    Spend(part.length() * fact.length());
    value.Scale(Magnitude(leading)).Add(Multiply(terms_, part, fact), -1);
    cofactor.Scale(Magnitude(leading)).Add(part);
  }
  return {std::move(cofactor), std::move(value)};
}

// The best come first: no other step would bring their head back, and their fact has little else.
std::vector<Signs::Step> Signs::StepsFor(const Polynomial& value, FactSet used) {
  std::vector<Step> steps;
  for (size_t i = 0; i < facts_.size(); ++i) {
    for (const auto& [monomial, coefficient] : facts_[i].summands) {
      if ((used >> i & 1) == 0 && coefficient < 0 && Has(terms_, value, monomial, -1)) {
        steps.push_back({i, monomial});
      }
    }
  }
  for (Step& step : steps) {
    const auto brings_back = [&](const Step& other) {
      return other.fact != step.fact && Has(terms_, facts_[other.fact], step.head, 1);
    };
    step.rank = std::ranges::any_of(steps, brings_back) ? 16 : 0;
    for (const auto& [monomial, coefficient] : facts_[step.fact].summands) {
      if (coefficient < 0) {
        step.rank += 64;
      } else if (!Has(terms_, value, monomial, 1)) {
        step.rank |= 1;
      }
    }
  }
  std::ranges::stable_sort(steps, {}, &Step::rank);
  return steps;
}

bool Signs::HoldsAt(const Polynomial& value, Id variable, Int end, FactSet used) {
  return InLimit(end) &&
         Search(Reduce(value, Polynomial::Single(variable) - end, variable).remainder, used);
}

bool Signs::Search(Polynomial value, FactSet used) {
  if (value.is_number()) return value.constant >= 0;
  Spend(value.length());
  if (steps_ < floor_ || probes_.Refute(value, facts_)) return false;
  const ValueSet interval = Interval(value.Shrink(value.Content()));
  if (interval.low >= 0 || interval.high < 0) return interval.low >= 0;

  Spend(facts_.size());
  const std::vector<Step> steps = StepsFor(value, used);
  for (const Step& step : steps) {
    const Int weight = -value.CoefficientOf(step.head);
    if (weight <= 0) continue;
    const Polynomial& fact = facts_[step.fact];
    if (Interval((value * -fact.CoefficientOf(step.head)).Add(fact, -weight)).low >= 0) return true;
  }
  Id chosen = kNoTerm;
  for (const auto& [fact, head, rank] : steps) {
    if (chosen != kNoTerm && head != chosen) continue;
    const FactSet with_fact = used | FactSet{1} << fact;
    const auto [cofactor, rest] = Reduce(value, facts_[fact], head);
    if (probes_.Refute(rest, facts_)) continue;
    // What is linear in a variable is least at one of its ends.
    const bool falls = Search(cofactor, with_fact);
    if (!falls && !(IsLinearIn(terms_, value, head) && cofactor.length() > 1 &&
                    IsLinearIn(terms_, facts_[fact], head) && rank < 128 &&
                    !Has(terms_, facts_[fact], head, 1) &&
                    HoldsAt(value, head, BoundsOf(head).low, with_fact))) {
      continue;
    }
    if (Search(rest, with_fact)) return true;
    chosen = head;
  }
  return AtConstantBounds(value, chosen == kNoTerm ? used : ~FactSet{0});
}

bool Signs::AtConstantBounds(const Polynomial& value, FactSet used) {
  Ids variables;
  for (const Summand& summand : value.summands) {
    if (terms_[summand.monomial].kind != Kind::kProduct) continue;
    for (const Id atom : AtomsOf(terms_, summand.monomial)) {
      if (std::ranges::count(variables, atom) == 0) variables.push_back(atom);
    }
  }
  for (const Id variable : variables) {
    const ValueSet bounds = BoundsOf(variable);
    const Polynomial self = Polynomial::Single(variable);
    for (const int side : {1, -1}) {
      const Int end = side > 0 ? bounds.low : bounds.high;
      if (!InLimit(end) || !Has(terms_, value, variable, side)) continue;
      const auto [cofactor, rest] = Reduce(value, (self - end) * side, variable);
      if (probes_.Refute(rest, facts_)) continue;
      if (Search(cofactor, used)) return Search(rest, used);
    }
    if (bounds.has_low() && bounds.has_high() && IsLinearIn(terms_, value, variable)) {
      return HoldsAt(value, variable, bounds.low, used) &&
             HoldsAt(value, variable, bounds.high, used);
    }
  }
  return false;
}

}  // namespace dimsat::internal
