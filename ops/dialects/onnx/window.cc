// Convolution, pooling and the other ops that slide a window.
#include "dimsat/shapes/window.h"
#include "dialects/common/operands.h"
#include "dialects/onnx/rules.h"
#include "dialects/onnx_common/departures.h"
#include "dialects/onnx_common/operands.h"
#include "dialects/onnx_common/windows.h"
#include "dimsat/shapes/layout.h"

namespace dimsat::onnx {

void AddWindowRules(RuleTable& table) {
  table.Add("Conv", [](Op& op) {
    Shape shape = ConvShape(op, 0, 1);
    RequireBias(op, 2, shape[1]);
    op.Return(std::move(shape));
  });
  table.Add("ConvInteger", [](Op& op) { op.Return(DType::kInt32, ConvShape(op, 0, 1)); });
  table.Add("QLinearConv", [](Op& op) {
    op.Return(op.Type(7), op.Flag("channels_last") ? ChannelsLastConv(op, op.ShapeOfAtLeast(3, 3))
                                                   : ConvShape(op, 0, 3));
    const Dim channels = op.ShapeOf(3)[0];
    RequirePerChannel(op, {4, 5}, channels);
    RequireBias(op, 8, channels);
  });
  table.Add("DeformConv", [](Op& op) {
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
  });
  table.Add("ConvTranspose", [](Op& op) {
    const auto [x, w] = ConvOperands(op, 0, 1);
    Shape shape = ConvTransposeShape(op, x, w, ReadWindows(op, w.From(2)));
    RequireBias(op, 2, shape[1]);
    op.Return(std::move(shape));
  });
  table.Add("AveragePool LpPool MaxPool", [](Op& op) {
    const Shape shape = PoolShape(op, op.ShapeOf(0, 2 + std::ssize(op.Ints("kernel_shape"))));
    op.Return(shape);
    op.Set(1, DType::kInt64, shape);
  });
  table.Add("GlobalAveragePool GlobalLpPool GlobalMaxPool", [](Op& op) {
    const Shape& shape = op.ShapeOfAtLeast(0, 2);
    RequireInOnnxRuntime(op, shape.rank() >= 3, "there is an axis to pool");
    RequirePoolable(op, shape);
    op.Return(WithOnes(shape, 2));
  });
  table.Add("MaxUnpool", [](Op& op) {
    const int64_t axes = std::ssize(op.Ints("kernel_shape"));
    if (!op.Check(axes > 0, "kernel_shape is given")) return op.Return(Shape{});
    const Shape x = op.RequireSame(op.ShapeOf(0, axes + 2), op.ShapeOf(1, axes + 2),
                                   "each element has an index");
    op.Return(op.Has(2) ? op.Sizes(2) : UnpoolShape(op, x));
  });
  table.Add("Col2Im", [](Op& op) {
    const Shape columns = op.ShapeOf(0, 3);
    const Shape image = op.Sizes(1);
    const Shape block = op.Sizes(2);
    op.Check(image.rank() == block.rank(), "the image and the block have the same rank");
    op.RequireAtMost(1, block.Product(), "a block is not empty");
    op.RequireEqual(columns[2], SlideWindows(op, image, block).Product(),
                    "each block has a column");
    const Dim channels =
        DivideExactly(op, columns[1], block.Product(), "a column holds whole blocks");
    op.Return(Shape{columns[0], channels} + image);
  });
}

}  // namespace dimsat::onnx
