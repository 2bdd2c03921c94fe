#include "dialects/onnx_common/operands.h"

#include "dialects/common/operands.h"
#include "dialects/onnx_common/departures.h"
#include "dimsat/shapes/broadcast.h"
#include "dimsat/shapes/contraction.h"

namespace dimsat::onnx {

std::vector<Element> ListArgument(Op& op, int operand, std::string_view attribute) {
  if (op.Has(operand)) return op.Elements(operand);
  const Shape integers(op.Ints(attribute));
  return {integers.begin(), integers.end()};
}

std::optional<std::vector<int64_t>> AxesArgument(Op& op, int operand) {
  return op.Has(operand) ? op.Constants(operand) : op.Ints("axes");
}

Shape GemmShape(Op& op, const Shape& a, const Shape& b, int addend) {
  Shape product = MatMul(op, Transposed(a, op.Flag("transA")), Transposed(b, op.Flag("transB")));
  if (op.Has(addend)) RequireBroadcastsTo(op, op.Input(addend).shape(), product);
  return product;
}

void SetStatistics(Op& op, int64_t axis, int count) {
  for (int i = 1; i <= count && i < op.output_count(); ++i) {
    op.Set(i, op.TypeAttribute("stash_type", DType::kFloat32), WithOnes(op.ShapeOf(0), axis));
  }
}

void SetNormResults(Op& op, DType dtype, int64_t axis, int saved) {
  const Shape& x = op.ShapeOfAtLeast(0, 1);
  axis = op.Axis(axis, x.rank());
  RequireFilled(op, x.From(axis));
  op.Return(dtype, x);
  SetStatistics(op, axis, saved);
}

void RequirePerChannel(Op& op, std::initializer_list<int> operands, const Dim& channels) {
  for (const int i : operands) {
    if (!op.Has(i) || op.Input(i).shape().rank() != 1) continue;
    const Dim count = op.ShapeOf(i)[0];
    op.RequireRelation(count == 1 || count == channels, count, channels,
                       "the channels share a scale and a zero point, or each has its own");
  }
}

Shape QuantizedProduct(Op& op, int a, int b, std::initializer_list<int> per_column, int bias) {
  const Shape product = MatMul(op, op.ShapeOf(a), op.ShapeOf(b));
  if (op.ShapeOf(b).rank() != 2) return product;
  RequirePerChannel(op, per_column, product[-1]);
  if (bias >= 0 && op.Has(bias) && op.Input(bias).ranked()) {
    const Dim count = op.ShapeOf(bias).Product();
    op.RequireRelation(count == product[-1] || IsEmpty(op, product), count, product[-1],
                       "each column has a bias");
  }
  return product;
}

}  // namespace dimsat::onnx
