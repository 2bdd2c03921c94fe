// Reductions and normalisations.
#include <algorithm>

#include "dialects/paddle/rules.h"
#include "dimsat/shapes/contraction.h"
#include "dimsat/shapes/layout.h"

namespace dimsat::paddle {
namespace {

bool KeepsAxes(const Op& op) {
  return op.Flag("keepdim") || op.Flag("keep_dim") || op.Flag("keepdims");
}

// No axes means all of them, and a scalar takes any.
Symbolic ReduceOver(Op& op, const Symbolic& x, std::vector<int64_t> axes, BinaryOp kind) {
  const bool all = axes.empty() || op.Flag("reduce_all");
  if (!x.ranked()) {
    return all && !KeepsAxes(op) ? Symbolic::Tensor(x.dtype(), {}) : x.Like();
  }
  if (all || x.shape().rank() == 0) axes = AllAxes(x.shape().rank());
  return Reduce(op, x, axes, KeepsAxes(op), kind);
}

// For axes that depend on data.
Symbolic ReduceOverUnknown(Op& op, const Symbolic& x) {
  if (!x.ranked()) return x.Like();
  if (!KeepsAxes(op)) {
    const int64_t count = std::ssize(op.Elements(1));
    if (count != 1) return Symbolic::Unranked(x.dtype());
    return Symbolic::Tensor(x.dtype(), FreshShape(op, std::max<int64_t>(x.shape().rank() - 1, 0)));
  }
  Shape shape;
  for (const Dim& extent : x.shape()) shape.Append(op.Fresh(0, op.Simplify(Max(extent, 1))));
  return Symbolic::Tensor(x.dtype(), shape);
}

Symbolic Reduced(Op& op, const Symbolic& x, BinaryOp kind) {
  const std::optional<std::vector<int64_t>> axes = ConstantIntArray(op, 1, "axis");
  if (!axes && !op.Flag("reduce_all")) return ReduceOverUnknown(op, x);
  return ReduceOver(op, x, axes.value_or(std::vector<int64_t>()), kind);
}

template <BinaryOp kKind>
void Reduction(Op& op) {
  op.Return(Reduced(op, op.Input(0), kKind));
}

template <BinaryOp kKind>
void LogicalReduction(Op& op) {
  op.Return(Reduced(op, CastTo(op, op.Input(0), DType::kBool), kKind));
}

// Removes axis1 and axis2. With `kKeepDiagonal`, their diagonal becomes the last axis.
template <bool kKeepDiagonal>
void Diagonal(Op& op) {
  const Shape& x = op.ShapeOfAtLeast(0, 2);
  const std::vector<int64_t> axes =
      op.Axes(std::vector{op.Int("axis1", 0), op.Int("axis2", 1)}, x.rank());
  if (!op.ok()) return;
  Shape result = x.Without(std::max(axes[0], axes[1])).Without(std::min(axes[0], axes[1]));
  if (kKeepDiagonal) result.Append(DiagonalLength(x[axes[0]], x[axes[1]], op.Int("offset", 0)));
  op.Return(result);
}

// The number of channels, which operands 1 to `last` hold one value each for.
Dim Channels(Op& op, int last) {
  Dim channels = op.ShapeOfAtLeast(0, 2)[IsChannelLast(op) ? -1 : 1];
  for (int i = 1; i <= last; ++i) {
    if (op.Has(i)) channels = op.RequireEqual(channels, op.ShapeOf(i, 1)[0], "the channels agree");
  }
  return channels;
}

void SetStatistics(Op& op, const Shape& shape) {
  op.Set(1, StatisticsType(op), shape);
  op.Set(2, StatisticsType(op), shape);
}

// For the kernels of a GPU, which choose the size of the scratch space in result 5.
void SetBatchNormResults(Op& op, const Dim& channels) {
  LikeInput(op);
  for (int i = 1; i <= 4; ++i) op.Set(i, StatisticsType(op), {channels});
  op.Set(5, DType::kUint8, {op.Unknown()});
}

// The channels come last. The scale and the bias start at operand `kScale`.
template <int kScale>
void FusedBatchNorm(Op& op) {
  const Dim channels = op.ShapeOfAtLeast(0, 2)[-1];
  for (const int i : {kScale, kScale + 1}) {
    op.RequireEqual(channels, op.ShapeOf(i, 1)[0], "the channels agree");
  }
  SetBatchNormResults(op, channels);
}

// It first adds a bias and a residual, and that sum is result 1.
void FusedRmsNorm(Op& op) {
  const Shape& x = op.ShapeOf(0);
  const int64_t axis = op.Axis(op.Int("begin_norm_axis"), x.rank());
  op.RequireEqual(x.From(axis).Product(), op.ShapeOfAtLeast(3, 1)[0],
                  "each feature has one weight");
  op.Set(0, op.node().Float("quant_scale", -1) > 0 ? DType::kUnknown : op.Type(0), x);
  op.Set(1, x);
  op.Set(2, DType::kFloat32, x.Slice(0, axis));
}

void RmsNorm(Op& op) {
  // Earlier releases give this name to the fused op.
  if (op.node().Find("begin_norm_axis") != nullptr) return FusedRmsNorm(op);
  const Shape features(op.Ints("normalized_shape"));
  const Shape& x = op.ShapeOfAtLeast(0, features.rank());
  if (!op.ok()) return;
  const int64_t axis = x.rank() - features.rank();
  op.RequireSame(x.From(axis), features, "the last axes are normalized_shape");
  if (op.Has(1)) {
    op.RequireSame(op.ShapeOf(1, features.rank()), features, "each feature has one weight");
  }
  LikeInput(op);
  op.Set(1, StatisticsType(op), x.Slice(0, axis));
}

}  // namespace

void AddReductionRules(RuleTable& table) {
  table.Add("sum cinn_op.reduce_sum", 2, [](Op& op) {
    const bool widens = op.Type(0) == DType::kBool || op.Type(0) == DType::kInt32;
    const DType dtype = op.TypeAttribute("dtype", widens ? DType::kInt64 : op.Type(0));
    op.Return(Reduced(op, CastTo(op, op.Input(0), dtype), BinaryOp::kAdd));
  });
  table.Add("prod cinn_op.reduce_prod", 2, Reduction<BinaryOp::kMul>);
  table.Add("max amax cinn_op.reduce_max", 2, Reduction<BinaryOp::kMax>);
  table.Add("min amin cinn_op.reduce_min", 2, Reduction<BinaryOp::kMin>);
  table.Add("mean logsumexp frobenius_norm", 2, Reduction<BinaryOp::kOpaque>);
  table.Add("all", 1, LogicalReduction<BinaryOp::kAnd>);
  table.Add("any", 1, LogicalReduction<BinaryOp::kOr>);
  table.Add("p_norm", 1, [](Op& op) {
    std::vector<int64_t> axes;
    if (!op.Flag("asvector")) axes.push_back(op.Int("axis", -1));
    op.Return(ReduceOver(op, op.Input(0).Like(RealType(op.Type(0))), axes, BinaryOp::kOpaque));
  });
  table.Add("argmax argmin", 2, [](Op& op) {
    const Symbolic x = op.Input(0).Like(op.TypeAttribute("dtype", DType::kInt64));
    op.Return(op.Flag("flatten") ? ReduceOver(op, x, {}, BinaryOp::kOpaque)
                                 : Reduced(op, x, BinaryOp::kOpaque));
  });
  table.Add("kthvalue mode", 1, [](Op& op) {
    const Symbolic& x = op.Input(0);
    const int64_t axis = op.Int("axis", -1);
    if (x.shape().rank() > 0) {
      op.RequireAtMost(op.Int("k", 0), x.shape()[op.Axis(axis, x.shape().rank())],
                       "the axis has enough elements");
    }
    op.Set(0, ReduceOver(op, x.Like(), {axis}, BinaryOp::kOpaque));
    op.Set(1, op.Output(0).Like(DType::kInt64));
  });
  // An average of two elements comes with both of their places.
  table.Add("median nanmedian", 1, [](Op& op) {
    op.Set(0, Reduced(op, op.Input(0).Like(), BinaryOp::kOpaque));
    if (!op.Output(0).ranked()) return;
    const Shape places = op.String("mode", "avg") == "avg" ? Shape{2} : Shape();
    op.Set(1, DType::kInt64, op.Output(0).shape() + places);
  });
  table.Add("trace", 1, Diagonal<false>);
  table.Add("diagonal", 1, Diagonal<true>);
  table.Add("batch_norm", 5, [](Op& op) {
    LikeInput(op);
    op.Input(2);
    const Dim channels = Channels(op, 4);
    for (int i = 1; i <= 4; ++i) op.Set(i, StatisticsType(op), {channels});
    // Scratch space for the gradient, of a size that the back end chooses.
    const bool trains =
        !op.Flag("use_global_stats") && (!op.Flag("is_test") || op.Flag("trainable_statistics"));
    trains ? op.Set(5, DType::kUint8, {op.Fresh()}) : op.Set(5, Shape{0});
  });
  table.Add("sync_batch_norm", 5, [](Op& op) { SetBatchNormResults(op, Channels(op, 4)); });
  table.Add("fused_batch_norm_act", 5, FusedBatchNorm<1>);
  table.Add("fused_bn_add_activation", 6, FusedBatchNorm<2>);
  table.Add("rms_norm", 5, RmsNorm);
  table.Add("fused_rms_norm_quant", 5, FusedRmsNorm);
  table.Add("layer_norm", 3, [](Op& op) {
    LikeInput(op);
    const Shape& x = op.ShapeOf(0);
    const int64_t axis = op.Axis(op.Int("begin_norm_axis", 1), x.rank());
    for (const int i : {1, 2}) {
      if (!op.Has(i)) continue;
      op.RequireEqual(x.From(axis).Product(), op.ShapeOf(i, 1)[0], "each feature has one weight");
    }
    SetStatistics(op, x.Slice(0, axis));
  });
  table.Add("group_norm", 3, [](Op& op) {
    LikeInput(op);
    const int64_t groups = op.Positive("groups");
    DivideExactly(op, Channels(op, 2), groups, "the channels fall into equal groups");
    SetStatistics(op, {op.ShapeOf(0)[0], groups});
  });
  table.Add("instance_norm", 3, [](Op& op) {
    LikeInput(op);
    const Dim channels = Channels(op, 2);
    SetStatistics(op, {op.ShapeOf(0)[0] * channels});
  });
  table.Add("affine_channel spectral_norm", 3, LikeInput);

  table.Add("allclose", "[...s], [...s], _, _ -> bool[]");
  table.Add("dist", "[~...s], [~...s] -> []");
  table.Add("equal_all", "_, _ -> bool[]");
  table.Add("group_norm_grad", "_, [c]?, [c]?, _, _, _, _ -> $0, $1, $2");
  table.Add("identity_loss", "_ if @reduction(1) == 2 -> $0 | _ -> []");
  table.Add("l1_norm mean_all", "_ -> []");
  table.Add("lrn", "[_, _, _, _] -> $0, $0");
  table.Add("norm", "[...a, n at @axis, ...b] -> $0, [...a, 1, ...b]");
  table.Add("reduce_as", 2, [](Op& op) {
    const bool widened = op.Type(0) == DType::kBool || op.Type(0) == DType::kInt32;
    op.Return(op.Input(1).Like(widened ? DType::kInt64 : op.Type(0)));
  });
  table.Add("squared_l2_norm", "_ -> [1]");
}

}  // namespace dimsat::paddle
