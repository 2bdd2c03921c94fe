// The element functions, each written once for the host and the device.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>

#include "backend/view.h"

namespace dimsat::runtime {

// A function of up to three elements: a, b and c.
enum class Fn : uint8_t {
  // On integers alone.
  kBitAnd,
  kBitOr,
  kBitXor,
  kBitNot,
  kShiftLeft,
  kShiftRight,
  kWrapIndex,  // a, counted from the end of b elements if negative; a fault unless c <= a < b.

  // On integers and reals.
  kIdentity,
  kNeg,
  kAbs,
  kSign,
  kRelu,
  kAdd,
  kSub,
  kMul,
  kDiv,  // Truncates integers.
  kFloorDiv,
  kMod,   // Has the sign of b.
  kFmod,  // Has the sign of a.
  kPow,
  kMin,
  kMax,
  kClip,
  kLeakyRelu,  // With slope b.
  kWhere,
  kEqual,
  kNotEqual,
  kLess,
  kLessEqual,
  kGreater,
  kGreaterEqual,
  kAnd,
  kOr,
  kXor,
  kNot,
  kSortKey,  // An int64 that is ordered as a is.

  // On reals alone.
  kIsNan,
  kFloor,
  kCeil,
  kRoundEven,
  kReciprocal,
  kSqrt,
  kRsqrt,
  kExp,
  kLog,
  kErf,
  kSin,
  kCos,
  kTan,
  kAsin,
  kAcos,
  kAtan,
  kSinh,
  kCosh,
  kTanh,
  kAsinh,
  kAcosh,
  kAtanh,
  kSigmoid,
  kSoftplus,
  kSoftsign,
  kSilu,
  kMish,
  kGelu,
  kGeluTanh,
  kHardSwish,
  kHardSigmoid,  // With slope b and offset c.
  kElu,          // With alpha b, times c.
  kMulAdd,       // a * b + c
};

DIMSAT_ANYWHERE bool TakesIntegers(Fn fn) { return fn <= Fn::kSortKey; }
DIMSAT_ANYWHERE bool TakesReals(Fn fn) { return fn >= Fn::kIdentity; }
DIMSAT_ANYWHERE bool GivesBool(Fn fn) {
  return (fn >= Fn::kEqual && fn <= Fn::kNot) || fn == Fn::kIsNan;
}
// Whether some integers are outside its domain.
DIMSAT_ANYWHERE bool MayFault(Fn fn) {
  return fn == Fn::kWrapIndex || (fn >= Fn::kDiv && fn <= Fn::kFmod);
}

// The functions that only compare and choose. NaN wins a minimum or a maximum.
template <typename T>
DIMSAT_ANYWHERE T Choose(Fn fn, T a, T b, T c) {
  switch (fn) {
    case Fn::kSign:
      return static_cast<T>(static_cast<int>(a > 0) - static_cast<int>(a < 0));
    case Fn::kRelu:
      return a < 0 ? 0 : a;
    case Fn::kMin:
      return b < a || std::isnan(static_cast<double>(b)) ? b : a;
    case Fn::kMax:
      return b > a || std::isnan(static_cast<double>(b)) ? b : a;
    case Fn::kClip:
      return std::min(std::max(a, b), c);
    case Fn::kWhere:
      return a != 0 ? b : c;
    case Fn::kEqual:
      return a == b;
    case Fn::kNotEqual:
      return a != b;
    case Fn::kLess:
      return a < b;
    case Fn::kLessEqual:
      return a <= b;
    case Fn::kGreater:
      return a > b;
    case Fn::kGreaterEqual:
      return a >= b;
    case Fn::kAnd:
      return a != 0 && b != 0;
    case Fn::kOr:
      return a != 0 || b != 0;
    case Fn::kXor:
      return (a != 0) != (b != 0);
    case Fn::kNot:
      return a == 0;
    default:
      return a;
  }
}

DIMSAT_ANYWHERE double Sigmoid(double x) { return 1 / (1 + std::exp(-x)); }
DIMSAT_ANYWHERE double Softplus(double x) { return x > 40 ? x : std::log1p(std::exp(x)); }
DIMSAT_ANYWHERE double Saturate(double x) { return std::min(std::max(x, 0.0), 1.0); }

DIMSAT_ANYWHERE double Transcendental(Fn fn, double a, double b, double c) {
  constexpr double kRootHalf = 0.7071067811865476;
  constexpr double kRootTwoOverPi = 0.7978845608028654;
  switch (fn) {
    case Fn::kPow:
      return b == 2 ? a * a : std::pow(a, b);
    case Fn::kExp:
      return std::exp(a);
    case Fn::kLog:
      return std::log(a);
    case Fn::kErf:
      return std::erf(a);
    case Fn::kSin:
      return std::sin(a);
    case Fn::kCos:
      return std::cos(a);
    case Fn::kTan:
      return std::tan(a);
    case Fn::kAsin:
      return std::asin(a);
    case Fn::kAcos:
      return std::acos(a);
    case Fn::kAtan:
      return std::atan(a);
    case Fn::kSinh:
      return std::sinh(a);
    case Fn::kCosh:
      return std::cosh(a);
    case Fn::kTanh:
      return std::tanh(a);
    case Fn::kAsinh:
      return std::asinh(a);
    case Fn::kAcosh:
      return std::acosh(a);
    case Fn::kAtanh:
      return std::atanh(a);
    case Fn::kSigmoid:
      return Sigmoid(a);
    case Fn::kSoftplus:
      return Softplus(a);
    case Fn::kSilu:
      return a * Sigmoid(a);
    case Fn::kMish:
      return a * std::tanh(Softplus(a));
    case Fn::kGelu:
      return a * (1 + std::erf(a * kRootHalf)) / 2;
    case Fn::kGeluTanh:
      return a * (1 + std::tanh(kRootTwoOverPi * (a + 0.044715 * a * a * a))) / 2;
    case Fn::kElu:
      return c * (a > 0 ? a : b * std::expm1(a));
    default:
      return Choose(fn, a, b, c);
  }
}

DIMSAT_ANYWHERE double Apply(Fn fn, double a, double b, double c) {
  switch (fn) {
    case Fn::kIdentity:
      return a;
    case Fn::kNeg:
      return -a;
    case Fn::kAbs:
      return std::fabs(a);
    case Fn::kAdd:
      return a + b;
    case Fn::kSub:
      return a - b;
    case Fn::kMul:
      return a * b;
    case Fn::kMulAdd:
      return a * b + c;
    case Fn::kDiv:
      return a / b;
    case Fn::kFloorDiv:
      return std::floor(a / b);
    case Fn::kMod: {
      const double rest = std::fmod(a, b);
      return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
    }
    case Fn::kFmod:
      return std::fmod(a, b);
    case Fn::kLeakyRelu:
      return a < 0 ? a * b : a;
    case Fn::kIsNan:
      return std::isnan(a) ? 1 : 0;
    case Fn::kFloor:
      return std::floor(a);
    case Fn::kCeil:
      return std::ceil(a);
    case Fn::kRoundEven:
      return std::rint(a);
    case Fn::kReciprocal:
      return 1 / a;
    case Fn::kSqrt:
      return std::sqrt(a);
    case Fn::kRsqrt:
      return 1 / std::sqrt(a);
    case Fn::kSoftsign:
      return a / (1 + std::fabs(a));
    case Fn::kHardSwish:
      return a * Saturate(a / 6 + 0.5);
    case Fn::kHardSigmoid:
      return Saturate(a * b + c);
    default:
      return Transcendental(fn, a, b, c);
  }
}

// NaN sorts last, and the two zeros together.
DIMSAT_ANYWHERE int64_t SortKey(double x) {
  if (std::isnan(x)) return std::numeric_limits<int64_t>::max();
  const double magnitude = std::fabs(x);
  int64_t size = 0;
  std::memcpy(&size, &magnitude, sizeof size);
  return x < 0 ? -size : size;
}

// Integer arithmetic wraps around, so it is done unsigned.
DIMSAT_ANYWHERE int64_t Signed(uint64_t x) { return static_cast<int64_t>(x); }

DIMSAT_ANYWHERE int64_t Power(int64_t base, int64_t exponent) {
  if (exponent < 0) return base == 1 || base == -1 ? (exponent % 2 == 0 ? 1 : base) : 0;
  uint64_t result = 1;
  for (auto square = static_cast<uint64_t>(base); exponent > 0; exponent /= 2, square *= square) {
    if (exponent % 2 == 1) result *= square;
  }
  return Signed(result);
}

// `b` is not 0.
DIMSAT_ANYWHERE int64_t Divide(Fn fn, int64_t a, int64_t b) {
  const int64_t quotient = b == -1 ? Signed(0 - static_cast<uint64_t>(a)) : a / b;
  const int64_t rest = b == -1 ? 0 : a % b;
  const bool rounded_up = rest != 0 && (rest < 0) != (b < 0);
  if (fn == Fn::kDiv) return quotient;
  if (fn == Fn::kFloorDiv) return rounded_up ? quotient - 1 : quotient;
  return fn == Fn::kMod && rounded_up ? rest + b : rest;
}

// Whether `fn` is defined there.
DIMSAT_ANYWHERE bool InDomain(Fn fn, int64_t a, int64_t b, int64_t c) {
  return fn == Fn::kWrapIndex ? c <= a && a < b : !MayFault(fn) || b != 0;
}

// Gives 0 outside the domain.
DIMSAT_ANYWHERE int64_t Apply(Fn fn, int64_t a, int64_t b, int64_t c) {
  if (!InDomain(fn, a, b, c)) return 0;
  const auto x = static_cast<uint64_t>(a);
  const auto y = static_cast<uint64_t>(b);
  switch (fn) {
    case Fn::kBitAnd:
      return Signed(x & y);
    case Fn::kBitOr:
      return Signed(x | y);
    case Fn::kBitXor:
      return Signed(x ^ y);
    case Fn::kBitNot:
      return Signed(~x);
    case Fn::kShiftLeft:
      return y < 64 ? Signed(x << y) : 0;
    case Fn::kShiftRight:
      return y < 64 ? a >> y : (a < 0 ? -1 : 0);
    case Fn::kWrapIndex:
      return a < 0 ? a + b : a;
    case Fn::kNeg:
      return Signed(0 - x);
    case Fn::kAbs:
      return a < 0 ? Signed(0 - x) : a;
    case Fn::kAdd:
      return Signed(x + y);
    case Fn::kSub:
      return Signed(x - y);
    case Fn::kMul:
      return Signed(x * y);
    case Fn::kLeakyRelu:
      return a < 0 ? Signed(x * y) : a;
    case Fn::kDiv:
    case Fn::kFloorDiv:
    case Fn::kMod:
    case Fn::kFmod:
      return Divide(fn, a, b);
    case Fn::kPow:
      return Power(a, b);
    default:
      return Choose(fn, a, b, c);
  }
}

}  // namespace dimsat::runtime
