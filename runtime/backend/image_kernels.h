// The kernels that read windows, points and boxes of images. work.h says how they are called.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

#include "backend/view.h"
#include "backend/work.h"

namespace dimsat::runtime {

// One axis of a sliding window.
struct Sweep {
  // May lie in the padding.
  DIMSAT_ANYWHERE int64_t Pixel(int64_t position, int64_t tap) const {
    return position * stride + tap * dilation - pad;
  }
  // The position whose `tap` reads `pixel`, or -1.
  DIMSAT_ANYWHERE int64_t Position(int64_t pixel, int64_t tap) const {
    const int64_t distance = pixel + pad - tap * dilation;
    const bool hit = distance >= 0 && distance % stride == 0 && distance / stride < positions;
    return hit ? distance / stride : -1;
  }
  DIMSAT_ANYWHERE bool Holds(int64_t pixel) const { return pixel >= 0 && pixel < pixels; }

  int64_t pixels = 1;
  int64_t positions = 1;
  int64_t taps = 1;
  int64_t stride = 1;
  int64_t dilation = 1;
  int64_t pad = 0;
};

// Depth, height and width. Images with fewer axes leave the first ones at their defaults.
using Sweeps = std::array<Sweep, 3>;

// im2col: from [planes, pixels...] to [planes, taps..., positions...]. The width is the last axis.
struct UnfoldKernel {
  DIMSAT_ANYWHERE void operator()(int64_t row, Columns columns) const {
    const auto& [d, h, w] = sweeps;
    int64_t rest = row;
    const int64_t at_h = PopDigit(rest, h.positions);
    const int64_t at_d = PopDigit(rest, d.positions);
    const int64_t tap_w = PopDigit(rest, w.taps);
    const int64_t y = h.Pixel(at_h, PopDigit(rest, h.taps));
    const int64_t z = d.Pixel(at_d, PopDigit(rest, d.taps));
    const bool inside = d.Holds(z) && h.Holds(y);
    const int64_t line = inside ? ((rest * d.pixels + z) * h.pixels + y) * w.pixels : 0;
    for (const int64_t i : columns) {
      const int64_t x = w.Pixel(i, tap_w);
      if (inside && w.Holds(x)) {
        out.Copy(row * columns.width + i, in, line + x);
      } else {
        out.Store(row * columns.width + i, fill);
      }
    }
  }

  View out;
  View in;
  Sweeps sweeps;
  double fill;
};

// col2im, the adjoint of UnfoldKernel. Each pixel sums what it is owed, so nothing is atomic.
struct FoldKernel {
  DIMSAT_ANYWHERE void operator()(int64_t row, Columns columns) const {
    const auto& [d, h, w] = sweeps;
    int64_t plane = row;
    const int64_t y = PopDigit(plane, h.pixels);
    const int64_t z = PopDigit(plane, d.pixels);
    for (const int64_t x : columns) {
      double sum = 0;
      for (int64_t tap_dh = 0; tap_dh < d.taps * h.taps; ++tap_dh) {
        const int64_t at_d = d.Position(z, tap_dh / h.taps);
        const int64_t at_h = h.Position(y, tap_dh % h.taps);
        for (int64_t tap_w = 0; at_d >= 0 && at_h >= 0 && tap_w < w.taps; ++tap_w) {
          const int64_t at_w = w.Position(x, tap_w);
          if (at_w < 0) continue;
          const int64_t tap = (plane * d.taps * h.taps + tap_dh) * w.taps + tap_w;
          sum += in.Real(((tap * d.positions + at_d) * h.positions + at_h) * w.positions + at_w);
        }
      }
      out.Store(row * columns.width + x, sum);
    }
  }

  View out;
  View in;
  Sweeps sweeps;
};

enum class Interpolation : uint8_t { kNearest, kLinear, kCubic };

// The weight of a pixel at `distance` from the point: a tent, or Keys' cubic with parameter `a`.
DIMSAT_ANYWHERE double FilterWeight(Interpolation mode, double distance, double a) {
  const double t = std::fabs(distance);
  if (mode == Interpolation::kLinear) return std::max(1 - t, 0.0);
  if (t <= 1) return ((a + 2) * t - (a + 3)) * t * t + 1;
  return t < 2 ? ((t - 5) * t + 8) * t * a - 4 * a : 0;
}

struct GridSampling {
  enum class Outside : uint8_t { kZeros, kBorder, kReflection };

  Interpolation mode = Interpolation::kLinear;
  Outside outside = Outside::kZeros;
  bool align_corners = false;
  bool ties_to_even = true;
};

// Reads [batch, channels, pixels...] at the points [batch, width, axes]. A row is one plane.
struct GridSampleKernel {
  struct Taps {
    int count = 1;
    std::array<int64_t, 4> pixels = {};  // -1 reads as zero.
    std::array<double, 4> weights = {1};
  };

  DIMSAT_ANYWHERE void operator()(int64_t row, Columns columns) const {
    for (const int64_t i : columns) {
      const int64_t point = (row / channels * columns.width + i) * axes;
      std::array<Taps, 3> taps;
      // A point lists its coordinates from the last axis to the first.
      for (int k = 0; k < axes; ++k) taps[2 - k] = Locate(grid.Real(point + k), pixels[2 - k]);
      double sum = 0;
      for (int corner = 0; corner < taps[0].count * taps[1].count * taps[2].count; ++corner) {
        int64_t rest = corner;
        int64_t at = row;
        double weight = 1;
        for (int k = 0; k < 3 && at >= 0; ++k) {
          const int64_t tap = PopDigit(rest, taps[k].count);
          at = taps[k].pixels[tap] < 0 ? -1 : at * pixels[k] + taps[k].pixels[tap];
          weight *= taps[k].weights[tap];
        }
        if (at >= 0) sum += weight * in.Real(at);
      }
      out.Store(row * columns.width + i, sum);
    }
  }

  DIMSAT_ANYWHERE Taps Locate(double coordinate, int64_t extent) const {
    const auto size = static_cast<double>(extent);
    double x =
        how.align_corners ? (coordinate + 1) / 2 * (size - 1) : ((coordinate + 1) * size - 1) / 2;
    if (how.mode != Interpolation::kCubic) x = Confine(x, size);
    Taps taps;
    double first = how.ties_to_even ? std::rint(x) : std::round(x);
    if (how.mode != Interpolation::kNearest) {
      taps.count = how.mode == Interpolation::kLinear ? 2 : 4;
      first = std::floor(x) - (how.mode == Interpolation::kLinear ? 0 : 1);
    }
    for (int k = 0; k < taps.count; ++k) {
      const double pixel = Confine(first + k, size);
      taps.pixels[k] = pixel >= 0 && pixel < size ? static_cast<int64_t>(pixel) : -1;
      if (taps.count > 1) taps.weights[k] = FilterWeight(how.mode, first + k - x, -0.75);
    }
    return taps;
  }

  DIMSAT_ANYWHERE double Confine(double x, double size) const {
    if (how.outside == GridSampling::Outside::kZeros) return x;
    if (how.outside == GridSampling::Outside::kReflection && size > 1) {
      const double low = how.align_corners ? 0 : -0.5;
      const double span = how.align_corners ? size - 1 : size;
      x = low + span - std::fabs(std::fmod(std::fabs(x - low), 2 * span) - span);
    }
    return std::min(std::max(x, 0.0), size - 1);
  }

  View out;
  View in;
  View grid;
  int64_t channels;
  int axes;
  std::array<int64_t, 3> pixels;
  GridSampling how;
};

struct RoiPooling {
  int64_t height = 1;
  int64_t width = 1;
  int64_t samples = 0;  // Along each side of a bin; 0 for one a pixel.
  double scale = 1;
  bool half_pixel = false;
  bool maximum = false;
};

// Pools boxes of [batch, channels, height, width] into bins. A row is one channel of one box.
struct RoiAlignKernel {
  // Keeps the work for a wild box finite.
  static constexpr double kMaxSamples = 4096;

  struct Side {
    DIMSAT_ANYWHERE double Sample(int64_t bin, int64_t k) const {
      const double within = (static_cast<double>(k) + 0.5) / static_cast<double>(samples);
      return start + step * (static_cast<double>(bin) + within);
    }

    double start;
    double step;
    int64_t samples;
  };

  DIMSAT_ANYWHERE void operator()(int64_t row, Columns columns) const {
    const int64_t box = row / channels;
    const int64_t plane = images.Int(box) * channels + row % channels;
    const Side across = Divide(boxes.Real(4 * box), boxes.Real(4 * box + 2), how.width);
    const Side down = Divide(boxes.Real(4 * box + 1), boxes.Real(4 * box + 3), how.height);
    const int64_t count = down.samples * across.samples;
    for (const int64_t i : columns) {
      double pooled = 0;
      for (int64_t k = 0; k < count; ++k) {
        const double next = Read(plane, down.Sample(i / how.width, k / across.samples),
                                 across.Sample(i % how.width, k % across.samples));
        if (!how.maximum) pooled += next / static_cast<double>(count);
        if (how.maximum && (k == 0 || next > pooled)) pooled = next;
      }
      out.Store(row * columns.width + i, pooled);
    }
  }

  DIMSAT_ANYWHERE Side Divide(double low, double high, int64_t bins) const {
    const double length = (high - low) * how.scale;
    const double step =
        (how.half_pixel ? length : std::max(length, 1.0)) / static_cast<double>(bins);
    const double samples = how.samples > 0 ? static_cast<double>(how.samples) : std::ceil(step);
    return {low * how.scale - (how.half_pixel ? 0.5 : 0), step,
            samples > 0 ? static_cast<int64_t>(std::fmin(samples, kMaxSamples)) : 0};
  }

  // The bilinear sample, or under `maximum` the greatest of its four terms, as ONNX defines it.
  DIMSAT_ANYWHERE double Read(int64_t plane, double y, double x) const {
    const auto bottom = static_cast<double>(height - 1);
    const auto right = static_cast<double>(width - 1);
    if (!(y >= -1 && y <= bottom + 1 && x >= -1 && x <= right + 1)) return 0;
    y = std::min(std::max(y, 0.0), bottom);
    x = std::min(std::max(x, 0.0), right);
    double result = how.maximum ? -kInfinity : 0;
    for (int corner = 0; corner < 4; ++corner) {
      const double py = std::floor(y) + (corner >> 1);
      const double px = std::floor(x) + (corner & 1);
      const int64_t at = (plane * height + static_cast<int64_t>(std::min(py, bottom))) * width +
                         static_cast<int64_t>(std::min(px, right));
      const double term = (1 - std::fabs(py - y)) * (1 - std::fabs(px - x)) * in.Real(at);
      result = how.maximum ? std::max(result, term) : result + term;
    }
    return result;
  }

  View out;
  View in;
  View boxes;   // [boxes, 4]: left, top, right, bottom.
  View images;  // The image of each box, in range.
  int64_t channels;
  int64_t height;
  int64_t width;
  RoiPooling how;
};

struct Suppression {
  int64_t limit = 0;     // Boxes kept in each group.
  double threshold = 0;  // A box goes if it overlaps a kept one by more.
  double decay = 1;      // Scales a threshold above one half after each kept box.
  double offset = 0;     // 1 if a box includes its last pixel.
};

// Greedy non-maximum suppression. A row is one group of boxes, best first; the width is 1.
struct SuppressKernel {
  DIMSAT_ANYWHERE void operator()(int64_t row, Columns /*columns*/) const {
    auto threshold = static_cast<float>(how.threshold);
    int64_t kept = 0;
    for (int64_t box = row * count; box < (row + 1) * count; ++box) {
      bool survives = kept < how.limit && keep.Int(box) != 0;
      for (int64_t better = row * count; survives && better < box; ++better) {
        survives = keep.Int(better) == 0 || !(Overlap(box, better) > threshold);
      }
      keep.Store(box, int64_t{survives ? 1 : 0});
      if (!survives) continue;
      ++kept;
      if (how.decay < 1 && threshold > 0.5F) threshold *= static_cast<float>(how.decay);
    }
  }

  // Intersection over union. It is rounded as the threshold is, so that the two can tie.
  DIMSAT_ANYWHERE float Overlap(int64_t a, int64_t b) const {
    double area_a = 1;
    double area_b = 1;
    double shared = 1;
    for (int axis = 0; axis < 2; ++axis) {
      const auto [a_low, a_high] = Span(a, axis);
      const auto [b_low, b_high] = Span(b, axis);
      const double common = std::min(a_high, b_high) - std::max(a_low, b_low);
      area_a *= a_high - a_low + how.offset;
      area_b *= b_high - b_low + how.offset;
      shared *= common < 0 ? 0 : common + how.offset;
    }
    return shared > 0 ? static_cast<float>(shared / (area_a + area_b - shared)) : 0;
  }

  DIMSAT_ANYWHERE std::array<double, 2> Span(int64_t box, int axis) const {
    const double one = boxes.Real(4 * box + axis);
    const double other = boxes.Real(4 * box + axis + 2);
    return {std::min(one, other), std::max(one, other)};
  }

  View keep;   // [rows, count]: the candidates on entry, the survivors on return.
  View boxes;  // [rows, count, 4]: two opposite corners.
  int64_t count;
  Suppression how;
};

}  // namespace dimsat::runtime
