// Fused normalisations and reductions.
#include "dialects/microsoft/rules.h"
#include "dialects/onnx_common/departures.h"
#include "dialects/onnx_common/operands.h"
#include "dimsat/shapes/indexing.h"
#include "dimsat/shapes/layout.h"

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

// The streams are [..., branches, hidden], or have those two axes merged.
void MixStreams(Op& op) {
  const bool merged = op.Int("num_branches", 0) != 0;
  const Shape& x = op.ShapeOfAtLeast(0, merged ? 1 : 2);
  const Shape leading = x.Slice(0, merged ? -1 : -2);
  RequireFilled(op, x.From(leading.rank()));
  op.RequireSame(op.Input(1).ranked() ? op.ShapeOf(1).Slice(0, leading.rank()) : leading, leading,
                 "each token has its gates");
  op.Return(leading + Shape{DivideExactly(op, x[-1], merged ? op.Positive("num_branches") : 1,
                                          "the branches share the last axis evenly")});
}

// A slice of the last axis of [batch, length, heads, size] is normalised and then turned.
void NormalizeAndRotate(Op& op) {
  const Shape x = op.ShapeOf(0, 4).With(3, op.ShapeOf(1, 1)[0]);
  const Shape tokens = op.Flag("flatten_batch") ? Shape{1, x[0] * x[1]} : x.Slice(0, 2);
  op.Return(op.Flag("output_fp16") ? DType::kFloat16 : DType::kBfloat16,
            tokens + Shape{x[2] * x[3]});
  op.Set(1, DType::kFloat32, x);
}

}  // namespace

void AddReductionRules(RuleTable& table) {
  table.Add("BranchwiseRMSNorm GatedRMSNorm GroupNorm", LikeInput);
  table.Add("RMSNormRotary", NormalizeAndRotate);
  table.Add("HyperConnectionPreMix", MixStreams);
  table.Add("HyperConnectionLowRankMix",
            "[...s, @num_branches * h], _* -> [...s, h], [...s, @num_branches], $0");
  table.Add("IsAllFinite", "_* -> bool[]");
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
