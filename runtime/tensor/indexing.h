// Ops that read or write elements by index, or find the indices. An index may count from the end,
// and one that is out of range stops the machine.
#pragma once

#include <cstdint>

#include "tensor/tensor.h"

namespace dimsat::runtime {

// As int64, counted from 0. With `wraps` off, a negative index is out of range.
Tensor CheckIndices(const Tensor& indices, int64_t extent, bool wraps = true);

// For int64 indices that are known to be in range, and an axis that counts from 0.
Tensor Take(const Tensor& x, const Tensor& indices, int64_t axis);
Tensor Gather(const Tensor& x, const Tensor& indices, int64_t axis);
Tensor GatherElements(const Tensor& x, const Tensor& indices, int64_t axis);
Tensor GatherNd(const Tensor& x, const Tensor& indices, int64_t batch_axes);

// `combine` takes the update and the old element: kIdentity replaces.
Tensor ScatterElements(const Tensor& x, const Tensor& indices, const Tensor& updates, int64_t axis,
                       Fn combine);
Tensor ScatterNd(const Tensor& x, const Tensor& indices, const Tensor& updates, Fn combine);

// The row-major places of the elements that are not 0.
Tensor FindSet(const Tensor& x);
// The same as coordinates: [rank, count].
Tensor NonZero(const Tensor& x);

struct Ranked {
  Tensor values;
  Tensor indices;
};

// Of equal elements, the first comes first.
Ranked TopK(const Tensor& x, int64_t axis, int64_t k, bool largest);

}  // namespace dimsat::runtime
