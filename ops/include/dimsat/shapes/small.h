// The elements of small tensors, for ops whose shape is already worked out. Each function gives a
// tensor of that shape, with as many elements as it can follow. Axes are counted from 0.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "dimsat/shapes/elementwise.h"

namespace dimsat {

// Running sums or products.
Symbolic Accumulate(Op& op, BinaryOp kind, const Symbolic& x, int64_t axis, bool exclusive,
                    bool reverse);
// `before` has an extent for each axis. `mode` is constant, edge, reflect or wrap.
Symbolic Padded(const Symbolic& x, Shape shape, const Shape& before, std::string_view mode,
                const Element& fill);
// `values` has the element for off and that for on. A negative index counts from the end.
Symbolic OneHot(Op& op, const Symbolic& indices, Shape shape, int64_t axis, const Symbolic& values);
// Zeros on one side of diagonal `k` of the last two axes.
Symbolic Triangle(Op& op, const Symbolic& x, const Dim& k, bool upper);
// Ones on diagonal `k`.
Symbolic Eye(DType dtype, Shape shape, int64_t k);
// The product of two integer matrices or vectors.
Symbolic SmallProduct(Op& op, const Symbolic& a, const Symbolic& b, Shape shape);
// The place of the least or the greatest along `axis`: of equal ones the first, or the `last`.
Symbolic ArgExtreme(Op& op, BinaryOp kind, const Symbolic& x, int64_t axis, Shape shape, bool last);

// result[i][j] = x[indices[i][j]][j], for `axis` 0; and its inverse.
Symbolic GatherAlong(Op& op, const Symbolic& x, const Symbolic& indices, int64_t axis);
Symbolic ScatterAlong(Op& op, const Symbolic& x, const Symbolic& indices, const Symbolic& updates,
                      int64_t axis);
// The same where the last axis of `indices` holds coordinates.
Symbolic GatherAt(Op& op, const Symbolic& x, const Symbolic& indices, Shape shape);
Symbolic ScatterAt(Op& op, const Symbolic& x, const Symbolic& indices, const Symbolic& updates);

// The coordinates of the elements that are not 0, a row for each axis.
Symbolic Coordinates(const Symbolic& mask, Shape shape);
// The places in a vector at which it is not 0, if each element is known to be 0 or not.
std::optional<std::vector<int64_t>> PlacesOf(const Symbolic& mask);
// The elements of a tensor of integer constants, in ascending order.
std::optional<std::vector<int64_t>> SortedConstants(const Symbolic& x);

}  // namespace dimsat
