// Ops on images: variants of convolution and pooling, sampling on grids, and cropping.
#include <vector>

#include "onnx/departures/departures.h"
#include "onnx/other_rules.h"
#include "onnx/windows.h"
#include "shapes/layout.h"
#include "shapes/window.h"

namespace dimsat::onnx {
namespace {

Shape ChannelsFirst(const Shape& x) { return x.Without(-1).Inserting(1, x[-1]); }
Shape ChannelsLast(const Shape& x) { return x.Without(1).Inserting(-1, x[1]); }

// Operand 0 is [n, ..., c], and `weights` is [m, c / group, ...].
Shape ChannelsLastConv(Op& op, const Shape& weights) {
  const Shape x = op.ShapeOf(0, weights.rank());
  op.RequireEqual(x[-1], weights[1] * op.Positive("group", 1), "the channels match the weights");
  return Shape{x[0]} + SlideWindows(op, x.Slice(1, -1), weights.From(2)) + Shape{weights[0]};
}

Shape PoolInLayout(Op& op, bool channels_last) {
  const Shape& x = op.ShapeOfAtLeast(0, 3);
  return channels_last ? ChannelsLast(PoolShape(op, ChannelsFirst(x))) : PoolShape(op, x);
}

void QuantizedConv(Op& op) {
  op.Return(op.Type(7), op.Flag("channels_last") ? ChannelsLastConv(op, op.ShapeOfAtLeast(3, 3))
                                                 : ConvShape(op, 0, 3));
  const Dim channels = op.ShapeOf(3)[0];
  RequirePerChannel(op, {4, 5}, channels);
  RequireBias(op, 8, channels);
}

void FusedConv(Op& op) {
  const Shape result = ConvShape(op, 0, 1);
  RequireBias(op, 2, result[1]);
  op.Return(result);
}

void QuantizedGlobalPool(Op& op) {
  Shape result = op.ShapeOfAtLeast(0, 3);
  const int64_t first = op.Flag("channels_last") ? 1 : 2;
  RequireFilled(op, result.Slice(first, first + result.rank() - 2));
  for (int64_t i = 0; i + 2 < result.rank(); ++i) result.Set(first + i, 1);
  op.Return(result);
}

void DeformableConv(Op& op) {
  const Shape result = ConvShape(op, 0, 1);
  const Shape kernel = op.ShapeOf(1).From(2);
  const Dim taps = kernel.Product() * op.Positive("offset_group", 1);
  op.RequireSame(op.ShapeOf(2, result.rank()), result.With(1, taps * kernel.rank()),
                 "each tap of each window has an offset");
  if (op.Has(4)) {
    op.RequireSame(op.ShapeOf(4, result.rank()), result.With(1, taps),
                   "each tap of each window has a mask");
  }
  op.Return(result);
}

void ColumnsToImage(Op& op) {
  const Shape columns = op.ShapeOf(0, 3);
  const Shape image = op.Sizes(1);
  const Shape block = op.Sizes(2);
  op.Check(image.rank() == block.rank(), "the image and the block have the same rank");
  op.RequireAtMost(1, block.Product(), "a block is not empty");
  op.RequireEqual(columns[2], SlideWindows(op, image, block).Product(), "each block has a column");
  const Dim channels =
      DivideExactly(op, columns[1], block.Product(), "a column holds whole blocks");
  op.Return(Shape{columns[0], channels} + image);
}

void Unpool(Op& op) {
  const std::vector<int64_t> kernel = op.Ints("kernel_shape");
  const int64_t axes = std::ssize(kernel);
  if (!op.Check(axes > 0, "kernel_shape is given")) return op.Return(Shape{});
  const Shape x =
      op.RequireSame(op.ShapeOf(0, axes + 2), op.ShapeOf(1, axes + 2), "each element has an index");
  if (op.Has(2)) return op.Return(op.Sizes(2));
  const std::vector<int64_t> strides = op.Ints("strides", axes, 1);
  const std::vector<int64_t> pads = op.Ints("pads", 2 * axes, 0);
  Shape result = x.Slice(0, 2);
  for (int64_t i = 0; i < axes && op.ok(); ++i) {
    const Window window{
        .size = kernel[i], .stride = strides[i], .pad_low = pads[i], .pad_high = pads[axes + i]};
    result.Append(SpreadWindow(op, x[i + 2], window));
  }
  op.Return(result);
}

void GridOfAffineMap(Op& op) {
  const Shape size = op.Sizes(1);
  op.Check(size.rank() == 4 || size.rank() == 5, "the size is that of a 2-D or 3-D batch");
  const int64_t axes = size.rank() - 2;
  op.RequireSame(op.ShapeOf(0, 3), {size[0], axes, axes + 1}, "each image has an affine matrix");
  op.Return(size.Without(1) + Shape{axes});
}

void SampleOnGrid(Op& op) {
  op.Apply("[n, c, ...s], [n, ...g, k] -> [n, c, ...g] where k == rank(s), k == rank(g)");
  RequireFilled(op, op.Input(0).shape().From(2));
}

void CropOrPadAroundCenter(Op& op) {
  Shape result = op.ShapeOf(0);
  const Shape sizes = op.Sizes(1);
  const std::vector<int64_t> given = op.Ints("axes");
  const std::vector<int64_t> axes =
      given.empty() ? AllAxes(result.rank()) : op.Axes(given, result.rank());
  op.Check(std::ssize(axes) == sizes.rank(), "each axis has a size");
  for (int64_t i = 0; i < std::ssize(axes); ++i) result.Set(axes[i], sizes[i]);
  op.Return(result);
}

}  // namespace

void AddSpatialRules(RuleTable& table) {
  table.Add("ConvInteger", [](Op& op) { op.Return(DType::kInt32, ConvShape(op, 0, 1)); });
  table.Add("QLinearConv com.microsoft.QLinearConv", QuantizedConv);
  table.Add("DeformConv", DeformableConv);
  table.Add("com.microsoft.FusedConv", FusedConv);
  table.Add("com.microsoft.NhwcConv", [](Op& op) {
    op.Return(ChannelsLastConv(op, ChannelsFirst(op.ShapeOfAtLeast(1, 3))));
  });
  table.Add("com.microsoft.NhwcFusedConv",
            [](Op& op) { op.Return(ChannelsLastConv(op, op.ShapeOfAtLeast(1, 3))); });

  table.Add("com.microsoft.NhwcMaxPool", [](Op& op) { op.Return(PoolInLayout(op, true)); });
  table.Add("com.microsoft.MaxpoolWithMask", [](Op& op) { op.Return(PoolInLayout(op, false)); });
  table.Add("com.microsoft.QLinearAveragePool",
            [](Op& op) { op.Return(PoolInLayout(op, op.Flag("channels_last"))); });
  table.Add("com.microsoft.QLinearGlobalAveragePool", QuantizedGlobalPool);
  table.Add("MaxRoiPool", "[_, c, _, _], [r, 5] -> [r, c, @pooled_shape[0], @pooled_shape[1]]");
  table.Add("MaxUnpool", Unpool);
  table.Add("Col2Im", ColumnsToImage);

  table.Add("AffineGrid", GridOfAffineMap);
  table.Add("GridSample com.microsoft.GridSample", SampleOnGrid);
  table.Add("CenterCropPad", CropOrPadAroundCenter);
  table.Add("com.microsoft.CropAndResize", "[_, c, _, _], [r, 4], [r], [2] -> [r, c, ...$3]");
  table.Add("ImageDecoder", R"([_] if @pixel_format("RGB") == "Grayscale" -> uint8[_, _, 1])"
                            " | [_] -> uint8[_, _, 3]");
}

}  // namespace dimsat::onnx
