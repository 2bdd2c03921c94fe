// Quantisation, packing, and products of quantised matrices.
#include <bit>

#include "dialects/onnx/rules.h"
#include "dialects/onnx_common/operands.h"

namespace dimsat::onnx {
namespace {

// The scale, operand 1, is for the whole tensor, for each index of an axis, or for each block.
void RequireScaleFits(Op& op) {
  if (!op.Input(0).ranked() || !op.Input(1).ranked()) return;
  const Shape& x = op.ShapeOf(0);
  const Shape& scale = op.ShapeOf(1);
  if (!op.Proves(scale.Product() > 1)) return;
  const int64_t axis = op.Axis(op.Int("axis", 1), x.rank());
  if (const int64_t block = op.Int("block_size", 0); block > 0) {
    op.RequireSame(scale, x.With(axis, CeilDiv(x[axis], block)), "each block has a scale");
  } else {
    op.RequireSame(scale, {x[axis]}, "each index of the axis has a scale");
  }
}

// output_dtype is 0 if it is not given.
DType OutputType(Op& op, DType fallback) {
  return op.Int("output_dtype", 0) == 0 ? fallback : op.TypeAttribute("output_dtype");
}

// The words of type `word` that hold `count` codes.
Dim PackedLength(Op& op, const Dim& count, DType word) {
  if (word == DType::kUnknown) return NoDim();
  if (op.node().Int("bits")) return CeilDiv(count * op.Positive("bits"), BitWidth(word));
  const int64_t radix = op.Positive("radix");
  const int64_t group = op.Positive("group_size");
  int64_t combinations = 1;
  for (int64_t i = 0; i < group; ++i) {
    const bool fits = radix > 1 && !__builtin_mul_overflow(combinations, radix, &combinations);
    if (!op.Check(fits, "radix is at least 2 and a group fits 63 bits")) return NoDim();
  }
  const auto group_bits = std::bit_width(static_cast<uint64_t>(combinations - 1));
  return CeilDiv(CeilDiv(count, group) * group_bits, BitWidth(word));
}

}  // namespace

void AddQuantizationRules(RuleTable& table) {
  table.Add("QuantizeLinear", [](Op& op) {
    RequireScaleFits(op);
    op.Return(op.Input(0).Like(OutputType(op, op.Has(2) ? op.Type(2) : DType::kUint8)));
  });
  table.Add("DequantizeLinear", [](Op& op) {
    RequireScaleFits(op);
    op.Return(op.Input(0).Like(OutputType(op, op.Type(1))));
  });
  table.Add("DynamicQuantizeLinear", "_ -> uint8 $0, float32[], uint8[]");
  table.Add("DequantizePacked", "[_] -> type(@output_dtype, float32)[...@shape]");
  table.Add("Pack", [](Op& op) {
    const Shape& x = op.ShapeOf(0);
    const int64_t axis = op.Axis(op.Int("axis", -1), x.rank());
    const DType word = op.TypeAttribute("output_type", DType::kUint8);
    op.Return(word, x.With(axis, PackedLength(op, x[axis], word)));
  });
  table.Add("Unpack", [](Op& op) {
    const Shape& x = op.ShapeOf(0);
    const int64_t axis = op.Axis(op.Int("axis", -1), x.rank());
    const Dim count = op.Integer(1);
    op.RequireAtMost(0, count, "the count is not negative");
    if (const Dim words = PackedLength(op, count, op.Type(0)); words.ok()) {
      op.RequireEqual(x[axis], words, "the words hold that many codes");
    }
    op.Return(DType::kUint8, x.With(axis, count));
  });
  table.Add("MatMulInteger",
            [](Op& op) { op.Return(DType::kInt32, QuantizedProduct(op, 0, 1, {3})); });
  table.Add("QLinearMatMul",
            [](Op& op) { op.Return(op.Type(7), QuantizedProduct(op, 0, 3, {4, 5})); });
}

}  // namespace dimsat::onnx
