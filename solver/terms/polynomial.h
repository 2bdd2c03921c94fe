// Polynomials over atoms: the mutable form of an integer term.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "terms/term_store.h"

namespace dimsat::internal {

struct Summand {
  Id monomial;
  Int coefficient;

  bool operator==(const Summand&) const = default;
};

using Summands = absl::InlinedVector<Summand, 4>;

struct Polynomial {
  Summands summands;  // Sorted by monomial; no coefficient is 0.
  Int constant = 0;

  static Polynomial Number(Int value) { return {{}, value}; }
  // `monomial` may be kOneTerm.
  static Polynomial Single(Id monomial, Int coefficient = 1);

  bool is_number() const { return summands.empty(); }
  bool is_zero() const { return is_number() && constant == 0; }
  // Of p and -p, this picks one.
  bool leads_negative() const { return (is_number() ? constant : summands[0].coefficient) < 0; }
  // Summands, with the constant if it is not 0.
  size_t length() const { return summands.size() + (constant != 0 ? 1 : 0); }
  Int CoefficientOf(Id monomial) const;
  // The greatest common divisor of the coefficients and `also`, without the constant.
  Int Content(Int also = 0) const;

  // `term` is not a predicate.
  void Assign(const Term& term);
  Polynomial& Add(const Polynomial& other, Int scale = 1);
  // Its monomial is not kOneTerm, nor its coefficient 0.
  Polynomial& Add(const Summand& summand);
  Polynomial& Add(Int value) {
    constant = Plus(constant, value);
    return *this;
  }
  Polynomial& Scale(Int factor);
  // `divisor` divides the content. The constant is rounded down.
  Polynomial& Shrink(Int divisor);

  bool operator==(const Polynomial&) const = default;
};

inline Polynomial operator+(Polynomial a, const Polynomial& b) { return std::move(a.Add(b)); }
inline Polynomial operator-(Polynomial a, const Polynomial& b) { return std::move(a.Add(b, -1)); }
inline Polynomial operator+(Polynomial a, Int b) { return std::move(a.Add(b)); }
inline Polynomial operator-(Polynomial a, Int b) { return std::move(a.Add(-b)); }
inline Polynomial operator*(Polynomial a, Int b) { return std::move(a.Scale(b)); }
inline Polynomial operator-(Polynomial a) { return std::move(a.Scale(-1)); }

// What `monomial` equals, given `zero == 0` in which its coefficient is 1 or -1.
inline Polynomial Isolate(const Polynomial& zero, Id monomial) {
  return Polynomial::Single(monomial) - zero * zero.CoefficientOf(monomial);
}

Polynomial Expand(const TermStore& terms, Id term);
Id InternSum(TermStore& terms, std::span<const Summand> summands, Int constant);
inline Id Intern(TermStore& terms, const Polynomial& polynomial) {
  return InternSum(terms, polynomial.summands, polynomial.constant);
}
// `term` as a sum, with another constant.
Id WithConstant(TermStore& terms, Id term, Int constant);

// A monomial's atoms, sorted, with repeats.
std::span<const Id> AtomsOf(const TermStore& terms, Id monomial);
Id MonomialProduct(TermStore& terms, Id a, Id b);
std::optional<Id> MonomialQuotient(TermStore& terms, Id dividend, Id divisor);
Id MonomialGcd(TermStore& terms, Id a, Id b);
// The greatest monomial that divides all of `polynomial`.
Id CommonMonomial(TermStore& terms, const Polynomial& polynomial);

Polynomial Multiply(TermStore& terms, const Polynomial& a, const Polynomial& b);

struct LongDivision {
  Polynomial quotient;
  Polynomial remainder;
};

// dividend == quotient * divisor + remainder, with a remainder of 0 if the division is exact.
// `divisor` is not 0.
LongDivision Divide(TermStore& terms, Polynomial dividend, const Polynomial& divisor);

struct Factors {
  Int coefficient = 1;
  std::vector<Polynomial> factors;  // None is a number.
};

// Undoes the expansion of a product, as far as a cheap search can.
Factors Factorize(TermStore& terms, Polynomial polynomial);

}  // namespace dimsat::internal
