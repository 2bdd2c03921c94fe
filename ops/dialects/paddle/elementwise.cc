// Ops that keep or broadcast their operands' shapes. Arithmetic on sizes is followed.

#include <algorithm>
#include <cmath>

#include "dialects/paddle/rules.h"

namespace dimsat::paddle {
namespace {

template <BinaryOp kOnBools>
void BitwiseRule(Op& op) {
  op.Type(0) == DType::kBool ? BinaryRule<kOnBools>(op) : BinaryRule<BinaryOp::kOpaque>(op);
}

void RealValued(Op& op) { op.Return(op.Input(0).Like(RealType(op.Type(0)))); }

// A number as the scalar that the kernel combines with operand 0. Kernels differ in when they round
// a fraction for an integer tensor, so that is left unknown.
Symbolic ScalarFor(const Op& op, std::optional<double> number) {
  const DType dtype = op.Type(0);
  const bool exact = number && (IsFloat(dtype) || std::trunc(*number) == *number);
  return Symbolic::Scalar(dtype, exact ? ElementOf(dtype, *number) : Element());
}

// The same for operand `i`.
Symbolic ScalarOperand(Op& op, int i) {
  const Symbolic& operand = op.Input(i);
  if (operand.elements().size() != 1) return ScalarFor(op, std::nullopt);
  if (const std::optional<double> number = operand.elements()[0].number()) {
    return ScalarFor(op, number);
  }
  return IsInteger(operand.dtype()) || IsFloat(op.Type(0))
             ? CastTo(op, operand.Reshaped({}), op.Type(0))
             : ScalarFor(op, std::nullopt);
}

// A scalar counts as a vector of one.
void RequireAxis(Op& op, int64_t axis) {
  if (op.Input(0).ranked()) op.Axis(axis, std::max<int64_t>(op.ShapeOf(0).rank(), 1));
}

void Normalize(Op& op) {
  RequireAxis(op, op.Int("axis", -1));
  LikeInput(op);
}

}  // namespace

void AddElementwiseRules(RuleTable& table) {
  table.Add("add", 2, BinaryRule<BinaryOp::kAdd>);
  table.Add("subtract", 2, BinaryRule<BinaryOp::kSub>);
  table.Add("multiply", 2, BinaryRule<BinaryOp::kMul>);
  table.Add("divide", 2, BinaryRule<BinaryOp::kDiv>);
  table.Add("floor_divide", 2, BinaryRule<BinaryOp::kFloorDiv>);
  table.Add("remainder", 2, BinaryRule<BinaryOp::kMod>);
  table.Add("elementwise_pow", 2, BinaryRule<BinaryOp::kPow>);
  table.Add("minimum fmin", 2, BinaryRule<BinaryOp::kMin>);
  table.Add("maximum fmax", 2, BinaryRule<BinaryOp::kMax>);
  table.Add("equal", 2, BinaryRule<BinaryOp::kEqual>);
  table.Add("not_equal", 2, BinaryRule<BinaryOp::kNotEqual>);
  table.Add("less_than", 2, BinaryRule<BinaryOp::kLess>);
  table.Add("less_equal", 2, BinaryRule<BinaryOp::kLessEqual>);
  table.Add("greater_than", 2, BinaryRule<BinaryOp::kGreater>);
  table.Add("greater_equal", 2, BinaryRule<BinaryOp::kGreaterEqual>);
  table.Add("logical_and", 2, BinaryRule<BinaryOp::kAnd>);
  table.Add("logical_or", 2, BinaryRule<BinaryOp::kOr>);
  table.Add("logical_xor", 2, BinaryRule<BinaryOp::kXor>);
  table.Add("logical_not", 1, [](Op& op) {
    op.Return(Unary(op, UnaryOp::kNot, CastTo(op, op.Input(0), DType::kBool)));
  });
  table.Add("bitwise_and", 2, BitwiseRule<BinaryOp::kAnd>);
  table.Add("bitwise_or", 2, BitwiseRule<BinaryOp::kOr>);
  table.Add("bitwise_xor", 2, BitwiseRule<BinaryOp::kXor>);
  table.Add("bitwise_not", 1, [](Op& op) {
    op.Type(0) == DType::kBool ? UnaryRule<UnaryOp::kNot>(op) : LikeInput(op);
  });
  table.Add("abs", 1, [](Op& op) {
    RealType(op.Type(0)) == op.Type(0) ? UnaryRule<UnaryOp::kAbs>(op) : RealValued(op);
  });
  table.Add("sign", 1, UnaryRule<UnaryOp::kSign>);
  table.Add("relu", 1, UnaryRule<UnaryOp::kRelu>);
  table.Add("floor", 1, UnaryRule<UnaryOp::kFloor>);
  table.Add("ceil", 1, UnaryRule<UnaryOp::kCeil>);
  table.Add("reciprocal", 1, UnaryRule<UnaryOp::kReciprocal>);
  table.Add("sqrt", 1, UnaryRule<UnaryOp::kSqrt>);
  table.Add("scale", 2, [](Op& op) {
    const Symbolic& x = op.Input(0);
    const Symbolic factor = ScalarOperand(op, 1);
    const Symbolic bias = ScalarFor(op, op.node().Float("bias", 0));
    op.Return(op.Flag("bias_after_scale", true)
                  ? Binary(op, BinaryOp::kAdd, Binary(op, BinaryOp::kMul, x, factor), bias)
                  : Binary(op, BinaryOp::kMul, Binary(op, BinaryOp::kAdd, x, bias), factor));
  });
  table.Add("clip", 3, [](Op& op) {
    const Symbolic raised = Binary(op, BinaryOp::kMax, op.Input(0), ScalarOperand(op, 1));
    op.Return(Binary(op, BinaryOp::kMin, raised, ScalarOperand(op, 2)));
  });
  table.Add("increment", 1, [](Op& op) {
    op.Return(Binary(op, BinaryOp::kAdd, op.Input(0), ScalarFor(op, op.node().Float("value", 1))));
  });
  table.Add("pow", 1, [](Op& op) {
    op.Return(Binary(op, BinaryOp::kPow, op.Input(0), ScalarFor(op, op.node().Float("y"))));
  });
  table.Add("cast", 1,
            [](Op& op) { op.Return(CastTo(op, op.Input(0), op.TypeAttribute("dtype"))); });
  table.Add("where", [](Op& op) {
    op.Apply("[...s], [...s], [...s] -> $1");
    op.Return(Where(op, op.Input(0), op.Input(1), op.Input(2)));
  });
  table.Add("add_n", 1, [](Op& op) {
    const std::vector<Symbolic> terms = op.Items(0);
    if (!op.Check(!terms.empty(), "there is something to add")) return;
    Symbolic sum = terms[0];
    for (size_t i = 1; i < terms.size(); ++i) {
      if (sum.ranked() && terms[i].ranked()) {
        op.RequireSame(sum.shape(), terms[i].shape(), "the terms have one shape");
      }
      sum = Binary(op, BinaryOp::kAdd, sum, terms[i]);
    }
    op.Return(sum);
  });

  table.Add(
      "assign copy_to fetch memcpy memcpy_d2h npu_identity print shadow_feed share_data "
      "share_data_",
      1, PassThrough);
  table.Add(
      "acos acosh asin asinh atan atanh bernoulli celu clip_by_norm conj cos cosh cumprod digamma "
      "dirichlet disable_check_model_nan_inf elu enable_check_model_nan_inf erf erfinv "
      "exponential fill_diagonal gammaln gaussian_inplace gelu gumbel_softmax hardshrink "
      "hardsigmoid hardswish hardtanh i0 i0e i1 i1e leaky_relu lgamma "
      "logit logsigmoid mish poisson polygamma relu6 renorm rint round rsqrt selu "
      "shard_index sigmoid silu sin sinh soft_relu softplus softshrink softsign square "
      "standard_gamma stanh swish tan tanh tanh_shrink thresholded_relu tril triu trunc "
      "uniform_inplace",
      1, LikeInput);
  table.Add("fill fill_diagonal_tensor label_smooth reverse roll", 2, LikeInput);
  table.Add(
      "bitwise_left_shift bitwise_right_shift copysign gammaincc heaviside nextafter trunc_divide",
      2, BinaryRule<BinaryOp::kOpaque>);
  table.Add("exp expm1 log log10 log1p log2", 1, [](Op& op) {
    op.Return(op.Input(0).Like(IsInteger(op.Type(0)) ? DType::kFloat32 : op.Type(0)));
  });
  table.Add("angle imag real", 1, RealValued);
  table.Add("complex", 2, [](Op& op) {
    op.Return(
        Binary(op, BinaryOp::kOpaque, op.Input(0), op.Input(1)).Like(ComplexType(op.Type(0))));
  });
  table.Add("as_complex", [](Op& op) {
    op.Apply("[...s, 2] -> [...s]");
    op.Return(op.Output(0).Like(ComplexType(op.Type(0))));
  });
  table.Add("as_real", 1,
            [](Op& op) { op.Return(RealType(op.Type(0)), op.ShapeOf(0) + Shape{2}); });

  table.Add("accuracy_check", "[...s], [...s] -> bool[...s]");
  table.Add("argsort", 1, [](Op& op) {
    Normalize(op);
    op.Set(1, op.Input(0).Like(DType::kInt64));
  });
  table.Add("atan2", 2, [](Op& op) {
    const Symbolic angles = Binary(op, BinaryOp::kOpaque, op.Input(0), op.Input(1));
    const bool same = op.Type(0) == op.Type(1);
    op.Return(angles.Like(IsInteger(op.Type(0)) ? DType::kFloat64
                          : same                ? op.Type(0)
                                                : DType::kUnknown));
  });
  table.Add("binomial", "[...s], [...s] -> int64[...s]");
  table.Add("check_numerics", "_ -> int64[3], float32[3]");
  table.Add("cummax cummin", "_ -> $0, type(@dtype, int64) $0");
  table.Add("cumsum logcumsumexp", 2, [](Op& op) {
    if (op.Flag("flatten"))
      return op.Return({op.Input(0).ranked() ? op.ShapeOf(0).Product() : NoDim()});
    const std::optional<std::vector<int64_t>> axis = ConstantIntArray(op, 1, "axis");
    if (axis && axis->size() == 1) RequireAxis(op, axis->front());
    LikeInput(op);
  });
  table.Add("flip", 1, [](Op& op) {
    for (const int64_t axis : op.Ints("axis")) {
      if (op.Input(0).ranked()) op.Axis(axis, op.ShapeOf(0).rank());
    }
    LikeInput(op);
  });
  table.Add("log_softmax softmax", 1, Normalize);
  table.Add("prelu", 2, [](Op& op) {
    LikeInput(op);
    if (!op.Input(0).ranked() || !op.Input(1).ranked()) return;
    const Shape& x = op.ShapeOf(0);
    const std::string_view mode = op.String("mode", "all");
    const Dim slopes = mode == "all"       ? 1
                       : mode == "element" ? x.From(1).Product()
                                           : x[op.String("data_format", "NCHW") == "NCHW" ? 1 : -1];
    op.RequireEqual(op.ShapeOf(1).Product(), slopes, "there are as many slopes as the mode takes");
  });
  // Paddle has only a shape rule by this name, so nothing says which operand has the result's type.
  table.Add("select", [](Op& op) { op.Return(op.Input(0).Like(DType::kUnknown)); });
  table.Add("dropout", "_, _, _ -> $0, uint8 $0");
  table.Add("fused_softmax_mask", "[b, h, s, t], [b, 1, s, t] -> [b, h, s, t]");
  table.Add("fused_softmax_mask_upper_triangle", "[_, _, _, _] -> $0");
  table.Add("isclose", "[...s], [...s], _, _ -> bool[...s]");
  table.Add("isfinite isinf isnan", "_ -> bool $0");
  table.Add("lerp", "[~...s], [~...s], [~...s] -> [...s]");
  table.Add("masked_fill", "[~...s], [~...s], _ -> [...s]");
  table.Add("rrelu", "_ -> $0, $0");
  table.Add("swiglu", "[...s], [...s] if has(1) -> [...s] | [...s, 2*d], _ -> [...s, d]");
}

}  // namespace dimsat::paddle
