// Many of Paddle's kernels return at once for an empty operand. If they were to pick from it, the
// result is not empty, and holds zeros or whatever was in memory.
#pragma once

#include <algorithm>

#include "tensor/layout.h"

namespace dimsat::runtime::paddle {

inline Tensor Zeros(const Tensor& like, const Dims& dims) {
  return BroadcastTo(like.Scalar(0), dims);
}

// `x`, or if one of `axes` is empty, zeros with one place to pick there.
inline Tensor WithOneToPick(const Tensor& x, const Dims& axes) {
  Dims dims = x.dims();
  for (const int64_t axis : axes) {
    if (const auto at = x.Axis(axis)) dims[*at] = std::max<int64_t>(dims[*at], 1);
  }
  return dims == x.dims() ? x : Zeros(x, dims);
}

}  // namespace dimsat::runtime::paddle
