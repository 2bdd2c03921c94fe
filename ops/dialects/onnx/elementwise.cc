// Ops that keep or broadcast their operands' shapes. Arithmetic on sizes is followed.
#include <cmath>

#include "dialects/common/operands.h"
#include "dialects/onnx/rules.h"
#include "dialects/onnx_common/departures.h"
#include "dimsat/shapes/small.h"

namespace dimsat::onnx {
namespace {

template <BinaryOp Kind>
void VariadicRule(Op& op) {
  if (op.input_count() == 1) return PassThrough(op);
  for (int i = 1; op.opset() < 8 && i < op.input_count(); ++i) {
    if (!op.Input(0).ranked() || !op.Input(i).ranked()) continue;
    op.RequireSame(op.ShapeOf(0), op.ShapeOf(i), "the shapes agree, as they must before opset 8");
  }
  Symbolic result = Binary(op, Kind, op.Input(0), op.Input(1));
  for (int i = 2; i < op.input_count(); ++i) result = Binary(op, Kind, result, op.Input(i));
  op.Return(std::move(result));
}

void ApplyBinary(Op& op, BinaryOp kind) {
  op.Check(op.input_count() == 2, "it has two operands");
  // Before opset 7, the second operand was aligned by an attribute, and never grew the result.
  if (op.Flag("broadcast")) {
    return op.Return(op.Input(0).Like(kind >= BinaryOp::kEqual ? DType::kBool : op.Type(0)));
  }
  if (kind >= BinaryOp::kDiv && kind <= BinaryOp::kTruncMod && IsInteger(op.Type(1))) {
    for (const Element& divisor : op.Input(1).elements()) {
      const Predicate zero = divisor.dim().value_or(1) == 0;
      if (zero.IsFalse() || !op.Input(0).ranked()) continue;
      RequireInOnnxRuntime(op, IsEmpty(op, op.Input(0).shape()) || !zero, "no divisor is 0");
    }
  }
  op.Return(Binary(op, kind, op.Input(0), op.Input(1)));
}

template <BinaryOp Kind>
void CheckedBinaryRule(Op& op) {
  ApplyBinary(op, Kind);
}

}  // namespace

void AddElementwiseRules(RuleTable& table) {
  using enum BinaryOp;
  table.Add("Identity", PassThrough);
  table.Add("Cast", [](Op& op) { op.Return(CastResult(op, op.Input(0), op.TypeAttribute("to"))); });
  table.Add("CastLike",
            [](Op& op) { op.Return(CastResult(op, op.Input(0), op.Input(1).dtype())); });
  table.Add("BitCast", "_ -> type(@to) $0");

  table.Add(
      "Acos Acosh Asin Asinh Atan Atanh BitwiseNot Celu Cos Cosh Elu Erf Exp Expm1 Gelu "
      "HardSigmoid HardSwish LRN LeakyRelu Log Log1p MeanVarianceNormalization Mish Selu Shrink "
      "Sigmoid Sin Sinh Softplus Softsign Swish Tan Tanh ThresholdedRelu",
      LikeInput);
  table.Add("Hardmax LogSoftmax Softmax", [](Op& op) {
    RequireAxisUnlessEmpty(op, op.Int("axis", op.opset() < 13 ? 1 : -1));
    LikeInput(op);
  });
  table.Add("CumProd CumSum LogCumSumExp", [](Op& op) {
    RequireRankWithin(op, 0, 1, kMaxRank);
    RequireOneElement(op, 1);
    const std::optional<int64_t> axis = op.Constant(1);
    if (axis) RequireAxisUnlessEmpty(op, *axis);
    const Symbolic& x = op.Input(0);
    if (!axis || x.elements().empty()) return LikeInput(op);
    op.Return(Accumulate(op, op.node().op == "CumSum" ? kAdd : kMul, x,
                         op.Axis(*axis, x.shape().rank()), op.Flag("exclusive"),
                         op.Flag("reverse")));
  });
  table.Add("IsNaN", [](Op& op) { op.Return(op.Input(0).Like(DType::kBool)); });
  table.Add("IsInf RegexFullMatch", "_ -> bool $0");
  table.Add("Dropout", "_ if opset() < 10 -> $0, $0 | _* -> $0, bool $0");
  table.Add("Trilu", [](Op& op) {
    RequireRankWithin(op, 0, 2, kMaxRank);
    RequireOneElement(op, 1);
    const Dim k = op.Has(1) ? OnlyElement(op.Input(1)).AsDim() : 0;
    op.Return(Triangle(op, op.Input(0), k, op.Flag("upper", true)));
  });
  table.Add("Abs", UnaryRule<UnaryOp::kAbs>);
  table.Add("Ceil", UnaryRule<UnaryOp::kCeil>);
  table.Add("Floor", UnaryRule<UnaryOp::kFloor>);
  table.Add("Neg", UnaryRule<UnaryOp::kNeg>);
  table.Add("Not", UnaryRule<UnaryOp::kNot>);
  table.Add("Reciprocal", UnaryRule<UnaryOp::kReciprocal>);
  table.Add("Relu", UnaryRule<UnaryOp::kRelu>);
  table.Add("Sign", UnaryRule<UnaryOp::kSign>);
  table.Add("Sqrt", UnaryRule<UnaryOp::kSqrt>);
  table.Add("Round", UnaryRule<UnaryOp::kRound>);
  table.Add("Clip", [](Op& op) {
    for (const int i : {1, 2}) RequireOneElement(op, i);
    const Symbolic& x = op.Input(0);
    if (x.elements().empty() && !x.extremes()) return op.Return(x.Like());
    Symbolic result = x;
    for (const int i : {1, 2}) {
      const std::optional<double> attribute = op.node().Float(i == 1 ? "min" : "max");
      if (!op.Has(i) && !attribute) continue;
      const Element limit = attribute ? ElementOf(x.dtype(), *attribute) : OnlyElement(op.Input(i));
      result = Binary(op, i == 1 ? BinaryOp::kMax : BinaryOp::kMin, result,
                      Symbolic::Scalar(x.dtype(), limit));
    }
    op.Return(std::move(result));
  });

  table.Add("Add", CheckedBinaryRule<kAdd>);
  table.Add("Sub", CheckedBinaryRule<kSub>);
  table.Add("Mul", CheckedBinaryRule<kMul>);
  table.Add("Div", CheckedBinaryRule<kDiv>);
  table.Add("Pow", CheckedBinaryRule<kPow>);
  table.Add("Mod", [](Op& op) { ApplyBinary(op, op.Flag("fmod") ? kTruncMod : kMod); });
  table.Add("Equal", CheckedBinaryRule<kEqual>);
  table.Add("Less", CheckedBinaryRule<kLess>);
  table.Add("LessOrEqual", CheckedBinaryRule<kLessEqual>);
  table.Add("Greater", CheckedBinaryRule<kGreater>);
  table.Add("GreaterOrEqual", CheckedBinaryRule<kGreaterEqual>);
  table.Add("And", CheckedBinaryRule<kAnd>);
  table.Add("Or", CheckedBinaryRule<kOr>);
  table.Add("Xor", CheckedBinaryRule<kXor>);
  table.Add("BitShift BitwiseAnd BitwiseOr BitwiseXor StringConcat", BinaryRule<kOpaque>);
  table.Add("PRelu", [](Op& op) { op.Return(PReluResult(op)); });
  table.Add("GeGLU SwiGLU", "[...s], [...s] -> [...s]");
  table.Add("Min", VariadicRule<kMin>);
  table.Add("Max", VariadicRule<kMax>);
  table.Add("Sum", VariadicRule<kAdd>);
  table.Add("Mean", VariadicRule<kOpaque>);
  table.Add("Where", [](Op& op) { op.Return(Where(op, op.Input(0), op.Input(1), op.Input(2))); });
}

}  // namespace dimsat::onnx
