// Convolution and pooling in other layouts.
#include "dialects/common/operands.h"
#include "dialects/microsoft/rules.h"
#include "dialects/onnx_common/departures.h"
#include "dialects/onnx_common/windows.h"

namespace dimsat::onnx::microsoft {
namespace {

Shape PoolInLayout(Op& op, bool channels_last) {
  const Shape& x = op.ShapeOfAtLeast(0, 3);
  return channels_last ? ChannelsLast(PoolShape(op, ChannelsFirst(x))) : PoolShape(op, x);
}

// Operand 2 takes the place of the attribute `pads`.
void ConvTransposeWithPads(Op& op) {
  const auto [x, w] = ConvOperands(op, 0, 1);
  std::vector<Window> windows = ReadWindows(op, w.From(2));
  const Shape pads = op.Sizes(2);
  const int64_t axes = std::ssize(windows);
  op.RequireEqual(pads.rank(), 2 * axes, "each spatial axis has two pads");
  for (int64_t i = 0; i < axes; ++i) {
    windows[i].pad_low = pads[i];
    windows[i].pad_high = pads[axes + i];
  }
  const Shape y = ConvTransposeShape(op, x, w, windows);
  RequireBias(op, 3, y[1]);
  op.Return(y);
}

}  // namespace

void AddWindowRules(RuleTable& table) {
  table.Add("NhwcConv", [](Op& op) {
    op.Return(ChannelsLastConv(op, ChannelsFirst(op.ShapeOfAtLeast(1, 3))));
  });
  table.Add("NhwcFusedConv",
            [](Op& op) { op.Return(ChannelsLastConv(op, op.ShapeOfAtLeast(1, 3))); });
  table.Add("ConvTransposeWithDynamicPads", ConvTransposeWithPads);
  table.Add("NhwcMaxPool", [](Op& op) { op.Return(PoolInLayout(op, true)); });
  table.Add("MaxpoolWithMask", [](Op& op) { op.Return(PoolInLayout(op, false)); });
  table.Add("QLinearAveragePool",
            [](Op& op) { op.Return(PoolInLayout(op, op.Flag("channels_last"))); });
  table.Add("QLinearGlobalAveragePool", [](Op& op) {
    const Shape& x = op.ShapeOfAtLeast(0, 3);
    const int64_t first = op.Flag("channels_last") ? 1 : 2;
    RequireFilled(op, x.Slice(first, first + x.rank() - 2));
    op.Return(WithOnes(x, first, first + x.rank() - 2));
  });
}

}  // namespace dimsat::onnx::microsoft
