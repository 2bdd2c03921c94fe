#include "terms/polynomial.h"

#include <algorithm>
#include <array>
#include <iterator>
#include <utility>

#include "absl/container/fixed_array.h"

namespace dimsat::internal {
namespace {

// `monomial` belongs at `place` or after it. Moves `place` there.
inline void AddFrom(size_t& place, Summands& summands, Id monomial, Int coefficient) {
  while (place < summands.size() && summands[place].monomial < monomial) ++place;
  if (place == summands.size()) {
    summands.push_back({monomial, coefficient});
  } else if (summands[place].monomial != monomial) {
    summands.insert(summands.begin() + place, {monomial, coefficient});
  } else if (summands[place].coefficient == -coefficient) {
    summands.erase(summands.begin() + place);
  } else {
    summands[place].coefficient = Plus(summands[place].coefficient, coefficient);
  }
}

Id MonomialOf(TermStore& terms, const Ids& atoms) {
  if (atoms.size() > kMaxDegree) throw LimitExceeded{Fault::kTooManyTerms};
  if (atoms.empty()) return kOneTerm;
  return atoms.size() == 1 ? atoms[0] : terms.Intern(Kind::kProduct, atoms);
}

// Graded lexicographic order, which multiplication preserves.
bool MonomialLess(const TermStore& terms, Id a, Id b) {
  const std::span<const Id> left = AtomsOf(terms, a);
  const std::span<const Id> right = AtomsOf(terms, b);
  if (left.size() != right.size()) return left.size() < right.size();
  return std::lexicographical_compare(left.rbegin(), left.rend(), right.rbegin(), right.rend());
}

Summand Leading(const TermStore& terms, const Polynomial& polynomial) {
  if (polynomial.is_number()) return {kOneTerm, polynomial.constant};
  return *std::max_element(polynomial.summands.begin(), polynomial.summands.end(),
                           [&](const Summand& a, const Summand& b) {
                             return MonomialLess(terms, a.monomial, b.monomial);
                           });
}

// Divides out the content and the common monomial, and returns them.
Summand MakePrimitive(TermStore& terms, Polynomial& polynomial) {
  const Int content = polynomial.Content(polynomial.constant);
  const Id monomial = CommonMonomial(terms, polynomial);
  polynomial.Shrink(content);
  if (monomial != kOneTerm) {
    polynomial = Divide(terms, polynomial, Polynomial::Single(monomial)).quotient;
  }
  if (!polynomial.leads_negative()) return {monomial, content};
  polynomial.Scale(-1);
  return {monomial, -content};
}

// In (a + x) * q, where x occurs nowhere else, the cofactor of x is q.
bool SplitOffFactor(TermStore& terms, const Polynomial& polynomial, Factors& result) {
  Ids tried;
  for (const Summand& summand : polynomial.summands) {
    if (terms[summand.monomial].kind != Kind::kProduct) continue;
    for (const Id atom : AtomsOf(terms, summand.monomial)) {
      if (std::find(tried.begin(), tried.end(), atom) != tried.end()) continue;
      tried.push_back(atom);
      Polynomial cofactor = Divide(terms, polynomial, Polynomial::Single(atom)).quotient;
      MakePrimitive(terms, cofactor);
      if (cofactor.is_number()) continue;
      LongDivision division = Divide(terms, polynomial, cofactor);
      if (!division.remainder.is_zero()) continue;
      for (Polynomial* part : {&division.quotient, &cofactor}) {
        Factors inner = Factorize(terms, std::move(*part));
        result.coefficient = Times(result.coefficient, inner.coefficient);
        std::move(inner.factors.begin(), inner.factors.end(), std::back_inserter(result.factors));
      }
      return true;
    }
  }
  return false;
}

}  // namespace

Polynomial Polynomial::Single(Id monomial, Int coefficient) {
  if (monomial == kOneTerm || coefficient == 0) return Number(coefficient);
  return {{{monomial, coefficient}}, 0};
}

Int Polynomial::CoefficientOf(Id monomial) const {
  for (const Summand& summand : summands) {
    if (summand.monomial == monomial) return summand.coefficient;
  }
  return 0;
}

Int Polynomial::Content(Int also) const {
  Int content = Magnitude(also);
  for (size_t i = 0; i < summands.size() && content != 1; ++i)
    content = Gcd(content, summands[i].coefficient);
  return content;
}

Polynomial& Polynomial::Add(const Polynomial& other, Int scale) {
  if (scale == 0) return *this;
  constant = Plus(constant, Times(other.constant, scale));
  size_t place = 0;
  for (const Summand& summand : other.summands)
    AddFrom(place, summands, summand.monomial, Times(summand.coefficient, scale));
  if (summands.size() > kMaxSummands) throw LimitExceeded{Fault::kTooManyTerms};
  return *this;
}

Polynomial& Polynomial::Add(const Summand& summand) {
  size_t place =
      summands.empty() || summands.back().monomial < summand.monomial ? summands.size() : 0;
  AddFrom(place, summands, summand.monomial, summand.coefficient);
  if (summands.size() > kMaxSummands) throw LimitExceeded{Fault::kTooManyTerms};
  return *this;
}

Polynomial& Polynomial::Scale(Int factor) {
  if (factor == 0) summands.clear();
  for (Summand& summand : summands) summand.coefficient = Times(summand.coefficient, factor);
  constant = Times(constant, factor);
  return *this;
}

Polynomial& Polynomial::Shrink(Int divisor) {
  if (divisor == 1) return *this;
  for (Summand& summand : summands) {
    summand.coefficient = FloorQuotient(summand.coefficient, divisor);
  }
  constant = FloorQuotient(constant, divisor);
  return *this;
}

void Polynomial::Assign(const Term& term) {
  const bool is_sum = term.kind == Kind::kSum;
  constant = is_sum ? term.constant : 0;
  summands.erase(summands.begin(), summands.end());
  if (!is_sum) return summands.push_back({term.id, 1});
  for (size_t i = 0; i < term.operand_count; ++i)
    summands.push_back({term.operand(i), term.coefficients[i]});
}

Polynomial Expand(const TermStore& terms, Id term) {
  Polynomial polynomial;
  polynomial.Assign(terms[term]);
  return polynomial;
}

Id InternSum(TermStore& terms, std::span<const Summand> summands, Int constant) {
  if (constant == 0 && summands.size() == 1 && summands[0].coefficient == 1)
    return summands[0].monomial;
  absl::FixedArray<Id, 16> monomials(summands.size());
  absl::FixedArray<Int, 16> coefficients(summands.size());
  for (size_t i = 0; i < summands.size(); ++i) {
    monomials[i] = summands[i].monomial;
    coefficients[i] = summands[i].coefficient;
  }
  return terms.Intern(Kind::kSum, monomials, coefficients, constant);
}

Id WithConstant(TermStore& terms, Id term, Int constant) {
  const Term& sum = terms[term];
  if (sum.kind != Kind::kSum) return InternSum(terms, std::array{Summand{term, 1}}, constant);
  if (constant == 0 && sum.operand_count == 1 && sum.coefficients[0] == 1) return sum.operand(0);
  return terms.Intern(Kind::kSum, sum.operands(), {sum.coefficients, sum.operand_count}, constant);
}

std::span<const Id> AtomsOf(const TermStore& terms, Id monomial) {
  const Term& term = terms[monomial];
  if (monomial == kOneTerm || term.kind == Kind::kProduct) return term.operands();
  return {&term.id, 1};
}

Id MonomialProduct(TermStore& terms, Id a, Id b) {
  const std::span<const Id> left = AtomsOf(terms, a);
  const std::span<const Id> right = AtomsOf(terms, b);
  Ids atoms(left.size() + right.size());
  std::merge(left.begin(), left.end(), right.begin(), right.end(), atoms.begin());
  return MonomialOf(terms, atoms);
}

std::optional<Id> MonomialQuotient(TermStore& terms, Id dividend, Id divisor) {
  const std::span<const Id> left = AtomsOf(terms, dividend);
  const std::span<const Id> right = AtomsOf(terms, divisor);
  if (!std::includes(left.begin(), left.end(), right.begin(), right.end())) return std::nullopt;
  Ids atoms;
  std::set_difference(left.begin(), left.end(), right.begin(), right.end(),
                      std::back_inserter(atoms));
  return MonomialOf(terms, atoms);
}

Id MonomialGcd(TermStore& terms, Id a, Id b) {
  const std::span<const Id> left = AtomsOf(terms, a);
  const std::span<const Id> right = AtomsOf(terms, b);
  Ids atoms;
  std::set_intersection(left.begin(), left.end(), right.begin(), right.end(),
                        std::back_inserter(atoms));
  return MonomialOf(terms, atoms);
}

Id CommonMonomial(TermStore& terms, const Polynomial& polynomial) {
  if (polynomial.constant != 0 || polynomial.is_number()) return kOneTerm;
  Id common = polynomial.summands[0].monomial;
  for (size_t i = 1; i < polynomial.summands.size() && common != kOneTerm; ++i) {
    common = MonomialGcd(terms, common, polynomial.summands[i].monomial);
  }
  return common;
}

Polynomial Multiply(TermStore& terms, const Polynomial& a, const Polynomial& b) {
  if (a.is_number()) return b * a.constant;
  if (b.is_number()) return a * b.constant;
  if (a.summands.size() * b.summands.size() > 4 * kMaxSummands) {
    throw LimitExceeded{Fault::kTooManyTerms};
  }
  Polynomial product = a * b.constant;
  product.Add(Polynomial{b.summands, 0}, a.constant);
  for (const Summand& left : a.summands) {
    Polynomial row;
    for (const Summand& right : b.summands) {
      row.summands.push_back(
          {MonomialProduct(terms, left.monomial, right.monomial), right.coefficient});
    }
    std::sort(row.summands.begin(), row.summands.end(),
              [](const Summand& x, const Summand& y) { return x.monomial < y.monomial; });
    product.Add(row, left.coefficient);
  }
  return product;
}

LongDivision Divide(TermStore& terms, Polynomial dividend, const Polynomial& divisor) {
  const Summand lead = Leading(terms, divisor);
  LongDivision result;
  // An exact division of ordinary size ends well within this many steps.
  for (size_t steps = 4 * dividend.length() + 16; steps > 0 && !dividend.is_zero(); --steps) {
    const Summand top = Leading(terms, dividend);
    const std::optional<Id> monomial = Divides(lead.coefficient, top.coefficient)
                                           ? MonomialQuotient(terms, top.monomial, lead.monomial)
                                           : std::nullopt;
    if (monomial) {
      const Polynomial step = Polynomial::Single(*monomial, top.coefficient / lead.coefficient);
      result.quotient.Add(step);
      dividend.Add(Multiply(terms, step, divisor), -1);
    } else {
      const Polynomial stuck = Polynomial::Single(top.monomial, top.coefficient);
      result.remainder.Add(stuck);
      dividend.Add(stuck, -1);
    }
  }
  result.remainder.Add(dividend);
  return result;
}

Factors Factorize(TermStore& terms, Polynomial polynomial) {
  constexpr size_t kMaxSearched = 64;
  if (polynomial.is_number()) return {polynomial.constant, {}};
  const Summand common = MakePrimitive(terms, polynomial);
  Factors result{common.coefficient, {}};
  for (const Id atom : AtomsOf(terms, common.monomial)) {
    result.factors.push_back(Polynomial::Single(atom));
  }
  if (polynomial.is_number()) return result;
  const bool may_split = polynomial.length() >= 3 && polynomial.length() <= kMaxSearched;
  if (!may_split || !SplitOffFactor(terms, polynomial, result)) {
    result.factors.push_back(std::move(polynomial));
  }
  return result;
}

}  // namespace dimsat::internal
