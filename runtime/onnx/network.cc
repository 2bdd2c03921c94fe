// ONNX's convolutions, pools and normalisations.

#include <algorithm>

#include "executor/adapters.h"
#include "tensor/layout.h"
#include "tensor/reduce.h"
#include "tensor/window.h"

namespace dimsat::runtime::onnx {
namespace {

enum class AutoPad : uint8_t { kNotSet, kValid, kSameUpper, kSameLower };

AutoPad AutoPadOf(const Call& c) {
  return c.Choose<AutoPad>("auto_pad", {{"NOTSET", AutoPad::kNotSet},
                                        {"", AutoPad::kNotSet},
                                        {"VALID", AutoPad::kValid},
                                        {"SAME_UPPER", AutoPad::kSameUpper},
                                        {"SAME_LOWER", AutoPad::kSameLower}});
}

Windows DeclaredWindows(const Call& c, const Dims& taps) {
  return MakeWindows(c[0], taps, c.Ints("strides"), c.Ints("dilations"),
                     AutoPadOf(c) == AutoPad::kNotSet ? c.Ints("pads") : Dims());
}

Windows SlidingWindows(const Call& c, const Dims& taps) {
  Windows windows = DeclaredWindows(c, taps);
  const AutoPad pad = AutoPadOf(c);
  int64_t axis = 2;
  for (Window& window : windows) {
    if (pad >= AutoPad::kSameUpper) {
      window.PadToCover(c[0].dim(axis++), pad == AutoPad::kSameLower);
    } else if (c.Flag("ceil_mode")) {
      window.overhang = Window::Overhang::kIfItStartsInside;
    }
  }
  return windows;
}

void ReturnWithBias(Call& c, const Tensor& y) { c.Return(c.Has(2) ? y + PerChannel(c[2], y) : y); }

void Conv(Call& c) {
  ReturnWithBias(c, Convolve(c[0], c[1], c.Int("group", 1), SlidingWindows(c, c[1].dims(2))));
}

void ConvTranspose(Call& c) {
  Windows windows = DeclaredWindows(c, c[1].dims(2));
  const AutoPad pad = AutoPadOf(c);
  const Dims extra = c.Ints("output_padding");
  const Dims wanted = c.Ints("output_shape");
  const auto sensible = [&](const Dims& list) {
    const auto in_range = [](int64_t n) { return n >= 0 && n <= kMaxExtent; };
    return (list.empty() || list.size() >= windows.size()) &&
           std::all_of(list.begin(), list.end(), in_range);
  };
  if (!c.Require(sensible(extra) && sensible(wanted), "each pixel axis has a size")) return;
  for (size_t i = 0; i < windows.size(); ++i) {
    Window& window = windows[i];
    const int64_t positions = c[0].dim(2 + static_cast<int64_t>(i));
    const int64_t appended = extra.empty() ? 0 : extra[i];
    if (!wanted.empty() || pad >= AutoPad::kSameUpper) {
      const int64_t size =
          wanted.empty() ? positions * window.stride : wanted[wanted.size() - windows.size() + i];
      const int64_t excess = Reach(window, positions) + appended - size;
      const int64_t cropped = std::max<int64_t>(excess, 0);
      window.low = pad == AutoPad::kSameUpper ? cropped / 2 : cropped - cropped / 2;
      window.high = excess - window.low;
    }
    window.high -= appended;
  }
  ReturnWithBias(c, ConvolveTransposed(c[0], c[1], c.Int("group", 1), windows));
}

void MaxPoolOp(Call& c) {
  const Tensor x = c[0];
  const Windows windows = SlidingWindows(c, c.Ints("kernel_shape"));
  c.Return(MaxPool(x, windows));
  if (!c.Wants(1) || !c.ok()) return;
  const Dims image = x.dims(2);
  Tensor places = Iota(x, Count(image)).As(image);
  if (c.Flag("storage_order")) {
    const Dims order = AllAxes(places);
    places = Transpose(places.As({image.rbegin(), image.rend()}), {order.rbegin(), order.rend()});
  }
  const Tensor planes = Iota(x, Count(x.dims(0, 2))).As(Join(x.dims(0, 2), Dims(image.size(), 1)));
  c.Return(LocateMaxima(x, windows, places) + planes * x.Indices({Count(image)}));
}

void AveragePoolOp(Call& c) {
  c.Return(
      AveragePool(c[0], SlidingWindows(c, c.Ints("kernel_shape")), c.Flag("count_include_pad")));
}

// Before opset 13, the axis and all after it count as one.
template <Tensor (*kNormalize)(const Tensor&, int64_t)>
void SoftmaxOp(Call& c) {
  const Tensor x = c[0];
  if (c.node().opset >= 13) return c.Return(kNormalize(x, c.Int("axis", -1)));
  const int64_t axis = x.Axis(c.Int("axis", 1)).value_or(0);
  c.Return(kNormalize(x.As({Count(x.dims(0, axis)), Count(x.dims(axis))}), 1).As(x.dims()));
}

double Epsilon(const Call& c) { return c.Float("epsilon", 1e-5); }

void BatchNormalization(Call& c) {
  const bool training = c.Flag("training_mode");
  const Standardized batch = training ? ChannelMoments(c[0]) : Standardized{{}, c[3], c[4]};
  c.Return(NormalizeChannels(c[0], batch.mean, batch.variance, c[1], c[2], Epsilon(c)));
  if (!training) return;
  const double momentum = c.Float("momentum", 0.9);
  c.ReturnAll({c[3] * momentum + Cast(batch.mean, c[3].dtype()) * (1 - momentum),
               c[4] * momentum + Cast(batch.variance, c[4].dtype()) * (1 - momentum)});
}

void ReturnScaledChannels(Call& c, const Tensor& y) {
  c.Return(Map(Fn::kMulAdd, {y, PerChannel(c[1], y), PerChannel(c[2], y)}));
}

void InstanceNormalization(Call& c) {
  ReturnScaledChannels(c, Standardize(c[0], AxesFrom(c[0], 2), Epsilon(c)).values);
}

void GroupNormalization(Call& c) {
  const int64_t groups = c.Int("num_groups", 0);
  const Tensor y = StandardizeGroups(c[0], groups, Epsilon(c)).values;
  if (c.node().opset >= 21 || !c.ok()) return ReturnScaledChannels(c, y);
  const Tensor grouped = y.As({y.dim(0), groups, Count(y.dims(1)) / groups});
  c.Return((grouped * PerChannel(c[1], grouped) + PerChannel(c[2], grouped)).As(y.dims()));
}

Dims NormalizedAxes(const Call& c) {
  return AxesFrom(c[0], c[0].Axis(c.Int("axis", -1)).value_or(0));
}

void LayerNormalization(Call& c) {
  const Standardized x = Standardize(c[0], NormalizedAxes(c), Epsilon(c));
  const Tensor y = x.values * BroadcastTo(c[1], x.values.dims());
  const DType stash = c.Type("stash_type", DType::kFloat32);
  c.ReturnAll({c.Has(2) ? y + BroadcastTo(c[2], y.dims()) : y, Cast(x.mean, stash),
               Cast(Map(Fn::kRsqrt, {x.variance + Epsilon(c)}), stash)});
}

void RmsNormalization(Call& c) {
  const Tensor x = Widen(c[0]);
  const Tensor y = x * Map(Fn::kRsqrt, {Mean(x * x, NormalizedAxes(c)) + Epsilon(c)});
  c.Return(Cast(y, c[1].dtype()) * BroadcastTo(c[1], y.dims()));
}

void Dropout(Call& c) {
  c.Supports(!c.Has(2) || c.Int(2) == 0 || (c.Has(1) && c.Float(1) == 0), "it is not training");
  c.ReturnAll({c[0], BroadcastTo(Cast(c[0].Scalar(1), DType::kBool), c[0].dims())});
}

constexpr Adapter kNetworkAdapters[] = {
    {"AveragePool", AveragePoolOp},
    {"BatchNormalization", BatchNormalization},
    {"Conv", Conv},
    {"ConvTranspose", ConvTranspose},
    {"Dropout", Dropout},
    {"GlobalAveragePool", [](Call& c) { c.Return(Mean(c[0], AxesFrom(c[0], 2))); }},
    {"GlobalMaxPool", [](Call& c) { c.Return(Reduce(Fn::kMax, c[0], AxesFrom(c[0], 2))); }},
    {"GroupNormalization", GroupNormalization},
    {"InstanceNormalization", InstanceNormalization},
    {"LayerNormalization", LayerNormalization},
    {"LogSoftmax", SoftmaxOp<LogSoftmax>},
    {"MaxPool", MaxPoolOp},
    {"RMSNormalization", RmsNormalization},
    {"Softmax", SoftmaxOp<Softmax>},
};

}  // namespace

Adapters NetworkAdapters() { return kNetworkAdapters; }

}  // namespace dimsat::runtime::onnx
