// Convolution, pooling and resizing.
#include "onnx/windows.h"

#include <algorithm>

#include "onnx/core_rules.h"
#include "onnx/departures/departures.h"
#include "shapes/layout.h"
#include "shapes/real.h"
#include "shapes/window.h"

namespace dimsat::onnx {
namespace {

std::vector<Window> ReadWindows(Op& op, const Shape& kernel) {
  const auto count = static_cast<size_t>(kernel.rank());
  const std::vector<int64_t> strides = op.Ints("strides", kernel.rank(), 1);
  const std::vector<int64_t> dilations = op.Ints("dilations", kernel.rank(), 1);
  const std::string_view mode = op.String("auto_pad", "NOTSET");
  const bool same = mode == "SAME_UPPER" || mode == "SAME_LOWER";
  const bool explicit_pads = mode == "NOTSET" || mode.empty();
  op.Check(same || explicit_pads || mode == "VALID", "`auto_pad` is one of ONNX's four modes");
  const std::vector<int64_t> pads =
      explicit_pads ? op.Ints("pads", 2 * kernel.rank(), 0) : std::vector<int64_t>(2 * count);
  const Window::Rounding rounding = same                   ? Window::Rounding::kSame
                                    : op.Flag("ceil_mode") ? Window::Rounding::kCeilInside
                                                           : Window::Rounding::kFloor;
  std::vector<Window> windows;
  windows.reserve(count);
  for (size_t i = 0; i < count; ++i) {
    windows.push_back(
        {kernel.dims()[i], strides[i], dilations[i], pads[i], pads[count + i], rounding});
  }
  return windows;
}

// The input and the weights of a convolution, with one rank.
std::pair<Shape, Shape> ConvOperands(Op& op, int input, int weights) {
  const int64_t rank = op.ShapeOfAtLeast(op.Input(weights).ranked() ? weights : input, 3).rank();
  Shape x = op.ShapeOf(input, rank);
  Shape w = op.ShapeOf(weights, rank);
  if (const Shape stated(op.Ints("kernel_shape")); stated.rank() > 0) {
    w = w.Slice(0, 2) + op.RequireSame(stated, w.From(2), "`kernel_shape` is that of the weights");
  }
  return {std::move(x), std::move(w)};
}

void ConvRule(Op& op) {
  Shape shape = ConvShape(op, 0, 1);
  RequireBias(op, 2, shape[1]);
  op.Return(std::move(shape));
}

void ConvTransposeRule(Op& op) {
  const auto [x, w] = ConvOperands(op, 0, 1);
  op.RequireEqual(x[1], w[0], "the input has the channels of the weights");
  Shape shape = {x[0], w[1] * op.Positive("group", 1)};
  RequireBias(op, 2, shape[1]);
  const Shape kernel = w.From(2);
  const Shape stated(op.Ints("output_shape"));
  op.Check(stated.rank() == 0 || stated.rank() == kernel.rank() || stated.rank() == x.rank(),
           "`output_shape` has every spatial axis");
  const Shape extra(op.Ints("output_padding", kernel.rank(), 0));
  for (const Window& window : ReadWindows(op, kernel)) {
    const int64_t axis = shape.rank();
    if (stated.rank() == 0) {
      shape.Append(ConvTransposeExtent(op, x[axis], window, extra[axis - 2]));
      continue;
    }
    shape.Append(stated[axis - x.rank()]);
    op.RequireAtMost(1, shape[axis], "the padding leaves an output");
    RequireInOnnxRuntime(op, shape[axis] < x[axis] * window.stride + Span(op, window),
                         "the input reaches within a stride of `output_shape`");
  }
  op.Return(std::move(shape));
}

void PoolRule(Op& op) {
  const Shape shape = PoolShape(op, op.ShapeOf(0, 2 + std::ssize(op.Ints("kernel_shape"))));
  op.Return(shape);
  op.Set(1, DType::kInt64, shape);
}

void GlobalPoolRule(Op& op) {
  Shape shape = op.ShapeOfAtLeast(0, 2);
  RequireInOnnxRuntime(op, shape.rank() >= 3, "there is an axis to pool");
  RequirePoolable(op, shape);
  for (int64_t i = 2; i < shape.rank(); ++i) shape.Set(i, 1);
  op.Return(std::move(shape));
}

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
    const Element halfway =
        compute(BinaryOp::kAdd, compute(BinaryOp::kMul, scale, real(x[axis])), Element::Float(0.5));
    scaled.Append(RoundFloat(op, halfway, RoundTo::kFloor).dim().value_or(NoDim()));
  }
  return scaled;
}

std::vector<Element> ResizeScales(Op& op) {
  const int operand = op.node().op == "Upsample" || op.opset() < 11 ? 1 : 2;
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

void RequireBias(Op& op, int i, const Dim& channels) {
  if (op.Has(i)) op.RequireEqual(op.ShapeOf(i, 1)[0], channels, "there is a bias for each channel");
}

Shape SlideWindows(Op& op, const Shape& spatial, const Shape& kernel) {
  op.RequireEqual(spatial.rank(), kernel.rank(), "the kernel has every spatial axis");
  Shape extents;
  for (const Window& window : ReadWindows(op, kernel)) {
    extents.Append(ConvExtent(op, spatial[extents.rank()], window));
  }
  return extents;
}

Shape ConvShape(Op& op, int input, int weights) {
  const auto [x, w] = ConvOperands(op, input, weights);
  const int64_t groups = op.Positive("group", 1);
  op.RequireEqual(x[1], w[1] * groups, "the input has the channels of the weights");
  DivideExactly(op, w[0], groups, "the groups share the filters evenly");
  return Shape{x[0], w[0]} + SlideWindows(op, x.From(2), w.From(2));
}

Shape PoolShape(Op& op, const Shape& x) {
  const Shape kernel(op.Ints("kernel_shape"));
  op.Check(kernel.rank() > 0, "it has a `kernel_shape`");
  op.RequireEqual(x.rank() - 2, kernel.rank(), "the kernel has every spatial axis");
  RequirePoolable(op, x);
  Shape shape = x.Slice(0, 2);
  for (const Window& window : ReadWindows(op, kernel)) {
    RequireInOnnxRuntime(op, Max(window.pad_low, window.pad_high) < window.size,
                         "the padding is narrower than the kernel");
    shape.Append(PoolExtent(op, x, shape.rank(), window));
  }
  return shape;
}

void AddCoreWindowRules(RuleTable& table) {
  table.Add("Conv", ConvRule);
  table.Add("ConvTranspose", ConvTransposeRule);
  table.Add("AveragePool LpPool MaxPool", PoolRule);
  table.Add("GlobalAveragePool GlobalLpPool GlobalMaxPool", GlobalPoolRule);
  table.Add("Resize Upsample", ResizeRule);
}

}  // namespace dimsat::onnx
