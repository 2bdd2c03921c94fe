#include "terms/integer.h"

#include <cmath>
#include <numeric>
#include <utility>

#include "absl/numeric/int128.h"
#include "absl/strings/str_format.h"

namespace dimsat::internal {

std::string_view Describe(Fault fault) {
  switch (fault) {
    case Fault::kNone:
      break;
    case Fault::kOverflow:
      return "a number in the expression is too large";
    case Fault::kTooManyTerms:
      return "multiplied out, the expression has more than 2000 terms in a row or a degree above "
             "64";
    case Fault::kTooLarge:
      return "the expression has more than 50000 parts";
    case Fault::kTooDeep:
      return "the expression nests more than 400 deep";
    case Fault::kDivisionByZero:
      return "the expression divides a constant by zero";
    case Fault::kMixedSolvers:
      return "the expression comes from another solver";
    case Fault::kBadSymbol:
      return "a symbol's name is not an identifier, or is declared with another domain";
    case Fault::kInterrupted:
      return "the call was interrupted";
    case Fault::kUnknown:
      return "nothing is known of it";
    case Fault::kBadOperands:
      return "an operator has too few operands, too many, or one of the wrong type";
    case Fault::kBadName:
      return "a symbol or a function is not declared as the expression uses it";
    case Fault::kBadFunction:
      return "a function is not declared, or is declared otherwise";
  }
  return "";
}

Int SaturatingProductOfWide(Int a, Int b) {
  const bool cannot_wrap =
      (Fits64(a) && Fits64(b)) || a == 0 || Magnitude(b) <= kIntLimit / Magnitude(a);
  if (cannot_wrap && InLimit(a * b)) return a * b;
  return (a < 0) == (b < 0) ? kIntLimit : -kIntLimit;
}

Int FloorQuotientOfWide(Int a, Int b) {
  const Int quotient = a / b;
  return (a < 0) != (b < 0) && quotient * b != a ? quotient - 1 : quotient;
}

Int Gcd(Int a, Int b) {
  a = Magnitude(a);
  b = Magnitude(b);
  if (a == 1 || b == 1) return 1;
  while (b != 0 && !(Fits64(a) && Fits64(b))) a = std::exchange(b, a % b);
  return b == 0 ? a : std::gcd(static_cast<int64_t>(a), static_cast<int64_t>(b));
}

float Float32Factor(Int numerator, Int denominator) {
  return static_cast<float>(static_cast<double>(numerator) / static_cast<double>(denominator));
}

Fraction FractionOf(float factor) {
  if (!(std::abs(factor) < static_cast<float>(kIntLimit))) throw LimitExceeded{Fault::kOverflow};
  Int denominator = 1;
  while (factor != std::floor(factor)) {
    factor *= 2;
    denominator = Times(denominator, 2);
  }
  return {static_cast<Int>(factor), denominator};
}

std::string ToDecimal(Int a) {
  return Fits64(a) ? std::to_string(static_cast<int64_t>(a))
                   : absl::StrFormat("%d", absl::int128(a));
}

}  // namespace dimsat::internal
