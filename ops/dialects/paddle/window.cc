// Convolution, pooling and the other ops that slide a window.
#include "dimsat/shapes/window.h"

#include "dialects/paddle/rules.h"
#include "dimsat/shapes/layout.h"

namespace dimsat::paddle {
namespace {

// A batch of images, in either layout.
struct Images {
  Images(const Shape& shape, bool is_channel_last)
      : channel_last(is_channel_last),
        batch(shape[0]),
        channels(shape[channel_last ? -1 : 1]),
        space(channel_last ? shape.Slice(1, -1) : shape.From(2)) {}

  Shape ToShape() const {
    return channel_last ? Shape{batch} + space + Shape{channels} : Shape{batch, channels} + space;
  }

  bool channel_last;
  Dim batch;
  Dim channels;
  Shape space;
};

// One window for each extent of `kernel`, from the attributes that all these ops share.
std::vector<Window> ReadWindows(Op& op, const Shape& kernel) {
  const int64_t rank = kernel.rank();
  const bool cinn = op.node().domain == "cinn_op";
  const std::string_view paddings = cinn ? "padding_size" : "paddings";
  const std::vector<int64_t> strides = op.Ints(cinn ? "stride_size" : "strides", rank, 1);
  const std::vector<int64_t> dilations = op.Ints("dilations", rank, 1);
  const std::string_view algorithm = op.String("padding_algorithm", "EXPLICIT");
  const bool both_ends = std::ssize(op.Ints(paddings)) == 2 * rank;
  const std::vector<int64_t> pads = op.Ints(paddings, both_ends ? 2 * rank : rank, 0);
  std::vector<Window> windows(rank);
  for (int64_t i = 0; i < rank; ++i) {
    Window& window = windows[i];
    window = {.size = kernel[i], .stride = strides[i], .dilation = dilations[i]};
    op.Check(window.stride > 0 && window.dilation > 0, "strides and dilations are positive");
    if (algorithm == "SAME") {
      window.dilation = 1;
      window.rounding = Window::Rounding::kSame;
    } else if (algorithm != "VALID") {
      window.pad_low = pads[both_ends ? 2 * i : i];
      window.pad_high = pads[both_ends ? 2 * i + 1 : i];
    }
  }
  return windows;
}

// Replaces SAME by the padding that Paddle picks for `extent`.
Window WithExplicitPadding(Window window, const Dim& extent) {
  if (window.rounding != Window::Rounding::kSame) return window;
  const Dim covered = (CeilDiv(extent, window.stride) - 1) * window.stride + window.size;
  window.pad_high = Max(covered - extent, 0);
  window.rounding = Window::Rounding::kFloor;
  return window;
}

// Paddle's division truncates, so an input that is less than a stride too short still has a window.
Dim PaddleWindows(Op& op, const Dim& extent, Window window) {
  if (op.Flag("ceil_mode")) {
    window = WithExplicitPadding(window, extent);
    window.pad_high += Dim(window.stride) - 1;
  }
  const Dim slack =
      extent + window.pad_low + window.pad_high - ((window.size - 1) * window.dilation + 1);
  if (window.rounding == Window::Rounding::kSame || window.stride == 1 || op.Proves(slack >= 0)) {
    return SlideWindow(op, extent, window);
  }
  op.Require(slack > -Dim(window.stride), "there is at least one window");
  return op.Simplify(Max(FloorDiv(slack, window.stride) + 1, 1));
}

Shape Slide(Op& op, const Shape& space, const std::vector<Window>& windows) {
  Shape result;
  for (const Window& window : windows)
    result.Append(PaddleWindows(op, space[result.rank()], window));
  return result;
}

template <int kRank, int kFilter = 1>
void Convolution(Op& op) {
  Images x(op.ShapeOf(0, kRank), IsChannelLast(op));
  const Shape filter = op.ShapeOf(kFilter, kRank);
  AssumeNotEmpty(op, filter);
  const int64_t groups = op.Positive("groups", 1);
  op.RequireEqual(x.channels, filter[1] * groups, "the channels match the filter");
  DivideExactly(op, filter[0], groups, "the filters fall into equal groups");
  x.channels = filter[0];
  x.space = Slide(op, x.space, ReadWindows(op, filter.From(2)));
  op.Return(x.ToShape());
}

template <int kRank, int kSize = 2>
void TransposedConvolution(Op& op) {
  Images x(op.ShapeOf(0, kRank), op.String("data_format") == "NHWC");
  const Shape filter = op.ShapeOf(1, kRank);
  op.RequireEqual(x.channels, filter[0], "the channels match the filter");
  x.channels = filter[1] * op.Positive("groups", 1);
  const std::vector<Window> windows = ReadWindows(op, filter.From(2));
  const std::vector<int64_t> extra = op.Ints("output_padding", kRank - 2, 0);
  const Shape wanted = IntArray(op, kSize, "output_size");
  op.Check(wanted.rank() == 0 || wanted.rank() == kRank - 2, "output_size has each spatial axis");
  for (int64_t i = 0; i < kRank - 2; ++i) {
    const Window window = WithExplicitPadding(windows[i], x.space[i]);
    if (wanted.rank() == 0) {
      x.space.Set(i, SpreadWindow(op, x.space[i], window, extra[i]));
      continue;
    }
    const Dim least = SpreadWindow(op, x.space[i], window);
    op.Require(least <= wanted[i] && wanted[i] < least + window.stride,
               "output_size is within a stride of the result");
    x.space.Set(i, wanted[i]);
  }
  op.Return(x.ToShape());
}

// Result 1, where there is one, holds the places of the maxima.
template <int kRank>
void Pool(Op& op) {
  Images x(op.ShapeOf(0, kRank), IsChannelLast(op));
  const Shape kernel = IntArray(op, 1, "kernel_size");
  op.Check(kernel.rank() == kRank - 2, "the kernel has each spatial axis");
  if (op.Flag("global_pooling")) {
    if (!op.Flag("adaptive")) x.space = std::vector<Dim>(kRank - 2, 1);
  } else if (op.Flag("adaptive")) {
    for (const Dim& extent : kernel) op.RequireAtMost(0, extent, "no extent is negative");
    x.space = kernel;
  } else {
    x.space = Slide(op, x.space, ReadWindows(op, kernel));
  }
  op.Set(0, x.ToShape());
  op.Set(1, DType::kInt32, x.ToShape());
}

template <int kRank>
void Unpool(Op& op) {
  const Shape x = op.ShapeOf(0, kRank);
  op.RequireSame(x, op.ShapeOf(1, kRank), "each element has one place");
  const Shape size = IntArray(op, 2, "output_size");
  op.Check(size.rank() == kRank - 2, "output_size has each spatial axis");
  for (const Dim& extent : size) op.RequireAtMost(0, extent, "no extent is negative");
  op.Return(x.Slice(0, 2) + size);
}

// The number of patches of an image. Here the paddings are top, left, bottom, right.
Dim CountPatches(Op& op, const Shape& space, const Shape& kernel) {
  std::vector<Window> windows = ReadWindows(op, kernel);
  const std::vector<int64_t> pads = op.Ints("paddings", 4, 0);
  for (size_t i = 0; i < 2; ++i) {
    windows[i].pad_low = pads[i];
    windows[i].pad_high = pads[i + 2];
  }
  return Slide(op, space, windows).Product();
}

}  // namespace

void AddWindowRules(RuleTable& table) {
  table.Add("conv2d depthwise_conv2d", 2, Convolution<4>);
  table.Add("conv3d", 2, Convolution<5>);
  table.Add("deformable_conv", 4, Convolution<4, /*kFilter=*/2>);
  table.Add("conv2d_transpose depthwise_conv2d_transpose", 3, TransposedConvolution<4>);
  table.Add("conv2d_transpose_bias", 4, TransposedConvolution<4, /*kSize=*/3>);
  table.Add("conv3d_transpose", 2, TransposedConvolution<5>);
  table.Add("pool2d cinn_op.pool2d lp_pool2d max_pool2d_with_index", 2, Pool<4>);
  table.Add("pool3d max_pool3d_with_index", 1, Pool<5>);
  table.Add("unpool", 3, Unpool<4>);
  table.Add("unpool3d", 2, Unpool<5>);
  table.Add("unfold", 1, [](Op& op) {
    const Shape x = op.ShapeOf(0, 4);
    const Shape kernel(op.Ints("kernel_sizes", 2, 0));
    op.Require(kernel[0] > 0 && kernel[1] > 0, "the kernel is not empty");
    op.Return({x[0], x[1] * kernel.Product(), CountPatches(op, x.From(2), kernel)});
  });
  table.Add("fold", 1, [](Op& op) {
    const Shape x = op.ShapeOf(0, 3);
    const Shape kernel(op.Ints("kernel_sizes", 2, 0));
    const Shape space(op.Ints("output_sizes", 2, 0));
    op.Require(kernel[0] > 0 && kernel[1] > 0, "the kernel is not empty");
    op.RequireEqual(x[2], CountPatches(op, space, kernel), "the patches cover the result");
    const Dim channels = DivideExactly(op, x[1], kernel.Product(), "each patch has whole channels");
    op.Return(Shape{x[0], channels} + space);
  });
  table.Add("fractional_max_pool2d fractional_max_pool3d",
            "[n, c, ...] -> [n, c, ...@output_size], int32[n, c, ...@output_size]");
}

}  // namespace dimsat::paddle
