// Quantisation, packing, and arithmetic on quantised tensors. Their convolutions, pools and
// attention are with the float ones.
#include <bit>
#include <vector>

#include "onnx/other_rules.h"
#include "shapes/contraction.h"
#include "shapes/elementwise.h"
#include "shapes/layout.h"
#include "shapes/view.h"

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

void Quantize(Op& op) {
  RequireScaleFits(op);
  op.Return(op.Input(0).Like(OutputType(op, op.Has(2) ? op.Type(2) : DType::kUint8)));
}

void Dequantize(Op& op) {
  RequireScaleFits(op);
  op.Return(op.Input(0).Like(OutputType(op, op.Type(1))));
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

void PackCodes(Op& op) {
  const Shape& x = op.ShapeOf(0);
  const int64_t axis = op.Axis(op.Int("axis", -1), x.rank());
  const DType word = op.TypeAttribute("output_type", DType::kUint8);
  op.Return(word, x.With(axis, PackedLength(op, x[axis], word)));
}

void UnpackCodes(Op& op) {
  const Shape& x = op.ShapeOf(0);
  const int64_t axis = op.Axis(op.Int("axis", -1), x.rank());
  const Dim count = op.Integer(1);
  op.RequireAtMost(0, count, "the count is not negative");
  if (const Dim words = PackedLength(op, count, op.Type(0)); words.ok()) {
    op.RequireEqual(x[axis], words, "the words hold that many codes");
  }
  op.Return(DType::kUint8, x.With(axis, count));
}

// Operands `per_column` are the scale and the zero point of operand `b`.
Shape ProductOf(Op& op, int a, int b, std::initializer_list<int> per_column = {}, int bias = -1) {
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

// Weights with no elements stand for a projection that is left out.
void MultiplyByPacked(Op& op) {
  op.Apply("[...s, k], _* -> [...s, @N] where k == @K");
  if (!op.Input(1).ranked() || !op.Input(2).ranked() || op.Flag("weight_prepacked")) return;
  const Dim block = op.Positive("block_size");
  const Dim blocks = CeilDiv(op.Int("K"), block) * op.Int("N");
  const Dim bytes = op.ShapeOf(1).Product();
  op.Require(bytes == 0 || bytes == blocks * CeilDiv(block * op.Int("bits", 4), 8),
             "the weights fill each block of each column");
  op.Require(bytes == 0 || op.ShapeOf(2).Product() == blocks, "each block has a scale");
}

void QuantizedWhere(Op& op) {
  op.Return(Where(op, op.Input(0).Like(), op.Input(1).Like(), op.Input(4).Like()));
}

// The output's scale and zero point, then each part with its own two.
void QuantizedConcat(Op& op) {
  std::vector<Symbolic> parts;
  for (int i = 2; i == 2 || i < op.input_count(); i += 3) parts.push_back(op.Input(i).Like());
  op.Return(Concat(op, parts, op.Int("axis")));
}

// Indices out of range give zeros, so nothing is required of them.
void GatherAndDequantize(Op& op) {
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
}

}  // namespace

void RequirePerChannel(Op& op, std::initializer_list<int> operands, const Dim& channels) {
  for (const int i : operands) {
    if (!op.Has(i) || op.Input(i).shape().rank() != 1) continue;
    const Dim count = op.ShapeOf(i)[0];
    op.RequireRelation(count == 1 || count == channels, count, channels,
                       "the channels share a scale and a zero point, or each has its own");
  }
}

void AddQuantizedRules(RuleTable& table) {
  table.Add("QuantizeLinear com.microsoft.QuantizeLinear", Quantize);
  table.Add("DequantizeLinear com.microsoft.DequantizeLinear", Dequantize);
  table.Add("DynamicQuantizeLinear", "_ -> uint8 $0, float32[], uint8[]");
  table.Add("DequantizePacked", "[_] -> type(@output_dtype, float32)[...@shape]");
  table.Add("Pack", PackCodes);
  table.Add("Unpack", UnpackCodes);

  table.Add("MatMulInteger", [](Op& op) { op.Return(DType::kInt32, ProductOf(op, 0, 1, {3})); });
  table.Add("QLinearMatMul", [](Op& op) { op.Return(op.Type(7), ProductOf(op, 0, 3, {4, 5})); });
  table.Add("com.microsoft.MatMulIntegerToFloat",
            [](Op& op) { op.Return(op.Type(2), ProductOf(op, 0, 1, {5}, 6)); });
  table.Add("com.microsoft.DynamicQuantizeMatMul",
            [](Op& op) { op.Return(ProductOf(op, 0, 1, {3}, 4)); });
  table.Add("com.microsoft.QGemm", [](Op& op) {
    op.Return(op.Has(8) ? op.Type(8) : DType::kFloat32, FusedGemmShape(op, 0, 3, 6));
  });
  table.Add("com.microsoft.MatMulNBits", MultiplyByPacked);
  table.Add("com.microsoft.MatMulBnb4",
            "[...s, k], _, _ if @transB(1) != 0 -> [...s, @N] where k == @K"
            " | [...s, n], _, _ -> [...s, @K] where n == @N");
  table.Add("com.microsoft.GatherBlockQuantized", GatherAndDequantize);
  table.Add("com.microsoft.DynamicQuantizeLSTM",
            "[s, b, i], [d, i, 4*h], [d, h, 4*h], _* -> [s, d, b, h], [d, b, h], [d, b, h]");

  table.Add("com.microsoft.QLinearAdd com.microsoft.QLinearMul",
            [](Op& op) { op.Return(Binary(op, BinaryOp::kOpaque, op.Input(0), op.Input(3))); });
  table.Add("com.microsoft.QLinearWhere", QuantizedWhere);
  table.Add("com.microsoft.QLinearConcat", QuantizedConcat);
  table.Add("com.microsoft.QLinearReduceMean", [](Op& op) {
    const Shape& x = op.ShapeOf(0);
    const std::vector<int64_t> axes = op.Ints("axes");
    op.Return(
        ReduceShape(op, x, axes.empty() ? AllAxes(x.rank()) : axes, op.Flag("keepdims", true)));
  });
  table.Add(
      "com.microsoft.QLinearLeakyRelu com.microsoft.QLinearSigmoid com.microsoft.QLinearSoftmax "
      "com.microsoft.QOrderedGelu com.microsoft.QOrderedLayerNormalization com.microsoft.QMoE",
      LikeInput);
  table.Add("com.microsoft.QOrderedMatMul", [](Op& op) { op.Return(ProductOf(op, 0, 2)); });
  table.Add("com.microsoft.QuantizeWithOrder", "_, _ -> int8 $0");
  table.Add("com.microsoft.DequantizeWithOrder", "_, _ -> type(@to) $0");
}

}  // namespace dimsat::onnx
