// Constants, element-wise ops, reductions, products and recurrent layers.
#include <algorithm>

#include "onnx/core_rules.h"
#include "onnx/departures/departures.h"
#include "shapes/contraction.h"
#include "shapes/control_flow.h"
#include "shapes/elementwise.h"
#include "shapes/layout.h"
#include "shapes/view.h"

namespace dimsat::onnx {
namespace {

void ConstantRule(Op& op) {
  const Node& node = op.node();
  for (const std::string_view name : {"value", "sparse_value"}) {
    const Constant* tensor = node.Tensor(name);
    if (tensor == nullptr) continue;
    std::string problem;
    op.Return(FromConstant(*tensor, &problem));
    if (!problem.empty()) op.Warn(problem);
    return;
  }
  if (const auto integer = node.Int("value_int")) {
    op.Return(Symbolic::Scalar(DType::kInt64, Dim(*integer)));
  } else if (const auto integers = node.Ints("value_ints")) {
    op.Return(Symbolic::Vector(DType::kInt64, Shape(*integers)));
  } else if (const auto number = node.Float("value_float")) {
    op.Return(Symbolic::Scalar(DType::kFloat32, Element::Float(*number)));
  } else if (const auto numbers = node.Floats("value_floats")) {
    std::vector<Element> elements;
    for (const double x : *numbers) elements.push_back(Element::Float(x));
    op.Return(Symbolic::Tensor(DType::kFloat32, {numbers->size()}, std::move(elements)));
  } else if (const auto strings = node.Strings("value_strings")) {
    op.Return(DType::kString, {strings->size()});
  } else if (node.String("value_string")) {
    op.Return(DType::kString, {});
  } else {
    op.Check(node.Find("sparse_value") != nullptr, "it has a value");
  }
}

void ConstantOfShapeRule(Op& op) {
  RequireRankWithin(op, 0, 1, kMaxRank);
  const Constant* value = op.node().Tensor("value");
  const Symbolic fill =
      value != nullptr ? FromConstant(*value) : Symbolic::Scalar(DType::kFloat32, Dim(0));
  op.Return(Filled(fill.dtype(), op.Sizes(0), OnlyElement(fill)));
}

void FoldOperands(Op& op, BinaryOp kind) {
  if (op.input_count() == 1) return PassThrough(op);
  Symbolic result = Binary(op, kind, op.Input(0), op.Input(1));
  for (int i = 2; i < op.input_count(); ++i) result = Binary(op, kind, result, op.Input(i));
  op.Return(std::move(result));
}

template <BinaryOp Kind>
void VariadicRule(Op& op) {
  FoldOperands(op, Kind);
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
void BinaryRule(Op& op) {
  ApplyBinary(op, Kind);
}

template <UnaryOp Kind>
void UnaryRule(Op& op) {
  op.Return(Unary(op, Kind, op.Input(0)));
}

void ClipRule(Op& op) {
  for (const int i : {1, 2}) RequireOneElement(op, i);
  const Symbolic& x = op.Input(0);
  if (x.elements().empty() && x.range() == nullptr) return op.Return(x.Like());
  Symbolic result = x;
  for (const int i : {1, 2}) {
    const std::optional<double> attribute = op.node().Float(i == 1 ? "min" : "max");
    if (!op.Has(i) && !attribute) continue;
    const Element limit = attribute ? ElementOf(x.dtype(), *attribute) : OnlyElement(op.Input(i));
    result = Binary(op, i == 1 ? BinaryOp::kMax : BinaryOp::kMin, result,
                    Symbolic::Scalar(x.dtype(), limit));
  }
  op.Return(std::move(result));
}

void ApplyReduce(Op& op, BinaryOp kind) {
  RequireVector(op, 1);
  const Symbolic& x = op.Input(0);
  const bool keep = op.Flag("keepdims", true);
  std::optional<std::vector<int64_t>> axes = AxesArgument(op, 1);
  if (!axes) {
    const Shape& shape = op.ShapeOf(0);
    if (!keep) return op.Return(FreshShape(op, shape.rank() - std::ssize(op.Elements(1))));
    Shape kept;
    for (const Dim& dim : shape) kept.Append(op.Fresh(Min(dim, 1), Max(dim, 1)));
    return op.Return(std::move(kept));
  }
  if (!axes->empty() && IgnoresAxes(op, x)) axes->clear();
  if (axes->empty() && !op.Flag("noop_with_empty_axes")) {
    if (!x.ranked() && !keep) return op.Return(Shape());
    axes = AllAxes(x.shape().rank());
  }
  op.Return(Reduce(op, x, *axes, keep, kind));
}

template <BinaryOp Kind>
void ReduceRule(Op& op) {
  ApplyReduce(op, Kind);
}

void ArgBestRule(Op& op) {
  const Symbolic& x = op.Input(0);
  if (!x.ranked() || IgnoresAxes(op, x)) return op.Return(x.Like(DType::kInt64));
  const int64_t axis = op.Axis(op.Int("axis", 0), x.shape().rank());
  const Shape others = x.shape().Without(axis);
  op.RequireRelation(x.shape()[axis] >= 1 || IsEmpty(op, others), x.shape()[axis], 1,
                     "there is an element to choose");
  op.Return(DType::kInt64, op.Flag("keepdims", true) ? x.shape().With(axis, 1) : others);
}

void SoftmaxRule(Op& op) {
  RequireAxisUnlessEmpty(op, op.Int("axis", op.opset() < 13 ? 1 : -1));
  LikeInput(op);
}

void CumulativeRule(Op& op) {
  RequireRankWithin(op, 0, 1, kMaxRank);
  RequireOneElement(op, 1);
  if (const std::optional<int64_t> axis = op.Constant(1)) RequireAxisUnlessEmpty(op, *axis);
  LikeInput(op);
}

void GemmRule(Op& op) {
  const auto transposed = [&](const Shape& x, std::string_view flag) {
    return op.Flag(flag) && x.rank() > 1 ? x.With(-1, x[-2]).With(-2, x[-1]) : x;
  };
  const Shape a = transposed(GemmLeftFactor(op), "transA");
  const Shape product = MatMul(op, a, transposed(op.ShapeOf(1, 2), "transB"));
  if (op.Has(2)) RequireBroadcastsTo(op, op.Input(2).shape(), product);
  op.Return(product);
}

void MatMulRule(Op& op) {
  const Shape& a = op.ShapeOf(0);
  op.Return(MatMul(op, a, op.ShapeOf(1)));
}

void EinsumRule(Op& op) {
  std::vector<Shape> operands;
  operands.reserve(op.node().inputs.size());
  for (int i = 0; i < op.input_count(); ++i) operands.push_back(op.ShapeOf(i));
  op.Return(Einsum(op, op.String("equation"), operands));
}

void LayerNormalizationRule(Op& op) {
  op.Return(op.Input(0).Like());
  const Shape& x = op.ShapeOf(0);
  const int64_t axis = op.Axis(op.Int("axis", -1), x.rank());
  RequireFilled(op, x.From(axis));
  RequireBroadcastsTo(op, op.Input(1).shape(), x);
  if (op.Has(2)) RequireBroadcastsTo(op, op.Input(2).shape(), x);
  for (int i = 1; i < std::min(op.output_count(), 3); ++i) {
    Shape statistics = x;
    for (int64_t k = axis; k < x.rank(); ++k) statistics.Set(k, 1);
    op.Set(i, op.TypeAttribute("stash_type", DType::kFloat32), std::move(statistics));
  }
}

template <int Gates>
void RecurrentRule(Op& op) {
  const bool batch_first = op.Flag("layout");
  const Shape x = op.ShapeOf(0, 3);
  const Dim steps = x[batch_first ? 1 : 0];
  const Dim batch = x[batch_first ? 0 : 1];
  const Dim ways = op.String("direction") == "bidirectional" ? 2 : 1;
  const Dim hidden =
      op.node().Int("hidden_size") ? op.Positive("hidden_size") : op.ShapeOf(2, 3)[2];
  const Shape state = batch_first ? Shape{batch, ways, hidden} : Shape{ways, batch, hidden};
  const std::vector<Shape> expected = {{ways, hidden * Gates, x[2]},
                                       {ways, hidden * Gates, hidden},
                                       {ways, hidden * Gates * 2},
                                       {batch},
                                       state,
                                       state,
                                       {ways, hidden * 3}};
  for (int i = 1; i <= std::ssize(expected); ++i) {
    const Shape& shape = expected.begin()[i - 1];
    if (i > 2 && !op.Has(i)) continue;
    op.RequireSame(op.ShapeOf(i, shape.rank()), shape, "the weights and states fit the input");
  }
  op.Return(state.Inserting(batch_first ? 1 : 0, steps));
  op.Set(1, state);
  op.Set(2, state);
}

}  // namespace

void AddCoreArithmeticRules(RuleTable& table) {
  using enum BinaryOp;
  table.Add("Constant", ConstantRule);
  table.Add("ConstantOfShape", ConstantOfShapeRule);
  table.Add("Identity", PassThrough);
  table.Add("Cast", [](Op& op) { op.Return(CastResult(op, op.Input(0), op.TypeAttribute("to"))); });
  table.Add("CastLike",
            [](Op& op) { op.Return(CastResult(op, op.Input(0), op.Input(1).dtype())); });

  table.Add("Cos Erf Exp Gelu HardSigmoid Log Sigmoid Sin Tanh", LikeInput);
  table.Add("Hardmax LogSoftmax Softmax", SoftmaxRule);
  table.Add("CumProd CumSum LogCumSumExp", CumulativeRule);
  table.Add("IsNaN", [](Op& op) { op.Return(op.Input(0).Like(DType::kBool)); });
  table.Add("Abs", UnaryRule<UnaryOp::kAbs>);
  table.Add("Ceil", UnaryRule<UnaryOp::kCeil>);
  table.Add("Floor", UnaryRule<UnaryOp::kFloor>);
  table.Add("Neg", UnaryRule<UnaryOp::kNeg>);
  table.Add("Not", UnaryRule<UnaryOp::kNot>);
  table.Add("Reciprocal", UnaryRule<UnaryOp::kReciprocal>);
  table.Add("Relu", UnaryRule<UnaryOp::kRelu>);
  table.Add("Sign", UnaryRule<UnaryOp::kSign>);
  table.Add("Sqrt", UnaryRule<UnaryOp::kSqrt>);
  table.Add("Clip", ClipRule);

  table.Add("Add", BinaryRule<kAdd>);
  table.Add("Sub", BinaryRule<kSub>);
  table.Add("Mul", BinaryRule<kMul>);
  table.Add("Div", BinaryRule<kDiv>);
  table.Add("Pow", BinaryRule<kPow>);
  table.Add("Mod", [](Op& op) { ApplyBinary(op, op.Flag("fmod") ? kTruncMod : kMod); });
  table.Add("Equal", BinaryRule<kEqual>);
  table.Add("Less", BinaryRule<kLess>);
  table.Add("LessOrEqual", BinaryRule<kLessEqual>);
  table.Add("Greater", BinaryRule<kGreater>);
  table.Add("GreaterOrEqual", BinaryRule<kGreaterEqual>);
  table.Add("And", BinaryRule<kAnd>);
  table.Add("Or", BinaryRule<kOr>);
  table.Add("Xor", BinaryRule<kXor>);
  table.Add("Min", VariadicRule<kMin>);
  table.Add("Max", VariadicRule<kMax>);
  table.Add("Sum", VariadicRule<kAdd>);
  table.Add("Mean", VariadicRule<kOpaque>);
  table.Add("Where", [](Op& op) { op.Return(Where(op, op.Input(0), op.Input(1), op.Input(2))); });

  table.Add("ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMean ReduceSumSquare",
            ReduceRule<kOpaque>);
  table.Add("ReduceSum", ReduceRule<kAdd>);
  table.Add("ReduceProd", ReduceRule<kMul>);
  table.Add("ReduceMin", ReduceRule<kMin>);
  table.Add("ReduceMax", ReduceRule<kMax>);
  table.Add("ArgMax ArgMin", ArgBestRule);

  table.Add("MatMul", MatMulRule);
  table.Add("Gemm", GemmRule);
  table.Add("Einsum", EinsumRule);
  table.Add("LayerNormalization", LayerNormalizationRule);
  table.Add("InstanceNormalization", "[n, c, k, ...s], [c], [c] -> [n, c, k, ...s]");
  table.Add("RNN", RecurrentRule<1>);
  table.Add("GRU", RecurrentRule<3>);
  table.Add("LSTM", RecurrentRule<4>);
}

}  // namespace dimsat::onnx
