// ONNX's convolutions and pools.

#include "tensor/window.h"

#include <algorithm>

#include "executor/adapters.h"
#include "onnx/shared.h"
#include "tensor/layout.h"
#include "tensor/reduce.h"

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

Windows DeclaredWindows(const Call& c, const Tensor& x, const Dims& taps) {
  return MakeWindows(x, taps, c.Ints("strides"), c.Ints("dilations"),
                     AutoPadOf(c) == AutoPad::kNotSet ? c.Ints("pads") : Dims());
}

void RequirePoolable(const Call& c, const Tensor& x) {
  c.RequireInOnnxRuntime(x.rank() >= 3, "there is an axis to pool");
  c.RequireInOnnxRuntime(x.size() > 0 || x.dim(0) == 0, "only the batch is empty");
}

// Whether onnxruntime hands the pool to its library of fast kernels, which takes no negative pads.
bool IsPlainPool(const Call& c, const Tensor& x, const Windows& windows) {
  const Node& node = c.node();
  if (!node.domain.empty()) return false;
  if (x.dim(0) == 0 || (x.dtype() != DType::kFloat32 && x.dtype() != DType::kFloat16)) return false;
  if (node.op == "AveragePool") {
    return node.opset < 19 && !(c.Flag("ceil_mode") && c.Flag("count_include_pad"));
  }
  return node.op == "MaxPool" && node.outputs.size() == 1 && !c.Flag("storage_order") &&
         std::ranges::all_of(windows, [](const Window& w) { return w.dilation == 1; });
}

Windows PoolWindows(const Call& c, const Tensor& x) {
  using Overhang = Window::Overhang;
  Windows windows = DeclaredWindows(c, x, c.Ints("kernel_shape"));
  const AutoPad pad = AutoPadOf(c);
  const bool lower = pad == AutoPad::kSameLower;
  int64_t axis = 2;
  for (Window& window : windows) {
    const int64_t pixels = x.dim(axis++);
    if (!c.as_onnxruntime()) {
      if (pad >= AutoPad::kSameUpper) window.PadToCover(pixels, lower);
      if (pad == AutoPad::kNotSet && c.Flag("ceil_mode"))
        window.overhang = Overhang::kIfItStartsInside;
      continue;
    }
    c.Require(std::max(window.low, window.high) < window.taps,
              "the padding is narrower than the kernel");
    window.overhang = c.Flag("ceil_mode") ? Overhang::kIfItStartsInside : Overhang::kIfFirst;
    window.may_find_none = true;
    if (pad < AutoPad::kSameUpper) continue;
    // It pads for the taps without their dilation, and crops where there are pixels to spare.
    const int64_t strides = (pixels + window.stride - 1) / window.stride;
    const int64_t missing = (strides - 1) * window.stride + window.taps - pixels;
    c.Require(missing >= 0 || !IsPlainPool(c, x, windows), "SAME padding is not negative");
    window.low = (missing + (lower ? 1 : 0)) / 2;
    window.high = missing - window.low;
  }
  return windows;
}

void ConvTranspose(Call& c) {
  Windows windows = DeclaredWindows(c, c[0], c[1].dims(2));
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
    c.RequireInOnnxRuntime(positions > 0 || (appended == 0 && wanted.empty()),
                           "an axis that is lengthened has a pixel");
    c.RequireInOnnxRuntime(appended < std::max(window.stride, window.dilation),
                           "the output padding is below the stride or the dilation");
    if (!wanted.empty() || pad >= AutoPad::kSameUpper) {
      const int64_t size =
          wanted.empty() ? positions * window.stride : wanted[wanted.size() - windows.size() + i];
      c.RequireInOnnxRuntime(size < Reach(window, positions + 1),
                             "the input nearly fills the output");
      int64_t excess = Reach(window, positions) + appended - size;
      if (wanted.empty() && c.as_onnxruntime()) excess = std::max<int64_t>(excess, 0);
      const int64_t cropped = std::max<int64_t>(excess, 0);
      window.low = pad == AutoPad::kSameUpper ? cropped / 2 : cropped - cropped / 2;
      window.high = excess - window.low;
    }
    window.high -= appended;
  }
  c.Return(WithChannelBias(c, ConvolveTransposed(c[0], c[1], c.Int("group", 1), windows)));
}

void MaxPoolOp(Call& c) {
  const Tensor x = c[0];
  c.Return(Pool(c, Fn::kMax, x));
  if (!c.Wants(1) || !c.ok()) return;
  const Dims image = x.dims(2);
  Tensor places = Iota(x, Count(image)).As(image);
  if (c.Flag("storage_order")) {
    const Dims order = AllAxes(places);
    places = Transpose(places.As({image.rbegin(), image.rend()}), {order.rbegin(), order.rend()});
  }
  const Tensor planes = Iota(x, Count(x.dims(0, 2))).As(Join(x.dims(0, 2), Dims(image.size(), 1)));
  c.Return(LocateMaxima(x, PoolWindows(c, x), places) + planes * x.Indices({Count(image)}));
}

template <Fn kFn>
void GlobalPool(Call& c) {
  c.Return(PoolWhole(c, kFn, c[0]));
}

// Without a kernel it is global.
void LpPool(Call& c) {
  const Dims taps = c.Ints("kernel_shape");
  const auto p = static_cast<double>(c.Int("p", 2));
  const Tensor powers = Map(Fn::kPow, {Map(Fn::kAbs, {c[0]}), c[0].Scalar(p)});
  RequirePoolable(c, powers);
  const Tensor sums = taps.empty()
                          ? Reduce(Fn::kAdd, powers, AxesFrom(powers, 2))
                          : Reduce(Fn::kAdd, Unfold(powers, PoolWindows(c, powers)), {2}, false);
  c.Return(Map(Fn::kPow, {sums, sums.Scalar(1 / p)}));
}

// The state, or zeros, goes before the input, and as much of the end is the next state.
void CausalConvWithState(Call& c) {
  const Tensor x = c[0];
  const Tensor filter = c[1];
  c.Supports(c.Int("ndim", 1) == 1 && !c.Flag("channels_last") && !c.Flag("state_window") &&
                 !c.Flag("input_channels") && !c.Flag("state_length"),
             "it is along one axis, with a plain state");
  const Windows windows = MakeWindows(x, filter.dims(2), {}, {c.Int("dilation", 1)}, {});
  if (!c.Require(x.rank() == 3 && filter.dim(0) == x.dim(1), "each channel has a filter")) return;
  const Dims state = x.With(2, windows[0].span() - 1);
  c.Require(!c.Has(3) || c[3].dims() == state, "the state is one short of the filter");
  const Tensor whole = Concat({c.Has(3) ? c[3] : BroadcastTo(x.Scalar(0), state), x}, 2);
  const Tensor y =
      WithChannelBias(c, x.size() == 0 ? x : Convolve(whole, filter, x.dim(1), windows));
  const Fn activation = c.Choose<Fn>(
      "activation", {{"none", Fn::kIdentity}, {"silu", Fn::kSilu}, {"swish", Fn::kSilu}});
  c.ReturnAll({Map(activation, {y}), Narrow(whole, 2, x.dim(2), state[2])});
}

void FusedConv(Call& c) {
  const Tensor y = WithChannelBias(c, Convolution(c, c[0], c[1]));
  c.Require(!c.Has(3) || c[3].dims() == y.dims(), "the addend has the result's shape");
  c.Return(FusedActivation(c, c.Has(3) ? y + c[3] : y));
}

constexpr Adapter kWindowAdapters[] = {
    {"AveragePool", [](Call& c) { c.Return(Pool(c, Fn::kAdd, c[0])); }},
    {"Conv", [](Call& c) { c.Return(WithChannelBias(c, Convolution(c, c[0], c[1]))); }},
    {"ConvTranspose", ConvTranspose},
    {"GlobalAveragePool", GlobalPool<Fn::kAdd>},
    {"GlobalLpPool", LpPool},
    {"GlobalMaxPool", GlobalPool<Fn::kMax>},
    {"LpPool", LpPool},
    {"MaxPool", MaxPoolOp},
    {"com.microsoft.CausalConvWithState", CausalConvWithState},
    {"com.microsoft.FusedConv", FusedConv},
};

}  // namespace

Tensor Convolution(const Call& c, const Tensor& x, const Tensor& filter) {
  Windows windows = DeclaredWindows(c, x, filter.dims(2));
  const AutoPad pad = AutoPadOf(c);
  for (int64_t i = 0; pad >= AutoPad::kSameUpper && i < std::ssize(windows); ++i) {
    c.RequireInOnnxRuntime(windows[i].dilation == 1, "SAME padding goes without dilation");
    windows[i].PadToCover(x.dim(2 + i), pad == AutoPad::kSameLower);
  }
  return Convolve(x, filter, c.Int("group", 1), windows);
}

Tensor WithChannelBias(const Call& c, const Tensor& y) {
  return c.Has(2) ? y + PerChannel(c[2], y) : y;
}

Tensor Pool(const Call& c, Fn fn, const Tensor& x) {
  RequirePoolable(c, x);
  const Windows windows = PoolWindows(c, x);
  return fn == Fn::kMax ? MaxPool(x, windows)
                        : AveragePool(x, windows, c.Flag("count_include_pad"));
}

Tensor PoolWhole(const Call& c, Fn fn, const Tensor& x) {
  RequirePoolable(c, x);
  return fn == Fn::kMax ? Reduce(fn, x, AxesFrom(x, 2)) : Mean(x, AxesFrom(x, 2));
}

Tensor FusedActivation(const Call& c, const Tensor& x) {
  const Fn fn = c.Choose<Fn>("activation", {{"", Fn::kIdentity},
                                            {"Relu", Fn::kRelu},
                                            {"Tanh", Fn::kTanh},
                                            {"Sigmoid", Fn::kSigmoid},
                                            {"LeakyRelu", Fn::kLeakyRelu},
                                            {"Clip", Fn::kClip},
                                            {"HardSigmoid", Fn::kHardSigmoid}});
  std::vector<double> settings =
      c.node().Floats("activation_params").value_or(std::vector<double>());
  settings.resize(2);
  return Map(fn, {x, x.Scalar(settings[0]), x.Scalar(settings[1])});
}

Adapters WindowAdapters() { return kWindowAdapters; }

}  // namespace dimsat::runtime::onnx
