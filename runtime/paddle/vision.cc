// Paddle's ops that resample images and choose boxes.

#include <algorithm>
#include <cmath>

#include "executor/adapters.h"
#include "paddle/empty.h"
#include "tensor/indexing.h"
#include "tensor/reduce.h"
#include "tensor/sampling.h"

namespace dimsat::runtime::paddle {
namespace {

// Where each of `size` results reads an axis of `extent`. `scale` is 0 if a size was given.
std::vector<double> SourcePoints(const Call& c, Interpolation mode, int64_t extent, int64_t size,
                                 double scale) {
  const bool corners = c.Flag("align_corners", true);
  const auto from = static_cast<float>(extent);
  const auto to = static_cast<float>(size);
  float ratio = scale > 0 ? static_cast<float>(1 / scale) : from / to;
  if (corners) ratio = size > 1 ? (from - 1) / (to - 1) : 0;
  const bool centred = !corners && (mode == Interpolation::kCubic || c.Int("align_mode", 1) == 0);
  std::vector<double> points;
  for (int64_t k = 0; k < size; ++k) {
    const auto i = static_cast<float>(k);
    if (mode == Interpolation::kNearest) {
      points.push_back(std::floor(ratio * i + (corners ? 0.5 : 0)));
    } else {
      points.push_back(centred ? ratio * (i + 0.5F) - 0.5F : ratio * i);
    }
  }
  return points;
}

// The size comes from the first that is given: a list of sizes, a tensor of sizes, a tensor of
// scales, the attribute `scale`, the attributes out_d, out_h and out_w.
template <Interpolation kMode>
void Interpolate(Call& c) {
  // The kernels know only this name for channels first, at any rank.
  const bool channels_first = c.node().String("data_format", "NCHW") == "NCHW";
  const Tensor x = channels_first ? c[0] : MoveAxis(c[0], -1, 1);
  const int64_t axes = x.rank() - 2;
  if (!c.Require(axes >= 1 && axes <= 3, "there are 1 to 3 pixel axes")) return;
  Dims sizes = c.Ints(2).empty() ? c.Ints(1) : c.Ints(2);
  std::vector<double> scales =
      c.Has(3) ? c.Floats(3) : c.node().Floats("scale").value_or(std::vector<double>());
  if (scales.size() == 1) scales.assign(axes, double{scales[0]});
  if (sizes.empty() && scales.empty()) {
    sizes = {c.Int("out_d", -1), c.Int("out_h", -1), c.Int("out_w", -1)};
    sizes.erase(sizes.begin(), sizes.end() - axes);
  }
  if (!c.Require((sizes.empty() ? std::ssize(scales) : std::ssize(sizes)) == axes,
                 "each pixel axis has a size or a scale")) {
    return;
  }
  Tensor y = WithOneToPick(x, AxesFrom(x, 2));
  for (int64_t i = 0; i < axes; ++i) {
    const int64_t extent = x.dim(2 + i);
    // A tensor of sizes, unlike a list of them, leaves the scales to place the samples.
    const double scale = c.Ints(2).empty() && i < std::ssize(scales) ? scales[i] : 0;
    // The releases that wrote formats 1 to 3 multiply in float32.
    const bool single = c.node().opset >= 1 && c.node().opset <= 3;
    const double scaled = single ? static_cast<float>(extent) * static_cast<float>(scale)
                                 : static_cast<double>(extent) * scale;
    const int64_t size = sizes.empty() ? ToInteger(scaled) : sizes[i];
    if (!c.Require(size >= 1, "the result has a pixel") || !x.Affords(size)) return;
    y = Resample(y, 2 + i, SourcePoints(c, kMode, y.dim(2 + i), size, scale), {kMode});
  }
  if (y.dims() == x.dims()) y = x;
  c.Return(channels_first ? y : MoveAxis(y, 1, -1));
}

void GridSampleOp(Call& c) {
  c.Require(c[0].rank() == 4 || c[0].rank() == 5, "the input has 4 or 5 axes");
  const auto mode = c.Choose<Interpolation>(
      "mode", {{"bilinear", Interpolation::kLinear}, {"nearest", Interpolation::kNearest}});
  c.Return(GridSample(c[0], c[1], {mode, GridPadding(c), c.Flag("align_corners", true)}));
}

// One image's boxes and their scores, best first.
struct Proposals {
  Tensor boxes;
  Tensor scores;
};

// Moves and scales each anchor by its deltas, and clips it to the image, whose size is (w, h).
Tensor DecodeBoxes(const Tensor& anchors, const Tensor& deltas, const Tensor& image,
                   double offset) {
  const Tensor corner = Narrow(anchors, 1, 0, 2);
  const Tensor size = Narrow(anchors, 1, 2, 2) - corner + offset;
  const Tensor centre = corner + size * 0.5 + Narrow(deltas, 1, 0, 2) * size;
  const Tensor growth =
      Map(Fn::kMin, {Narrow(deltas, 1, 2, 2), size.Scalar(std::log(1000.0 / 16))});
  const Tensor half = Map(Fn::kExp, {growth}) * size * 0.5;
  const auto clip = [&](const Tensor& point) {
    return Map(Fn::kRelu, {Map(Fn::kMin, {point, image + -offset})});
  };
  return Concat({clip(centre - half), clip(centre + half + -offset)}, 1);
}

// The places of the boxes that are large enough and, if pixels are counted, centred in the image.
Tensor FindUsable(const Tensor& boxes, const Tensor& image, double min_size, double offset) {
  const Tensor corner = Narrow(boxes, 1, 0, 2);
  const Tensor size = Narrow(boxes, 1, 2, 2) - corner + offset;
  Tensor usable = Map(Fn::kGreaterEqual, {size, size.Scalar(std::max(min_size, 1.0))});
  if (offset > 0)
    usable = Map(Fn::kAnd, {usable, Map(Fn::kLessEqual, {corner + size * 0.5, image})});
  return FindSet(Reduce(Fn::kAnd, usable, {1}));
}

Proposals Propose(const Call& c, int64_t image_index) {
  const double offset = c.Flag("pixel_offset", true) ? 1 : 0;
  const Tensor scores = MoveAxis(Select(c[0], 0, image_index), 0, -1);
  const int64_t count = scores.size();
  const int64_t before = c.Int("pre_nms_top_n", 0);
  const Ranked best =
      TopK(scores.As({count}), 0, before > 0 ? std::min(before, count) : count, true);
  const auto chosen = [&](const Tensor& all) { return Take(all.As({count, 4}), best.indices, 0); };
  const Tensor image = Flip(Narrow(Select(c[2], 0, image_index), 0, 0, 2), 0);
  const Tensor deltas = chosen(MoveAxis(Select(c[1], 0, image_index), 0, -1)) * chosen(c[4]);
  const Tensor boxes = DecodeBoxes(chosen(c[3]), deltas, image, offset);

  Tensor kept = FindUsable(boxes, image, c.Float("min_size", 0), offset);
  // Paddle gives such an image one box of zeros.
  if (kept.size() == 0) {
    return {BroadcastTo(boxes.Scalar(0), {1, 4}), BroadcastTo(boxes.Scalar(0), {1})};
  }
  // With no threshold there is no suppression, and then post_nms_top_n does not apply either.
  if (const double threshold = c.Float("nms_thresh", 0); threshold > 0) {
    const int64_t after = c.Int("post_nms_top_n", 0);
    const Tensor survivors =
        Suppress(Unsqueeze(Take(boxes, kept, 0), {0}), Cast(boxes.Scalar(1), DType::kBool),
                 {after > 0 ? after : count, threshold, c.Float("eta", 1), offset});
    kept = Take(kept, survivors, 0);
  }
  return {Take(boxes, kept, 0), Take(best.values, kept, 0)};
}

void GenerateProposals(Call& c) {
  // Paddle looks only at those of the best places, so too few may go unnoticed.
  c.Supports(c[3].size() == 4 * Count(c[0].dims(1)) && c[4].size() == c[3].size(),
             "each place has its anchors and their variances");
  const Tensor scores = c[0];
  c.Require(scores.rank() == 4 && c[1].dims() == scores.With(1, 4 * scores.dim(1)),
            "each score has 4 deltas");
  c.Require(c[2].rank() == 2 && c[2].dim(0) >= scores.dim(0), "each image has a size");
  std::vector<Tensor> boxes = {scores.New({0, 4})};
  std::vector<Tensor> probabilities = {scores.New({0})};
  Dims counts;
  for (int64_t i = 0; i < scores.dim(0) && c.ok(); ++i) {
    const Proposals proposals = Propose(c, i);
    boxes.push_back(proposals.boxes);
    probabilities.push_back(proposals.scores);
    counts.push_back(proposals.scores.size());
  }
  c.ReturnAll({Concat(boxes, 0), Unsqueeze(Concat(probabilities, 0), {1}),
               c.machine().Ints(counts, DType::kInt32)});
}

constexpr Adapter kVisionAdapters[] = {
    {"bicubic_interp", Interpolate<Interpolation::kCubic>},
    {"bilinear_interp", Interpolate<Interpolation::kLinear>},
    {"generate_proposals", GenerateProposals},
    {"grid_sample", GridSampleOp},
    {"linear_interp", Interpolate<Interpolation::kLinear>},
    {"nearest_interp", Interpolate<Interpolation::kNearest>},
    {"trilinear_interp", Interpolate<Interpolation::kLinear>},
};

}  // namespace

Adapters VisionAdapters() { return kVisionAdapters; }

}  // namespace dimsat::runtime::paddle
