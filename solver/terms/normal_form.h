// Constructors that keep terms flat, sorted and reduced, so that associativity, commutativity and
// distribution never cost an e-graph node. They use no assumptions.
#pragma once

#include <span>

#include "terms/polynomial.h"
#include "terms/term_store.h"

namespace dimsat::internal {

// Total floor division: 0 where `divisor` is 0.
Polynomial MakeDiv(TermStore& terms, Polynomial dividend, const Polynomial& divisor);
// The same in place. `divisor` is not 0.
void DivideByNumber(TermStore& terms, Polynomial& dividend, Int divisor);
// Cancels what a divisor that is not 0 allows. Where it is 0, the value is arbitrary.
Polynomial MakeDivByNonZero(TermStore& terms, Polynomial dividend, Polynomial divisor);

// Divides both by the factors that they share. False if they share none.
bool CancelFactors(TermStore& terms, Polynomial& dividend, Polynomial& divisor);

Id MakeSelect(TermStore& terms, Id condition, Id if_true, Id if_false);

Id MakeNonNegative(TermStore& terms, Polynomial value);
Id MakeZero(TermStore& terms, Polynomial value);
Id MakeNonZero(TermStore& terms, Polynomial value);
Id MakeNot(TermStore& terms, Id predicate);
// `kind` is kAnd or kOr.
Id MakeJunction(TermStore& terms, Kind kind, std::span<const Id> operands);
Id MakeAnd(TermStore& terms, Id a, Id b);
Id MakeOr(TermStore& terms, Id a, Id b);

// Any term but a sum or a symbol, from its kind and operands.
Id Make(TermStore& terms, Kind kind, std::span<const Id> operands);
Id MakeSum(TermStore& terms, Int constant, std::span<const Id> operands,
           std::span<const Int> coefficients);
// `term` with other operands.
Id Remake(TermStore& terms, Id term, std::span<const Id> operands);

// The divisor, if `term` divides by a constant. It is then at least 2.
std::optional<Int> ConstantDivisor(const TermStore& terms, Id term);

}  // namespace dimsat::internal
