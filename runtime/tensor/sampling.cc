#include "tensor/sampling.h"

#include <algorithm>
#include <cmath>

#include "tensor/elementwise.h"
#include "tensor/indexing.h"
#include "tensor/layout.h"
#include "tensor/reduce.h"

namespace dimsat::runtime {

Tensor Resample(const Tensor& x, int64_t axis, const std::vector<double>& points,
                const Filter& filter) {
  const int64_t count = std::ssize(points);
  const auto last = static_cast<double>(x.dim(axis) - 1);
  const double reach = filter.mode == Interpolation::kCubic ? 2 : 1;
  const int64_t taps = filter.mode == Interpolation::kNearest
                           ? 1
                           : 2 * ToInteger(std::fmin(std::ceil(reach * filter.stretch), 0x1p31));
  if (!x.Require(last >= 0 || count == 0, "there is a pixel to read") ||
      !x.Affords(Times(count, 2 * taps))) {
    return {};
  }
  Dims pixels;
  std::vector<double> weights;
  for (const double point : points) {
    double total = 0;
    const int64_t before = (taps - 1) / 2;
    for (int64_t tap = 0; tap < taps; ++tap) {
      const double pixel = std::floor(point) + static_cast<double>(tap - before);
      const double inside = std::fmin(std::fmax(pixel, 0), last);
      pixels.push_back(ToInteger(inside));
      weights.push_back(
          filter.exclude_outside && pixel != inside
              ? 0
              : FilterWeight(filter.mode, (pixel - point) / filter.stretch, filter.cubic));
      total += weights.back();
    }
    std::for_each(weights.end() - taps, weights.end(), [total](double& w) { w /= total; });
  }
  if (taps == 1) return Take(x, x.Indices(pixels), axis);

  const Tensor wide = x.view().real() ? Widen(x) : Cast(x, DType::kFloat32);
  const Tensor terms = Take(wide, x.Indices(pixels).As({count, taps}), axis) *
                       x.machine()
                           .Floats(weights, wide.dtype())
                           .As(Join({count, taps}, Dims(x.rank() - axis - 1, 1)));
  return Cast(Reduce(Fn::kAdd, terms, {axis + 1}, /*keep=*/false), x.dtype());
}

Tensor GridSample(const Tensor& x, const Tensor& grid, const GridSampling& how) {
  const int64_t axes = x.rank() - 2;
  if (!x.Require(axes >= 1 && axes <= 3 && grid.rank() == x.rank(), "the ranks agree") ||
      !x.Require(grid.dim(0) == x.dim(0), "each image has a grid") ||
      !x.Require(grid.dim(-1) == axes, "a point has a coordinate for each pixel axis")) {
    return {};
  }
  const Dims points = grid.dims(1, -1);
  const Tensor out = x.New(Join(x.dims(0, 2), points));
  GridSampleKernel kernel{out.view(), x.view(), grid.view(), x.dim(1), static_cast<int>(axes),
                          {1, 1, 1},  how};
  for (int64_t k = 0; k < axes; ++k) kernel.pixels[3 - axes + k] = x.dim(2 + k);
  return out.Fill(kernel, {x.dim(0) * x.dim(1), Count(points)});
}

Tensor RoiAlign(const Tensor& x, const Tensor& boxes, const Tensor& images, const RoiPooling& how) {
  x.Require(x.rank() == 4 && Count(x.dims(2)) > 0, "the input is a batch of images");
  x.Require(boxes.rank() == 2 && boxes.dim(1) == 4, "a box has 4 coordinates");
  x.Require(images.dims() == Dims{boxes.dim(0)}, "each box names an image");
  const Tensor checked = CheckIndices(images, x.dim(0), /*wraps=*/false);
  const Tensor out = x.New({boxes.dim(0), x.dim(1), how.height, how.width});
  return out.Fill(RoiAlignKernel{out.view(), x.view(), boxes.view(), checked.view(), x.dim(1),
                                 x.dim(2), x.dim(3), how},
                  {Count(out.dims(0, 2)), Count(out.dims(2))});
}

Tensor Suppress(const Tensor& boxes, const Tensor& candidates, const Suppression& how) {
  const Tensor keep = Map(Fn::kIdentity, {BroadcastTo(candidates, boxes.dims(0, 2))});
  return FindSet(
      keep.Fill(SuppressKernel{keep.view(), boxes.view(), boxes.dim(1), how}, {boxes.dim(0), 1}));
}

}  // namespace dimsat::runtime
