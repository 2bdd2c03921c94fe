// ONNX's normalisations.

#include "executor/adapters.h"
#include "tensor/layout.h"
#include "tensor/reduce.h"

namespace dimsat::runtime::onnx {
namespace {

// Before opset 13, the axis and all after it count as one.
template <Tensor (*kNormalize)(const Tensor&, int64_t)>
void SoftmaxOp(Call& c) {
  const Tensor x = c[0];
  if (c.as_onnxruntime() && x.size() == 0) return c.Return(x);
  if (c.node().opset >= 13) return c.Return(kNormalize(x, c.Int("axis", -1)));
  const int64_t axis = x.Axis(c.Int("axis", 1)).value_or(0);
  c.Return(kNormalize(x.As({Count(x.dims(0, axis)), Count(x.dims(axis))}), 1).As(x.dims()));
}

double Epsilon(const Call& c) { return c.Float("epsilon", 1e-5); }

void BatchNormalization(Call& c) {
  if (!c.Supports(c.Int("spatial", 1) != 0, "the statistics are for whole channels")) return;
  const bool training = c.Flag("training_mode");
  const Tensor x = c[0].rank() == 1 ? c[0].As({c[0].size(), 1}) : c[0];
  const Standardized batch = training ? ChannelMoments(x) : Standardized{{}, c[3], c[4]};
  c.Return(
      NormalizeChannels(x, batch.mean, batch.variance, c[1], c[2], Epsilon(c)).As(c[0].dims()));
  if (!training) return;
  const double momentum = c.Float("momentum", 0.9);
  c.ReturnAll({c[3] * momentum + Cast(batch.mean, c[3].dtype()) * (1 - momentum),
               c[4] * momentum + Cast(batch.variance, c[4].dtype()) * (1 - momentum)});
}

void InstanceNormalization(Call& c) {
  c.Require(c[0].rank() >= 3, "there is an axis to normalise");
  const Tensor y = Standardize(c[0], AxesFrom(c[0], 2), Epsilon(c)).values;
  c.Return(Map(Fn::kMulAdd, {y, PerChannel(c[1], y), PerChannel(c[2], y)}));
}

void GroupNormalization(Call& c) {
  const int64_t groups = c.Int("num_groups", 0);
  const Tensor y = StandardizeGroups(c[0], groups, Epsilon(c)).values;
  if (!c.RequireInOnnxRuntime(y.size() > 0, "there is something to normalise")) return;
  // Before opset 21 the parameters are for each group. A single one serves all.
  const int64_t parts = c.node().opset >= 21 ? y.dim(1) : groups;
  const auto each = [&](size_t i) { return BroadcastTo(c[i].As({c[i].size(), 1}), {parts, 1}); };
  const Tensor rows = y.As({y.dim(0), parts, parts == 0 ? 0 : Count(y.dims(1)) / parts});
  c.Return(Map(Fn::kMulAdd, {rows, each(1), each(2)}).As(y.dims()));
}

Dims NormalizedAxes(const Call& c) {
  const int64_t first = c[0].Axis(c.Int("axis", -1)).value_or(0);
  c.RequireInOnnxRuntime(Count(c[0].dims(first)) > 0, "there is something to normalise");
  return AxesFrom(c[0], first);
}

void LayerNormalization(Call& c) {
  const Standardized x = Standardize(c[0], NormalizedAxes(c), Epsilon(c));
  const Tensor y = x.values * BroadcastTo(c[1], x.values.dims());
  const DType stash = c.Type("stash_type", DType::kFloat32);
  c.ReturnAll({c.Has(2) ? y + BroadcastTo(c[2], y.dims()) : y, Cast(x.mean, stash),
               Cast(Map(Fn::kRsqrt, {x.variance + Epsilon(c)}), stash)});
}

Tensor InverseRms(const Tensor& x, const Dims& axes, double epsilon) {
  return Map(Fn::kRsqrt, {Mean(Widen(x) * Widen(x), axes) + epsilon});
}

void RmsNormalization(Call& c) {
  const Tensor inverse = InverseRms(c[0], NormalizedAxes(c), Epsilon(c));
  const Tensor y = Widen(c[0]) * inverse;
  c.ReturnAll({Cast(y, c[1].dtype()) * BroadcastTo(c[1], y.dims()),
               Cast(inverse, c.Type("stash_type", DType::kFloat32))});
}

// The operands are the input, the skip connection, gamma, beta if it is `kCentred`, and a bias.
template <bool kCentred>
void SkipNormalization(Call& c) {
  const Tensor x = c[0];
  c.Require(x.rank() == 2 || x.rank() == 3, "the input has 2 or 3 axes");
  c.RequireInOnnxRuntime(x.dim(-1) > 0, "there is something to normalise");
  c.Require(c[1].dims(-2) == x.dims(-2), "the skip connection has the input's last two axes");
  // onnxruntime does not check the batch, and goes round a shorter one.
  c.Supports(c[1].rank() != 3 || x.rank() != 3 || c[1].dim(0) == 1 || c[1].dim(0) == x.dim(0),
             "the skip connection has the batch size or 1");
  const auto vector = [&](size_t i) {
    c.Require(!c.Has(i) || c[i].dims() == x.dims(-1), "each parameter has the hidden size");
    return c.Has(i) ? c[i] : x.Scalar(0);
  };
  const Tensor sum = x + BroadcastTo(c[1], x.dims()) + vector(kCentred ? 4 : 3);
  const Tensor mean = Mean(Widen(sum), {-1}) * (kCentred ? 1 : 0);
  const Tensor centred = Widen(sum) - mean;
  const Tensor inverse = InverseRms(centred, {-1}, c.Float("epsilon", 1e-12));
  const Tensor y = Cast(centred * inverse, x.dtype()) * vector(2);
  c.ReturnAll({kCentred ? y + vector(3) : y, Cast(mean, DType::kFloat32),
               Cast(inverse, DType::kFloat32), sum});
}

void Dropout(Call& c) {
  c.Supports(!c.Has(2) || c.Int(2) == 0 || (c.Has(1) && c.Float(1) == 0), "it is not training");
  // Before opset 12, onnxruntime's mask says that nothing was kept.
  const double kept = c.as_onnxruntime() && c.node().opset < 12 ? 0 : 1;
  const DType mask = c.node().opset < 10 ? c[0].dtype() : DType::kBool;
  c.ReturnAll({c[0], BroadcastTo(Cast(c[0].Scalar(kept), mask), c[0].dims())});
}

constexpr Adapter kNormalizationAdapters[] = {
    {"BatchNormalization", BatchNormalization},
    {"Dropout", Dropout},
    {"GroupNormalization", GroupNormalization},
    {"InstanceNormalization", InstanceNormalization},
    {"LayerNormalization", LayerNormalization},
    {"LogSoftmax", SoftmaxOp<LogSoftmax>},
    {"RMSNormalization", RmsNormalization},
    {"SimplifiedLayerNormalization", RmsNormalization},
    {"Softmax", SoftmaxOp<Softmax>},
    {"com.microsoft.SkipLayerNormalization", SkipNormalization<true>},
    {"com.microsoft.SkipSimplifiedLayerNormalization", SkipNormalization<false>},
};

}  // namespace

Adapters NormalizationAdapters() { return kNormalizationAdapters; }

}  // namespace dimsat::runtime::onnx
