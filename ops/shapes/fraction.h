// The half of float arithmetic that looks for an integer formula. See value/real.h.
#pragma once

#include "shapes/real.h"

namespace dimsat {

// These take and give what those of real.h do, but keep no Trace. Each gives an unknown element
// where there is no fraction.
Element FractionAsFloat(const Element& x, DType dtype);
Element FractionBinary(Op& op, BinaryOp kind, const Element& a, const Element& b, DType dtype);

// What exact arithmetic would round `real` to, or NoDim().
Dim IdealRounding(Op& op, const internal::Real& real, RoundTo direction);
// What the float is rounded to, perhaps under a reported assumption; or NoDim().
Dim RoundingFormula(Op& op, const internal::Real& real, RoundTo direction);
// Whether rounding errors move `real` by less than 1, perhaps under a reported assumption.
bool IsWithinOne(Op& op, const internal::Real& real, const Dim& ideal);
// A premise is worth assuming if ordinary sizes meet it. Those of float16 are smaller.
bool AssumeIfPlausible(Op& op, const Predicate& premise, bool in_halves = false);

}  // namespace dimsat
