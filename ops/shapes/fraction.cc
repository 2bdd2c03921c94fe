#include "shapes/fraction.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <memory>
#include <utility>

#include "value/strides.h"

namespace dimsat {
namespace {

using internal::Real;
using Fidelity = Real::Fidelity;

// Every integer up to this is a float of that type.
int64_t ExactLimit(DType dtype) {
  return int64_t{1} << (dtype == DType::kFloat16 ? 11 : dtype == DType::kFloat32 ? 24 : 53);
}

// A chain of this many roundings is given up. Each errs by 2^-24 of its result at most, so they
// stay below 1 / denominator together while every numerator is below the limit divided by this.
constexpr int kMaxRoundings = 16;

Predicate MagnitudeAtMost(const Dim& x, int64_t limit) { return x <= limit && x >= -limit; }

bool IsPowerOfTwo(const Dim& x) {
  const int64_t constant = x.AsConstant().value_or(0);
  return constant > 0 && std::has_single_bit(static_cast<uint64_t>(constant));
}

// Factors of two change only a float's exponent.
Dim OddPart(const Dim& x) {
  const int64_t constant = x.AsConstant().value_or(0);
  return constant == 0 ? x : Dim(constant >> std::countr_zero(static_cast<uint64_t>(constant)));
}

Element Wrap(Real real) {
  if (!real.numerator.ok() || !real.denominator.ok() || real.roundings >= kMaxRoundings) return {};
  return Element(std::make_shared<const Real>(std::move(real)));
}

std::optional<Real> AsReal(const Element& x) {
  if (x.real() != nullptr)
    return x.real()->numerator.ok() ? std::optional(*x.real()) : std::nullopt;
  if (const std::optional<Dim> integer = x.dim()) return Real{.numerator = *integer};
  const double number = x.number().value_or(HUGE_VAL);
  for (int shift = 1; shift < 62 && std::isfinite(number); ++shift) {
    if (const std::optional<Dim> scaled = Element::Float(std::ldexp(number, shift)).dim()) {
      return Real{.numerator = *scaled, .denominator = int64_t{1} << shift};
    }
  }
  return std::nullopt;
}

// Whether a float16 is rounded depends on the runtime, so only an exact one is a plain number.
Element Narrowed(double number, DType dtype) {
  using Step = Computation::Step;
  if (dtype == DType::kFloat64 || !std::isfinite(number)) return Element::Float(number);
  const bool is_half = dtype == DType::kFloat16;
  const double rounded = Computation::Apply(is_half ? Step::kFloat16 : Step::kFloat32, number);
  return std::isfinite(rounded) && (!is_half || rounded == number) ? Element::Float(rounded)
                                                                   : Element();
}

// Tries every symbol large, every symbol small, and each one large alone.
bool HoldsAtOrdinarySizes(const Predicate& claim, bool in_halves) {
  const std::vector<Dim> symbols = claim.Symbols();
  const int64_t large = (symbols.size() == 1 ? 65536 : 1024) / (in_halves ? 256 : 1);
  for (size_t trial = 0; trial < symbols.size() + 2; ++trial) {
    std::vector<Replacement> sizes;
    sizes.reserve(symbols.size());
    for (size_t i = 0; i < symbols.size(); ++i) {
      sizes.push_back({symbols[i], trial == i || trial == symbols.size() ? large : 2});
    }
    // A size at which it divides by zero says nothing.
    const Predicate there = Substitute(claim, sizes);
    if (trial == symbols.size() ? !there.IsTrue() : there.IsFalse()) return false;
  }
  return true;
}

Element ConstantBinary(BinaryOp kind, double a, double b, DType dtype) {
  // For these, rounding to double and then to float gives what rounding once does.
  switch (kind) {
    case BinaryOp::kAdd:
      return Narrowed(a + b, dtype);
    case BinaryOp::kSub:
      return Narrowed(a - b, dtype);
    case BinaryOp::kMul:
      return Narrowed(a * b, dtype);
    case BinaryOp::kDiv:
      return b != 0 ? Narrowed(a / b, dtype) : Element();
    case BinaryOp::kMin:
      return Element::Float(std::min(a, b));
    case BinaryOp::kMax:
      return Element::Float(std::max(a, b));
    default:
      return kind >= BinaryOp::kEqual ? IntegerBinary(kind, (a > b) - (a < b), 0) : Element();
  }
}

// Records one more rounding of `real`, whose operands were exact. `digits` is its numerator, less
// any known factors of two.
Element RoundedOnce(Real real, const Dim& digits, DType dtype) {
  if (real.fidelity == Fidelity::kExact && IsPowerOfTwo(real.denominator)) {
    real.premise = real.premise && MagnitudeAtMost(digits, ExactLimit(dtype));
  } else if (real.fidelity != Fidelity::kClose) {
    real.fidelity = Fidelity::kSameFloor;
    real.premise = real.premise && MagnitudeAtMost(real.numerator, ExactLimit(dtype) - 1);
  }
  if (dtype == DType::kFloat16) {
    // Its exponent is short too, and the error bounds are those of float32.
    constexpr int64_t kGreatest = 65504;
    constexpr int64_t kLeastNormal = 16384;
    real.premise = real.premise && MagnitudeAtMost(real.numerator, kGreatest) &&
                   real.denominator <= kLeastNormal;
    real.cancelled = true;
    real.product.reset();
  }
  ++real.roundings;
  return Wrap(std::move(real));
}

Real Merged(const Real& a, const Real& b) {
  const bool exact = a.fidelity == Fidelity::kExact && b.fidelity == Fidelity::kExact;
  return {.fidelity = exact ? Fidelity::kExact : Fidelity::kClose,
          .premise = a.premise && b.premise,
          .roundings = a.roundings + b.roundings,
          .cancelled = a.cancelled || b.cancelled};
}

// The numerators over a common denominator, which goes into `result`.
std::pair<Dim, Dim> Aligned(const Real& a, const Real& b, Real& result) {
  if (a.denominator.SameAs(b.denominator)) {
    result.denominator = a.denominator;
    return {a.numerator, b.numerator};
  }
  result.denominator = a.denominator * b.denominator;
  return {a.numerator * b.denominator, b.numerator * a.denominator};
}

Element RealSum(Op& op, const Real& a, const Real& b, int sign, DType dtype) {
  Real sum = Merged(a, b);
  const auto [left, right] = Aligned(a, b, sum);
  sum.numerator = left + right * sign;
  sum.cancelled |= sum.roundings > 0 && !(AtLeast(op, left, 0) && AtLeast(op, right * sign, 0));
  const bool shifts = (a.fidelity == Fidelity::kSameFloor && b.IsWhole()) ||
                      (b.fidelity == Fidelity::kSameFloor && a.IsWhole());
  if (shifts) {
    const int64_t limit = ExactLimit(dtype) / kMaxRoundings;
    sum.fidelity = Fidelity::kSameFloor;
    sum.premise = sum.premise && MagnitudeAtMost(left, limit) && MagnitudeAtMost(right, limit);
  }
  const Dim digits = sum.numerator;
  return RoundedOnce(std::move(sum), digits, dtype);
}

Element RealProduct(const Real& a, const Real& b, std::optional<Real::Product> form, DType dtype) {
  Real product = Merged(a, b);
  product.numerator = a.numerator * b.numerator;
  product.denominator = a.denominator * b.denominator;
  product.product = std::move(form);
  return RoundedOnce(std::move(product), OddPart(a.numerator) * OddPart(b.numerator), dtype);
}

// Min and max round nothing, and commute with rounding.
Element RealExtreme(BinaryOp kind, const Real& a, const Real& b) {
  Real extreme = Merged(a, b);
  const auto [left, right] = Aligned(a, b, extreme);
  extreme.numerator = kind == BinaryOp::kMin ? Min(left, right) : Max(left, right);
  return Wrap(std::move(extreme));
}

std::optional<Real::Product> AsProduct(const Real& a, const Element& b, DType dtype) {
  const std::optional<double> factor = b.number();
  // Only then is `a` the float nearest to its integer whether or not its premise holds.
  const bool converted = a.IsWhole() && a.roundings <= 1;
  if (!converted || !factor || dtype != DType::kFloat32) return std::nullopt;
  return Real::Product{a.numerator, static_cast<float>(*factor)};
}

Dim Pick(Op& op, const Real& real, RoundTo direction, const Dim& floor, const Dim& ceiling) {
  if (direction == RoundTo::kZero) return op.Choose(real.numerator >= 0, floor, ceiling);
  return direction == RoundTo::kFloor ? floor : ceiling;
}

Element ConstantPower(double base, double exponent, DType dtype) {
  // Libraries differ in the last bit of a power, unless it is a small integer.
  const double power = std::pow(base, exponent);
  const bool whole = std::abs(power) <= 0x1p24 && std::floor(power) == power;
  const bool exact = exponent == 0.5 ? power * power == base
                                     : std::floor(exponent) == exponent && std::floor(base) == base;
  return whole && exact ? Narrowed(power, dtype) : Element();
}

}  // namespace

bool AssumeIfPlausible(Op& op, const Predicate& premise, bool in_halves) {
  if (!premise.ok()) return false;
  for (const Predicate& part : premise.Conjuncts()) {
    if (!HoldsAtOrdinarySizes(part, in_halves) && !op.Proves(part)) return false;
  }
  return premise.IsTrue() || (!op.Proves(!premise) && op.TryAssume(premise));
}

Element FractionAsFloat(const Element& x, DType dtype) {
  const std::optional<int64_t> integer = x.AsDim().AsConstant();
  if (integer && dtype == DType::kFloat32) return Element::Float(static_cast<float>(*integer));
  if (const std::optional<double> number = x.number()) return Narrowed(*number, dtype);
  std::optional<Real> real = AsReal(x);
  if (!real) return {};
  if (dtype == DType::kFloat64 && x.real() != nullptr) return x;
  if (real->fidelity == Fidelity::kSameFloor) {
    const int64_t limit = ExactLimit(dtype) / kMaxRoundings;
    real->premise = real->premise && MagnitudeAtMost(real->numerator, limit);
  }
  const Dim digits = real->numerator;
  return RoundedOnce(*std::move(real), digits, dtype);
}

Element FractionBinary(Op& op, BinaryOp kind, const Element& a, const Element& b, DType dtype) {
  const std::optional<double> x = a.number();
  const std::optional<double> y = b.number();
  if ((x && std::isnan(*x)) || (y && std::isnan(*y))) return {};
  if (kind == BinaryOp::kPow) return x && y ? ConstantPower(*x, *y, dtype) : Element();
  if (x && y) return ConstantBinary(kind, *x, *y, dtype);

  const std::optional<Real> left = AsReal(a);
  std::optional<Real> right = AsReal(b);
  if (!left || !right) return {};
  switch (kind) {
    case BinaryOp::kAdd:
    case BinaryOp::kSub:
      return RealSum(op, *left, *right, kind == BinaryOp::kAdd ? 1 : -1, dtype);
    case BinaryOp::kMul:
      return RealProduct(*left, *right,
                         y ? AsProduct(*left, b, dtype) : AsProduct(*right, a, dtype), dtype);
    case BinaryOp::kDiv: {
      const int sign = y && *y < 0 ? -1 : 1;
      if (!AtLeast(op, right->numerator * sign, 1)) return {};
      right->denominator = std::exchange(right->numerator, right->denominator * sign) * sign;
      return RealProduct(*left, *right, std::nullopt, dtype);
    }
    case BinaryOp::kMin:
    case BinaryOp::kMax:
      return RealExtreme(kind, *left, *right);
    default: {
      Real both = Merged(*left, *right);
      if (kind < BinaryOp::kEqual || both.fidelity != Fidelity::kExact ||
          !AssumeIfPlausible(op, both.premise, left->trace.in_halves || right->trace.in_halves)) {
        return {};
      }
      const auto [first, second] = Aligned(*left, *right, both);
      return IntegerBinary(kind, first, second);
    }
  }
}

Dim IdealRounding(Op& op, const Real& real, RoundTo direction) {
  if (direction == RoundTo::kEven) return real.IsWhole() ? real.numerator : NoDim();
  return Pick(op, real, direction, FloorDiv(real.numerator, real.denominator),
              CeilDiv(real.numerator, real.denominator));
}

Dim RoundingFormula(Op& op, const Real& real, RoundTo direction) {
  const Dim ideal = IdealRounding(op, real, direction);
  if (!ideal.ok()) return NoDim();
  if (real.fidelity != Fidelity::kClose &&
      AssumeIfPlausible(op, real.premise, real.trace.in_halves))
    return op.Simplify(ideal);
  if (!real.product || direction == RoundTo::kEven) return NoDim();
  const auto& [integer, factor] = *real.product;
  return op.Simplify(
      Pick(op, real, direction, Scale32(integer, factor), -Scale32(-integer, factor)));
}

bool IsWithinOne(Op& op, const Real& real, const Dim& ideal) {
  return !real.cancelled &&
         AssumeIfPlausible(op,
                           MagnitudeAtMost(ideal, ExactLimit(DType::kFloat32) / kMaxRoundings / 2));
}

}  // namespace dimsat
