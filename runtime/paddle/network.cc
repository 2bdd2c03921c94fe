// Paddle's convolutions, pools and normalisations.

#include <algorithm>
#include <limits>

#include "executor/adapters.h"
#include "paddle/data_format.h"
#include "tensor/reduce.h"
#include "tensor/window.h"

namespace dimsat::runtime::paddle {
namespace {

// Paddle gives one pad for each axis, or each axis's start and end in turn.
Windows WindowsOf(const Call& c, const Tensor& x, const Dims& taps) {
  const std::string_view algorithm = c.node().String("padding_algorithm", "EXPLICIT");
  const Dims given = algorithm == "EXPLICIT" ? c.Ints("paddings") : Dims();
  Dims pads = Join(given, given.size() == taps.size() ? given : Dims());
  for (size_t i = 0; given.size() == 2 * taps.size() && i < given.size(); ++i) {
    pads[i % 2 * taps.size() + i / 2] = given[i];
  }
  Windows windows = MakeWindows(x, taps, c.Ints("strides"), c.Ints("dilations"), pads);
  int64_t axis = 2;
  for (Window& window : windows) {
    window.overhang =
        c.Flag("ceil_mode") ? Window::Overhang::kTruncated : Window::Overhang::kIfFirst;
    if (algorithm != "SAME") continue;
    window.dilation = 1;
    window.PadToCover(x.dim(axis++), /*extra_at_start=*/false);
  }
  return windows;
}

void Conv(Call& c) {
  const Tensor x = ChannelsFirst(c, c[0]);
  c.Return(
      RestoreChannels(c, Convolve(x, c[1], c.Int("groups", 1), WindowsOf(c, x, c[1].dims(2)))));
}

void ConvTranspose(Call& c) {
  const Tensor x = ChannelsFirst(c, c[0]);
  const int64_t groups = c.Int("groups", 1);
  c.Supports(groups < 1 || x.dim(1) % groups == 0, "the groups divide the channels");
  Windows windows = WindowsOf(c, x, c[1].dims(2));
  const Dims wanted = c.Has(2) ? c.Ints(2) : c.Ints("output_size");
  const Dims extra = wanted.empty() ? c.Ints("output_padding") : wanted;
  if (!c.Require(extra.empty() || extra.size() == windows.size(), "each axis has a size")) return;
  for (size_t i = 0; i < extra.size(); ++i) {
    Window& window = windows[i];
    const int64_t plain =
        Reach(window, x.dim(2 + static_cast<int64_t>(i))) - window.low - window.high;
    const int64_t least = wanted.empty() ? 0 : plain;
    const int64_t choices =
        wanted.empty() ? std::max(window.stride, window.dilation) : window.stride;
    if (!c.Require(extra[i] >= least && extra[i] < least + choices,
                   "the size is within a stride")) {
      return;
    }
    window.high -= extra[i] - least;
  }
  c.Return(RestoreChannels(c, ConvolveTransposed(x, c[1], groups, windows)));
}

void Pool(Call& c) {
  const Tensor x = ChannelsFirst(c, c[0]);
  const Dims size = c.Has(1) ? c.Ints(1) : c.Ints("kernel_size");
  const bool maximum = c.Choose<bool>("pooling_type", {{"max", true}, {"avg", false}});
  Tensor y;
  if (c.Flag("adaptive")) {
    // Global pooling sets the size to the image's, which then counts bins.
    const Dims bins = c.Flag("global_pooling") ? x.dims(2) : size;
    y = std::ranges::count(bins, 0) > 0 ? x.New(Join(x.dims(0, 2), bins))
                                        : AdaptivePool(x, bins, maximum);
  } else if (c.Flag("global_pooling")) {
    y = AdaptivePool(x, Dims(size.size(), 1), maximum);
  } else {
    const Windows windows = WindowsOf(c, x, size);
    for (const Window& window : windows)
      c.Supports(std::min(window.low, window.high) >= 0, "no padding is negative");
    y = maximum ? MaxPool(x, windows) : AveragePool(x, windows, !c.Flag("exclusive", true));
    // A window that lies wholly in the padding gives what the search for a maximum starts from.
    if (maximum) y = Map(Fn::kMax, {y, y.Scalar(std::numeric_limits<float>::lowest())});
  }
  c.Return(RestoreChannels(c, y));
}

void UnfoldOp(Call& c) {
  const Tensor x = c[0];
  c.Require(x.rank() == 4, "the input has 4 axes");
  Windows windows = MakeWindows(x, c.Ints("kernel_sizes"), c.Ints("strides"), c.Ints("dilations"),
                                c.Ints("paddings"));
  for (Window& window : windows) window.overhang = Window::Overhang::kIfFirst;
  const Tensor columns = Unfold(x, windows);
  c.Return(columns.As({x.dim(0), Count(columns.dims(1, 3)), Count(columns.dims(3))}));
}

double Epsilon(const Call& c) { return c.Float("epsilon", 1e-5); }

// Operand `i`, or `neutral` for each of `count` places.
Tensor OrElse(const Call& c, size_t i, double neutral, int64_t count) {
  return c.Has(i) ? c[i] : BroadcastTo(c[0].Scalar(neutral), {count});
}

// The results are y, the running moments, the batch's moments, and scratch space.
void BatchNorm(Call& c) {
  const Tensor x = ChannelsFirst(c, c[0]);
  const bool stored =
      (c.Flag("is_test") && !c.Flag("trainable_statistics")) || c.Flag("use_global_stats");
  const Standardized moments = stored ? Standardized{{}, c[1], c[2]} : ChannelMoments(x);
  const Tensor y = NormalizeChannels(x, moments.mean, moments.variance, OrElse(c, 3, 1, x.dim(1)),
                                     OrElse(c, 4, 0, x.dim(1)), Epsilon(c));
  const double momentum = stored ? 1 : c.Float("momentum", 0.9);
  c.ReturnAll({RestoreChannels(c, y), c[1] * momentum + moments.mean * (1 - momentum),
               c[2] * momentum + moments.variance * (1 - momentum), moments.mean,
               Map(Fn::kRsqrt, {moments.variance + Epsilon(c)}),
               stored ? x.New({0}) : Cast(x.New({0}), DType::kUint8)});
}

void LayerNorm(Call& c) {
  const int64_t axis = c[0].Axis(c.Int("begin_norm_axis", 1)).value_or(0);
  const Dims rows = c[0].dims(0, axis);
  const int64_t width = Count(c[0].dims(axis));
  const Standardized x = Standardize(c[0].As({Count(rows), width}), {1}, Epsilon(c));
  const Tensor y = Map(Fn::kMulAdd, {x.values, PerChannel(OrElse(c, 1, 1, width), x.values),
                                     PerChannel(OrElse(c, 2, 0, width), x.values)});
  c.ReturnAll({y.As(c[0].dims()), x.mean.As(rows), x.variance.As(rows)});
}

Tensor ScaleChannels(const Call& c, const Tensor& y) {
  return Map(Fn::kMulAdd, {y, PerChannel(OrElse(c, 1, 1, y.dim(1)), y),
                           PerChannel(OrElse(c, 2, 0, y.dim(1)), y)});
}

void GroupNorm(Call& c) {
  const Standardized x = StandardizeGroups(ChannelsFirst(c, c[0]), c.Int("groups", 1), Epsilon(c));
  c.ReturnAll({RestoreChannels(c, ScaleChannels(c, x.values)), x.mean, x.variance});
}

void InstanceNorm(Call& c) {
  const Standardized x = Standardize(c[0], AxesFrom(c[0], 2), Epsilon(c));
  const Dims planes = {x.mean.size()};
  c.ReturnAll({ScaleChannels(c, x.values), x.mean.As(planes),
               Map(Fn::kRsqrt, {x.variance + Epsilon(c)}).As(planes)});
}

void Dropout(Call& c) {
  const double dropped = c.Float(2);
  c.Supports(c.Flag("is_test") || dropped == 0, "it is not training");
  const bool scales = c.node().String("mode", "downgrade_in_infer") == "downgrade_in_infer";
  c.ReturnAll({scales ? c[0] * (1 - dropped) : c[0],
               BroadcastTo(Cast(c[0].Scalar(1), DType::kUint8), c[0].dims())});
}

void Prelu(Call& c) {
  const Tensor x = c[0];
  const std::string_view mode = c.node().String("mode", "all");
  Tensor slope = c[1];
  if (mode == "all") slope = slope.As({});
  if (mode == "element") slope = slope.As(x.dims(1));
  if (mode == "channel") {
    slope = ChannelsLast(c) ? slope.As({x.dim(-1)}) : PerChannel(slope.As({slope.size()}), x);
  }
  c.Return(Map(Fn::kLeakyRelu, {x, slope}));
}

constexpr Adapter kNetworkAdapters[] = {
    {"batch_norm", BatchNorm},
    {"batch_norm_", BatchNorm},
    {"conv2d", Conv},
    {"conv2d_transpose", ConvTranspose},
    {"conv3d", Conv},
    {"conv3d_transpose", ConvTranspose},
    {"depthwise_conv2d", Conv},
    {"depthwise_conv2d_transpose", ConvTranspose},
    {"dropout", Dropout},
    {"group_norm", GroupNorm},
    {"instance_norm", InstanceNorm},
    {"layer_norm", LayerNorm},
    {"log_softmax", [](Call& c) { c.Return(LogSoftmax(c[0], c.Int("axis", -1))); }},
    {"pool2d", Pool},
    {"pool3d", Pool},
    {"prelu", Prelu},
    {"softmax", [](Call& c) { c.Return(Softmax(c[0], c.Int("axis", -1))); }},
    {"unfold", UnfoldOp},
};

}  // namespace

Adapters NetworkAdapters() { return kNetworkAdapters; }

}  // namespace dimsat::runtime::paddle
