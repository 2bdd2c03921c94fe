// Fused normalisations.
#include "dialects/microsoft/rules.h"
#include "dialects/onnx_common/operands.h"
#include "dimsat/shapes/indexing.h"

namespace dimsat::onnx::microsoft {
namespace {

// Operand `positions` is absent if they are 0, 1, 2, ...
void EmbedAndNormalize(Op& op, DType dtype, int positions) {
  const Shape ids = op.ShapeOf(0, 2);
  const Shape table = op.ShapeOf(3, 2);
  const Dim hidden = op.RequireEqual(op.ShapeOf(2, 2)[1], table[1], "the embeddings have one size");
  for (const int same : {1, 7}) {
    if (op.Has(same))
      op.RequireSame(op.ShapeOf(same, 2), ids, "each token has a segment and a mask");
  }
  if (op.Has(positions)) {
    RequireInRange(op, op.Input(positions), table[0]);
  } else {
    op.RequireAtMost(ids[1], table[0], "each position has an embedding");
  }
  op.Return(dtype, ids + Shape{hidden});
  op.Set(1, DType::kInt32, {ids[0]});
  op.Set(2, dtype, ids + Shape{hidden});
}

}  // namespace

void AddReductionRules(RuleTable& table) {
  table.Add("BranchwiseRMSNorm GatedRMSNorm GroupNorm", LikeInput);
  table.Add("SkipGroupNorm", "_* -> $0, $0");
  table.Add("SkipLayerNormalization SkipSimplifiedLayerNormalization", [](Op& op) {
    const Shape& x = op.ShapeOfAtLeast(0, 2);
    op.RequireEqual(x[-1], op.ShapeOf(2, 1)[0], "gamma has the hidden size");
    if (op.Input(1).ranked()) {
      const Shape& skip = op.ShapeOfAtLeast(1, 2);
      op.RequireSame(skip.From(-2), x.From(-2),
                     "the skip connection has the input's last two axes");
    }
    SetNormResults(op, op.Type(0), -1, 2);
    op.Set(3, x);
  });
  table.Add("EmbedLayerNormalization", [](Op& op) { EmbedAndNormalize(op, op.Type(2), 8); });
  table.Add("QEmbedLayerNormalization",
            [](Op& op) { EmbedAndNormalize(op, DType::kFloat32, op.input_count()); });
}

}  // namespace dimsat::onnx::microsoft
