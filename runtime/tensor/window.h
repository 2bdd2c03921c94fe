// Ops that slide a window over the last one to three axes of [batch, channels, pixels...].
//
// The number of positions is not worked out by formula, as the shape rules do it. The window is
// walked along the axis until it falls off.
#pragma once

#include <cstdint>
#include <vector>

#include "tensor/tensor.h"

namespace dimsat::runtime {

// Along one axis.
struct Window {
  // When a position that sticks out past the padding still counts.
  enum class Overhang : uint8_t {
    kNever,
    kIfFirst,           // By less than a stride, at the first position: C's truncating division.
    kIfItStartsInside,  // By less than a stride, unless it starts in the end's padding: ceil_mode.
    kTruncated,         // By less than a stride, or nearly two if first: ceil_mode in C's division.
  };

  int64_t span() const { return (taps - 1) * dilation + 1; }
  // Sets the padding so that every stride-th pixel has a position.
  void PadToCover(int64_t pixels, bool extra_at_start);

  int64_t taps = 1;
  int64_t stride = 1;
  int64_t dilation = 1;
  int64_t low = 0;
  int64_t high = 0;
  Overhang overhang = Overhang::kNever;
  // Whether an axis that is less than two strides too short may be left with no position.
  bool may_find_none = false;
};

using Windows = std::vector<Window>;

// One for each of `taps`, or none if the lists are senseless. An empty list has the defaults;
// `pads` has every start, then every end.
Windows MakeWindows(const Tensor& x, const Dims& taps, const Dims& strides, const Dims& dilations,
                    const Dims& pads);

// [batch, channels, taps, positions...]
Tensor Unfold(const Tensor& x, const Windows& windows, double fill = 0);
// The adjoint: sums [batch, channels, taps, positions...] into [batch, channels, pixels...].
Tensor Fold(const Tensor& columns, const Windows& windows, const Dims& pixels);

// `filter` is [outputs, channels / groups, taps...].
Tensor Convolve(const Tensor& x, const Tensor& filter, int64_t groups, const Windows& windows);
// `filter` is [channels, outputs / groups, taps...]. Padding crops the result; `high` may be
// negative, which extends it.
Tensor ConvolveTransposed(const Tensor& x, const Tensor& filter, int64_t groups,
                          const Windows& windows);
// The pixels that ConvolveTransposed spreads `positions` over, before cropping.
int64_t Reach(const Window& window, int64_t positions);

Tensor MaxPool(const Tensor& x, const Windows& windows);
// What `labels`, which is shaped like one image, holds at the place of each maximum.
Tensor LocateMaxima(const Tensor& x, const Windows& windows, const Tensor& labels);
Tensor AveragePool(const Tensor& x, const Windows& windows, bool count_padding);
// Cuts each pixel axis into that many bins, which overlap if they must.
Tensor AdaptivePool(const Tensor& x, const Dims& bins, bool maximum);

}  // namespace dimsat::runtime
