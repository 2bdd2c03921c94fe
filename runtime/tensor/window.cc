#include "tensor/window.h"

#include <algorithm>

#include "tensor/elementwise.h"
#include "tensor/indexing.h"
#include "tensor/layout.h"
#include "tensor/product.h"
#include "tensor/reduce.h"

namespace dimsat::runtime {
namespace {

int64_t CountPositions(const Window& window, int64_t pixels) {
  using Overhang = Window::Overhang;
  int64_t count = 0;
  for (int64_t start = -window.low; count <= kMaxExtent; start += window.stride, ++count) {
    const int64_t excess = start + window.span() - (pixels + window.high);
    const bool lenient = window.overhang == Overhang::kTruncated && count == 0;
    const int64_t limit = lenient ? 2 * window.stride - 1 : window.stride;
    const bool tolerated = window.overhang != Overhang::kNever && excess < limit &&
                           (window.overhang != Overhang::kIfFirst || count == 0);
    if (excess > 0 && !tolerated) {
      const bool last_is_outside = start - window.stride >= pixels;
      return window.overhang == Overhang::kIfItStartsInside && last_is_outside ? count - 1 : count;
    }
  }
  return count;
}

bool FitsImage(const Tensor& x, const Windows& windows, int64_t leading_axes) {
  return x.Require(!windows.empty() && x.rank() == std::ssize(windows) + leading_axes,
                   "each pixel axis has a window") &&
         x.machine().Require(windows.size() <= 3, "there are at most 3 pixel axes",
                             absl::StatusCode::kUnimplemented);
}

Sweeps SweepsOf(const Windows& windows, const Dims& pixels, const Dims& positions) {
  Sweeps sweeps;
  for (size_t i = 0; i < windows.size(); ++i) {
    const Window& w = windows[i];
    sweeps[3 - windows.size() + i] = {pixels[i], positions[i], w.taps, w.stride, w.dilation, w.low};
  }
  return sweeps;
}

Dims TapsOf(const Windows& windows) {
  Dims taps;
  for (const Window& window : windows) taps.push_back(window.taps);
  return taps;
}

Grid RowsOf(const Tensor& x) { return {Count(x.dims(0, -1)), x.dim(-1)}; }

bool FitsFilter(const Tensor& x, const Tensor& filter, int64_t groups, const Windows& windows) {
  return FitsImage(x, windows, 2) &&
         filter.Require(filter.dims(2) == TapsOf(windows), "the filter has the window's size") &&
         filter.Require(groups >= 1 && filter.dim(0) % groups == 0, "the groups divide the filter");
}

// Integers have no infinity to pad with.
Tensor UnfoldForMaximum(const Tensor& x, const Windows& windows) {
  return Unfold(x.view().real() ? x : Cast(x, DType::kFloat64), windows, -kInfinity);
}

}  // namespace

void Window::PadToCover(int64_t pixels, bool extra_at_start) {
  const int64_t last_start = (pixels + stride - 1) / stride * stride - stride;
  const int64_t missing = std::max<int64_t>(last_start + span() - pixels, 0);
  low = extra_at_start ? missing - missing / 2 : missing / 2;
  high = missing - low;
}

Windows MakeWindows(const Tensor& x, const Dims& taps, const Dims& strides, const Dims& dilations,
                    const Dims& pads) {
  const size_t rank = taps.size();
  const auto sensible = [&x](const Dims& list, size_t length, int64_t least) {
    const auto in_range = [least](int64_t n) { return n >= least && n <= kMaxExtent; };
    return x.Require(list.empty() || list.size() == length, "the window's lists agree in length") &&
           x.Require(std::all_of(list.begin(), list.end(), in_range), "the window is well formed");
  };
  if (!sensible(taps, rank, 1) || !sensible(strides, rank, 1) || !sensible(dilations, rank, 1) ||
      !sensible(pads, 2 * rank, -kMaxExtent)) {
    return {};
  }
  Windows windows;
  for (size_t i = 0; i < rank; ++i) {
    windows.push_back({taps[i], strides.empty() ? 1 : strides[i],
                       dilations.empty() ? 1 : dilations[i], pads.empty() ? 0 : pads[i],
                       pads.empty() ? 0 : pads[rank + i]});
  }
  return windows;
}

Tensor Unfold(const Tensor& x, const Windows& windows, double fill) {
  if (!FitsImage(x, windows, 2)) return {};
  Dims positions;
  bool pointwise = true;
  for (int64_t i = 0; i < std::ssize(windows); ++i) {
    const Window& window = windows[i];
    positions.push_back(CountPositions(window, x.dim(2 + i)));
    const int64_t excess = window.span() - (window.low + x.dim(2 + i) + window.high);
    x.Require(positions[i] >= 1 || (window.may_find_none && excess < 2 * window.stride),
              "the window fits the input");
    pointwise = pointwise && window.taps == 1 && window.stride == 1 && window.low == 0;
  }
  const Dims dims = Join({x.dim(0), x.dim(1), Count(TapsOf(windows))}, positions);
  if (pointwise && positions == x.dims(2)) return x.As(dims);
  const Tensor out = x.New(dims);
  return out.Fill(UnfoldKernel{out.view(), x.view(), SweepsOf(windows, x.dims(2), positions), fill},
                  RowsOf(out));
}

Tensor Fold(const Tensor& columns, const Windows& windows, const Dims& pixels) {
  if (!FitsImage(columns, windows, 3)) return {};
  const Tensor out = columns.New(Join(columns.dims(0, 2), pixels));
  return out.Fill(
      FoldKernel{out.view(), columns.view(), SweepsOf(windows, pixels, columns.dims(3))},
      RowsOf(out));
}

Tensor Convolve(const Tensor& x, const Tensor& filter, int64_t groups, const Windows& windows) {
  if (!FitsFilter(x, filter, groups, windows) ||
      !x.Require(x.dim(1) == Times(filter.dim(1), groups), "the channels agree")) {
    return {};
  }
  const Tensor columns = Unfold(x, windows);
  const Dims positions = columns.dims(3);
  const int64_t depth = Count(filter.dims(1));
  return MatMul(filter.As({groups, filter.dim(0) / groups, depth}),
                columns.As({x.dim(0), groups, depth, Count(positions)}))
      .As(Join({x.dim(0), filter.dim(0)}, positions));
}

int64_t Reach(const Window& window, int64_t positions) {
  return (positions - 1) * window.stride + window.span();
}

Tensor ConvolveTransposed(const Tensor& x, const Tensor& filter, int64_t groups,
                          const Windows& windows) {
  if (!FitsFilter(x, filter, groups, windows) ||
      !x.Require(x.dim(1) == filter.dim(0), "the channels agree")) {
    return {};
  }
  Dims pixels;
  for (int64_t i = 0; i < std::ssize(windows); ++i) {
    pixels.push_back(Reach(windows[i], x.dim(2 + i)) - windows[i].low - windows[i].high);
    x.Require(pixels[i] >= 1, "the padding leaves a pixel");
  }
  const int64_t depth = filter.dim(0) / groups;
  const Tensor columns =
      MatMul(TransposeIf(true, filter.As({groups, depth, Count(filter.dims(1))})),
             x.As({x.dim(0), groups, depth, Count(x.dims(2))}));
  return Fold(
      columns.As(Join({x.dim(0), Times(groups, filter.dim(1)), Count(filter.dims(2))}, x.dims(2))),
      windows, pixels);
}

Tensor MaxPool(const Tensor& x, const Windows& windows) {
  return Cast(Reduce(Fn::kMax, UnfoldForMaximum(x, windows), {2}, /*keep=*/false), x.dtype());
}

Tensor LocateMaxima(const Tensor& x, const Windows& windows, const Tensor& labels) {
  const Tensor columns = UnfoldForMaximum(x, windows);
  const Tensor seen = BroadcastTo(Unfold(Unsqueeze(labels, {0, 1}), windows, -1), columns.dims());
  return Squeeze(GatherElements(seen, FindBest(Fn::kGreater, columns, 2, /*keep=*/true), 2), {2});
}

Tensor AveragePool(const Tensor& x, const Windows& windows, bool count_padding) {
  const Tensor sums = Reduce(Fn::kAdd, Unfold(Widen(x), windows), {2}, /*keep=*/false);
  if (!sums.ok() || sums.size() == 0) return Cast(sums, x.dtype());
  // Each divisor is the sum of its window over an image of ones.
  Dims counted = Join({1, 1}, x.dims(2));
  Windows over_ones = windows;
  for (size_t i = 0; count_padding && i < windows.size(); ++i) {
    counted[2 + i] += windows[i].low + windows[i].high;
    over_ones[i].low = over_ones[i].high = 0;
  }
  Tensor counts =
      Reduce(Fn::kAdd, Unfold(BroadcastTo(sums.Scalar(1), counted), over_ones), {2}, false);
  for (int64_t axis = 2; axis < x.rank(); ++axis) counts = Narrow(counts, axis, 0, sums.dim(axis));
  return Cast(sums / counts, x.dtype());
}

Tensor AdaptivePool(const Tensor& x, const Dims& bins, bool maximum) {
  if (!x.Require(x.rank() == std::ssize(bins) + 2, "each pixel axis has a number of bins")) {
    return {};
  }
  Tensor pooled = x;
  for (int64_t axis = 2; axis < x.rank(); ++axis) {
    const int64_t count = bins[axis - 2];
    const int64_t extent = x.dim(axis);
    if (!x.Require(count >= 1 && count <= kMaxExtent, "there is a bin") ||
        !x.Affords(Times(count, 16))) {
      return {};
    }
    std::vector<Tensor> parts;
    for (int64_t bin = 0; bin < count; ++bin) {
      const int64_t start = bin * extent / count;
      const int64_t end = ((bin + 1) * extent + count - 1) / count;
      const Tensor part = Narrow(pooled, axis, start, end - start);
      parts.push_back(maximum ? Reduce(Fn::kMax, part, {axis}) : Mean(part, {axis}));
    }
    pooled = Concat(parts, axis);
  }
  return pooled;
}

}  // namespace dimsat::runtime
