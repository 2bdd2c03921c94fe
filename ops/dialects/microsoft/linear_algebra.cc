// Fused products, of float and of quantised matrices.
#include "dialects/microsoft/rules.h"
#include "dialects/onnx_common/operands.h"
#include "dimsat/shapes/contraction.h"

namespace dimsat::onnx::microsoft {
namespace {

void TransposingMatMul(Op& op) {
  // With transBatch, the rows come before the batch axes.
  const auto factor = [&op](int i, std::string_view transposed, std::string_view batch_inside) {
    const Shape& x = op.ShapeOf(i);
    const bool moves = op.Flag(batch_inside) && x.rank() >= 2;
    return Transposed(moves ? x.From(1).Inserting(-2, x[0]) : x, op.Flag(transposed));
  };
  const Shape a = factor(0, "transA", "transBatchA");
  op.Return(MatMul(op, a, factor(1, "transB", "transBatchB")));
}

Shape FusedGemmShape(Op& op, int b, int addend) {
  const Shape a = op.ShapeOf(0, 2);
  return GemmShape(op, a, op.ShapeOf(b, 2), addend);
}

}  // namespace

void AddLinearAlgebraRules(RuleTable& table) {
  table.Add(
      "FusedMatMul FusedMatMulActivation TransposeMatMul "
      "GemmFastGelu",
      TransposingMatMul);
  table.Add("FusedGemm", [](Op& op) { op.Return(FusedGemmShape(op, 1, 2)); });
  table.Add("GemmFloat8", [](Op& op) {
    op.Return(op.TypeAttribute("dtype", DType::kFloat32), FusedGemmShape(op, 1, 2));
  });
  table.Add("Inverse", "[..., n, n] -> $0");
  table.Add("CDist", "[m, k], [n, k] -> [m, n]");

  table.Add("MatMulIntegerToFloat",
            [](Op& op) { op.Return(op.Type(2), QuantizedProduct(op, 0, 1, {5}, 6)); });
  table.Add("DynamicQuantizeMatMul", [](Op& op) { op.Return(QuantizedProduct(op, 0, 1, {3}, 4)); });
  table.Add("QGemm", [](Op& op) {
    op.Return(op.Has(8) ? op.Type(8) : DType::kFloat32, FusedGemmShape(op, 3, 6));
  });
  table.Add("QOrderedMatMul", [](Op& op) { op.Return(QuantizedProduct(op, 0, 2)); });
  // Weights with no elements stand for a projection that is left out.
  table.Add("MatMulNBits", [](Op& op) {
    op.Apply("[...s, k], _* -> [...s, @N] where k == @K");
    if (!op.Input(1).ranked() || !op.Input(2).ranked() || op.Flag("weight_prepacked")) return;
    const Dim block = op.Positive("block_size");
    const Dim blocks = CeilDiv(op.Int("K"), block) * op.Int("N");
    const Dim bytes = op.ShapeOf(1).Product();
    op.Require(bytes == 0 || bytes == blocks * CeilDiv(block * op.Int("bits", 4), 8),
               "the weights fill each block of each column");
    op.Require(bytes == 0 || op.ShapeOf(2).Product() == blocks, "each block has a scale");
  });
  table.Add("MatMulBnb4",
            "[...s, k], _, _ if @transB(1) != 0 -> [...s, @N] where k == @K"
            " | [...s, n], _, _ -> [...s, @K] where n == @N");
}

}  // namespace dimsat::onnx::microsoft
