// Small helpers that the shape functions share: constants, and strided reads of known elements.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "dimsat/op.h"

namespace dimsat {

std::optional<int64_t> ConstantOf(Op& op, const Element& element);
// Whether `dim >= bound` is proved.
bool AtLeast(Op& op, const Dim& dim, int64_t bound);
inline bool IsOne(const Dim& dim) { return dim.AsConstant() == 1; }
// That some extent is 0. It leaves out those that cannot be.
Predicate IsEmpty(Op& op, const Shape& shape);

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

}  // namespace dimsat
