// Counts the elements of a mask that are not 0, where it is constant or made from shapes.
#pragma once

#include "dimsat/shapes/elementwise.h"

namespace dimsat {

// NoDim() if it is not known.
Dim NonZeroCount(const Symbolic& x);
// The same for operand `i`, or else a fresh symbol, which later uses of the operand share.
Dim CountOperand(Op& op, int i);

// `tensor`, known to have that many, and with `is_mask` no others than 0 and 1. A `count` that is
// not ok() changes nothing.
Symbolic WithNonZeroCount(Symbolic tensor, const Dim& count, bool is_mask = false);
// That of a tensor of `shape` which repeats each element of `x` equally often.
Dim RepeatedCount(const Symbolic& x, const Dim& count, const Shape& shape);
// That of the result of a comparison, which has `shape`.
Dim ComparisonCount(Op& op, BinaryOp kind, const Symbolic& a, const Symbolic& b,
                    const Shape& shape);
// The places in a matrix at which column - row <= k.
Dim CountBelow(const Dim& rows, const Dim& columns, const Dim& k);

}  // namespace dimsat
