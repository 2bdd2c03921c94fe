// ONNX's element-wise ops, reductions and products.

#include <cmath>

#include "executor/adapters.h"
#include "tensor/layout.h"
#include "tensor/product.h"
#include "tensor/reduce.h"

namespace dimsat::runtime::onnx {
namespace {

Tensor FoldOperands(const Call& c, Fn fn) {
  Tensor result = c[0];
  for (size_t i = 1; i < c.operands().size(); ++i) result = Map(fn, {result, c[i]});
  return result;
}

template <Fn kFn>
void Variadic(Call& c) {
  c.Return(FoldOperands(c, kFn));
}

void MeanOp(Call& c) {
  c.Return(FoldOperands(c, Fn::kAdd) / c[0].Scalar(static_cast<double>(c.operands().size())));
}

void Clip(Call& c) {
  Tensor x = c[0];
  if (c.node().opset < 11) {
    return Activate(c, Fn::kClip, c.Float("min", -kInfinity), c.Float("max", kInfinity));
  }
  if (c.Has(1)) x = Map(Fn::kMax, {x, c[1].As({})});
  if (c.Has(2)) x = Map(Fn::kMin, {x, c[2].As({})});
  c.Return(x);
}

void BitShift(Call& c) {
  const Fn fn = c.Choose<Fn>("direction", {{"LEFT", Fn::kShiftLeft}, {"RIGHT", Fn::kShiftRight}});
  c.Return(Map(fn, {c[0], c[1]}));
}

void Gelu(Call& c) {
  c.Return(
      Map(c.Choose<Fn>("approximate", {{"none", Fn::kGelu}, {"tanh", Fn::kGeluTanh}}), {c[0]}));
}

void Celu(Call& c) {
  const Tensor alpha = c[0].Scalar(c.Float("alpha", 1));
  c.Return(Map(Fn::kElu, {c[0] / alpha, alpha.Scalar(1), alpha}));
}

void ThresholdedRelu(Call& c) {
  const Tensor above = Map(Fn::kGreater, {c[0], c[0].Scalar(c.Float("alpha", 1))});
  c.Return(Map(Fn::kWhere, {above, c[0], c[0].Scalar(0)}));
}

// The axes are an attribute in older opsets and an operand in newer ones.
Dims ReducedAxes(const Call& c) {
  const Dims axes = c.Has(1) ? c.Ints(1) : c.Ints("axes");
  return axes.empty() && !c.Flag("noop_with_empty_axes") ? AllAxes(c[0]) : axes;
}

Tensor Reduced(const Call& c, Fn fn, const Tensor& terms) {
  return Reduce(fn, terms, ReducedAxes(c), c.Flag("keepdims", true));
}

template <Fn kFn>
void Reduction(Call& c) {
  c.Return(Reduced(c, kFn, c[0]));
}

template <Tensor (*kFold)(const Tensor&, const Dims&, bool)>
void Statistic(Call& c) {
  c.Return(kFold(c[0], ReducedAxes(c), c.Flag("keepdims", true)));
}

template <Fn kFirst, Fn kLast>
void ArgBest(Call& c) {
  c.Return(FindBest(c.Flag("select_last_index") ? kLast : kFirst, c[0], c.Int("axis", 0),
                    c.Flag("keepdims", true)));
}

void CumSum(Call& c) {
  c.Return(CumulativeSum(c[0], c.Int(1), c.Flag("exclusive"), c.Flag("reverse")));
}

void Gemm(Call& c) {
  c.Require((c[0].rank() == 2 || c.node().opset >= 29) && c[1].rank() == 2,
            "the operands are matrices");
  const Tensor product =
      MatMul(TransposeIf(c.Flag("transA"), c[0]), TransposeIf(c.Flag("transB"), c[1])) *
      c.Float("alpha", 1);
  const Tensor addend = BroadcastTo(c.Has(2) ? c[2] : product.Scalar(0), product.dims());
  const double beta = c.Float("beta", 1);
  c.Return(beta == 0 ? product : product + addend * beta);
}

constexpr Adapter kMathAdapters[] = {
    {"Abs", Unary<Fn::kAbs>},
    {"Acos", Unary<Fn::kAcos>},
    {"Acosh", Unary<Fn::kAcosh>},
    {"Add", Binary<Fn::kAdd>},
    {"And", Binary<Fn::kAnd>},
    {"ArgMax", ArgBest<Fn::kGreater, Fn::kGreaterEqual>},
    {"ArgMin", ArgBest<Fn::kLess, Fn::kLessEqual>},
    {"Asin", Unary<Fn::kAsin>},
    {"Asinh", Unary<Fn::kAsinh>},
    {"Atan", Unary<Fn::kAtan>},
    {"Atanh", Unary<Fn::kAtanh>},
    {"BitShift", BitShift},
    {"BitwiseAnd", Binary<Fn::kBitAnd>},
    {"BitwiseNot", Unary<Fn::kBitNot>},
    {"BitwiseOr", Binary<Fn::kBitOr>},
    {"BitwiseXor", Binary<Fn::kBitXor>},
    {"Ceil", Unary<Fn::kCeil>},
    {"Celu", Celu},
    {"Clip", Clip},
    {"Cos", Unary<Fn::kCos>},
    {"Cosh", Unary<Fn::kCosh>},
    {"CumSum", CumSum},
    {"Div", Binary<Fn::kDiv>},
    {"Einsum", [](Call& c) { c.Return(Einsum(c.node().String("equation", ""), c.All())); }},
    {"Elu", [](Call& c) { Activate(c, Fn::kElu, c.Float("alpha", 1), 1); }},
    {"Equal", Binary<Fn::kEqual>},
    {"Erf", Unary<Fn::kErf>},
    {"Exp", Unary<Fn::kExp>},
    {"Floor", Unary<Fn::kFloor>},
    {"Gelu", Gelu},
    {"Gemm", Gemm},
    {"Greater", Binary<Fn::kGreater>},
    {"GreaterOrEqual", Binary<Fn::kGreaterEqual>},
    {"HardSigmoid",
     [](Call& c) { Activate(c, Fn::kHardSigmoid, c.Float("alpha", 0.2), c.Float("beta", 0.5)); }},
    {"HardSwish", Unary<Fn::kHardSwish>},
    {"IsInf", IsInfinite},
    {"IsNaN", Unary<Fn::kIsNan>},
    {"LeakyRelu", [](Call& c) { Activate(c, Fn::kLeakyRelu, c.Float("alpha", 0.01)); }},
    {"Less", Binary<Fn::kLess>},
    {"LessOrEqual", Binary<Fn::kLessEqual>},
    {"Log", Unary<Fn::kLog>},
    {"MatMul", [](Call& c) { c.Return(MatMul(c[0], c[1])); }},
    {"Max", Variadic<Fn::kMax>},
    {"Mean", MeanOp},
    {"Min", Variadic<Fn::kMin>},
    {"Mish", Unary<Fn::kMish>},
    {"Mod", [](Call& c) { c.Return(Map(c.Flag("fmod") ? Fn::kFmod : Fn::kMod, {c[0], c[1]})); }},
    {"Mul", Binary<Fn::kMul>},
    {"Neg", Unary<Fn::kNeg>},
    {"Not", Unary<Fn::kNot>},
    {"Or", Binary<Fn::kOr>},
    {"PRelu",
     [](Call& c) { c.Return(Map(Fn::kLeakyRelu, {c[0], BroadcastTo(c[1], c[0].dims())})); }},
    {"Pow", Binary<Fn::kPow>},
    {"Reciprocal", Unary<Fn::kReciprocal>},
    {"ReduceL1", [](Call& c) { c.Return(Reduced(c, Fn::kAdd, Map(Fn::kAbs, {c[0]}))); }},
    {"ReduceL2", [](Call& c) { c.Return(Map(Fn::kSqrt, {Reduced(c, Fn::kAdd, c[0] * c[0])})); }},
    {"ReduceLogSum", [](Call& c) { c.Return(Map(Fn::kLog, {Reduced(c, Fn::kAdd, c[0])})); }},
    {"ReduceLogSumExp", Statistic<LogSumExp>},
    {"ReduceMax", Reduction<Fn::kMax>},
    {"ReduceMean", Statistic<Mean>},
    {"ReduceMin", Reduction<Fn::kMin>},
    {"ReduceProd", Reduction<Fn::kMul>},
    {"ReduceSum", Reduction<Fn::kAdd>},
    {"ReduceSumSquare", [](Call& c) { c.Return(Reduced(c, Fn::kAdd, c[0] * c[0])); }},
    {"Relu", Unary<Fn::kRelu>},
    {"Round", Unary<Fn::kRoundEven>},
    {"Selu",
     [](Call& c) {
       Activate(c, Fn::kElu, c.Float("alpha", 1.6732632), c.Float("gamma", 1.050701));
     }},
    {"Sigmoid", Unary<Fn::kSigmoid>},
    {"Sign", Unary<Fn::kSign>},
    {"Sin", Unary<Fn::kSin>},
    {"Sinh", Unary<Fn::kSinh>},
    {"Softplus", Unary<Fn::kSoftplus>},
    {"Softsign", Unary<Fn::kSoftsign>},
    {"Sqrt", Unary<Fn::kSqrt>},
    {"Sub", Binary<Fn::kSub>},
    {"Sum", Variadic<Fn::kAdd>},
    {"Swish", [](Call& c) { c.Return(c[0] * Map(Fn::kSigmoid, {c[0] * c.Float("alpha", 1)})); }},
    {"Tan", Unary<Fn::kTan>},
    {"Tanh", Unary<Fn::kTanh>},
    {"ThresholdedRelu", ThresholdedRelu},
    {"Where", Where},
    {"Xor", Binary<Fn::kXor>},
};

}  // namespace

Adapters MathAdapters() { return kMathAdapters; }

}  // namespace dimsat::runtime::onnx
