// The normal form of floor division.
#include <algorithm>
#include <array>
#include <utility>

#include "terms/normal_form.h"

namespace dimsat::internal {
namespace {

Polynomial DivAtom(TermStore& terms, const Polynomial& dividend, const Polynomial& divisor) {
  const std::array operands = {Intern(terms, dividend), Intern(terms, divisor)};
  return Polynomial::Single(terms.Intern(Kind::kDiv, operands));
}

// Moves the multiples of `divisor` out of `dividend` and returns their quotient.
Polynomial TakeMultiples(Polynomial& dividend, Int divisor) {
  Polynomial quotient = Polynomial::Number(FloorQuotient(dividend.constant, divisor));
  dividend.constant -= quotient.constant * divisor;
  size_t kept = 0;
  for (const Summand& summand : dividend.summands) {
    if (Magnitude(summand.coefficient) >= divisor && Divides(divisor, summand.coefficient)) {
      quotient.summands.push_back({summand.monomial, summand.coefficient / divisor});
    } else {
      dividend.summands[kept++] = summand;
    }
  }
  dividend.summands.erase(dividend.summands.begin() + kept, dividend.summands.end());
  return quotient;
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

// The atom that remains has a dividend that leads positive, with a constant in [0, divisor).
Polynomial DivByConstant(TermStore& terms, Polynomial dividend, Int divisor) {
  if (divisor < 0) return DivByConstant(terms, -std::move(dividend), -divisor);
  Polynomial quotient = TakeMultiples(dividend, divisor);
  if (dividend.is_number()) return quotient;
  const Int common = Gcd(dividend.Content(), divisor);
  dividend.Shrink(common);
  divisor /= common;
  if (MergeInnerQuotient(terms, dividend, divisor)) {
    quotient.Add(DivByConstant(terms, std::move(dividend), divisor));
  } else if (dividend.leads_negative()) {
    quotient.Add(DivByConstant(terms, -std::move(dividend) + (divisor - 1), divisor), -1);
  } else {
    quotient.Add(DivAtom(terms, dividend, Polynomial::Number(divisor)));
  }
  return quotient;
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

Polynomial MakeDiv(TermStore& terms, Polynomial dividend, const Polynomial& divisor) {
  if (divisor.is_zero() || dividend.is_zero()) return {};
  if (divisor.is_number()) return DivByConstant(terms, std::move(dividend), divisor.constant);
  const Int divisor_content = Gcd(divisor.Content(), divisor.constant);
  const Int common = Gcd(dividend.Content(), divisor_content);
  const Int sign = divisor.leads_negative() ? -1 : 1;
  // Unlike a constant divisor, one of unknown sign allows no rounding of the dividend's constant.
  const Int exact = Gcd(common, dividend.constant) * sign;
  return DivAtom(terms, dividend.Shrink(exact), Polynomial(divisor).Shrink(exact));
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
