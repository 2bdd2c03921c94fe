// Object detection.
#include "dialects/onnx/rules.h"

namespace dimsat::onnx {

void AddDetectionRules(RuleTable& table) {
  table.Add("NonMaxSuppression", [](Op& op) {
    const Shape boxes = op.ShapeOf(0, 3);
    const Shape scores = op.ShapeOf(1, 3);
    op.RequireSame(boxes, {scores[0], scores[2], 4}, "there is a box for each score");
    const std::optional<Dim> limit = op.Has(2) ? OnlyElement(op.Input(2)).dim() : 0;
    const Dim each = limit ? Min(Max(*limit, 0), scores[2]) : scores[2];
    op.Return(DType::kInt64, {op.Fresh(0, scores[0] * scores[1] * each), 3});
  });
  table.Add("RoiAlign", "[_, c, _, _], [r, 4], [r] -> [r, c, @output_height(1), @output_width(1)]");
  table.Add("MaxRoiPool", "[_, c, _, _], [r, 5] -> [r, c, @pooled_shape[0], @pooled_shape[1]]");
}

}  // namespace dimsat::onnx
