// ONNX's ops that resample images and choose boxes.

#include <algorithm>
#include <cmath>

#include "executor/adapters.h"
#include "tensor/indexing.h"
#include "tensor/layout.h"
#include "tensor/sampling.h"

namespace dimsat::runtime::onnx {
namespace {

enum class Mapping : uint8_t {
  kHalfPixel,
  kSymmetric,
  kPytorch,
  kCorners,
  kAsymmetric,
  kTf,
  kCrop
};

struct ResizedAxis {
  int64_t axis = 0;
  int64_t size = 0;
  float scale = 1;
  float roi_start = 0;
  float roi_end = 1;
};

// In float32, as in onnxruntime, since `nearest` rounds the result.
float SourcePoint(Mapping mapping, const ResizedAxis& to, int64_t extent, int64_t index) {
  const auto i = static_cast<float>(index);
  const auto from = static_cast<float>(extent);
  const auto size = static_cast<float>(to.size);
  const float centred = (i + 0.5F) / to.scale - 0.5F;
  switch (mapping) {
    case Mapping::kHalfPixel:
      return centred;
    case Mapping::kSymmetric:
      return from / 2 * (1 - size / (to.scale * from)) + centred;
    case Mapping::kPytorch:
      return size > 1 ? centred : 0;
    case Mapping::kCorners:
      return size > 1 ? i * (from - 1) / (size - 1) : 0;
    case Mapping::kAsymmetric:
      return i / to.scale;
    case Mapping::kTf:
      return (i + 0.5F) / to.scale;
    case Mapping::kCrop:
      break;
  }
  return size > 1
             ? to.roi_start * (from - 1) + i * (to.roi_end - to.roi_start) * (from - 1) / (size - 1)
             : (to.roi_start + to.roi_end) * (from - 1) / 2;
}

// Scales all axes alike, so that the result fits inside the sizes or covers them.
void KeepAspectRatio(const Tensor& x, bool inside, std::vector<ResizedAxis>& targets) {
  float scale = targets[0].scale;
  for (const ResizedAxis& to : targets) {
    scale = inside ? std::min(scale, to.scale) : std::max(scale, to.scale);
  }
  for (ResizedAxis& to : targets) {
    to.scale = scale;
    to.size = ToInteger(std::round(scale * static_cast<float>(x.dim(to.axis))));
  }
}

std::vector<ResizedAxis> ResizeTargets(const Call& c) {
  const Tensor x = c[0];
  const bool old = c.node().opset < 11;
  const Dims axes = c.node().Ints("axes") ? c.Ints("axes") : AllAxes(x);
  const std::vector<double> roi = old ? std::vector<double>() : c.Floats(1);
  // Upsample had them in an attribute before opset 9.
  const std::vector<double> scales = c.node().Floats("scales").value_or(c.Floats(old ? 1 : 2));
  c.Require(
      c.node().op != "Upsample" || std::ranges::all_of(scales, [](double s) { return s >= 1; }),
      "no scale is below 1");
  const Dims sizes = c.Ints(3);
  if (!c.Require(scales.size() + sizes.size() == axes.size() && scales.empty() != sizes.empty(),
                 "each axis has a scale, or each has a size") ||
      !x.Mask(axes, x.rank())) {
    return {};
  }
  std::vector<ResizedAxis> targets;
  for (size_t i = 0; i < axes.size(); ++i) {
    ResizedAxis& to = targets.emplace_back(ResizedAxis{x.Axis(axes[i]).value_or(0)});
    const auto extent = static_cast<float>(x.dim(to.axis));
    to.scale = sizes.empty() ? static_cast<float>(scales[i])
               : extent == 0 ? 1
                             : static_cast<float>(sizes[i]) / extent;
    to.size = sizes.empty() ? ToInteger(extent * to.scale) : sizes[i];
    c.Require(extent > 0 || to.size == 0, "an empty axis stays empty");
    if (roi.size() != 2 * axes.size()) continue;
    to.roi_start = static_cast<float>(roi[i]);
    to.roi_end = static_cast<float>(roi[axes.size() + i]);
  }
  const std::string_view policy = c.node().String("keep_aspect_ratio_policy", "stretch");
  if (!sizes.empty() && policy != "stretch") KeepAspectRatio(x, policy == "not_larger", targets);
  for (const ResizedAxis& to : targets) {
    c.Require(to.size >= 0 && (to.scale > 0 || (!sizes.empty() && !c.as_onnxruntime())),
              "the scales and sizes are positive");
  }
  return targets;
}

Interpolation InterpolationOf(const Call& c, bool nearest_by_default) {
  if (!nearest_by_default && !c.node().String("mode")) return Interpolation::kLinear;
  return c.Choose<Interpolation>("mode", {{"nearest", Interpolation::kNearest},
                                          {"linear", Interpolation::kLinear},
                                          {"bilinear", Interpolation::kLinear},
                                          {"cubic", Interpolation::kCubic},
                                          {"bicubic", Interpolation::kCubic}});
}

double NearestPixel(const Call& c, double point) {
  const std::string_view mode =
      c.node().String("nearest_mode", c.node().opset < 11 ? "floor" : "round_prefer_floor");
  if (mode == "round_prefer_floor") return std::ceil(point - 0.5);
  if (mode == "round_prefer_ceil") return std::floor(point + 0.5);
  return mode == "ceil" ? std::ceil(point) : std::floor(point);
}

void Resize(Call& c) {
  const Tensor x = c[0];
  Mapping mapping = c.Choose<Mapping>("coordinate_transformation_mode",
                                      {{"half_pixel", Mapping::kHalfPixel},
                                       {"half_pixel_symmetric", Mapping::kSymmetric},
                                       {"pytorch_half_pixel", Mapping::kPytorch},
                                       {"align_corners", Mapping::kCorners},
                                       {"asymmetric", Mapping::kAsymmetric},
                                       {"tf_half_pixel_for_nn", Mapping::kTf},
                                       {"tf_crop_and_resize", Mapping::kCrop}});
  if (c.node().opset < 11) mapping = Mapping::kAsymmetric;
  c.Supports(mapping != Mapping::kCrop || c.as_onnxruntime() || c.Has(3), "a crop has sizes");
  Filter filter{InterpolationOf(c, /*nearest_by_default=*/true), c.Float("cubic_coeff_a", -0.75), 1,
                c.Flag("exclude_outside")};
  Tensor y = x;
  for (const ResizedAxis& to : ResizeTargets(c)) {
    const int64_t extent = x.dim(to.axis);
    if (to.size == extent && to.scale == 1 && mapping != Mapping::kCrop) continue;
    if (y.size() == 0 || to.size == 0) {
      y = y.New(y.With(to.axis, to.size));
      continue;
    }
    if (!x.Affords(to.size)) return;
    std::vector<double> points;
    Dims inside;
    for (int64_t i = 0; i < to.size; ++i) {
      const double point = SourcePoint(mapping, to, extent, i);
      inside.push_back(point >= 0 && point <= static_cast<double>(extent - 1) ? 1 : 0);
      points.push_back(filter.mode == Interpolation::kNearest ? NearestPixel(c, point) : point);
    }
    filter.stretch = c.Flag("antialias") && to.scale < 1 ? 1 / to.scale : 1;
    y = Resample(y, to.axis, points, filter);
    if (mapping != Mapping::kCrop) continue;
    const Tensor mask = x.Indices(inside).As(Join({to.size}, Dims(x.rank() - to.axis - 1, 1)));
    y = Map(Fn::kWhere, {mask, y, y.Scalar(c.Float("extrapolation_value", 0))});
  }
  c.Return(y);
}

void GridSampleOp(Call& c) {
  c.RequireInOnnxRuntime(Count(c[0].dims(2)) > 0, "there is a pixel to read");
  c.Return(GridSample(
      c[0], c[1],
      {InterpolationOf(c, /*nearest_by_default=*/false), GridPadding(c), c.Flag("align_corners")}));
}

void RoiAlignOp(Call& c) {
  const std::string_view mapping = c.node().String(
      "coordinate_transformation_mode", c.node().opset < 16 ? "output_half_pixel" : "half_pixel");
  // An image without pixels reads as 0 everywhere.
  const bool blank = c[0].rank() == 4 && Count(c[0].dims(2)) == 0;
  const Tensor x = blank ? BroadcastTo(c[0].Scalar(0), Join(c[0].dims(0, 2), Dims{1, 1})) : c[0];
  c.Return(
      RoiAlign(x, c[1], c[2],
               {c.Int("output_height", 1), c.Int("output_width", 1), c.Int("sampling_ratio", 0),
                c.Float("spatial_scale", 1), mapping == "half_pixel",
                c.Choose<bool>("mode", {{"avg", false}, {"max", true}})}));
}

void NonMaxSuppression(Call& c) {
  Tensor boxes = c[0];
  const Tensor scores = c[1];
  const int64_t batch = scores.dim(0);
  const int64_t classes = scores.dim(1);
  const int64_t count = scores.dim(2);
  if (!c.Require(scores.rank() == 3 && boxes.dims() == Dims{batch, count, 4},
                 "each box has 4 coordinates and a score for each class")) {
    return;
  }
  if (c.Flag("center_point_box")) {
    const Tensor centre = Narrow(boxes, 2, 0, 2);
    const Tensor half = Narrow(boxes, 2, 2, 2) * 0.5;
    boxes = Concat({centre - half, centre + half}, 2);
  }
  const Ranked best = TopK(scores, 2, count, /*largest=*/true);
  const Tensor sorted = GatherNd(boxes, Unsqueeze(best.indices, {-1}), /*batch_axes=*/1);
  const Tensor candidates =
      Map(Fn::kGreater, {best.values, scores.Scalar(c.Has(4) ? c.Float(4) : -kInfinity)});
  const Tensor kept =
      Suppress(sorted.As({batch * classes, count, 4}), candidates.As({batch * classes, count}),
               {c.Has(2) ? c.Int(2) : 0, c.Has(3) ? c.Float(3) : 0});
  const Tensor group = kept / kept.Indices({count});
  c.Return(Stack({group / kept.Indices({classes}), Map(Fn::kMod, {group, kept.Indices({classes})}),
                  Take(best.indices.As({scores.size()}), kept, 0)},
                 1));
}

constexpr Adapter kVisionAdapters[] = {
    {"GridSample", GridSampleOp},
    {"NonMaxSuppression", NonMaxSuppression},
    {"Resize", Resize},
    {"RoiAlign", RoiAlignOp},
};

}  // namespace

Adapters VisionAdapters() { return kVisionAdapters; }

}  // namespace dimsat::runtime::onnx
