// Ops that sum axes away: reductions and products of tensors.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "dimsat/op.h"
#include "dimsat/shapes/elementwise.h"

namespace dimsat {

// `axes` may be negative or repeated. None means none: see AllAxes.
Shape ReduceShape(Op& op, const Shape& x, std::span<const int64_t> axes, bool keep_axes);
// The same, folding known elements with `kind` when one result is left.
Symbolic Reduce(Op& op, const Symbolic& x, std::span<const int64_t> axes, bool keep_axes,
                BinaryOp kind = BinaryOp::kOpaque);

// `x` with its last two axes swapped, if `swap` is set. A vector stays as it is.
inline Shape Transposed(const Shape& x, bool swap = true) {
  return swap && x.rank() >= 2 ? x.With(-2, x[-1]).With(-1, x[-2]) : x;
}
// NumPy's matmul: batch axes broadcast, and either side may be a vector.
Shape MatMul(Op& op, const Shape& a, const Shape& b);
// NumPy's einsum, with `...` and an implicit output.
Shape Einsum(Op& op, std::string_view equation, const std::vector<Shape>& operands);

}  // namespace dimsat
