// Convolution and pooling in other layouts.
#include "dialects/common/operands.h"
#include "dialects/microsoft/rules.h"
#include "dialects/onnx_common/departures.h"
#include "dialects/onnx_common/windows.h"

namespace dimsat::onnx::microsoft {
namespace {

Shape ChannelsFirst(const Shape& x) { return x.Without(-1).Inserting(1, x[-1]); }
Shape ChannelsLast(const Shape& x) { return x.Without(1).Inserting(-1, x[1]); }

Shape PoolInLayout(Op& op, bool channels_last) {
  const Shape& x = op.ShapeOfAtLeast(0, 3);
  return channels_last ? ChannelsLast(PoolShape(op, ChannelsFirst(x))) : PoolShape(op, x);
}

}  // namespace

void AddWindowRules(RuleTable& table) {
  table.Add("NhwcConv", [](Op& op) {
    op.Return(ChannelsLastConv(op, ChannelsFirst(op.ShapeOfAtLeast(1, 3))));
  });
  table.Add("NhwcFusedConv",
            [](Op& op) { op.Return(ChannelsLastConv(op, op.ShapeOfAtLeast(1, 3))); });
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
