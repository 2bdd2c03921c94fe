#include "terms/value_set.h"

#include <algorithm>

namespace dimsat::internal {
namespace {

constexpr Int kMaxModulus = Int{1} << 31;

// A point is congruent to its value under any modulus, which is written as modulus 0.
struct Congruence {
  Int modulus;
  Int remainder;
};

Congruence CongruenceOf(const ValueSet& a) {
  if (a.is_point() && Magnitude(a.low) < kMaxModulus * kMaxModulus) return {0, a.low};
  return {a.modulus, a.remainder};
}

// Saturated ends are moved outward, and both are moved inward to the congruence.
ValueSet Build(Int low, Int high, Congruence congruence = {1, 0}) {
  ValueSet set{std::clamp(low, -kIntLimit, kIntLimit - 1),
               std::clamp(high, 1 - kIntLimit, kIntLimit)};
  if (congruence.modulus <= 1 || congruence.modulus > kMaxModulus) return set;
  const Int modulus = congruence.modulus;
  if (set.has_low() && Fits64(set.low))
    set.low += FloorRemainder(congruence.remainder - set.low, modulus);
  if (set.has_high() && Fits64(set.high))
    set.high -= FloorRemainder(set.high - congruence.remainder, modulus);
  if (set.low < set.high) {
    set.modulus = static_cast<int64_t>(modulus);
    set.remainder = static_cast<int64_t>(FloorRemainder(congruence.remainder, modulus));
  }
  return set;
}

Congruence Either(const ValueSet& a, const ValueSet& b) {
  const Congruence x = CongruenceOf(a);
  const Congruence y = CongruenceOf(b);
  return {Gcd(Gcd(x.modulus, y.modulus), x.remainder - y.remainder), x.remainder};
}

ValueSet Negated(const ValueSet& a) { return Build(-a.high, -a.low, {a.modulus, -a.remainder}); }

// `b` is positive.
ValueSet QuotientByPositive(const ValueSet& a, const ValueSet& b) {
  const Int low = a.has_low() ? FloorQuotient(a.low, a.low < 0 ? b.low : b.high) : a.low;
  const Int high = a.has_high() ? FloorQuotient(a.high, a.high < 0 ? b.high : b.low) : a.high;
  if (b.is_point() && a.modulus > 1 && Divides(b.low, a.modulus)) {
    return Build(low, high, {a.modulus / b.low, FloorQuotient(a.remainder, b.low)});
  }
  return Build(low, high);
}

}  // namespace

ValueSet ValueSet::Between(Int low, Int high) { return Build(low, high); }

bool ValueSet::Contains(Int value) const {
  return low <= value && value <= high && Divides(modulus, value - remainder);
}

Int ValueSet::Snap(Int value) const {
  value = std::max(value, low);
  if (modulus > 1) value += FloorRemainder(remainder - value, modulus);
  return std::min(value, high);
}

ValueSet Intersect(const ValueSet& a, const ValueSet& b) {
  const Int low = std::max(a.low, b.low);
  const Int high = std::min(a.high, b.high);
  if (a.modulus == 1 && b.modulus == 1) return {low, high};
  const Int common = Gcd(a.modulus, b.modulus);
  if (!Divides(common, a.remainder - b.remainder)) return {1, 0};
  const ValueSet& coarse = a.modulus < b.modulus ? a : b;
  const ValueSet& fine = a.modulus < b.modulus ? b : a;
  // Both congruences at once, where a short search finds the remainder.
  const Int steps = coarse.modulus / common;
  Congruence both{fine.modulus, fine.remainder};
  if (steps <= 64 && steps * fine.modulus <= kMaxModulus) {
    while (!Divides(coarse.modulus, both.remainder - coarse.remainder))
      both.remainder += fine.modulus;
    both.modulus *= steps;
  }
  return Build(low, high, both);
}

ValueSet Union(const ValueSet& a, const ValueSet& b) {
  if (a.empty() || b.empty()) return a.empty() ? b : a;
  return Build(std::min(a.low, b.low), std::max(a.high, b.high), Either(a, b));
}

ValueSet SumOf(const ValueSet& a, const ValueSet& b) {
  const Congruence x = CongruenceOf(a);
  const Congruence y = CongruenceOf(b);
  return Build(a.has_low() && b.has_low() ? a.low + b.low : -kIntLimit,
               a.has_high() && b.has_high() ? a.high + b.high : kIntLimit,
               {Gcd(x.modulus, y.modulus), x.remainder + y.remainder});
}

ValueSet ProductOf(const ValueSet& a, const ValueSet& b) {
  if (b.is_point() && Magnitude(b.low) == 1) return b.low == 1 ? a : Negated(a);
  const auto [low, high] =
      std::minmax({SaturatingProduct(a.low, b.low), SaturatingProduct(a.low, b.high),
                   SaturatingProduct(a.high, b.low), SaturatingProduct(a.high, b.high)});
  const Congruence x = CongruenceOf(a);
  const Congruence y = CongruenceOf(b);
  const Int modulus =
      Gcd(x.modulus * y.modulus, Gcd(x.modulus * y.remainder, y.modulus * x.remainder));
  return Build(low, high, {modulus, x.remainder * y.remainder});
}

ValueSet SquareOf(const ValueSet& a) { return Intersect(ProductOf(a, a), ValueSet::AtLeast(0)); }

ValueSet QuotientOf(const ValueSet& a, const ValueSet& b) {
  if (b.low > 0) return QuotientByPositive(a, b);
  ValueSet result = b.Contains(0) ? ValueSet::Exactly(0) : ValueSet{1, 0};
  if (b.high > 0) result = Union(result, QuotientByPositive(a, {1, b.high}));
  if (b.low < 0) {
    result = Union(result, QuotientByPositive(Negated(a), {std::max<Int>(1, -b.high), -b.low}));
  }
  return result;
}

ValueSet MinOf(const ValueSet& a, const ValueSet& b) {
  return Build(std::min(a.low, b.low), std::min(a.high, b.high), Either(a, b));
}

ValueSet MaxOf(const ValueSet& a, const ValueSet& b) {
  return Build(std::max(a.low, b.low), std::max(a.high, b.high), Either(a, b));
}

ValueSet Unscale(const ValueSet& a, Int factor) {
  if (factor < 0) return Unscale(Negated(a), -factor);
  if (factor == 1) return a;
  return Build(a.has_low() ? CeilQuotient(a.low, factor) : a.low,
               a.has_high() ? FloorQuotient(a.high, factor) : a.high);
}

}  // namespace dimsat::internal
