// What onnxruntime's optimisers make of several standard ops, apart from attention.
#include "onnx/departures/departures.h"
#include "onnx/other_rules.h"
#include "shapes/contraction.h"
#include "shapes/control_flow.h"
#include "shapes/elementwise.h"
#include "shapes/indexing.h"
#include "shapes/layout.h"

namespace dimsat::onnx {
namespace {

// With `batch_inside`, the rows come before the batch axes.
Shape ArrangeFactor(Shape x, bool transposed, bool batch_inside) {
  if (x.rank() < 2) return x;
  if (batch_inside) x = x.From(1).Inserting(-2, x[0]);
  return transposed ? x.Without(-1).Inserting(-2, x[-1]) : x;
}

void TransposingMatMul(Op& op) {
  const Shape a = ArrangeFactor(op.ShapeOf(0), op.Flag("transA"), op.Flag("transBatchA"));
  const Shape b = ArrangeFactor(op.ShapeOf(1), op.Flag("transB"), op.Flag("transBatchB"));
  op.Return(MatMul(op, a, b));
}

// A norm over the axes from `axis` on, with what it saves for training.
void SetNormResults(Op& op, DType dtype, int64_t axis, int saved) {
  const Shape& x = op.ShapeOfAtLeast(0, 1);
  axis = op.Axis(axis, x.rank());
  RequireFilled(op, x.From(axis));
  Shape statistics = x;
  for (int64_t i = axis; i < x.rank(); ++i) statistics.Set(i, 1);
  op.Return(dtype, x);
  for (int i = 1; i <= saved; ++i) {
    op.Set(i, op.TypeAttribute("stash_type", DType::kFloat32), statistics);
  }
}

void SkipNorm(Op& op) {
  const Shape& x = op.ShapeOfAtLeast(0, 2);
  op.RequireEqual(x[-1], op.ShapeOf(2, 1)[0], "gamma has the hidden size");
  if (op.Input(1).ranked()) {
    const Shape& skip = op.ShapeOfAtLeast(1, 2);
    op.RequireSame(skip.From(-2), x.From(-2), "the skip connection has the input's last two axes");
  }
  SetNormResults(op, op.Type(0), -1, 2);
  op.Set(3, x);
}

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

// Operands 1 and 4 are max_length and num_return_sequences. The optional scores of each step keep
// their declarations.
void SearchBeams(Op& op) {
  const Shape beams = Shape{op.ShapeOfAtLeast(0, 2)[0]} + op.Sizes(4);
  op.Return(DType::kInt32, beams + op.Sizes(1));
  op.Set(1, op.Has(5) ? op.Type(5) : op.Declared(1).dtype, beams);
}

void PadAllAxes(Op& op) {
  Shape x = op.ShapeOf(0);
  const Shape pads = op.Integers(1);
  op.Check(pads.rank() == 2 * x.rank(), "each axis has two pads");
  for (int64_t i = 0; i < x.rank(); ++i) x.Set(i, PadExtent(op, x[i], pads[i], pads[x.rank() + i]));
  op.Return(x);
}

void RangeWithDefaultStep(Op& op) {
  const Element step = op.Has(2) ? OnlyElement(op.Input(2)) : ElementOf(op.Type(0), 1);
  op.Return(Arange(op, op.Type(0), OnlyElement(op.Input(0)), OnlyElement(op.Input(1)), step));
}

}  // namespace

Shape FusedGemmShape(Op& op, int a, int b, int addend) {
  const Shape left = ArrangeFactor(op.ShapeOf(a, 2), op.Flag("transA"), false);
  const Shape product = MatMul(op, left, ArrangeFactor(op.ShapeOf(b, 2), op.Flag("transB"), false));
  if (op.Has(addend) && op.Input(addend).ranked()) {
    RequireBroadcastsTo(op, op.ShapeOf(addend), product);
  }
  return product;
}

void AddFusedRules(RuleTable& table) {
  table.Add(
      "com.microsoft.Gelu com.microsoft.QuickGelu com.microsoft.BiasSoftmax com.microsoft.BiasAdd "
      "com.microsoft.GroupNorm com.microsoft.MoE",
      LikeInput);
  table.Add("com.microsoft.BiasGelu com.microsoft.FastGelu", "[..., d], [d] -> $0 | _ -> $0");
  table.Add("com.microsoft.BiasSplitGelu", "[...s, 2*d], [2*d] -> [...s, d]");
  table.Add("com.microsoft.BiasDropout", "_* -> $0, bool $0");
  table.Add(
      "com.microsoft.BranchwiseRMSNorm com.microsoft.GatedAdd com.microsoft.GatedRMSNorm "
      "com.microsoft.HyperConnectionPostMix com.microsoft.ScaledSiLU",
      LikeInput);
  table.Add("com.microsoft.SkipGroupNorm", "_* -> $0, $0");

  // onnxruntime puts this one in the default domain.
  table.Add("SimplifiedLayerNormalization",
            [](Op& op) { SetNormResults(op, op.Type(1), op.Int("axis", -1), 1); });
  table.Add("com.microsoft.SkipLayerNormalization com.microsoft.SkipSimplifiedLayerNormalization",
            SkipNorm);
  table.Add("com.microsoft.EmbedLayerNormalization",
            [](Op& op) { EmbedAndNormalize(op, op.Type(2), 8); });
  table.Add("com.microsoft.QEmbedLayerNormalization",
            [](Op& op) { EmbedAndNormalize(op, DType::kFloat32, op.input_count()); });

  table.Add(
      "com.microsoft.FusedMatMul com.microsoft.FusedMatMulActivation com.microsoft.TransposeMatMul "
      "com.microsoft.GemmFastGelu",
      TransposingMatMul);
  table.Add("com.microsoft.FusedGemm", [](Op& op) { op.Return(FusedGemmShape(op, 0, 1, 2)); });
  table.Add("com.microsoft.GemmFloat8", [](Op& op) {
    op.Return(op.TypeAttribute("dtype", DType::kFloat32), FusedGemmShape(op, 0, 1, 2));
  });
  table.Add("com.microsoft.Inverse", "[..., n, n] -> $0");
  table.Add("com.microsoft.CDist", "[m, k], [n, k] -> [m, n]");

  // From before the standard had these.
  table.Add("com.microsoft.GatherND",
            [](Op& op) { op.Return(GatherNd(op, op.Input(0), op.Input(1), 0)); });
  table.Add("com.microsoft.Pad", PadAllAxes);
  table.Add("com.microsoft.Range", RangeWithDefaultStep);
  table.Add("com.microsoft.Unique", "[n] -> [r], int64[n], int64[r] where min(n, 1) <= r <= n");

  table.Add("com.microsoft.BeamSearch com.microsoft.WhisperBeamSearch", SearchBeams);
  table.Add("com.microsoft.GreedySearch com.microsoft.Sampling", "[b, _], _* -> int32[b, ...$1]");
  table.Add("com.microsoft.NGramRepeatBlock", "[b, _], [b, _] -> $1");
}

}  // namespace dimsat::onnx
