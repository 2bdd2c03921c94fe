// Ranges, slices and gathers. Known elements are followed, and indices that were computed from
// shapes are required to be in range. Axes and indices may be negative.
#pragma once

#include <cstdint>
#include <vector>

#include "dimsat/op.h"

namespace dimsat {

// start, start + step, ... up to but not including `limit`. `dtype` is an integer or a float type.
Symbolic Arange(Op& op, DType dtype, const Element& start, const Element& limit,
                const Element& step);

// One axis of x[start:end:step], where negative bounds count from the end and all are clamped.
// An unknown element gives a fresh symbol, at most the extent.
struct AxisSlice {
  int64_t axis = 0;
  Element start;
  Element end;
  Element step = Dim(1);
};
Symbolic Slice(Op& op, const Symbolic& x, const std::vector<AxisSlice>& slices);

// x.shape[:axis] + indices.shape + x.shape[axis + 1:]
Symbolic Gather(Op& op, const Symbolic& x, const Symbolic& indices, int64_t axis);
// The last axis of `indices` holds coordinates in `x`, after `batch_axes` shared ones. They
// need not be in range where `unchecked` holds.
Symbolic GatherNd(Op& op, const Symbolic& x, const Symbolic& indices, int64_t batch_axes,
                  const Predicate& unchecked = false);
// -extent <= index < extent, as far as the indices are known.
void RequireInRange(Op& op, const Symbolic& indices, const Dim& extent,
                    const Predicate& unchecked = false);

}  // namespace dimsat
