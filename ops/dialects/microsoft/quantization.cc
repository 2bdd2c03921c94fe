// Arithmetic on quantised tensors.
#include "dialects/common/operands.h"
#include "dialects/microsoft/rules.h"
#include "dialects/onnx_common/departures.h"
#include "dimsat/shapes/contraction.h"
#include "dimsat/shapes/elementwise.h"
#include "dimsat/shapes/layout.h"

namespace dimsat::onnx::microsoft {
namespace {

Shape ReducedByAttributes(Op& op) {
  const Shape& x = op.ShapeOf(0);
  const std::vector<int64_t> axes = op.Ints("axes");
  return ReduceShape(op, x, axes.empty() ? AllAxes(x.rank()) : axes, op.Flag("keepdims", true));
}

}  // namespace

void AddQuantizationRules(RuleTable& table) {
  // Indices out of range give zeros, so nothing is required of them.
  table.Add("GatherBlockQuantized", [](Op& op) {
    Shape data = op.ShapeOfAtLeast(0, 1);
    if (op.Type(0) == DType::kUnknown) op.GiveUp();
    if (op.Type(0) == DType::kUint8) data.Set(-1, data[-1] * FloorDiv(8, op.Positive("bits", 4)));
    const int64_t axis = op.Axis(op.Int("gather_axis", 0), data.rank());
    if (const int64_t block = op.Int("block_size", 128);
        IsInteger(op.Type(0)) && block > 0 && op.Input(2).ranked()) {
      const int64_t along = op.Axis(op.Int("quantize_axis", 1), data.rank());
      op.RequireSame(op.ShapeOf(2), data.With(along, CeilDiv(data[along], block)),
                     "each block has a scale");
    }
    op.Return(op.Type(2), data.Slice(0, axis) + op.ShapeOf(1) + data.From(axis + 1));
  });
  table.Add("GatherPacked", "[_, _], [...s] -> type(@output_dtype, bfloat16)[...s, @K]");
  table.Add("QLinearAdd QLinearMul",
            [](Op& op) { op.Return(Binary(op, BinaryOp::kOpaque, op.Input(0), op.Input(3))); });
  table.Add("QLinearWhere", [](Op& op) {
    op.Return(Where(op, op.Input(0).Like(), op.Input(1).Like(), op.Input(4).Like()));
  });
  // The output's scale and zero point, then each part with its own two.
  table.Add("QLinearConcat", [](Op& op) {
    std::vector<Symbolic> parts;
    for (int i = 2; i == 2 || i < op.input_count(); i += 3) parts.push_back(op.Input(i).Like());
    op.Return(ConcatParts(op, parts, op.Int("axis")));
  });
  table.Add("QLinearReduceMean", [](Op& op) { op.Return(ReducedByAttributes(op)); });
  table.Add("ReduceSumInteger", [](Op& op) {
    if (op.Type(0) == DType::kUnknown) return op.Return(DType::kUnknown, ReducedByAttributes(op));
    op.Return(IsUnsigned(op.Type(0)) ? DType::kUint32 : DType::kInt32, ReducedByAttributes(op));
  });
  table.Add("MulInteger", "[~...s], _, [~...s], _ -> int32[...s]");
  table.Add(
      "QLinearLeakyRelu QLinearSigmoid QLinearSoftmax "
      "QOrderedGelu QOrderedLayerNormalization QMoE",
      LikeInput);
  table.Add("QuantizeWithOrder", "_, _ -> int8 $0");
  table.Add("DequantizeWithOrder", "_, _ -> type(@to) $0");
  // Bytes in a provider's own format, then the shape and the strides.
  table.Add("QuantizeBFP", [](Op& op) {
    const Symbolic shape = ShapeVector(op, DType::kInt64);
    op.SetAll({Symbolic::Tensor(DType::kUint8, {op.Unknown()}), shape, shape.Like()});
  });
  table.Add("DequantizeBFP", "[_], [r], [r] -> type(@dtype, float32)[...$1]");
}

}  // namespace dimsat::onnx::microsoft
