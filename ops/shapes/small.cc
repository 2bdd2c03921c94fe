#include "dimsat/shapes/small.h"

#include <algorithm>
#include <utility>

#include "shapes/masks.h"
#include "value/strides.h"

namespace dimsat {
namespace {

Element Combine(Op& op, BinaryOp kind, DType dtype, const Element& a, const Element& b) {
  return OnlyElement(Binary(op, kind, Symbolic::Scalar(dtype, a), Symbolic::Scalar(dtype, b)));
}

int64_t SizeAt(const Symbolic& x, size_t axis) {
  return x.shape()[static_cast<int64_t>(axis)].AsConstant().value_or(0);
}

// Counted from 0; -1 if it is not known or not there.
int64_t PlaceIn(Op& op, const Element& index, int64_t size) {
  const int64_t place = ConstantOf(op, index).value_or(size);
  return place < -size || place >= size ? -1 : (place + size) % size;
}

// The index in `x` that the coordinates at the start of `index` lead to, and then the rest of it.
Index Target(Op& op, const Symbolic& x, const Symbolic& indices, const Index& index) {
  const auto rows = static_cast<size_t>(indices.shape().rank() - 1);
  if (index.size() < rows) return {-1};
  Index row(index.begin(), index.begin() + static_cast<ptrdiff_t>(rows));
  Index target;
  for (row.push_back(0); row.back() < SizeAt(indices, rows); ++row.back()) {
    target.push_back(PlaceIn(op, ElementAt(indices, row), SizeAt(x, target.size())));
  }
  target.insert(target.end(), index.begin() + static_cast<ptrdiff_t>(rows), index.end());
  return target;
}

Symbolic Scattered(const Symbolic& x, const Symbolic& updates,
                   absl::FunctionRef<Index(const Index&)> target_of) {
  if (x.elements().empty() || !updates.ranked() || !TrackedCount(updates.shape())) return x.Like();
  std::vector<Element> elements = x.elements();
  std::vector<bool> seen(elements.size());
  bool is_known = true;
  ForEachIndex(updates.shape(), [&](const Index& index) {
    const std::optional<size_t> place = OffsetOf(x.shape(), target_of(index));
    is_known &= place.has_value();
    if (!place) return;
    // Which of two updates to one place wins is not defined.
    elements[*place] = seen[*place] ? Element() : ElementAt(updates, index);
    seen[*place] = true;
  });
  return is_known ? Symbolic::Tensor(x.dtype(), x.shape(), std::move(elements)) : x.Like();
}

// What `generate` gives if the op is running and `source` has elements, or else the shape alone.
Symbolic From(Op& op, const Symbolic& source, DType dtype, Shape shape,
              absl::FunctionRef<Element(const Index&)> generate) {
  if (!op.ok() || source.elements().empty()) return Symbolic::Tensor(dtype, std::move(shape));
  return Generated(dtype, std::move(shape), generate);
}

}  // namespace

Symbolic Accumulate(Op& op, BinaryOp kind, const Symbolic& x, int64_t axis, bool exclusive,
                    bool reverse) {
  if (!x.ranked() || !IsInteger(x.dtype()) || axis >= x.shape().rank()) return x.Like();
  const auto along = static_cast<size_t>(axis);
  const int64_t step = reverse ? 1 : -1;
  return From(op, x, x.dtype(), x.shape(), [&](Index index) {
    Element total = Dim(kind == BinaryOp::kMul ? 1 : 0);
    int64_t& place = index[along];
    for (place += exclusive ? step : 0; place >= 0 && place < SizeAt(x, along); place += step) {
      total = Combine(op, kind, x.dtype(), total, ElementAt(x, index));
    }
    return total;
  });
}

Symbolic Padded(const Symbolic& x, Shape shape, const Shape& before, std::string_view mode,
                const Element& fill) {
  bool is_followed = !x.elements().empty() && before.rank() == x.shape().rank();
  for (int64_t i = 0; i < before.rank(); ++i) {
    // Runtimes differ on whether cropping comes before repeating.
    const bool crops = !(before[i] >= 0 && shape[i] >= before[i] + x.shape()[i]).IsTrue();
    is_followed &= (Abs(before[i]) < INT32_MAX).IsTrue() && (mode == "constant" || !crops);
  }
  if (!is_followed) return Symbolic::Tensor(x.dtype(), std::move(shape));
  return Generated(x.dtype(), std::move(shape), [&](Index index) {
    for (size_t i = 0; i < index.size(); ++i) {
      const int64_t size = SizeAt(x, i);
      int64_t& place = index[i];
      place -= before.dims()[i].AsConstant().value_or(0);
      if (place >= 0 && place < size) continue;
      if (mode == "constant") return fill;
      if (mode == "edge") place = std::clamp<int64_t>(place, 0, size - 1);
      if (mode == "wrap") place = (place % size + size) % size;
      if (mode == "reflect") place = place < 0 ? -place : 2 * (size - 1) - place;
    }
    return ElementAt(x, index);
  });
}

Symbolic OneHot(Op& op, const Symbolic& indices, Shape shape, int64_t axis,
                const Symbolic& values) {
  const Dim depth = shape[axis];
  return From(op, indices, values.dtype(), std::move(shape), [&](Index index) {
    const int64_t own = index[static_cast<size_t>(axis)];
    index.erase(index.begin() + axis);
    const Dim chosen = ElementAt(indices, index).AsDim();
    return OnlyElement(Where(op,
                             Symbolic::Scalar(DType::kBool, chosen == own || chosen + depth == own),
                             Symbolic::Scalar(values.dtype(), ElementAt(values, {1})),
                             Symbolic::Scalar(values.dtype(), ElementAt(values, {0}))));
  });
}

Symbolic Triangle(Op& op, const Symbolic& x, const Dim& k, bool upper) {
  const Shape& shape = x.shape();
  if (shape.rank() < 2 || !k.ok()) return x.Like();
  if (x.elements().empty() || !k.AsConstant()) {
    if (x.range() == nullptr || !NonZeroCount(x).SameAs(shape.Product())) return x.Like();
    const Dim each = upper ? shape[-2] * shape[-1] - CountBelow(shape[-2], shape[-1], k - 1)
                           : CountBelow(shape[-2], shape[-1], k);
    return WithNonZeroCount(x.Like(), each * shape.Slice(0, -2).Product());
  }
  return From(op, x, x.dtype(), shape, [&](const Index& index) {
    const Dim diagonal = index.back() - index[index.size() - 2];
    return (upper ? diagonal >= k : diagonal <= k).IsTrue() ? ElementAt(x, index) : Dim(0);
  });
}

Symbolic Eye(DType dtype, Shape shape, int64_t k) {
  if (shape.rank() != 2 || IsFloat(dtype)) return Symbolic::Tensor(dtype, std::move(shape));
  return Generated(dtype, std::move(shape),
                   [k](const Index& index) { return Dim(index[1] - index[0] == k ? 1 : 0); });
}

Symbolic SmallProduct(Op& op, const Symbolic& a, const Symbolic& b, Shape shape) {
  const int64_t left_rank = a.shape().rank();
  const int64_t right_rank = b.shape().rank();
  if (!IsInteger(a.dtype()) || b.elements().empty() || left_rank > 2 || right_rank > 2)
    return Symbolic::Tensor(a.dtype(), std::move(shape));
  return From(op, a, a.dtype(), std::move(shape), [&](const Index& index) {
    Element total = Dim(0);
    for (int64_t i = 0; i < SizeAt(b, 0); ++i) {
      const Element left = ElementAt(a, left_rank == 2 ? Index{index.front(), i} : Index{i});
      const Element right = ElementAt(b, right_rank == 2 ? Index{i, index.back()} : Index{i});
      total = Combine(op, BinaryOp::kAdd, a.dtype(), total,
                      Combine(op, BinaryOp::kMul, a.dtype(), left, right));
    }
    return total;
  });
}

Symbolic ArgExtreme(Op& op, BinaryOp kind, const Symbolic& x, int64_t axis, Shape shape,
                    bool last) {
  constexpr int64_t kMaxCompared = 8;
  const auto along = static_cast<size_t>(axis);
  const int64_t size = SizeAt(x, along);
  if (size > kMaxCompared) return Symbolic::Tensor(DType::kInt64, std::move(shape));
  const bool drops_axis = shape.rank() < x.shape().rank();
  return From(op, x, DType::kInt64, std::move(shape), [&](Index index) -> Element {
    if (drops_axis) index.insert(index.begin() + axis, 0);
    const int sign = kind == BinaryOp::kMax ? 1 : -1;
    Dim best = ElementAt(x, index).AsDim() * sign;
    Dim place = 0;
    for (++index[along]; index[along] < size; ++index[along]) {
      const Dim next = ElementAt(x, index).AsDim() * sign;
      place = op.Choose(last ? next >= best : next > best, index[along], place);
      best = Max(best, next);
    }
    return place;
  });
}

Symbolic GatherAlong(Op& op, const Symbolic& x, const Symbolic& indices, int64_t axis) {
  if (x.elements().empty() || indices.shape().rank() != x.shape().rank())
    return indices.Like(x.dtype());
  const auto along = static_cast<size_t>(axis);
  return From(op, indices, x.dtype(), indices.shape(), [&](Index index) {
    index[along] = PlaceIn(op, ElementAt(indices, index), SizeAt(x, along));
    return ElementAt(x, index);
  });
}

Symbolic ScatterAlong(Op& op, const Symbolic& x, const Symbolic& indices, const Symbolic& updates,
                      int64_t axis) {
  if (!op.ok() || updates.shape().rank() <= axis) return x.Like();
  const auto along = static_cast<size_t>(axis);
  return Scattered(x, updates, [&](Index index) {
    index[along] = PlaceIn(op, ElementAt(indices, index), SizeAt(x, along));
    return index;
  });
}

Symbolic GatherAt(Op& op, const Symbolic& x, const Symbolic& indices, Shape shape) {
  if (indices.elements().empty()) return Symbolic::Tensor(x.dtype(), std::move(shape));
  return From(op, x, x.dtype(), std::move(shape),
              [&](const Index& index) { return ElementAt(x, Target(op, x, indices, index)); });
}

Symbolic ScatterAt(Op& op, const Symbolic& x, const Symbolic& indices, const Symbolic& updates) {
  if (!op.ok() || indices.elements().empty() || indices.shape().rank() == 0) return x.Like();
  return Scattered(x, updates, [&](const Index& index) { return Target(op, x, indices, index); });
}

std::optional<std::vector<int64_t>> PlacesOf(const Symbolic& mask) {
  if (mask.elements().empty()) return std::nullopt;
  std::vector<int64_t> places;
  for (int64_t i = 0; i < std::ssize(mask.elements()); ++i) {
    const Predicate kept = mask.elements()[static_cast<size_t>(i)].AsPredicate();
    if (!kept.IsTrue() && !kept.IsFalse()) return std::nullopt;
    if (kept.IsTrue()) places.push_back(i);
  }
  return places;
}

Symbolic Coordinates(const Symbolic& mask, Shape shape) {
  const std::optional<std::vector<int64_t>> places = PlacesOf(mask);
  if (!places || !shape.SameAs({mask.shape().rank(), places->size()}))
    return Symbolic::Tensor(DType::kInt64, std::move(shape));
  const std::vector<Stride> strides = StridesOf(mask.shape());
  return Generated(DType::kInt64, std::move(shape), [&](const Index& index) {
    const Stride& stride = strides[static_cast<size_t>(index[0])];
    return Dim((*places)[static_cast<size_t>(index[1])] / stride.step % stride.count);
  });
}

std::optional<std::vector<int64_t>> SortedConstants(const Symbolic& x) {
  if (x.elements().empty()) return std::nullopt;
  std::vector<int64_t> constants;
  for (const Element& element : x.elements()) {
    const std::optional<int64_t> constant = element.AsDim().AsConstant();
    if (!constant) return std::nullopt;
    constants.push_back(*constant);
  }
  std::ranges::sort(constants);
  return constants;
}

}  // namespace dimsat
