// Ops that read images between their pixels, and that choose among boxes.
#pragma once

#include <cstdint>
#include <vector>

#include "tensor/tensor.h"

namespace dimsat::runtime {

struct Filter {
  Interpolation mode = Interpolation::kNearest;
  double cubic = -0.75;
  // Above 1, the filter averages that many times more pixels.
  double stretch = 1;
  // Gives pixels beyond the edge no weight. Else they repeat the edge.
  bool exclude_outside = false;
};

// Reads `axis`, which counts from 0, at `points`. For kNearest they are whole.
Tensor Resample(const Tensor& x, int64_t axis, const std::vector<double>& points,
                const Filter& filter);

// `x` is [batch, channels, pixels...] and `grid` is [batch, points..., axes], from -1 to 1.
Tensor GridSample(const Tensor& x, const Tensor& grid, const GridSampling& how);

// `images` says which image each of the boxes [count, 4] is in.
Tensor RoiAlign(const Tensor& x, const Tensor& boxes, const Tensor& images, const RoiPooling& how);

// `boxes` is [groups, count, 4], each group best first, and `candidates` flags those that take
// part. Gives the places among groups * count of those that survive.
Tensor Suppress(const Tensor& boxes, const Tensor& candidates, const Suppression& how);

}  // namespace dimsat::runtime
