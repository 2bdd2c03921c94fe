// Checked integers, wide enough that ONNX's INT64_MAX sentinels can be added and multiplied.
#pragma once

#include <cstdint>
#include <string>

#include "dimsat/dim.h"

namespace dimsat::internal {

using Int = __int128;

// Every value is smaller than this in magnitude, so negating or adding two of them is safe.
inline constexpr Int kIntLimit = Int{1} << 120;

// Abandons a step that would pass a limit. It never leaves the library.
struct LimitExceeded {
  Fault fault;
};

std::string_view Describe(Fault fault);

inline bool Fits64(Int a) { return a == static_cast<int64_t>(a); }
inline bool InLimit(Int a) { return -kIntLimit < a && a < kIntLimit; }
inline Int Magnitude(Int a) { return a < 0 ? -a : a; }

// What a term evaluates to when a step on the way overflows, or has no known value.
inline constexpr Int kOverflowed = kIntLimit;
inline Int OrOverflowed(Int value) { return InLimit(value) ? value : kOverflowed; }

inline Int Checked(Int a) {
  if (!InLimit(a)) throw LimitExceeded{Fault::kOverflow};
  return a;
}

// Nearly all numbers are small, so the work on the others is kept out of line.
Int SaturatingProductOfWide(Int a, Int b);
Int FloorQuotientOfWide(Int a, Int b);

inline bool MultiplyIn64(Int a, Int b, int64_t& product) {
  return Fits64(a) && Fits64(b) &&
         !__builtin_mul_overflow(static_cast<int64_t>(a), static_cast<int64_t>(b), &product);
}

// The product, or kIntLimit with the product's sign.
inline Int SaturatingProduct(Int a, Int b) {
  int64_t product = 0;
  return MultiplyIn64(a, b, product) ? product : SaturatingProductOfWide(a, b);
}

inline Int Plus(Int a, Int b) { return Checked(a + b); }
inline Int Times(Int a, Int b) {
  int64_t product = 0;
  return MultiplyIn64(a, b, product) ? product : Checked(SaturatingProductOfWide(a, b));
}

// Rounds down. `b` is not 0.
inline Int FloorQuotient(Int a, Int b) {
  if (b == 1) return a;
  if (b == -1) return -a;
  if (!Fits64(a) || !Fits64(b) || b < 0) return FloorQuotientOfWide(a, b);
  const auto dividend = static_cast<int64_t>(a);
  const auto divisor = static_cast<int64_t>(b);
  return dividend / divisor - (dividend % divisor < 0 ? 1 : 0);
}

inline Int CeilQuotient(Int a, Int b) { return -FloorQuotient(-a, b); }
inline Int FloorRemainder(Int a, Int b) { return a - FloorQuotient(a, b) * b; }
inline bool Divides(Int divisor, Int a) { return FloorRemainder(a, divisor) == 0; }

Int Gcd(Int a, Int b);

// The float32 nearest to numerator / denominator.
float Float32Factor(Int numerator, Int denominator);

struct Fraction {
  Int numerator;
  Int denominator;
};

// `factor` exactly, in lowest terms.
Fraction FractionOf(float factor);

std::string ToDecimal(Int a);

}  // namespace dimsat::internal
