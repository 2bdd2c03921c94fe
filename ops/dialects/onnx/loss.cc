// Losses.
#include "dialects/onnx/rules.h"
#include "dialects/onnx_common/departures.h"

namespace dimsat::onnx {

void AddLossRules(RuleTable& table) {
  table.Add("NegativeLogLikelihoodLoss SoftmaxCrossEntropyLoss", [](Op& op) {
    const Shape scores = op.ShapeOfAtLeast(0, 2);
    const Shape each = LossShape(op, scores, op.ShapeOf(1, scores.rank() - 1));
    if (op.Has(2)) RequireInSpec(op, op.ShapeOf(2, 1)[0] == scores[1], "each class has a weight");
    op.Return(op.String("reduction", "mean") == "none" ? each : Shape());
    op.Set(1, scores);
  });
}

}  // namespace dimsat::onnx
