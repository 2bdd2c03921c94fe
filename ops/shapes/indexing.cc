#include "dimsat/shapes/indexing.h"

#include <memory>
#include <utility>

#include "context/context.h"
#include "dimsat/shapes/elementwise.h"
#include "dimsat/shapes/small.h"
#include "shapes/real.h"
#include "value/index_range.h"
#include "value/strides.h"

namespace dimsat {
namespace {

using internal::IndexRange;

// No extent comes near this, so a bound beyond it means "to the end".
constexpr int64_t kBeyondAnyExtent = int64_t{1} << 61;

// The elements start + i * step.
Symbolic Progression(Op& op, DType dtype, Shape shape, const Dim& start, const Dim& step) {
  if (const std::optional<int64_t> count = TrackedCount(shape)) {
    std::vector<Element> elements;
    elements.reserve(static_cast<size_t>(*count));
    for (int64_t i = 0; i < *count; ++i) elements.emplace_back(start + step * i);
    return Symbolic::Tensor(dtype, std::move(shape), std::move(elements));
  }
  const Dim last = op.Simplify(start + step * (shape.Product() - 1));
  Symbolic result = Symbolic::Tensor(dtype, std::move(shape));
  const std::optional<bool> rises = op.Decide(step >= 0);
  if (rises && last.ok()) {
    result.set_range(std::make_shared<const IndexRange>(
        IndexRange{.whole = *rises ? Extremes{start, last} : Extremes{last, start},
                   .progression = IndexRange::Progression{start, step}}));
  }
  return result;
}

Dim NonNegative(Op& op, const Dim& x) { return AtLeast(op, x, 0) ? x : op.Simplify(Max(x, 0)); }

Dim AtMost(Op& op, const Dim& x, const Dim& limit) {
  if (x.SameAs(limit) || op.Proves(x <= limit)) return x;
  return op.Proves(limit <= x) ? limit : Min(x, limit);
}

// `bound` as an index from the start, raised to `low` and then lowered to `high`.
Dim ClampBound(Op& op, const Dim& bound, const Dim& extent, int64_t low, const Dim& high) {
  const int64_t constant = bound.AsConstant().value_or(0);
  if (constant >= kBeyondAnyExtent) return high;
  if (constant <= -kBeyondAnyExtent) return AtMost(op, low, high);
  if (AtLeast(op, bound, 0)) return AtMost(op, bound, high);
  Dim from_end = NonNegative(op, bound + extent - low) + low;
  // Only a backward slice of an empty axis has `high` below `low`.
  if (!AtLeast(op, high, low)) from_end = Min(from_end, high);
  return constant < 0 ? from_end : op.Choose(bound < 0, from_end, Min(bound, high));
}

struct Cut {
  Dim start;
  Dim count;
};

Cut CutAxis(Op& op, const Dim& extent, const Dim& start, const Dim& end, const Dim& step,
            bool forward) {
  const Dim top = forward ? extent : extent - 1;
  const Dim first = ClampBound(op, start, extent, 0, top);
  const Dim stop = ClampBound(op, end, extent, forward ? 0 : -1, top);
  const Dim distance = NonNegative(op, op.Simplify(forward ? stop - first : first - stop));
  if (IsOne(step)) return {first, distance};
  return {first, op.Simplify(CeilDiv(distance, forward ? step : -step))};
}

Cut SliceAxis(Op& op, const Dim& extent, const AxisSlice& slice) {
  const std::optional<Dim> start = slice.start.dim();
  const std::optional<Dim> end = slice.end.dim();
  const std::optional<Dim> step = slice.step.dim();
  if (!start || !end || !step) {
    const Dim stride = Abs(step.value_or(1));
    const bool strided = AtLeast(op, stride, 1);
    return {NoDim(), op.Fresh(0, strided ? CeilDiv(extent, stride) : extent)};
  }
  op.Require(*step != 0, "the step is not 0");
  if (const std::optional<bool> forward = op.Decide(*step > 0)) {
    return CutAxis(op, extent, *start, *end, *step, *forward);
  }
  return {NoDim(), op.Choose(*step > 0, CutAxis(op, extent, *start, *end, *step, true).count,
                             CutAxis(op, extent, *start, *end, *step, false).count)};
}

// The progression of `x`, if it runs along `axis` alone.
const IndexRange::Progression* ProgressionAlong(const Symbolic& x, int64_t axis) {
  if (x.range() == nullptr || !x.range()->progression) return nullptr;
  return IsOne(x.shape().Without(axis).Product()) ? &*x.range()->progression : nullptr;
}

Symbolic SliceOnce(Op& op, const Symbolic& x, int64_t axis, const AxisSlice& slice) {
  const Cut cut = SliceAxis(op, x.shape()[axis], slice);
  const Dim step = slice.step.AsDim();
  if (cut.count.SameAs(x.shape()[axis]) && IsOne(step)) return x;
  Shape shape = x.shape().With(axis, cut.count);
  if (const IndexRange::Progression* run = ProgressionAlong(x, axis)) {
    return Progression(op, x.dtype(), std::move(shape),
                       op.Simplify(run->start + run->step * cut.start), run->step * step);
  }
  if (x.elements().empty() || !op.ok() || !TrackedCount(shape)) {
    return Symbolic::Tensor(x.dtype(), std::move(shape));
  }
  const std::optional<int64_t> first = op.Simplify(cut.start).AsConstant();
  const std::optional<int64_t> by = IsOne(cut.count) ? 0 : step.AsConstant();
  const Dim last = cut.start + (cut.count - 1) * step;
  if (!first || !by || !(Min(*first, last) >= 0 && Max(*first, last) < x.shape()[axis]).IsTrue()) {
    return Symbolic::Tensor(x.dtype(), std::move(shape));
  }
  std::vector<Stride> strides = StridesOf(x.shape());
  Stride& stride = strides[static_cast<size_t>(axis)];
  const int64_t offset = *first * stride.step;
  stride = {cut.count.AsConstant().value_or(0), stride.step * *by};
  return Symbolic::Tensor(x.dtype(), std::move(shape), Walk(x.elements(), offset, strides));
}

void RequireExtremesInRange(Op& op, const Extremes& indices, const Shape& shape, const Dim& extent,
                            const Predicate& unchecked) {
  constexpr std::string_view kInRange = "the index is in range";
  const Dim count = shape.Product();
  const Predicate none = AtLeast(op, count, 1) ? unchecked : unchecked || count == 0;
  op.RequireRelation(none || indices.greatest < extent, indices.greatest, extent, kInRange);
  if (AtLeast(op, indices.least, 0)) return;
  op.RequireRelation(none || indices.least >= -extent, indices.least, extent, kInRange);
}

std::vector<Element> GatherElements(Op& op, const Symbolic& x, const Symbolic& indices,
                                    int64_t axis) {
  const Stride along = StridesOf(x.shape())[static_cast<size_t>(axis)];
  const int64_t block = along.count * along.step;
  std::vector<Element> elements;
  for (int64_t base = 0; base < std::ssize(x.elements()); base += block) {
    for (const Element& element : indices.elements()) {
      const int64_t index = ConstantOf(op, element).value_or(along.count);
      if (index < -along.count || index >= along.count) {
        elements.resize(elements.size() + static_cast<size_t>(along.step));
        continue;
      }
      const auto first =
          x.elements().begin() + base + (index + along.count) % along.count * along.step;
      elements.insert(elements.end(), first, first + along.step);
    }
  }
  return elements;
}

}  // namespace

Symbolic Arange(Op& op, DType dtype, const Element& start, const Element& limit,
                const Element& step) {
  if (IsFloat(dtype)) {
    // onnxruntime subtracts in the tensor's type and divides in double.
    const Element distance =
        start.number() == 0.0 ? limit : FloatBinary(op, BinaryOp::kSub, limit, start, dtype);
    const Element steps = step.number() == 1.0
                              ? distance
                              : FloatBinary(op, BinaryOp::kDiv, distance, step, DType::kFloat64);
    const std::optional<Dim> count = RoundFloat(op, steps, RoundTo::kCeil).dim();
    const bool from_data = !start.known() || !limit.known() || !step.known();
    return Symbolic::Tensor(dtype, {count       ? NonNegative(op, *count)
                                    : from_data ? op.Fresh()
                                                : op.Unknown()});
  }
  const std::optional<Dim> first = start.dim();
  const std::optional<Dim> end = limit.dim();
  const std::optional<Dim> by = step.dim();
  if (!first || !end || !by) return Symbolic::Tensor(dtype, {op.Fresh()});
  op.Require(*by != 0, "the step is not 0");
  return Progression(op, dtype, {NonNegative(op, op.Simplify(CeilDiv(*end - *first, *by)))}, *first,
                     *by);
}

Symbolic Slice(Op& op, const Symbolic& x, const std::vector<AxisSlice>& slices) {
  if (!x.ranked() || slices.empty()) return x.ranked() ? x : x.Like();
  std::vector<int64_t> given;
  given.reserve(slices.size());
  for (const AxisSlice& slice : slices) given.push_back(slice.axis);
  const std::vector<int64_t> axes = op.Axes(given, x.shape().rank());
  if (!op.ok()) return x.Like();
  Symbolic result = SliceOnce(op, x, axes[0], slices[0]);
  for (size_t i = 1; i < axes.size(); ++i) result = SliceOnce(op, result, axes[i], slices[i]);
  return result;
}

void RequireInRange(Op& op, const Symbolic& indices, const Dim& extent,
                    const Predicate& unchecked) {
  if (const std::optional<Extremes> extremes = indices.extremes()) {
    RequireExtremesInRange(op, *extremes, indices.shape(), extent, unchecked);
  } else if (indices.ranked() && !op.context().stance.indexes_empty_axes &&
             !AtLeast(op, extent, 1)) {
    op.RequireRelation(unchecked || IsEmpty(op, indices.shape()) || extent >= 1, extent, 1,
                       "the axis has an element to index");
  }
}

Symbolic Gather(Op& op, const Symbolic& x, const Symbolic& indices, int64_t axis) {
  if (!x.ranked() || !indices.ranked()) return Symbolic::Unranked(x.dtype());
  axis = op.Axis(axis, x.shape().rank());
  RequireInRange(op, indices, x.shape()[axis]);
  Shape shape = x.shape().rank() == 1
                    ? indices.shape()
                    : x.shape().Slice(0, axis) + indices.shape() + x.shape().From(axis + 1);
  std::vector<Element> elements;
  if (op.ok() && !indices.elements().empty() && TrackedCount(shape)) {
    if (!x.elements().empty()) {
      elements = GatherElements(op, x, indices, axis);
    } else if (const IndexRange::Progression* run = ProgressionAlong(x, axis)) {
      for (const Element& element : indices.elements()) {
        const Dim index = element.AsDim();
        const Dim place = op.Choose(index < 0, index + x.shape()[axis], index);
        elements.emplace_back(op.Simplify(run->start + run->step * place));
      }
    }
  }
  return Symbolic::Tensor(x.dtype(), std::move(shape), std::move(elements));
}

Symbolic GatherNd(Op& op, const Symbolic& x, const Symbolic& indices, int64_t batch_axes,
                  const Predicate& unchecked) {
  const Shape& own = x.shape();
  const Shape& places = indices.shape();
  const std::optional<int64_t> depth = op.Simplify(places[-1]).AsConstant();
  if (indices.ranked()) op.RequireAtMost(1, places.rank(), "the indices have an axis");
  if (x.ranked() && indices.ranked() && !depth) {
    op.RequireAtMost(places[-1] + batch_axes, own.rank(), "each coordinate has an axis");
    op.context().ledger.NoteGap();
  }
  if (!x.ranked() || !depth) return Symbolic::Unranked(x.dtype());
  op.Check(batch_axes >= 0, "the number of batch axes is not negative");
  op.RequireAtMost(Dim(batch_axes) + 1, places.rank(), "the indices have the batch axes");
  op.RequireAtMost(Dim(batch_axes) + *depth, own.rank(), "each coordinate has an axis");
  if (!op.ok()) return x.Like();

  const Shape rows = places.Slice(0, -1);
  for (int64_t i = 0; i < *depth; ++i) {
    const Dim extent = own[batch_axes + i];
    if (*depth == 1 || !indices.elements().empty()) {
      RequireInRange(op, Slice(op, indices, {{-1, Dim(i), Dim(i + 1)}}), extent, unchecked);
    } else if (indices.range() != nullptr && std::ssize(indices.range()->columns) == *depth) {
      if (const auto& column = indices.range()->columns[static_cast<size_t>(i)]) {
        RequireExtremesInRange(op, *column, rows, extent, unchecked);
      }
    }
  }
  Shape shape = rows + own.From(batch_axes + *depth);
  if (batch_axes == 0) return GatherAt(op, x, indices, std::move(shape));
  return Symbolic::Tensor(x.dtype(), std::move(shape));
}

}  // namespace dimsat
