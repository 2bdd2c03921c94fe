#include "shapes/masks.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "context/context.h"
#include "value/index_range.h"
#include "value/strides.h"

namespace dimsat {
namespace {

using internal::IndexRange;

// How many of the stored elements of `x` compare so with `other`.
Dim StoredCount(const Symbolic& x, BinaryOp kind, std::optional<double> other) {
  const Constant* stored = x.range() != nullptr ? x.range()->stored : nullptr;
  if (stored == nullptr || !other || std::abs(*other) >= 0x1p53) return NoDim();
  const absl::StatusOr<std::vector<double>> numbers = stored->Floats();
  if (!numbers.ok()) return NoDim();
  const auto holds_at = [kind](int order) {
    return IntegerBinary(kind, order, 0).AsPredicate().IsTrue();
  };
  const bool below = holds_at(-1);
  const bool level = holds_at(0);
  const bool above = holds_at(1);
  return std::ranges::count_if(*numbers, [&](double number) {
    if (number < *other) return below;
    if (number > *other) return above;
    return number == *other ? level : kind == BinaryOp::kNotEqual;
  });
}

// An ascending progression that runs along one axis of a broadcast.
struct Ramp {
  Dim start;
  Dim step;
  Dim length;
  int64_t axis;  // From the end.
};

std::optional<Ramp> RampOf(const Symbolic& x) {
  if (x.range() == nullptr || !x.range()->progression) return std::nullopt;
  const auto& [start, step] = *x.range()->progression;
  for (int64_t axis = -1; axis >= -x.shape().rank() && step.AsConstant() >= 1; --axis) {
    if (IsOne(x.shape().Without(axis).Product())) return Ramp{start, step, x.shape()[axis], axis};
  }
  return std::nullopt;
}

// The pairs in which the element of `a` is at most that of `b` plus `slack`, and all the pairs.
std::pair<Dim, Dim> CountAtMost(const Symbolic& a, const Symbolic& b, int slack) {
  const std::optional<Ramp> left = RampOf(a);
  const std::optional<Ramp> right = RampOf(b);
  if (left && !right) {
    const Dim room = OnlyElement(b).AsDim() + slack - left->start;
    return {Min(Max(FloorDiv(room, left->step) + 1, 0), left->length), left->length};
  }
  if (left && IsOne(left->step) && IsOne(right->step) && left->axis != right->axis) {
    return {CountBelow(right->length, left->length, right->start + slack - left->start),
            left->length * right->length};
  }
  return {NoDim(), NoDim()};
}

BinaryOp Mirrored(BinaryOp kind) {
  using enum BinaryOp;
  if (kind == kLess || kind == kGreater) return kind == kLess ? kGreater : kLess;
  if (kind == kLessEqual || kind == kGreaterEqual)
    return kind == kLessEqual ? kGreaterEqual : kLessEqual;
  return kind;
}

}  // namespace

Dim NonZeroCount(const Symbolic& x) {
  if (x.range() != nullptr && x.range()->nonzero.ok()) return x.range()->nonzero;
  if (x.elements().empty()) return StoredCount(x, BinaryOp::kNotEqual, 0);
  Dim count = 0;
  for (const Element& element : x.elements()) count += Select(element.AsPredicate(), 1, 0);
  return count;
}

Dim CountOperand(Op& op, int i) {
  const Symbolic& x = op.Input(i);
  if (const Dim count = NonZeroCount(x); count.ok()) return op.Simplify(count);
  const std::optional<Extremes> ends = x.extremes();
  Dim least = ends && AtLeast(op, ends->least, 1) ? x.shape().Product() : 0;
  Dim most = x.ranked() ? x.shape().Product() : NoDim();
  if (!x.elements().empty()) {
    least = most = 0;
    for (const Element& element : x.elements()) {
      least += Select(element.truth().value_or(false), 1, 0);
      most += Select(element.truth().value_or(true), 1, 0);
    }
  }
  Dim count = op.Fresh(least, most);
  if (op.ok() && x.is_tensor()) {
    op.context().values.Refine(op.node().input(static_cast<size_t>(i)), WithNonZeroCount(x, count));
  }
  return count;
}

Symbolic WithNonZeroCount(Symbolic tensor, const Dim& count, bool is_mask) {
  if (!count.ok()) return tensor;
  IndexRange range = tensor.range() != nullptr ? *tensor.range() : IndexRange();
  range.nonzero = count;
  range.is_mask |= is_mask;
  tensor.set_range(std::make_shared<const IndexRange>(std::move(range)));
  return tensor;
}

Dim RepeatedCount(const Symbolic& x, const Dim& count, const Shape& shape) {
  if (!count.ok()) return NoDim();
  const Dim before = x.shape().Product();
  if (before.SameAs(shape.Product())) return count;
  if (before.AsConstant() > 0) return count * FloorDiv(shape.Product(), before);
  Dim repeated = count * shape.Slice(0, shape.rank() - x.shape().rank()).Product();
  for (int64_t axis = -x.shape().rank(); axis < 0; ++axis) {
    const Dim own = x.shape()[axis];
    if (!own.SameAs(shape[axis])) repeated *= IsOne(own) ? shape[axis] : NoDim();
  }
  return repeated;
}

Dim ComparisonCount(Op& op, BinaryOp kind, const Symbolic& a, const Symbolic& b,
                    const Shape& shape) {
  using enum BinaryOp;
  if (a.range() == nullptr) {
    return b.range() != nullptr ? ComparisonCount(op, Mirrored(kind), b, a, shape) : NoDim();
  }
  if (const Dim count = StoredCount(a, kind, OnlyElement(b).number()); count.ok())
    return RepeatedCount(a, count, shape);
  const auto [at_most, all] = CountAtMost(a, b, 0);
  if (!at_most.ok()) return NoDim();
  const Dim less = CountAtMost(a, b, -1).first;
  if (kind == kLess || kind == kLessEqual) return kind == kLess ? less : at_most;
  if (kind == kGreater || kind == kGreaterEqual) return all - (kind == kGreater ? at_most : less);
  return kind == kEqual ? at_most - less : all - at_most + less;
}

Dim CountBelow(const Dim& rows, const Dim& columns, const Dim& k) {
  // The sum of min(j, columns) for j from 1 to `last`.
  const auto staircase = [&](const Dim& last) {
    const Dim rising = Min(Max(last, 0), columns);
    return FloorDiv(rising * (rising + 1), 2) + (Max(last, 0) - rising) * columns;
  };
  return staircase(rows + k) - staircase(k);
}

}  // namespace dimsat
