// The operators of the language, with Python's meaning. A term is total, so each value comes with
// the condition under which Python would not have divided by zero on the way to it.
#pragma once

#include <span>

#include "dimsat/notation.h"
#include "terms/polynomial.h"

namespace dimsat::internal {

using Op = notation::Operator;

// `term` has the expression's value wherever `defined` holds.
struct Partial {
  Id term;
  Id defined = kTrue;
};

// A Partial under construction. Intermediate sums are never interned.
struct Operand {
  Polynomial number;
  Id truth = kNoTerm;  // Set instead of `number` for a predicate.
  Id defined = kTrue;

  static Operand Of(const TermStore& terms, Partial partial);
  Partial Finish(TermStore& terms) const;
};

// Leaves the result in operands[0]. `op` is not a leaf, and the operands have its types.
void Apply(TermStore& terms, Op op, std::span<Operand> operands);

}  // namespace dimsat::internal
