// Object detection.
#include <algorithm>
#include <cmath>

#include "dialects/paddle/rules.h"

namespace dimsat::paddle {
namespace {

// `count`, cut to the attribute `limit` if that is at least `least`.
Dim Limited(const Op& op, const Dim& count, std::string_view limit, int64_t least) {
  const int64_t most = op.Int(limit, -1);
  return most >= least ? Min(count, most) : count;
}

// Each row of result 0 is a label, a score and a box. Scores of rank 2 come without a batch axis.
void SuppressNonMaxima(Op& op) {
  const Shape& scores = op.ShapeOfAtLeast(1, 2);
  const Shape boxes = op.ShapeOf(0, 3);
  Dim images = scores[0];
  Dim most = scores.Product();
  if (scores.rank() == 3) {
    const Dim per_class = Limited(op, scores[2], "nms_top_k", 0);
    most = images * Limited(op, scores[1] * per_class, "keep_top_k", 0);
  } else {
    images = op.Has(2) ? op.ShapeOf(2).Product() : op.Fresh();
  }
  const Dim count = op.Fresh(0, op.Simplify(most));
  op.Set(0, Shape{count, boxes[2] + 2});
  op.Set(1, DType::kInt32, {count, 1});
  op.Set(2, DType::kInt32, {images});
}

// The boxes at each place of a feature map, and their variances.
void SetAnchors(Op& op, const Dim& per_place) {
  const Shape boxes = op.ShapeOf(0, 4).From(2) + Shape{per_place, 4};
  op.Set(0, boxes);
  op.Set(1, boxes);
}

}  // namespace

void AddDetectionRules(RuleTable& table) {
  // An image with no box left gets one of zeros. Without suppression, post_nms_top_n is not
  // applied.
  table.Add("generate_proposals", [](Op& op) {
    op.Apply("[n, a, h, w], [n, 4*a, h, w], [n, _], _, _ -> _");
    const Shape scores = op.ShapeOf(0, 4);
    AssumeNotEmpty(op, scores);
    Dim each = Limited(op, scores.From(1).Product(), "pre_nms_top_n", 1);
    if (op.node().Float("nms_thresh", 0.5) > 0) each = Limited(op, each, "post_nms_top_n", 1);
    const Dim count = op.Fresh(scores[0], op.Simplify(scores[0] * each));
    op.Set(0, Shape{count, 4});
    op.Set(1, Shape{count, 1});
    op.Set(2, DType::kInt32, {scores[0]});
  });
  table.Add("multiclass_nms3", 3, SuppressNonMaxima);
  table.Add("matrix_nms", 2, SuppressNonMaxima);
  // The ratios in use are 1 and the distinct given ones, with their inverses if `flip` is set.
  table.Add("prior_box", 2, [](Op& op) {
    constexpr double kSameRatio = 1e-6;
    constexpr size_t kMostRatios = 1024;
    std::vector<double> ratios = {1};
    for (const double ratio : FloatList(op, "aspect_ratios")) {
      if (ratios.size() > kMostRatios) return op.GiveUp("it has too many aspect ratios");
      if (std::ranges::any_of(ratios, [&](double r) { return std::abs(r - ratio) < kSameRatio; })) {
        continue;
      }
      ratios.push_back(ratio);
      if (op.Flag("flip", true) && ratio != 0) ratios.push_back(1 / ratio);
    }
    SetAnchors(op, Dim(ratios.size()) * FloatList(op, "min_sizes").size() +
                       FloatList(op, "max_sizes").size());
  });
  table.Add("anchor_generator", 1, [](Op& op) {
    SetAnchors(op,
               Dim(FloatList(op, "anchor_sizes").size()) * FloatList(op, "aspect_ratios").size());
  });
  // Each region goes to one level, so the last level has those that are left.
  table.Add("distribute_fpn_proposals", 2, [](Op& op) {
    const Dim regions = op.ShapeOf(0, 2)[0];
    const size_t levels = op.Declared(0).members.size();
    if (levels == 0) return op.GiveUp();
    std::vector<Symbolic> parts;
    Dim left = regions;
    while (parts.size() < levels) {
      const Dim count = parts.size() + 1 < levels ? op.Fresh(0, left) : left;
      parts.push_back(Symbolic::Tensor(op.Type(0), {count, 4}));
      left -= count;
    }
    op.Set(0, Symbolic::List(std::move(parts)));
    if (op.Has(1)) op.Set(1, Symbolic::List(std::vector(levels, op.Input(1).Like(DType::kInt32))));
    op.Set(2, DType::kInt32, {regions, 1});
  });

  table.Add("bipartite_match", "[_, m] -> int32[n, m], [n, m] where 1 <= n");
  table.Add("box_clip", "[..., 4], _ -> $0");
  table.Add("box_coder", "[m, 4], _, [n, 4] -> [n, m, 4] | [_, 4], _, [_, _, 4] -> $2");
  table.Add("detection_map",
            "[_, 6], [_, _], _, _, _, _ -> int32[@class_num, 1], [_, 2], [_, 2], [1]");
  table.Add("nms", "[n, 4] -> int64[r] where min(n, 1) <= r <= n");
  table.Add("psroi_pool",
            "[_, k, _, _], [r, 4], _ -> [r, c, h, w] "
            "where c = @output_channels, h = @pooled_height, w = @pooled_width, k == c*h*w");
  table.Add("roi_align roi_pool",
            "[_, c, _, _], [r, 4], _ -> [r, c, h, w], int64[r, c, h, w] "
            "where h = @pooled_height, w = @pooled_width");
  table.Add("yolo_box",
            "[n, c, h, w], [n, 2] -> [n, a*h*w, 4], [n, a*h*w, @class_num] "
            "where a = rank(@anchors) // 2, c == a * (5 + @class_num + @iou_aware(0))");
  table.Add("yolo_box_head", "[_, _, _, _] -> $0");
  // With no box, there is one row of zeros.
  table.Add("yolo_box_post", "_, _, _, [n, ...], _ -> float32[r, 6], int32[n] where 1 <= r");
  table.Add("yolo_loss",
            "[n, c, h, h], [n, b, 4], [n, b], [n, b]? -> [n], [n, a, h, h], int32[n, b] "
            "where a = rank(@anchor_mask), c == a * (5 + @class_num)");
}

}  // namespace dimsat::paddle
