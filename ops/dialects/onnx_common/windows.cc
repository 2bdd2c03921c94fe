#include "dialects/onnx_common/windows.h"

#include "dialects/onnx_common/departures.h"
#include "dimsat/shapes/layout.h"

namespace dimsat::onnx {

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

std::pair<Shape, Shape> ConvOperands(Op& op, int input, int weights) {
  const int64_t rank = op.ShapeOfAtLeast(op.Input(weights).ranked() ? weights : input, 3).rank();
  Shape x = op.ShapeOf(input, rank);
  Shape w = op.ShapeOf(weights, rank);
  if (const Shape stated(op.Ints("kernel_shape")); stated.rank() > 0) {
    w = w.Slice(0, 2) + op.RequireSame(stated, w.From(2), "`kernel_shape` is that of the weights");
  }
  return {std::move(x), std::move(w)};
}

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

Shape ChannelsLastConv(Op& op, const Shape& weights) {
  const Shape x = op.ShapeOf(0, weights.rank());
  op.RequireEqual(x[-1], weights[1] * op.Positive("group", 1), "the channels match the weights");
  return Shape{x[0]} + SlideWindows(op, x.Slice(1, -1), weights.From(2)) + Shape{weights[0]};
}

Shape ConvTransposeShape(Op& op, const Shape& x, const Shape& w,
                         const std::vector<Window>& windows) {
  op.RequireEqual(x[1], w[0], "the input has the channels of the weights");
  const int64_t groups = op.Positive("group", 1);
  op.Require(Mod(x[1], groups) == 0, "the groups share the channels evenly");
  Shape shape = {x[0], w[1] * groups};
  const Shape kernel = w.From(2);
  const Shape stated(op.Ints("output_shape"));
  op.Check(stated.rank() == 0 || stated.rank() == kernel.rank() || stated.rank() == x.rank(),
           "`output_shape` has every spatial axis");
  const Shape extra(op.Ints("output_padding", kernel.rank(), 0));
  for (const Window& window : windows) {
    const int64_t axis = shape.rank();
    op.RequireAtMost(0, extra[axis - 2], "the output padding is not negative");
    if (stated.rank() > 0 || !extra[axis - 2].SameAs(0)) RequireFilled(op, {x[axis]});
    if (stated.rank() == 0) {
      shape.Append(ConvTransposeExtent(op, x[axis], window, extra[axis - 2]));
      continue;
    }
    shape.Append(stated[axis - x.rank()]);
    op.RequireAtMost(1, shape[axis], "the padding leaves an output");
    RequireInOnnxRuntime(op, shape[axis] < x[axis] * window.stride + Span(op, window),
                         "the input reaches within a stride of `output_shape`");
  }
  return shape;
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

Shape UnpoolShape(Op& op, const Shape& x) {
  const int64_t axes = x.rank() - 2;
  const std::vector<int64_t> kernel = op.Ints("kernel_shape", axes, 1);
  const std::vector<int64_t> strides = op.Ints("strides", axes, 1);
  const std::vector<int64_t> pads = op.Ints("pads", 2 * axes, 0);
  Shape result = x.Slice(0, 2);
  for (int64_t i = 0; i < axes && op.ok(); ++i) {
    const Window window{
        .size = kernel[i], .stride = strides[i], .pad_low = pads[i], .pad_high = pads[axes + i]};
    result.Append(SpreadWindow(op, x[i + 2], window));
  }
  return result;
}

}  // namespace dimsat::onnx
