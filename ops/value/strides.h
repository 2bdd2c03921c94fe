// Strided reads of the known elements of small tensors.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "dimsat/symbolic.h"

namespace dimsat {

inline bool IsOne(const Dim& dim) { return dim.AsConstant() == 1; }

// The number of elements, if the shape is constant, not empty, and small enough to follow.
std::optional<int64_t> TrackedCount(const Shape& shape);
// The elements of `x`, unknown ones included. Its shape has a TrackedCount.
std::vector<Element> ElementsOrUnknown(const Symbolic& x);

// One axis of a walk over row-major elements.
struct Stride {
  int64_t count = 1;
  int64_t step = 0;
};

// The plain walk over a shape that has a TrackedCount.
std::vector<Stride> StridesOf(const Shape& shape);
// The elements at `offset` plus each combination of steps, all of which exist.
std::vector<Element> Walk(const std::vector<Element>& elements, int64_t offset,
                          const std::vector<Stride>& strides);
// The elements of `x`, broadcast to `shape`, which has a TrackedCount. Unknown if they are.
std::vector<Element> BroadcastElements(const Symbolic& x, const Shape& shape);

// A place in a tensor.
using Index = std::vector<int64_t>;

// In row-major order. It does nothing unless the shape has a TrackedCount.
void ForEachIndex(const Shape& shape, absl::FunctionRef<void(const Index&)> visit);
// Nothing if the index is outside the shape.
std::optional<size_t> OffsetOf(const Shape& shape, const Index& index);
// Unknown if the index is outside the tensor.
Element ElementAt(const Symbolic& x, const Index& index);
// With the elements that `element_at` gives, if the shape has a TrackedCount.
Symbolic Generated(DType dtype, Shape shape, absl::FunctionRef<Element(const Index&)> element_at);

}  // namespace dimsat
