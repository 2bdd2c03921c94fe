// Interpolation and sampling on a grid.
#include <algorithm>

#include "dialects/onnx/rules.h"
#include "dialects/onnx_common/departures.h"
#include "dimsat/shapes/elementwise.h"
#include "dimsat/shapes/layout.h"
#include "shapes/real.h"

namespace dimsat::onnx {
namespace {

// One scale for all `axes`, so that the result just fits in `sizes`, or just covers them.
Shape KeepAspectRatio(Op& op, const Shape& x, const std::vector<int64_t>& axes, const Shape& sizes,
                      BinaryOp pick) {
  const auto compute = [&](BinaryOp kind, const Element& a, const Element& b) {
    return FloatBinary(op, kind, a, b, DType::kFloat32);
  };
  const auto real = [](const Dim& dim) { return ToFloat(dim, DType::kFloat32); };
  Element scale;
  for (int64_t i = 0; i < std::ssize(axes); ++i) {
    const Element own = compute(BinaryOp::kDiv, real(sizes[i]), real(x[axes.begin()[i]]));
    scale = i == 0 ? own : compute(pick, scale, own);
  }
  Shape scaled;
  for (const int64_t axis : axes) {
    // Halves go up, and adding one is exact in float64.
    const Element halfway =
        FloatBinary(op, BinaryOp::kAdd, compute(BinaryOp::kMul, scale, real(x[axis])),
                    Element::Float(0.5), DType::kFloat64);
    scaled.Append(RoundFloat(op, halfway, RoundTo::kFloor).AsDim());
  }
  return scaled;
}

std::vector<Element> ResizeScales(Op& op) {
  const int operand =
      op.node().op == "Upsample" || (op.opset() < 11 && op.input_count() < 3) ? 1 : 2;
  if (op.Has(operand)) return op.Elements(operand);
  std::vector<Element> scales;
  for (const double scale : op.node().Floats("scales").value_or(std::vector<double>())) {
    scales.push_back(Element::Float(scale));
  }
  return scales;
}

void ResizeRule(Op& op) {
  const std::string_view policy = op.String("keep_aspect_ratio_policy", "stretch");
  const Shape sizes = !op.Has(3) ? Shape() : policy == "not_smaller" ? op.Integers(3) : op.Sizes(3);
  const std::vector<Element> scales = sizes.rank() == 0 ? ResizeScales(op) : std::vector<Element>();
  const int64_t count = std::max(sizes.rank(), std::ssize(scales));
  op.Check(count > 0, "it has scales or sizes");
  for (size_t i = 0; op.node().op == "Upsample" && i < scales.size(); ++i) {
    op.Require(scales[i].number().value_or(1) >= 1, "no scale is below 1");
  }
  const std::vector<int64_t> given = op.Ints("axes");
  Shape shape = given.empty() ? op.ShapeOf(0, count) : op.ShapeOf(0);
  const std::vector<int64_t> axes = given.empty() ? AllAxes(count) : op.Axes(given, shape.rank());
  op.RequireEqual(axes.size(), count, "there is a scale or a size for each axis");
  if (!op.ok()) return op.Return(shape);

  Shape extents;
  for (const int64_t axis : axes) extents.Append(shape[axis]);
  if (!scales.empty()) {
    extents = ScaledExtents(op, extents, scales);
  } else {
    RequireResizable(op, extents, sizes, policy);
    extents = policy == "stretch"
                  ? sizes
                  : KeepAspectRatio(op, shape, axes, sizes,
                                    policy == "not_larger" ? BinaryOp::kMin : BinaryOp::kMax);
  }
  for (int64_t i = 0; i < count; ++i) shape.Set(axes.begin()[i], extents[i]);
  op.Return(std::move(shape));
}

}  // namespace

void AddResizeRules(RuleTable& table) {
  table.Add("Resize Upsample", ResizeRule);
  table.Add("AffineGrid", [](Op& op) {
    const Shape size = op.Sizes(1);
    op.Check(size.rank() == 4 || size.rank() == 5, "the size is that of a 2-D or 3-D batch");
    const int64_t axes = size.rank() - 2;
    op.RequireSame(op.ShapeOf(0, 3), {size[0], axes, axes + 1}, "each image has an affine matrix");
    RequireFilled(op, size.From(2));
    op.Return(size.Without(1) + Shape{axes});
  });
  table.Add("GridSample", [](Op& op) {
    op.Apply("[n, c, ...s], [n, ...g, k] -> [n, c, ...g] where k == rank(s), k == rank(g)");
    RequireFilled(op, op.Input(0).shape().From(2));
  });
}

}  // namespace dimsat::onnx
