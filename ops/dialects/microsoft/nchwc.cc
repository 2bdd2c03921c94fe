// com.microsoft.nchwc: channels in blocks, as onnxruntime's optimiser leaves them for the processor
// that it ran on. A block has 8 channels, or 16 with AVX-512 or NEON. Every rule holds for both.
#include <algorithm>
#include <functional>

#include "context/context.h"
#include "dialects/common/operands.h"
#include "dialects/microsoft/rules.h"
#include "dialects/onnx_common/departures.h"
#include "dialects/onnx_common/windows.h"

namespace dimsat::onnx::microsoft {
namespace {

constexpr int64_t kShortBlock = 8;
constexpr int64_t kLongBlock = 16;

void RequireWholeBlocks(Op& op, const Dim& channels) {
  op.RequireRelation(Mod(channels, kShortBlock) == 0, channels, kShortBlock,
                     "the channels fill whole blocks");
}

Shape BlockedOperand(Op& op) {
  Shape x = op.ShapeOf(0, 4);
  RequireWholeBlocks(op, x[1]);
  return x;
}

// The nodes around this one, if it is in the main graph, where every node runs. The limit keeps
// inference linear.
std::span<const Node> NodesNearby(const Op& op) {
  constexpr ptrdiff_t kReach = 256;
  const std::span<const Node> all = op.context().graph.main.nodes;
  const Node* first = all.data();
  const Node* node = &op.node();
  if (std::less()(node, first) || !std::less()(node, first + all.size())) return {};
  return {node - std::min(kReach, node - first),
          node + std::min(kReach, first + all.size() - node)};
}

// The model does not say how long a block is, but its filters were padded for one length. Gives
// the channels that they need of the result, if they do. `if_short` is that for short blocks.
std::optional<Dim> ChannelsThatFiltersNeed(const Op& op, const Dim& if_short) {
  std::vector<ValueId> same_channels = {op.node().output(0)};
  for (const Node& node : NodesNearby(op)) {
    if (node.domain != op.node().domain) continue;
    const bool reads = std::ranges::count(same_channels, node.input(0)) > 0;
    if (reads && (node.op.ends_with("Pool") || node.op == "Upsample")) {
      same_channels.push_back(node.output(0));
    }
    if (node.op != "Conv" || node.input(1) == kAbsent) continue;
    const Constant* filters = op.context().graph.values[node.input(1)].constant;
    if (filters == nullptr || filters->dims.size() != 4) continue;
    if (reads) return Dim(filters->dims[1]) * node.Int("group", 1);
    if (filters->dims[0] % kLongBlock != 0) return if_short;
  }
  return std::nullopt;
}

void ReorderInput(Op& op) {
  const Shape given = op.ShapeOf(0, 4);
  const Shape x = op.Flag("channels_last") ? ChannelsFirst(given) : given;
  op.RequireRelation(Mod(x[1], 4) == 0, x[1], 4, "the channels come in fours");
  const Dim least = op.Simplify(CeilDiv(x[1], kShortBlock) * kShortBlock);
  const Dim most = op.Simplify(CeilDiv(x[1], kLongBlock) * kLongBlock);
  if (op.Proves(least == most)) return op.Return(x.With(1, least));
  const std::optional<Dim> needed = ChannelsThatFiltersNeed(op, least);
  if (!needed) return op.Return(x.With(1, op.Unknown(least, most)));
  op.RequireRelation(*needed == least || *needed == most, x[1], *needed,
                     "the channels, padded to whole blocks, are those of the filters");
  op.Return(x.With(1, *needed));
}

void ReorderOutput(Op& op) {
  const Shape x = BlockedOperand(op);
  const Dim channels = op.Positive("channels");
  op.RequireRelation(channels <= x[1] && x[1] < channels + kLongBlock, x[1], channels,
                     "`channels` ends in the last block");
  op.Return(op.Flag("channels_last") ? ChannelsLast(x.With(1, channels)) : x.With(1, channels));
}

// An input with fewer channels than a block is a plain image.
void BlockedConv(Op& op) {
  const Dim channels = op.ShapeOf(0, 4)[1];
  const Shape y = ConvShape(op, 0, 1);
  RequireFilled(op, {channels, y[1]});
  op.RequireRelation(channels < kLongBlock || Mod(channels, kShortBlock) == 0, channels,
                     kShortBlock, "the channels fill whole blocks, or less than one");
  RequireWholeBlocks(op, y[1]);
  RequireBias(op, 2, y[1]);
  if (op.Has(3)) op.RequireSame(op.ShapeOf(3, 4), y, "the addend has the shape of the result");
  op.Return(y);
}

}  // namespace

RuleTable MakeNchwcRules() {
  RuleTable table;
  table.Add("ReorderInput", ReorderInput);
  table.Add("ReorderOutput", ReorderOutput);
  table.Add("Conv", BlockedConv);
  table.Add("AveragePool MaxPool", [](Op& op) { op.Return(PoolShape(op, BlockedOperand(op))); });
  table.Add("GlobalAveragePool GlobalMaxPool", [](Op& op) {
    const Shape x = BlockedOperand(op);
    RequirePoolable(op, x);
    op.Return(WithOnes(x, 2));
  });
  table.Add("Upsample", "[n, c, h, w] -> [n, c, h * @scales[2], w * @scales[3]] where c % 8 == 0");
  return table;
}

}  // namespace dimsat::onnx::microsoft
