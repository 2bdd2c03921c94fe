// Fused products, of float and of quantised matrices, and Fourier transforms.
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
  // A sparse input has no shape.
  table.Add("SparseToDenseMatMul", [](Op& op) {
    const Shape a = op.Input(0).ranked() ? op.ShapeOf(0, 2) : Shape{NoDim(), NoDim()};
    const Shape rows = Transposed(a, op.Flag("transA"));
    const Shape columns = Transposed(op.ShapeOf(1, 2), op.Flag("transB"));
    op.RequireEqual(rows[1], columns[0], "the inner dimensions agree");
    op.Return(op.Type(1), {rows[0], columns[1]});
  });
  table.Add("RouterGateUpProj",
            "[...s, k], [k, @router_size + 2*d] -> [...s, @router_size], [...s, d]");
  table.Add("MoEGroupRouter",
            "[...s, n, e], [e] -> [t, e], float32[t, e], float32[t, e] where t = numel(s) * n"
            " | [t, k], [e], [e, k] -> [t, e], float32[t, e], float32[t, e]");
  table.Add("Rfft", "[...s, n] if @onesided(1) != 0 -> [...s, n // 2 + 1, 2] | _ -> _");
  // The schema gives an even length, and CUDA's kernel has given one more.
  table.Add("Irfft", [](Op& op) {
    if (!op.Flag("onesided", true)) op.GiveUp();
    const Shape x = op.ShapeOfAtLeast(0, 2).Without(-1);
    op.Return(x.With(-1, op.Unknown(Max(x[-1] * 2 - 2, 0), Max(x[-1] * 2 - 1, 0))));
  });

  table.Add("MatMulIntegerToFloat",
            [](Op& op) { op.Return(op.Type(2), QuantizedProduct(op, 0, 1, {5}, 6)); });
  table.Add("MatMulInteger16", [](Op& op) {
    const bool is_unsigned = IsUnsigned(op.Type(0)) && IsUnsigned(op.Type(1));
    op.Return(is_unsigned ? DType::kUint32 : DType::kInt32, QuantizedProduct(op, 0, 1));
  });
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
  table.Add("MatMulNBitsMlp MatMulNBitsQLoRA MatMulPacked",
            "[...s, k], _* -> [...s, @N], $0 where k == @K");
  table.Add("MatMulNBitsQkv",
            "[...s, k], _* -> [...s, @Nq], [...s, @Nkv], [...s, @Nkv], $0 where k == @K");
  table.Add("MatMulBlockQuantizedFp4Weight", "[...s, 2*k], [n, k], _* -> [...s, n]");
  table.Add("MatMulBlockQuantizedFp8Weight", "[...s, k], [n, k], _* -> [...s, n]");
  // Operand 2 holds the shape of the weights.
  table.Add("MatMulFpQ4", [](Op& op) {
    const Shape& a = op.ShapeOf(0);
    op.Return(MatMul(op, a, op.Sizes(2)));
  });
  table.Add("MatMulBnb4",
            "[...s, k], _, _ if @transB(1) != 0 -> [...s, @N] where k == @K"
            " | [...s, n], _, _ -> [...s, @K] where n == @N");
}

}  // namespace dimsat::onnx::microsoft
