#include "dimsat/shapes/layout.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "dimsat/shapes/elementwise.h"
#include "shapes/masks.h"
#include "value/index_range.h"
#include "value/strides.h"

namespace dimsat {
namespace {

using internal::IndexRange;
using internal::WithExtremes;

Shape WithoutAxes(const Shape& shape, const std::vector<int64_t>& axes) {
  std::vector<Dim> kept;
  kept.reserve(shape.dims().size());
  for (int64_t i = 0; i < shape.rank(); ++i) {
    if (std::find(axes.begin(), axes.end(), i) == axes.end()) kept.push_back(shape[i]);
  }
  return kept;
}

Shape WithLeadingOnes(const Shape& shape, int64_t rank) {
  return Shape(std::vector<Dim>(static_cast<size_t>(rank - shape.rank()), 1)) + shape;
}

// A tensor in which every element of `x` occurs equally often, and no other.
Symbolic Rearranged(const Symbolic& x, Shape shape) {
  const Dim count = x.dtype() == DType::kBool ? RepeatedCount(x, NonZeroCount(x), shape) : NoDim();
  Symbolic result = Symbolic::Tensor(x.dtype(), std::move(shape));
  return WithNonZeroCount(
      WithExtremes(std::move(result), IsInteger(x.dtype()) ? x.extremes() : std::nullopt), count);
}

std::vector<Element> ConcatElements(std::span<const Symbolic* const> parts, const Shape& shape,
                                    int64_t axis) {
  const std::optional<int64_t> count = TrackedCount(shape);
  const auto tracked = [](const Symbolic* part) { return !part->elements().empty(); };
  if (!count || std::none_of(parts.begin(), parts.end(), tracked)) return {};
  const int64_t rows = axis == 0 ? 1 : TrackedCount(shape.Slice(0, axis)).value_or(1);
  const int64_t inner = *count / rows / shape[axis].AsConstant().value_or(1);
  std::vector<Element> elements;
  elements.reserve(static_cast<size_t>(*count));
  for (int64_t row = 0; row < rows; ++row) {
    for (const Symbolic* part : parts) {
      const int64_t extent = part->shape()[axis].AsConstant().value_or(-1);
      if (extent < 0 || extent > *count) return {};
      const int64_t width = extent * inner;
      if (std::ssize(part->elements()) == width * rows) {
        const auto first = part->elements().begin() + row * width;
        elements.insert(elements.end(), first, first + width);
      } else {
        elements.resize(elements.size() + static_cast<size_t>(width));
      }
    }
  }
  return elements;
}

std::shared_ptr<const IndexRange> ConcatRange(Op& op, std::span<const Symbolic* const> parts,
                                              int64_t axis) {
  const auto ranged = [](const Symbolic* part) { return part->range() != nullptr; };
  if (std::none_of(parts.begin(), parts.end(), ranged)) return nullptr;
  IndexRange range;
  if (parts[0]->dtype() == DType::kBool) {
    range.nonzero = 0;
    for (const Symbolic* part : parts) range.nonzero += NonZeroCount(*part);
  }
  bool columns = axis == parts[0]->shape().rank() - 1;
  bool whole = true;
  for (const Symbolic* part : parts) {
    const std::optional<Extremes> own = part->extremes();
    columns &= IsOne(part->shape()[axis]);
    range.columns.push_back(own);
    whole = whole && own && AtLeast(op, part->shape()[axis], 1);
    if (!own || !whole) continue;
    const Extremes all = range.whole.value_or(*own);
    range.whole = {op.Simplify(Min(all.least, own->least)),
                   op.Simplify(Max(all.greatest, own->greatest))};
  }
  if (!whole || !range.whole->least.ok() || !range.whole->greatest.ok()) range.whole.reset();
  if (!columns) range.columns.clear();
  return std::make_shared<const IndexRange>(std::move(range));
}

}  // namespace

std::vector<int64_t> AllAxes(int64_t rank) {
  std::vector<int64_t> axes(static_cast<size_t>(std::max<int64_t>(rank, 0)));
  std::iota(axes.begin(), axes.end(), 0);
  return axes;
}

Symbolic Squeeze(Op& op, const Symbolic& x, std::span<const int64_t> axes) {
  if (!x.ranked()) return x.Like();
  std::vector<int64_t> dropped;
  for (const int64_t axis : axes) {
    dropped.push_back(op.Axis(axis, x.shape().rank()));
    op.RequireEqual(x.shape()[axis], 1, "a squeezed axis has extent 1");
  }
  return x.Reshaped(WithoutAxes(x.shape(), dropped));
}

Symbolic SqueezeOnes(Op& op, const Symbolic& x, std::span<const int64_t> axes) {
  if (!x.ranked()) return x.Like();
  std::vector<int64_t> dropped;
  for (const int64_t given : axes) {
    const int64_t axis = op.Axis(given, x.shape().rank());
    const std::optional<bool> is_one = op.Decide(x.shape()[axis] == 1);
    if (!is_one) return Symbolic::Unranked(x.dtype());
    if (*is_one) dropped.push_back(axis);
  }
  return x.Reshaped(WithoutAxes(x.shape(), dropped));
}

Symbolic Unsqueeze(Op& op, const Symbolic& x, std::span<const int64_t> axes) {
  if (!x.ranked()) return x.Like();
  const int64_t rank = x.shape().rank() + std::ssize(axes);
  if (rank > kMaxRank) op.GiveUp("the rank is too large to follow");
  const std::vector<int64_t> added = op.Axes(axes, rank);
  if (!op.ok()) return x.Like();
  std::vector<Dim> dims;
  dims.reserve(static_cast<size_t>(rank));
  for (int64_t i = 0, next = 0; i < rank; ++i) {
    const bool is_new = std::find(added.begin(), added.end(), i) != added.end();
    dims.push_back(is_new ? 1 : x.shape()[next++]);
  }
  return x.Reshaped(std::move(dims));
}

Symbolic Transpose(Op& op, const Symbolic& x, std::span<const int64_t> permutation) {
  const int64_t rank = std::ssize(permutation);
  if (rank > kMaxRank) op.GiveUp("the rank is too large to follow");
  if (x.ranked()) op.RequireEqual(rank, x.shape().rank(), "the permutation has every axis");
  const std::vector<int64_t> axes = op.Axes(permutation, rank);
  std::vector<Dim> dims;
  dims.reserve(axes.size());
  for (const int64_t axis : axes) dims.push_back(x.shape()[axis]);
  if (!op.ok() || x.elements().empty()) return Rearranged(x, std::move(dims));
  const std::vector<Stride> own = StridesOf(x.shape());
  std::vector<Stride> strides;
  for (const int64_t axis : axes) strides.push_back(own[static_cast<size_t>(axis)]);
  return Symbolic::Tensor(x.dtype(), std::move(dims), Walk(x.elements(), 0, strides));
}

Symbolic Expand(Op& op, const Symbolic& x, const Shape& target) {
  if (!x.ranked()) return x.Like();
  Shape shape = BroadcastShapes(op, x.shape(), target);
  if (shape.SameAs(x.shape())) return x;
  if (!op.ok() || x.elements().empty() || !TrackedCount(shape)) {
    return Rearranged(x, std::move(shape));
  }
  std::vector<Element> elements = BroadcastElements(x, shape);
  return Symbolic::Tensor(x.dtype(), std::move(shape), std::move(elements));
}

Symbolic Tile(Op& op, const Symbolic& x, const Shape& repeats) {
  if (!x.ranked()) return x.Like();
  const int64_t rank = std::max(x.shape().rank(), repeats.rank());
  const Shape own = WithLeadingOnes(x.shape(), rank);
  const Shape times = WithLeadingOnes(repeats, rank);
  Shape shape;
  for (int64_t i = 0; i < rank; ++i) {
    op.RequireAtMost(0, times[i], "no repeat count is negative");
    shape.Append(op.Simplify(own[i] * times[i]));
  }
  if (!op.ok() || x.elements().empty() || !TrackedCount(shape)) {
    return Rearranged(x, std::move(shape));
  }
  std::vector<Stride> strides;
  for (const Stride& stride : StridesOf(own)) {
    const int64_t extent = shape[std::ssize(strides) / 2].AsConstant().value_or(0);
    strides.insert(strides.end(), {{extent / stride.count, 0}, stride});
  }
  return Symbolic::Tensor(x.dtype(), std::move(shape), Walk(x.elements(), 0, strides));
}

Symbolic Concat(Op& op, std::span<const Symbolic* const> parts, int64_t axis) {
  op.Check(!parts.empty(), "there is something to concatenate");
  DType dtype = DType::kUnknown;
  const Symbolic* first = nullptr;
  for (const Symbolic* part : parts) {
    if (dtype == DType::kUnknown) dtype = part->dtype();
    if (first == nullptr && part->ranked()) first = part;
  }
  if (first == nullptr) return Symbolic::Unranked(dtype);
  Shape shape = first->shape();
  axis = op.Axis(axis, shape.rank());
  Dim total = 0;
  for (const Symbolic* part : parts) {
    total += part->shape()[axis];
    if (!part->ranked() || part == first) continue;
    op.RequireEqual(shape.rank(), part->shape().rank(), "the parts have one rank");
    for (int64_t i = 0; i < shape.rank(); ++i) {
      if (i != axis)
        shape.Set(i, op.RequireEqual(shape[i], part->shape()[i], "the other axes agree"));
    }
  }
  shape.Set(axis, op.Simplify(total));
  if (!op.ok() || !total.ok()) return Symbolic::Tensor(dtype, std::move(shape));
  std::vector<Element> elements = ConcatElements(parts, shape, axis);
  Symbolic result = Symbolic::Tensor(dtype, std::move(shape), std::move(elements));
  if (result.elements().empty()) result.set_range(ConcatRange(op, parts, axis));
  return result;
}

Symbolic Concat(Op& op, const std::vector<Symbolic>& parts, int64_t axis) {
  std::vector<const Symbolic*> pointers;
  pointers.reserve(parts.size());
  for (const Symbolic& part : parts) pointers.push_back(&part);
  return Concat(op, pointers, axis);
}

Symbolic Stack(Op& op, const std::vector<Symbolic>& parts, int64_t axis) {
  std::vector<Symbolic> raised;
  raised.reserve(parts.size());
  for (const Symbolic& part : parts) raised.push_back(Unsqueeze(op, part, std::span(&axis, 1)));
  Symbolic result = Concat(op, raised, axis);
  if (!result.ranked() || result.shape()[axis].ok()) return result;
  return result.Reshaped(result.shape().With(axis, parts.size()));
}

std::vector<Symbolic> Split(Op& op, const Symbolic& x, int64_t axis, const Shape& sizes) {
  if (!x.ranked()) return {sizes.dims().size(), x.Like()};
  axis = op.Axis(axis, x.shape().rank());
  Dim total = 0;
  for (const Dim& size : sizes) {
    op.RequireAtMost(0, size, "no part is negative");
    total += size;
  }
  op.RequireEqual(x.shape()[axis], total, "the parts add up to the axis");

  std::vector<Symbolic> parts;
  parts.reserve(sizes.dims().size());
  Dim start = 0;
  for (const Dim& size : sizes) {
    Shape shape = x.shape().With(axis, op.Simplify(size));
    std::vector<Element> elements;
    if (op.ok() && !x.elements().empty() && TrackedCount(shape) && start.AsConstant() >= 0 &&
        (start + shape[axis] <= x.shape()[axis]).IsTrue()) {
      std::vector<Stride> strides = StridesOf(x.shape());
      Stride& stride = strides[static_cast<size_t>(axis)];
      stride.count = shape[axis].AsConstant().value_or(0);
      elements = Walk(x.elements(), start.AsConstant().value_or(0) * stride.step, strides);
    }
    if (!x.elements().empty()) start += shape[axis];
    parts.push_back(Symbolic::Tensor(x.dtype(), std::move(shape), std::move(elements)));
  }
  return parts;
}

Dim PadExtent(Op& op, const Dim& extent, const Dim& before, const Dim& after) {
  if (before.AsConstant() == 0 && after.AsConstant() == 0) return extent;
  Dim padded = op.Simplify(extent + before + after);
  op.RequireAtMost(0, padded, "padding removes no more than there is");
  return padded;
}

}  // namespace dimsat
