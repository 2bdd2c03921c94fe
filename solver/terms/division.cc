// The normal form of floor division.
#include <algorithm>
#include <array>
#include <utility>

#include "terms/normal_form.h"

namespace dimsat::internal {
namespace {

// Moves the multiples of `divisor` out of `dividend`, and adds their quotient to `sum` with `sign`.
void TakeMultiples(Polynomial& dividend, Int divisor, Int sign, Polynomial& sum) {
  const Int whole = FloorQuotient(dividend.constant, divisor);
  dividend.constant -= whole * divisor;
  sum.Add(sign * whole);
  auto& summands = dividend.summands;
  const auto moves = [&](const Summand& summand) {
    if (Magnitude(summand.coefficient) < divisor || !Divides(divisor, summand.coefficient))
      return false;
    sum.Add(Summand{summand.monomial, sign * FloorQuotient(summand.coefficient, divisor)});
    return true;
  };
  summands.erase(std::remove_if(summands.begin(), summands.end(), moves), summands.end());
}

// (x // c + y) // d is (x + c * y) // (c * d). With two inner quotients neither form is simpler.
bool MergeInnerQuotient(TermStore& terms, Polynomial& dividend, Int& divisor) {
  const auto is_quotient = [&](const Summand& summand) {
    return Magnitude(summand.coefficient) == 1 && ConstantDivisor(terms, summand.monomial);
  };
  auto& summands = dividend.summands;
  auto* const found = std::find_if(summands.begin(), summands.end(), is_quotient);
  if (found == summands.end() || std::any_of(found + 1, summands.end(), is_quotient)) return false;
  const Summand inner = *found;
  const Term& quotient = terms[inner.monomial];
  const Int inner_divisor = terms[quotient.operand(1)].constant;
  summands.erase(found);
  dividend.Scale(inner_divisor).Add(Expand(terms, quotient.operand(0)), inner.coefficient);
  if (inner.coefficient < 0) dividend.Add(inner_divisor - 1);
  divisor = Times(divisor, inner_divisor);
  return true;
}

// Divides both sides by `factor`, if it divides both.
bool Cancel(TermStore& terms, Polynomial& dividend, Polynomial& divisor, const Polynomial& factor) {
  LongDivision top = Divide(terms, dividend, factor);
  if (!top.remainder.is_zero()) return false;
  LongDivision bottom = Divide(terms, divisor, factor);
  if (!bottom.remainder.is_zero()) return false;
  dividend = std::move(top.quotient);
  divisor = std::move(bottom.quotient);
  return true;
}

}  // namespace

std::optional<Int> ConstantDivisor(const TermStore& terms, Id term) {
  if (terms[term].kind != Kind::kDiv) return std::nullopt;
  const Term& divisor = terms[terms[term].operand(1)];
  return divisor.is_number() ? std::optional(divisor.constant) : std::nullopt;
}

// The atom that remains has a dividend that leads positive, with a constant in [0, divisor).
void DivideByNumber(TermStore& terms, Polynomial& dividend, Int divisor) {
  if (divisor < 0) dividend.Scale(-1);
  divisor = Magnitude(divisor);
  Polynomial quotient;
  for (Int sign = 1;;) {
    TakeMultiples(dividend, divisor, sign, quotient);
    if (dividend.is_number()) break;
    const Int common = dividend.Content(divisor);
    dividend.Shrink(common);
    divisor = FloorQuotient(divisor, common);
    if (MergeInnerQuotient(terms, dividend, divisor)) continue;
    if (!dividend.leads_negative()) {
      const std::array operands = {Intern(terms, dividend), terms.Number(divisor)};
      quotient.Add(Summand{terms.Intern(Kind::kDiv, operands), sign});
      break;
    }
    dividend.Scale(-1).Add(divisor - 1);
    sign = -sign;
  }
  dividend = std::move(quotient);
}

Polynomial MakeDiv(TermStore& terms, Polynomial dividend, const Polynomial& divisor) {
  if (divisor.is_zero() || dividend.is_zero()) return {};
  if (divisor.is_number()) {
    DivideByNumber(terms, dividend, divisor.constant);
    return dividend;
  }
  const Int divisor_content = divisor.Content(divisor.constant);
  const Int common = dividend.Content(divisor_content);
  const Int sign = divisor.leads_negative() ? -1 : 1;
  // Unlike a constant divisor, one of unknown sign allows no rounding of the dividend's constant.
  const Int exact = Gcd(common, dividend.constant) * sign;
  const std::array operands = {Intern(terms, dividend.Shrink(exact)),
                               Intern(terms, Polynomial(divisor).Shrink(exact))};
  return Polynomial::Single(terms.Intern(Kind::kDiv, operands));
}

bool CancelFactors(TermStore& terms, Polynomial& dividend, Polynomial& divisor) {
  if (dividend.is_number() || divisor.is_number()) return false;
  bool cancelled = false;
  for (const Polynomial& factor : Factorize(terms, divisor).factors) {
    cancelled |= Cancel(terms, dividend, divisor, factor);
  }
  return cancelled;
}

Polynomial MakeDivByNonZero(TermStore& terms, Polynomial dividend, Polynomial divisor) {
  if (divisor.is_number()) return MakeDiv(terms, std::move(dividend), divisor);
  LongDivision division = Divide(terms, dividend, divisor);
  if (division.remainder.length() < dividend.length()) {
    return division.quotient +
           MakeDivByNonZero(terms, std::move(division.remainder), std::move(divisor));
  }
  if (CancelFactors(terms, dividend, divisor)) {
    return MakeDivByNonZero(terms, std::move(dividend), std::move(divisor));
  }
  return MakeDiv(terms, std::move(dividend), divisor);
}

}  // namespace dimsat::internal
