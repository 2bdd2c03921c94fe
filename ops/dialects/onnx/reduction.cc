// Reductions, normalisations and losses.
#include "dialects/common/operands.h"
#include "dialects/onnx/rules.h"
#include "dialects/onnx_common/departures.h"
#include "dialects/onnx_common/operands.h"
#include "dimsat/shapes/broadcast.h"
#include "dimsat/shapes/contraction.h"
#include "dimsat/shapes/layout.h"
#include "dimsat/shapes/small.h"

namespace dimsat::onnx {
namespace {

void ApplyReduce(Op& op, BinaryOp kind) {
  RequireVector(op, 1);
  const Symbolic& x = op.Input(0);
  const bool keep = op.Flag("keepdims", true);
  std::optional<std::vector<int64_t>> axes = AxesArgument(op, 1);
  if (!axes) {
    const Shape& shape = op.ShapeOf(0);
    if (!keep) return op.Return(FreshShape(op, shape.rank() - std::ssize(op.Elements(1))));
    Shape kept;
    for (const Dim& dim : shape) kept.Append(op.Fresh(Min(dim, 1), Max(dim, 1)));
    return op.Return(std::move(kept));
  }
  if (!axes->empty() && IgnoresAxes(op, x)) axes->clear();
  if (axes->empty() && !op.Flag("noop_with_empty_axes")) {
    if (!x.ranked() && !keep) return op.Return(Shape());
    axes = AllAxes(x.shape().rank());
  }
  op.Return(Reduce(op, x, *axes, keep, kind));
}

template <BinaryOp Kind>
void ReduceRule(Op& op) {
  ApplyReduce(op, Kind);
}

}  // namespace

void AddReductionRules(RuleTable& table) {
  using enum BinaryOp;
  table.Add("ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMean ReduceSumSquare",
            ReduceRule<kOpaque>);
  table.Add("ReduceSum", ReduceRule<kAdd>);
  table.Add("ReduceProd", ReduceRule<kMul>);
  table.Add("ReduceMin", ReduceRule<kMin>);
  table.Add("ReduceMax", ReduceRule<kMax>);
  table.Add("ArgMax ArgMin", [](Op& op) {
    const Symbolic& x = op.Input(0);
    if (!x.ranked() || IgnoresAxes(op, x)) return op.Return(x.Like(DType::kInt64));
    const int64_t axis = op.Axis(op.Int("axis", 0), x.shape().rank());
    const Shape others = x.shape().Without(axis);
    op.RequireRelation(x.shape()[axis] >= 1 || IsEmpty(op, others), x.shape()[axis], 1,
                       "there is an element to choose");
    op.Return(ArgExtreme(op, op.node().op == "ArgMax" ? kMax : kMin, x, axis,
                         op.Flag("keepdims", true) ? x.shape().With(axis, 1) : others,
                         op.Flag("select_last_index")));
  });

  table.Add("BatchNormalization",
            "_* if opset() < 7 -> $0"
            " | [_, c, ...s], [c, ...s], [c, ...s], [c, ...s], [c, ...s] if @spatial(1) == 0"
            " -> $0, $3, $4, $3, $4"
            " | [_, c, ...], [c], [c], [c], [c] -> $0, $3, $4, $3, $4"
            " | [_], [1], [1], [1], [1] -> $0, $3, $4, $3, $4");
  // Before opset 21 the parameters are for each group. A single one serves all.
  table.Add("GroupNormalization", [](Op& op) {
    const Shape& x = op.ShapeOfAtLeast(0, 2);
    const int64_t groups = op.Positive("num_groups");
    RequireFilled(op, x);
    op.RequireRelation(Mod(x[1], groups) == 0, x[1], groups, "the groups divide the channels");
    for (const int i : {1, 2}) {
      if (op.Input(i).ranked()) {
        RequireBroadcastsTo(op, {op.ShapeOf(i).Product()}, {op.opset() < 21 ? groups : x[1]});
      }
    }
    LikeInput(op);
  });
  table.Add("InstanceNormalization", "[n, c, k, ...s], [c], [c] -> [n, c, k, ...s]");
  table.Add("LayerNormalization", [](Op& op) {
    op.Return(op.Input(0).Like());
    const Shape& x = op.ShapeOf(0);
    const int64_t axis = op.Axis(op.Int("axis", -1), x.rank());
    RequireFilled(op, x.From(axis));
    RequireBroadcastsTo(op, op.Input(1).shape(), x);
    if (op.Has(2)) RequireBroadcastsTo(op, op.Input(2).shape(), x);
    SetStatistics(op, axis, 2);
  });
  table.Add("LpNormalization", "[...a, _ at @axis(-1), ...b] -> $0");
  table.Add("RMSNormalization", [](Op& op) {
    if (op.Input(0).ranked()) {
      RequireFilled(op, op.ShapeOf(0).From(op.Axis(op.Int("axis", -1), op.ShapeOf(0).rank())));
    }
    if (op.Input(0).ranked() && op.Input(1).ranked()) {
      RequireBroadcastsTo(op, op.ShapeOf(1), op.ShapeOf(0));
    }
    op.Return(op.Input(0).Like(op.Type(1)));
  });
  // onnxruntime puts this one in the default domain.
  table.Add("SimplifiedLayerNormalization",
            [](Op& op) { SetNormResults(op, op.Type(1), op.Int("axis", -1), 1); });
  table.Add("NegativeLogLikelihoodLoss SoftmaxCrossEntropyLoss", [](Op& op) {
    const Shape scores = op.ShapeOfAtLeast(0, 2);
    const Shape each = LossShape(op, scores, op.ShapeOf(1, scores.rank() - 1));
    if (op.Has(2)) RequireInSpec(op, op.ShapeOf(2, 1)[0] == scores[1], "each class has a weight");
    op.Return(op.String("reduction", "mean") == "none" ? each : Shape());
    op.Set(1, scores);
  });
}

}  // namespace dimsat::onnx
