// An index is a number in a mixed radix, and three steps follow from that.
//
// Split: for x // d, x is written d*q + r with 0 <= r < d, everywhere. The quotient is then q.
// Shift: (f*Q + R) // (f*e) is Q // e, if R is a digit: 0 <= R < f.
// Cancel: f*Q + R >= 0 with R < f gives Q >= 0, and f*Q + R == 0 with -f < R < f gives Q == R == 0.
//
//   x < A*B,  and against the claim  (x % B * A + x // B) % A != x // B
//
// Splitting x into B*q + r turns the premise into B*(A - 1 - q) + (B - 1 - r) >= 0, which cancels
// to q < A. So q is a digit of r*A + q, whose quotient by A is r. The claim has become q != q.
#include "search/digits.h"

#include <algorithm>
#include <utility>

#include "terms/normal_form.h"

namespace dimsat::internal {
namespace {

constexpr Int kMaxResidues = 64;

bool Mentions(const TermStore& terms, const Polynomial& value, Id variable) {
  return std::ranges::any_of(value.summands, [&](const Summand& summand) {
    return std::ranges::binary_search(AtomsOf(terms, summand.monomial), variable);
  });
}

// The normal form merges nested quotients into such as (63 * x + 15) // 16, which is 4 * x - x
// // 16.
LongDivision TakeNearestMultiples(TermStore& terms, const Polynomial& dividend,
                                  const Polynomial& divisor) {
  LongDivision division = Divide(terms, dividend, divisor);
  if (!divisor.is_number()) return division;
  const Int d = divisor.constant;
  Polynomial more = Polynomial::Number(FloorQuotient(division.remainder.constant, d));
  for (const auto& [monomial, coefficient] : division.remainder.summands) {
    if (Magnitude(coefficient) > d) {
      more.Add(Polynomial::Single(monomial, FloorQuotient(coefficient + (d - 1) / 2, d)));
    }
  }
  return {division.quotient + more, division.remainder - more * d};
}

template <typename T>
void AddOnce(std::vector<T>& all, T item) {
  if (std::ranges::count(all, item) == 0) all.push_back(std::move(item));
}

}  // namespace

Digits::Digits(const EGraph& graph, std::span<const Id> formulas, int64_t& steps)
    : terms_(graph.terms()), signs_(graph, steps) {
  for (const Id id : terms_.PartsOf(formulas)) {
    const Term& part = terms_[id];
    if (part.kind == Kind::kDiv) ++entanglement_[part.operand(1)];
    if (part.kind != Kind::kProduct) continue;
    for (const Id factor : part.operands()) ++entanglement_[factor];
  }
}

Polynomial Digits::NewVariable(const ValueSet& bounds) {
  const Id variable = terms_.Declare("", Domain::kSigned, Origin::kAuxiliary);
  signs_.SetBounds(variable, bounds);
  return Polynomial::Single(variable);
}

Polynomial Digits::ValueOf(Id term) {
  const Polynomial value = Expand(terms_, term);
  for (const Summand& summand : value.summands) {
    for (const Id atom : AtomsOf(terms_, summand.monomial)) Convert(atom);
  }
  return Resolved(value);
}

Polynomial Digits::Resolved(const Polynomial& value) {
  const NestedCall call(depth_);
  Polynomial result = Polynomial::Number(value.constant);
  for (const auto& [monomial, coefficient] : value.summands) {
    const std::span<const Id> atoms = AtomsOf(terms_, monomial);
    const auto replaced =
        std::ranges::find_if(atoms, [&](Id atom) { return values_.contains(atom); });
    if (replaced == atoms.end()) {
      result.Add(Polynomial::Single(monomial, coefficient));
      continue;
    }
    Polynomial& first = values_.at(*replaced);
    first = Resolved(first);
    const Polynomial others =
        Resolved(Polynomial::Single(*MonomialQuotient(terms_, monomial, *replaced)));
    signs_.Spend(first.length() * others.length());
    result.Add(Multiply(terms_, first, others), coefficient);
  }
  return result;
}

// An atom that cannot be written out becomes a variable with its bounds.
void Digits::Convert(Id atom) {
  const Term& term = terms_[atom];
  if (term.kind == Kind::kSymbol || values_.contains(atom)) return;
  std::optional<Polynomial> value;
  if (term.kind == Kind::kDiv) {
    value = QuotientValue(term);
  } else if (term.kind == Kind::kMin || term.kind == Kind::kMax) {
    value = ExtremumValue(term);
  } else if (term.kind == Kind::kSelect) {
    const Id condition = term.operand(0);
    const Id opposite = MakeNot(terms_, condition);
    if (const bool never = IsFalse(condition); never || IsFalse(opposite)) {
      value = ValueOf(term.operand(never ? 2 : 1));
    } else {
      splits_.push_back({Split::Of::kAtom, {condition, opposite}});
    }
  }
  Polynomial converted = value ? *std::move(value) : NewVariable(signs_.BoundsOf(atom));
  values_.emplace(atom, std::move(converted));
}

std::optional<Polynomial> Digits::QuotientValue(const Term& atom) {
  ValueOf(atom.operand(1));
  const Polynomial dividend = ValueOf(atom.operand(0));
  const Polynomial divisor = ValueOf(atom.operand(1));
  if (divisor.is_zero()) return divisor;
  OfferResidues(atom);
  if (signs_.AtLeastZero(divisor - 1)) return Quotient(dividend, divisor);
  if (signs_.AtLeastZero(-divisor - 1)) return Quotient(-dividend, -divisor);
  const Polynomial written = Expand(terms_, atom.operand(1));
  splits_.push_back({Split::Of::kAtom,
                     {MakeNonNegative(terms_, written - 1), MakeZero(terms_, written),
                      MakeNonNegative(terms_, -written - 1)}});
  return std::nullopt;
}

// A polynomial's remainder by a constant follows from those of its symbols.
void Digits::OfferResidues(const Term& atom) {
  const Int modulus = ConstantDivisor(terms_, atom.id).value_or(kMaxResidues + 1);
  if (modulus > kMaxResidues) return;
  for (const Summand& summand : Expand(terms_, atom.operand(0)).summands) {
    if (terms_[summand.monomial].kind != Kind::kProduct) continue;
    for (const Id factor : AtomsOf(terms_, summand.monomial)) {
      if (Divides(modulus, ValueOf(factor).Content())) continue;
      const Polynomial self = Polynomial::Single(factor);
      const Polynomial residue =
          self - MakeDiv(terms_, self, Polynomial::Number(modulus)) * modulus;
      Split split = {Split::Of::kResidues};
      for (Int i = 0; i < modulus; ++i) split.cases.push_back(MakeZero(terms_, residue - i));
      return splits_.push_back(std::move(split));
    }
  }
}

std::optional<Polynomial> Digits::ExtremumValue(const Term& atom) {
  const Int sign = atom.kind == Kind::kMin ? 1 : -1;
  for (const Id operand : atom.operands()) ValueOf(operand);
  Id best = atom.operand(0);
  for (const Id rival : atom.operands().subspan(1)) {
    const Polynomial lead = (ValueOf(rival) - ValueOf(best)) * sign;
    if (signs_.AtLeastZero(lead)) continue;
    if (signs_.AtLeastZero(-lead)) {
      best = rival;
      continue;
    }
    const Id stays = MakeNonNegative(terms_, (Expand(terms_, rival) - Expand(terms_, best)) * sign);
    splits_.push_back({Split::Of::kAtom, {stays, MakeNot(terms_, stays)}});
    return std::nullopt;
  }
  return ValueOf(best);
}

// rest // radix, if that is a number near 0. Then the radix is positive.
std::optional<Int> Digits::Carry(const Polynomial& rest, const Polynomial& radix) {
  if (radix.is_number()) {
    const ValueSet values = signs_.Interval(rest);
    const Int carry = values.has_low() ? FloorQuotient(values.low, radix.constant) : 0;
    const Polynomial digit = rest - radix * carry;
    if (signs_.AtLeastZero(radix - digit - 1) && signs_.AtLeastZero(digit)) return carry;
    return std::nullopt;
  }
  if (signs_.AtLeastZero(rest)) {
    if (signs_.AtLeastZero(radix - rest - 1)) return 0;
  } else if (signs_.AtLeastZero(-rest - 1) && signs_.AtLeastZero(rest + radix)) {
    return -1;
  }
  return std::nullopt;
}

// `divisor` is positive.
Polynomial Digits::Quotient(const Polynomial& dividend, const Polynomial& divisor) {
  const NestedCall call(depth_);
  signs_.Spend(dividend.length() * divisor.length());
  const auto [whole, rest] = TakeNearestMultiples(terms_, dividend, divisor);
  if (const std::optional<Int> carry = Carry(rest, divisor)) return whole + *carry;
  if (rest.summands.size() == 1 && divisor.is_number()) {
    // A function of one bit is linear in it.
    const auto [bit, coefficient] = rest.summands[0];
    if (const ValueSet values = signs_.Interval(Polynomial::Single(bit));
        values.low == 0 && values.high == 1) {
      const Int at_zero = FloorQuotient(rest.constant, divisor.constant);
      const Int at_one = FloorQuotient(rest.constant + coefficient, divisor.constant);
      return whole + Polynomial::Single(bit, at_one - at_zero) + at_zero;
    }
  }

  const auto subtracts = [](const Summand& summand) { return summand.coefficient < 0; };
  if (divisor.is_number() && std::ranges::all_of(rest.summands, subtracts)) {
    return whole - Quotient(divisor - rest - 1, divisor);
  }

  const Factors factors = Factorize(terms_, divisor);
  std::vector<Polynomial> radices;
  for (const Polynomial& factor : factors.factors) AddOnce(radices, factor);
  for (const Summand& summand : rest.summands) {
    AddOnce(radices, Polynomial::Number(Gcd(factors.coefficient, summand.coefficient)));
  }
  for (const Polynomial& radix : RadicesOf(rest)) AddOnce(radices, radix);
  for (const Polynomial& radix : radices) {
    if (radix == divisor || radix == Polynomial::Number(1)) continue;
    const LongDivision upper = Divide(terms_, divisor, radix);
    if (!upper.remainder.is_zero()) continue;
    const auto [high, low] = Divide(terms_, rest, radix);
    if (const std::optional<Int> carry = high.is_zero() ? std::nullopt : Carry(low, radix)) {
      return whole + Quotient(high + *carry, upper.quotient);
    }
  }

  // What was taken out may have made the rest negative, so the sign is that of the dividend.
  const bool natural = signs_.AtLeastZero(dividend);
  const bool rest_natural = whole.is_zero() ? natural : signs_.AtLeastZero(rest);
  const auto first_new = static_cast<Id>(terms_.size());
  const Polynomial quotient = NewVariable(rest_natural ? ValueSet::AtLeast(0) : ValueSet());
  const Polynomial digit = NewVariable(ValueSet::AtLeast(0));
  AssertAtLeastZero(divisor - digit - 1);
  Eliminate(Resolved(rest - Multiply(terms_, divisor, quotient) - digit), first_new);
  if (values_.contains(digit.summands[0].monomial))
    unsplit_.emplace_back(quotient.summands[0].monomial, divisor);
  if (natural && !rest_natural) AssertAtLeastZero(whole + quotient);
  return whole + quotient;
}

// Those in which `value` might have digits: the bounds of its lone variables, then its factors.
std::vector<Polynomial> Digits::RadicesOf(const Polynomial& value) {
  std::vector<Polynomial> radices;
  Int common = 0;
  for (const auto& [monomial, coefficient] : value.summands) {
    if (Magnitude(coefficient) != 1) common = Gcd(common, coefficient);
    if (Magnitude(coefficient) != 1 || terms_[monomial].kind == Kind::kProduct) continue;
    for (const Polynomial& fact : signs_.facts()) {
      if (fact.CoefficientOf(monomial) != -1) continue;
      Polynomial end = fact + Polynomial::Single(monomial) + 1;
      const auto subtracts = [](const Summand& summand) { return summand.coefficient < 0; };
      if (!end.is_number() && std::ranges::none_of(end.summands, subtracts)) {
        AddOnce(radices, std::move(end));
      }
    }
  }
  if (common > 1) AddOnce(radices, Polynomial::Number(common));
  for (const Summand& summand : value.summands) {
    if (terms_[summand.monomial].kind != Kind::kProduct) continue;
    for (const Id atom : AtomsOf(terms_, summand.monomial)) {
      const Polynomial self = Polynomial::Single(atom);
      if (signs_.AtLeastZero(self - 1)) AddOnce(radices, self);
    }
  }
  return radices;
}

// What is known of an unsplit quotient is about its product with the divisor.
bool Digits::IsNegative(const Polynomial& value) {
  return signs_.AtLeastZero(-value - 1) || std::ranges::any_of(unsplit_, [&](const auto& entry) {
           return value.CoefficientOf(entry.first) != 0 &&
                  signs_.AtLeastZero(-Multiply(terms_, value, Resolved(entry.second)) - 1);
         });
}

// The steps of Signs expect a variable to rise from a lower bound, so one that has none is
// mirrored.
void Digits::AssertBound(Id variable, ValueSet bounds) {
  bounds = Intersect(bounds, signs_.BoundsOf(variable));
  contradictory_ = contradictory_ || bounds.empty();
  if (contradictory_) return;
  signs_.SetBounds(variable, bounds);
  if (bounds.is_point()) {
    Substitute(variable, Polynomial::Number(bounds.low));
  } else if (!bounds.has_low()) {
    Substitute(variable, -NewVariable(ValueSet::AtLeast(0)) + bounds.high);
  }
}

// An extent is above its index, and so above the index's lower bound.
void Digits::RaiseLowerBound(const Polynomial& fact) {
  for (const auto& [variable, coefficient] : fact.summands) {
    if (terms_[variable].kind == Kind::kProduct) continue;
    const ValueSet bounds = signs_.BoundsOf(variable);
    if (bounds.has_low() && (coefficient < 0 || fact.summands.size() > 2)) continue;
    const ValueSet others = signs_.Interval(Polynomial::Single(variable, coefficient) - fact);
    const ValueSet implied = Unscale(ValueSet::AtLeast(others.low), coefficient);
    if (others.has_low() && Intersect(bounds, implied) != bounds)
      return AssertBound(variable, implied);
  }
}

void Digits::AssertAtLeastZero(Polynomial value) {
  const NestedCall call(depth_);
  if (contradictory_) return;
  value = Resolved(value);
  if (!value.is_number()) value.Shrink(value.Content());
  if (signs_.Interval(value).low >= 0 || std::ranges::count(signs_.facts(), value) > 0) return;
  if (IsNegative(value)) {
    contradictory_ = true;
    return;
  }
  const auto [first, coefficient] = value.summands[0];
  if (value.summands.size() == 1 && terms_[first].kind != Kind::kProduct) {
    return AssertBound(first, coefficient > 0 ? ValueSet::AtLeast(-value.constant)
                                              : ValueSet::AtMost(value.constant));
  }
  const Polynomial opposite = -value;
  if (!signs_.TakeFacts([&](const Polynomial& fact) { return fact == opposite; }).empty()) {
    return AssertZero(std::move(value));
  }
  std::vector<Polynomial> consequences;
  bool superseded = false;
  for (const Polynomial& radix : RadicesOf(value)) {
    signs_.Spend(value.length() * radix.length());
    const auto [high, low] = Divide(terms_, value, radix);
    if (high.is_number() || !signs_.AtLeastZero(radix - 1)) continue;
    const ValueSet lows = signs_.Interval(low);
    const bool by_bounds = radix.is_number() && lows.has_high();
    const Int carry = by_bounds                      ? FloorQuotient(lows.high, radix.constant)
                      : signs_.AtLeastZero(-low - 1) ? -1
                                                     : 0;
    if (!by_bounds && carry == 0 && !signs_.AtLeastZero(radix - low - 1)) continue;
    consequences.push_back(high + carry);
    if ((superseded = signs_.AtLeastZero(low - radix * carry))) break;
  }
  if (!superseded) {
    signs_.Add(value);
    RaiseLowerBound(value);
  }
  for (Polynomial& consequence : consequences) AssertAtLeastZero(std::move(consequence));
}

void Digits::AssertZero(Polynomial value) {
  const NestedCall call(depth_);
  value = Resolved(value);
  if (contradictory_ || value.is_zero()) return;
  if (value.is_number() || !Divides(value.Content(), value.constant) ||
      signs_.AtLeastZero(value - 1) || signs_.AtLeastZero(-value - 1)) {
    contradictory_ = true;
    return;
  }
  for (const Polynomial& radix : RadicesOf(value.Shrink(value.Content()))) {
    const auto [high, low] = Divide(terms_, value, radix);
    if (high.is_number()) continue;
    if (signs_.AtLeastZero(radix - low - 1) && signs_.AtLeastZero(radix + low - 1)) {
      AssertZero(low);
      return AssertZero(high);
    }
  }
  for (const Polynomial& factor : Factorize(terms_, value).factors) {
    if (signs_.AtLeastZero(factor - 1) || signs_.AtLeastZero(-factor - 1)) {
      const auto [cofactor, remainder] = Divide(terms_, value, factor);
      if (remainder.is_zero()) return AssertZero(cofactor);
    }
  }
  if (Eliminate(value, kNoTerm)) return;
  signs_.Add(value);
  signs_.Add(-value);
}

// Of variables that are equally entangled it solves for the oldest, so that digits take the place
// of their number. One that was made after `before` is left alone if there is another.
bool Digits::Eliminate(const Polynomial& zero, Id before) {
  Id best = kNoTerm;
  for (const auto& [variable, coefficient] : zero.summands) {
    if (Magnitude(coefficient) != 1 || terms_[variable].kind == Kind::kProduct) continue;
    if (best != kNoTerm && (variable >= before || entanglement_[variable] >= entanglement_[best]))
      continue;
    if (!Mentions(terms_, Isolate(zero, variable), variable)) best = variable;
  }
  if (best != kNoTerm) Substitute(best, Isolate(zero, best));
  return best != kNoTerm;
}

void Digits::Substitute(Id variable, const Polynomial& value) {
  const ValueSet bounds = signs_.BoundsOf(variable);
  std::vector<Polynomial> facts =
      signs_.TakeFacts([&](const Polynomial& fact) { return Mentions(terms_, fact, variable); });
  values_.emplace(variable, value);
  if (bounds.has_low()) AssertAtLeastZero(value - bounds.low);
  if (bounds.has_high()) AssertAtLeastZero(-value + bounds.high);
  for (Polynomial& fact : facts) AssertAtLeastZero(std::move(fact));
}

bool Digits::IsFalse(Id formula) {
  const Term& term = terms_[formula];
  const auto is_false = [this](Id operand) { return IsFalse(operand); };
  if (term.kind == Kind::kAnd) return std::ranges::any_of(term.operands(), is_false);
  if (term.kind == Kind::kOr) return std::ranges::all_of(term.operands(), is_false);
  const Polynomial value = ValueOf(term.operand(0));
  if (term.kind == Kind::kNonZero) return signs_.AtLeastZero(value) && signs_.AtLeastZero(-value);
  return signs_.AtLeastZero(-value - 1) ||
         (term.kind == Kind::kZero && signs_.AtLeastZero(value - 1));
}

void Digits::Assert(Id formula) {
  const Term& term = terms_[formula];
  if (contradictory_) return;
  if (term.kind == Kind::kAnd) {
    for (const Id conjunct : term.operands()) Assert(conjunct);
  } else if (term.kind == Kind::kOr) {
    std::vector<Id> open;
    for (const Id disjunct : term.operands()) {
      if (!IsFalse(disjunct)) open.push_back(disjunct);
    }
    contradictory_ = contradictory_ || open.empty();
    if (open.size() == 1) return Assert(open[0]);
    undecided_.push_back(formula);
    splits_.push_back({Split::Of::kDisjunction, std::move(open)});
  } else if (Polynomial value = ValueOf(term.operand(0)); term.kind == Kind::kNonNegative) {
    AssertAtLeastZero(std::move(value));
  } else if (term.kind == Kind::kZero) {
    AssertZero(std::move(value));
  } else if (const bool above = signs_.AtLeastZero(value); above || signs_.AtLeastZero(-value)) {
    AssertAtLeastZero(value * (above ? 1 : -1) - 1);
  } else {
    undecided_.push_back(formula);
    const Polynomial written = Expand(terms_, term.operand(0));
    splits_.push_back(
        {Split::Of::kDisjunction,
         {MakeNonNegative(terms_, written - 1), MakeNonNegative(terms_, -written - 1)}});
  }
}

void Digits::Reconsider() {
  for (const Polynomial& fact : std::vector(signs_.facts().begin(), signs_.facts().end())) {
    if (signs_.TakeFacts([&](const Polynomial& other) { return other == fact; }).empty()) continue;
    AssertAtLeastZero(fact);
  }
  std::erase_if(splits_, [](const Split& split) { return split.of == Split::Of::kDisjunction; });
  for (const Id formula : std::exchange(undecided_, {})) Assert(formula);
}

}  // namespace dimsat::internal
