// com.ms.internal.nhwc: standard ops whose first operand and result have their channels last, as
// onnxruntime's optimiser leaves them for providers other than the CPU. Weights keep their layout.
#include "dialects/common/operands.h"
#include "dialects/microsoft/rules.h"
#include "dialects/onnx_common/windows.h"

namespace dimsat::onnx::microsoft {
namespace {

Shape ChannelsLastConvTranspose(Op& op, int weights) {
  const auto [x, w] = ConvOperands(op, 0, weights);
  return ChannelsLast(ConvTransposeShape(op, ChannelsFirst(x), w, ReadWindows(op, w.From(2))));
}

}  // namespace

RuleTable MakeNhwcRules(const RuleTable& standard) {
  RuleTable table;
  table.Add("BatchNormalization InstanceNormalization LRN", LikeInput);
  // Its scales and sizes have been permuted too.
  table.Add("Resize", *standard.Find("", "Resize"));
  table.Add("GridSample", "[n, ..., c], [n, ...g, _] -> [n, ...g, c]");
  table.Add("DepthToSpace",
            "[n, h, w, c] -> [n, h*b, w*b, c // (b*b)] where b = @blocksize, c % (b*b) == 0");
  table.Add("SpaceToDepth",
            "[n, h, w, c] -> [n, h // b, w // b, c*b*b] where b = @blocksize, h % b == 0,"
            " w % b == 0");

  table.Add("Conv", [](Op& op) { op.Return(ChannelsLastConv(op, op.ShapeOfAtLeast(1, 3))); });
  table.Add("QLinearConv",
            [](Op& op) { op.Return(op.Type(7), ChannelsLastConv(op, op.ShapeOfAtLeast(3, 3))); });
  table.Add("ConvTranspose", [](Op& op) { op.Return(ChannelsLastConvTranspose(op, 1)); });
  table.Add("QLinearConvTranspose",
            [](Op& op) { op.Return(op.Type(7), ChannelsLastConvTranspose(op, 3)); });

  // The schemas leave open how the indices of MaxPool and the sizes of MaxUnpool are laid out.
  table.Add("AveragePool LpPool MaxPool QLinearAveragePool", [](Op& op) {
    op.Return(ChannelsLast(PoolShape(op, ChannelsFirst(op.ShapeOfAtLeast(0, 3)))));
    op.Set(1, Symbolic::Unranked(DType::kInt64));
  });
  table.Add("MaxUnpool", [](Op& op) {
    if (op.Has(2)) op.GiveUp();
    op.Return(ChannelsLast(UnpoolShape(op, ChannelsFirst(op.ShapeOfAtLeast(0, 3)))));
  });
  table.Add("GlobalAveragePool GlobalLpPool GlobalMaxPool", [](Op& op) {
    const Shape& x = op.ShapeOfAtLeast(0, 2);
    op.Return(WithOnes(x, 1, x.rank() - 1));
  });
  return table;
}

}  // namespace dimsat::onnx::microsoft
