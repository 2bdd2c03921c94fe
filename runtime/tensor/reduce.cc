#include "tensor/reduce.h"

#include <limits>

#include "tensor/elementwise.h"
#include "tensor/layout.h"

namespace dimsat::runtime {
namespace {

// `x` is [outer, length, inner].
Tensor FoldMiddle(ScanKernel::Mode mode, Fn fn, const Tensor& x) {
  const Tensor out = x.New(mode == ScanKernel::Mode::kWinner ? DType::kInt64 : x.dtype(),
                           mode == ScanKernel::Mode::kRunning ? x.dims() : x.With(1, 1));
  return out.Fill(ScanKernel{mode, fn, out.view(), x.view(), x.dim(1), x.dim(2)},
                  {x.dim(0), x.dim(2)});
}

// What folding no elements gives.
Tensor Neutral(Fn fn, const Tensor& x) {
  if (fn != Fn::kMin && fn != Fn::kMax) return x.Scalar(fn == Fn::kMul || fn == Fn::kAnd ? 1 : 0);
  if (x.view().real()) return x.Scalar(fn == Fn::kMin ? kInfinity : -kInfinity);
  const bool is_signed = IsInteger(x.dtype()) && !IsUnsigned(x.dtype());
  const int64_t greatest =
      is_signed ? std::numeric_limits<int64_t>::max() >> (64 - BitWidth(x.dtype())) : -1;
  return Cast(x.Indices({fn == Fn::kMin ? greatest : ~greatest}), x.dtype()).As({});
}

}  // namespace

Tensor Reduce(Fn fn, const Tensor& x, const Dims& axes, bool keep) {
  // Both dialects let an axis be named twice.
  std::vector<bool> folded(x.rank());
  for (const int64_t given : axes) {
    if (const auto axis = x.Axis(given)) folded[*axis] = true;
  }
  // Gathers the folded axes where the first of them is. Often they are together already.
  Dims before;
  Dims middle;
  Dims after;
  Dims dims;
  for (int64_t axis = 0; axis < x.rank(); ++axis) {
    (folded[axis] ? middle : (middle.empty() ? before : after)).push_back(axis);
    if (keep || !folded[axis]) dims.push_back(folded[axis] ? 1 : x.dim(axis));
  }
  const Tensor moved = Transpose(x, Join(Join(before, middle), after));
  const int64_t first = std::ssize(before);
  const int64_t last = first + std::ssize(middle);
  const Tensor block = moved.As(
      {Count(moved.dims(0, first)), Count(moved.dims(first, last)), Count(moved.dims(last))});
  if (block.dim(1) == 0) return BroadcastTo(Neutral(fn, x), dims);
  return FoldMiddle(ScanKernel::Mode::kTotal, fn, block).As(dims);
}

Tensor Mean(const Tensor& x, const Dims& axes, bool keep) {
  const Tensor sum =
      Reduce(Fn::kAdd, x.view().real() ? Widen(x) : Cast(x, DType::kFloat64), axes, keep);
  const int64_t count = sum.size() == 0 ? 1 : x.size() / sum.size();
  return Cast(sum / sum.Scalar(static_cast<double>(count)), x.dtype());
}

Tensor LogSumExp(const Tensor& x, const Dims& axes, bool keep) {
  const Tensor wide = Widen(x);
  const Tensor greatest = Reduce(Fn::kMax, wide, axes);
  const Tensor finite = Map(Fn::kLess, {Map(Fn::kAbs, {greatest}), wide.Scalar(kInfinity)});
  const Tensor shift = Map(Fn::kWhere, {finite, greatest, wide.Scalar(0)});
  const Tensor sum = Reduce(Fn::kAdd, Map(Fn::kExp, {wide - shift}), axes, keep);
  return Cast(Map(Fn::kLog, {sum}) + shift.As(sum.dims()), x.dtype());
}

Tensor FindBest(Fn prefers, const Tensor& x, int64_t axis, bool keep) {
  const auto at = x.Axis(axis);
  if (!at ||
      !x.Require(x.dim(*at) > 0 || Count(x.With(*at, 1)) == 0, "there is an element to choose")) {
    return {};
  }
  const Tensor best =
      FoldMiddle(ScanKernel::Mode::kWinner, prefers, x.Around(*at)).As(x.With(*at, 1));
  return keep ? best : Squeeze(best, {*at});
}

Tensor CumulativeSum(const Tensor& x, int64_t axis, bool exclusive, bool reverse) {
  const auto at = x.Axis(axis);
  if (!at || x.size() == 0) return x;
  if (reverse) return Flip(CumulativeSum(Flip(x, *at), *at, exclusive, false), *at);
  const Tensor terms = exclusive ? Pad(x, *at, 1, -1, Padding::kConstant, x.Scalar(0)) : x;
  return FoldMiddle(ScanKernel::Mode::kRunning, Fn::kAdd, terms.Around(*at)).As(x.dims());
}

Tensor Softmax(const Tensor& x, int64_t axis) {
  const Tensor wide = Widen(x);
  const Tensor powers = Map(Fn::kExp, {wide - Reduce(Fn::kMax, wide, {axis})});
  return Cast(powers / Reduce(Fn::kAdd, powers, {axis}), x.dtype());
}

Tensor LogSoftmax(const Tensor& x, int64_t axis) {
  const Tensor shifted = Widen(x) - Widen(Reduce(Fn::kMax, x, {axis}));
  return Cast(shifted - LogSumExp(shifted, {axis}), x.dtype());
}

Dims AxesFrom(const Tensor& x, int64_t first) {
  Dims axes = AllAxes(x);
  std::erase_if(axes, [first](int64_t axis) { return axis < first; });
  return axes;
}

Tensor PerChannel(const Tensor& vector, const Tensor& x) {
  if (!x.Require(x.rank() >= 2, "the input has a channel axis") ||
      !vector.Require(vector.dims() == Dims{x.dim(1)}, "each channel has one parameter")) {
    return {};
  }
  return Cast(vector, x.dtype()).As(Join(vector.dims(), Dims(x.rank() - 2, 1)));
}

Standardized Standardize(const Tensor& x, const Dims& axes, double epsilon) {
  const Tensor wide = Widen(x);
  const Tensor mean = Mean(wide, axes);
  const Tensor centred = wide - mean;
  const Tensor variance = Mean(centred * centred, axes);
  return {Cast(centred * Map(Fn::kRsqrt, {variance + epsilon}), x.dtype()), mean, variance};
}

Standardized StandardizeGroups(const Tensor& x, int64_t groups, double epsilon) {
  if (!x.Require(x.rank() >= 2 && groups >= 1 && x.dim(1) % groups == 0,
                 "the groups divide the channels")) {
    return {};
  }
  Standardized result =
      Standardize(x.As({x.dim(0), groups, Count(x.dims(1)) / groups}), {2}, epsilon);
  return {result.values.As(x.dims()), Squeeze(result.mean, {2}), Squeeze(result.variance, {2})};
}

Standardized ChannelMoments(const Tensor& x) {
  const Standardized all = Standardize(x, Join({0}, AxesFrom(x, 2)), 1);
  return {{}, all.mean.As({x.dim(1)}), all.variance.As({x.dim(1)})};
}

Tensor NormalizeChannels(const Tensor& x, const Tensor& mean, const Tensor& variance,
                         const Tensor& scale, const Tensor& bias, double epsilon) {
  const Tensor gain = PerChannel(scale, x) * Map(Fn::kRsqrt, {PerChannel(variance, x) + epsilon});
  return Map(Fn::kMulAdd, {x, gain, PerChannel(bias, x) - PerChannel(mean, x) * gain});
}

}  // namespace dimsat::runtime
