// Indexing and arithmetic.
#include <cmath>
#include <limits>

#include "dialects/onnx_common/departures.h"
#include "dialects/onnx_common/departures/disputes.h"
#include "dimsat/shapes/elementwise.h"
#include "dimsat/shapes/indexing.h"

namespace dimsat::onnx {

// onnxruntime reads both greatest integers as "to the end", whichever way the slice goes.
Element SliceEnd(Op& op, const Element& end, const Element& step) {
  using Limits = std::numeric_limits<int64_t>;
  const std::optional<int64_t> constant = end.AsDim().AsConstant();
  if (constant != std::numeric_limits<int32_t>::max() && constant != Limits::max()) return end;
  const Dim by = step.AsDim();
  if (AtLeast(op, by, 1) || !FollowsOnnxRuntime(op)) return Dim(Limits::max());
  Dispute(op);
  if (!AtLeast(op, -by, 1)) return {};
  op.Warn("going backwards to the greatest integer is complete in onnxruntime and empty in ONNX");
  return Dim(Limits::min());
}

// With nothing to copy, onnxruntime does not look at the indices.
Symbolic GatherNdOf(Op& op, const Symbolic& x, const Symbolic& indices, int64_t batch_axes) {
  const std::optional<int64_t> depth = op.Simplify(indices.shape()[-1]).AsConstant();
  const bool sensible = depth <= kMaxRank && batch_axes >= 0 && batch_axes <= kMaxRank;
  const Predicate nothing = depth && sensible && FollowsOnnxRuntime(op)
                                ? IsEmpty(op, x.shape().From(batch_axes + *depth))
                                : Predicate(false);
  Symbolic result = GatherNd(op, x, indices, batch_axes, nothing);
  for (int64_t i = 0; !nothing.IsFalse() && !indices.elements().empty() && i < *depth; ++i) {
    const auto ends = Slice(op, indices, {{-1, Dim(i), Dim(i + 1)}}).extremes();
    const Dim extent = x.shape()[batch_axes + i];
    if (!ends) continue;
    RequireInSpec(op, ends->greatest < extent && ends->least >= -extent, "the index is in range");
  }
  return result;
}

Dim NonZeroRows(Op& op, int64_t rank) {
  if (rank > 0 || !FollowsOnnxRuntime(op)) return rank;
  op.Warn("of a scalar, onnxruntime gives one row and ONNX none");
  Dispute(op);
  return 1;
}

// onnxruntime takes a vector as one row.
Shape GemmLeftFactor(Op& op) {
  if (op.opset() >= 29) return op.ShapeOf(0);
  const Symbolic& a = op.Input(0);
  if (!FollowsOnnxRuntime(op) || (a.ranked() && a.shape().rank() != 1)) return op.ShapeOf(0, 2);
  if (!a.ranked()) return {op.Unknown(), op.Unknown()};
  RequireInSpec(op, false, "operand 0 has rank 2");
  Dispute(op);
  return Shape{1} + a.shape();
}

// onnxruntime broadcasts both ways.
Symbolic PReluResult(Op& op) {
  const Symbolic& x = op.Input(0);
  const Symbolic& slope = op.Input(1);
  const bool ranked = x.ranked() && slope.ranked();
  if (!FollowsOnnxRuntime(op)) {
    if (ranked) RequireBroadcastsTo(op, slope.shape(), x.shape());
    return x.Like();
  }
  Symbolic result = Binary(op, BinaryOp::kOpaque, x, slope);
  if (!ranked) {
    Dispute(op);
    return result;
  }
  Predicate fits = result.shape().rank() == x.shape().rank();
  for (int64_t i = 1; i <= x.shape().rank(); ++i)
    fits = fits && result.shape()[-i] == x.shape()[-i];
  RequireInSpec(op, fits, "the slope broadcasts to the input");
  Dispute(op, x.shape(), result.shape());
  return result;
}

// A float becomes an integer of under 8 bits by rounding: onnxruntime takes halves away from 0, and
// ONNX to the even neighbour.
Symbolic CastResult(Op& op, const Symbolic& x, DType dtype) {
  if (!IsFloat(x.dtype()) || !IsInteger(dtype) || BitWidth(dtype) >= 8 || x.elements().empty()) {
    return CastTo(op, x, dtype);
  }
  std::vector<Element> rounded = x.elements();
  for (Element& element : rounded) {
    if (const std::optional<double> number = element.number()) {
      element =
          Element::Float(FollowsOnnxRuntime(op) ? std::round(*number) : std::nearbyint(*number));
    }
  }
  return CastTo(op, Symbolic::Tensor(x.dtype(), x.shape(), std::move(rounded)), dtype);
}

// onnxruntime gathers the scores by label, and so takes fewer labels than there are rows.
Shape LossShape(Op& op, const Shape& scores, const Shape& labels) {
  constexpr std::string_view kLabelled = "each row of scores has a label";
  const Shape rows = scores.Without(1);
  if (!FollowsOnnxRuntime(op)) return op.RequireSame(rows, labels, kLabelled);
  for (int64_t i = 0; i < rows.rank(); ++i) {
    op.RequireAtMost(labels[i], rows[i], "each label has a row of scores");
    RequireInSpec(op, labels[i] == rows[i], kLabelled);
  }
  Dispute(op, rows, labels);
  return labels;
}

bool IgnoresAxes(Op& op, const Symbolic& x) {
  if (!FollowsOnnxRuntime(op) || !x.ranked() || x.shape().rank() > 0) return false;
  RequireInSpec(op, false, "the operand has the axes");
  Dispute(op);
  return true;
}

void RequireAxisUnlessEmpty(Op& op, int64_t axis) {
  const Symbolic& x = op.Input(0);
  const int64_t rank = x.shape().rank();
  if (!x.ranked() || (axis >= -rank && axis < rank)) return;
  if (!FollowsOnnxRuntime(op) || IsEmpty(op, x.shape()).IsFalse()) op.Axis(axis, rank);
  op.Require(IsEmpty(op, x.shape()), "the axis exists");
  RequireInSpec(op, false, "the axis exists");
  Dispute(op);
}

}  // namespace dimsat::onnx
