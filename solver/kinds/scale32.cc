// The floor of the float32 product of x and a factor, given by its numerator and denominator.
#include <algorithm>
#include <array>
#include <cmath>

#include "terms/kind_info.h"
#include "terms/normal_form.h"

namespace dimsat::internal {
namespace {

// kIntLimit in magnitude if the result is too large.
Int Scale32Value(Int x, Int numerator, Int denominator) {
  const float product =
      static_cast<float>(static_cast<double>(x)) * Float32Factor(numerator, denominator);
  if (std::abs(product) < static_cast<float>(kIntLimit)) {
    return static_cast<Int>(std::floor(product));
  }
  return product < 0 ? -kIntLimit : kIntLimit;
}

Id MakeScale32(TermStore& terms, std::span<const Id> x) {
  if (!terms[x[1]].is_number() || !terms[x[2]].is_number() || x[2] == kZeroTerm) {
    throw LimitExceeded{Fault::kBadOperands};
  }
  const auto [numerator, denominator] =
      FractionOf(Float32Factor(terms[x[1]].constant, terms[x[2]].constant));
  if (numerator == 0) return kZeroTerm;
  if (terms[x[0]].is_number()) {
    return terms.Number(Scale32Value(terms[x[0]].constant, numerator, denominator));
  }
  return terms.Intern(Kind::kScale32,
                      std::array{x[0], terms.Number(numerator), terms.Number(denominator)});
}

ValueSet Scale32Bounds(const TermStore& /*terms*/, std::span<const ValueSet> x) {
  const auto scaled = [&](Int end) {
    if (InLimit(end)) return Scale32Value(end, x[1].low, x[2].low);
    return x[1].low < 0 ? -end : end;
  };
  const auto [low, high] = std::minmax({scaled(x[0].low), scaled(x[0].high)});
  return ValueSet::Between(low, high);
}

// Two roundings move the product by less than one part in 2^22, and the floor by less than 1. The
// factor is bracketed by fractions short enough to be multiplied together.
void DefineScale32(TermStore& terms, const Term& scale, Definition& definition) {
  constexpr Int kParts = Int{1} << 22;
  constexpr Int kUnit = Int{1} << 16;
  const Int numerator = terms[scale.operand(1)].constant;
  const Int denominator = Times(terms[scale.operand(2)].constant, kParts / kUnit);
  const Int low = FloorQuotient(Times(Magnitude(numerator), kParts - 1), denominator);
  const Int high = CeilQuotient(Times(Magnitude(numerator), kParts + 1), denominator);
  const Polynomial x = Expand(terms, scale.operand(0)) * (numerator < 0 ? -1 : 1);
  const Polynomial self = Polynomial::Single(scale.id, kUnit);
  const auto between = [&](Int sign, Int least, Int most) {
    return MakeJunction(
        terms, Kind::kAnd,
        std::array{MakeNonNegative(terms, x * sign), MakeNonNegative(terms, x * most - self),
                   MakeNonNegative(terms, self - x * least + (kUnit - 1))});
  };
  definition.Holds(MakeOr(terms, between(1, low, high), between(-1, high, low)));
  definition.Bounded(scale.id);
}

}  // namespace

constinit const KindInfo kScale32Kind = {
    .kind = Kind::kScale32,
    .op = Operator::kScale32,
    .name = "scale32",
    .arity = 3,
    .has_factor = true,
    .length = 16,
    .make = MakeScale32,
    .evaluate = [](std::span<const Int> x) { return OrOverflowed(Scale32Value(x[0], x[1], x[2])); },
    .bounds = Scale32Bounds,
    .define = DefineScale32,
    .c_body =
        "volatile float p = (float)(double)a * factor; int64_t n = (int64_t)p; "
        "return (double)n > (double)p ? n - 1 : n;",
    .c_fails = "(double)a * factor > 9e18 || (double)a * factor < -9e18",
};

}  // namespace dimsat::internal
