// Paddle's element-wise ops, reductions and products.

#include "executor/adapters.h"
#include "paddle/empty.h"
#include "tensor/layout.h"
#include "tensor/product.h"
#include "tensor/reduce.h"

namespace dimsat::runtime::paddle {
namespace {

void Scale(Call& c) {
  const Tensor factor = Cast(c[1], c[0].dtype()).As({});
  const double bias = c.Float("bias", 0);
  c.Return(c.Flag("bias_after_scale", true) ? c[0] * factor + bias : (c[0] + bias) * factor);
}

void Clip(Call& c) {
  const DType dtype = c[0].dtype();
  c.Return(Map(Fn::kClip, {c[0], Cast(c[1], dtype).As({}), Cast(c[2], dtype).As({})}));
}

template <Fn kFn>
void OnFloats(Call& c) {
  c.Return(Map(kFn, {IsInteger(c[0].dtype()) ? Cast(c[0], DType::kFloat32) : c[0]}));
}

void WhereOp(Call& c) {
  c.Require(c[0].dims() == c[1].dims() && c[0].dims() == c[2].dims(), "the shapes are the same");
  Where(c);
}

void AddN(Call& c) {
  const std::vector<Tensor> terms = c.Parts(0);
  c.Return(Reduce(Fn::kAdd, Stack(terms, 0), {0}, /*keep=*/false));
}

// A scalar takes axis 0 or -1, and is left as it is.
Dims ReducedAxes(const Call& c) {
  const Dims axes = c.Has(1) ? c.Ints(1) : c.Ints("axis");
  return axes.empty() || c.Flag("reduce_all") || c[0].rank() == 0 ? AllAxes(c[0]) : axes;
}

bool Keeps(const Call& c) { return c.Flag("keepdim") || c.Flag("keepdims"); }

template <Fn kFn>
void Reduction(Call& c) {
  c.Return(Reduce(kFn, c[0], ReducedAxes(c), Keeps(c)));
}

void Sum(Call& c) {
  const DType given = c[0].dtype();
  const DType widened = given == DType::kBool || given == DType::kInt32 ? DType::kInt64 : given;
  const DType asked = c.Type("dtype", DType::kUnknown);
  c.Return(Reduce(Fn::kAdd, Cast(c[0], asked == DType::kUnknown ? widened : asked), ReducedAxes(c),
                  Keeps(c)));
}

template <Fn kFn>
void Quantify(Call& c) {
  c.Return(Reduce(kFn, Cast(c[0], DType::kBool), ReducedAxes(c), Keeps(c)));
}

template <Fn kPrefers>
void ArgBest(Call& c) {
  const Tensor x = WithOneToPick(c[0], c.Flag("flatten") ? AllAxes(c[0]) : Dims{c.Int(1)});
  const Tensor best =
      c.Flag("flatten")
          ? FindBest(kPrefers, x.As({x.size()}), 0, true).As(Dims(Keeps(c) ? x.rank() : 0, 1))
          : FindBest(kPrefers, x, c.Int(1), Keeps(c));
  c.Return(Cast(best, c.Type("dtype", DType::kInt64)));
}

void Cumsum(Call& c) {
  const Tensor x = c.Flag("flatten") ? c[0].As({c[0].size()}) : c[0];
  c.Return(CumulativeSum(x, c.Int(1), c.Flag("exclusive"), c.Flag("reverse")));
}

void Matmul(Call& c) {
  c.Return(
      MatMul(TransposeIf(c.Flag("transpose_x"), c[0]), TransposeIf(c.Flag("transpose_y"), c[1])));
}

void Mv(Call& c) {
  c.Require(c[0].rank() == 2 && c[1].rank() == 1, "the operands are a matrix and a vector");
  c.Return(MatMul(c[0], c[1]));
}

void Bmm(Call& c) {
  c.Require(c[0].rank() == 3 && c[1].rank() == 3 && c[0].dim(0) == c[1].dim(0),
            "the operands are batches of one size");
  c.Return(MatMul(c[0], c[1]));
}

constexpr Adapter kMathAdapters[] = {
    {"abs", Unary<Fn::kAbs>},
    {"acos", Unary<Fn::kAcos>},
    {"acosh", Unary<Fn::kAcosh>},
    {"add", Binary<Fn::kAdd>},
    {"add_n", AddN},
    {"all", Quantify<Fn::kAnd>},
    {"amax", Reduction<Fn::kMax>},
    {"amin", Reduction<Fn::kMin>},
    {"any", Quantify<Fn::kOr>},
    {"argmax", ArgBest<Fn::kGreater>},
    {"argmin", ArgBest<Fn::kLess>},
    {"asin", Unary<Fn::kAsin>},
    {"asinh", Unary<Fn::kAsinh>},
    {"atan", Unary<Fn::kAtan>},
    {"atanh", Unary<Fn::kAtanh>},
    {"bitwise_and", Binary<Fn::kBitAnd>},
    {"bitwise_not",
     [](Call& c) { c.Return(Map(c[0].dtype() == DType::kBool ? Fn::kNot : Fn::kBitNot, {c[0]})); }},
    {"bitwise_or", Binary<Fn::kBitOr>},
    {"bitwise_xor", Binary<Fn::kBitXor>},
    {"bmm", Bmm},
    {"ceil", Unary<Fn::kCeil>},
    {"clip", Clip},
    {"cos", Unary<Fn::kCos>},
    {"cosh", Unary<Fn::kCosh>},
    {"cumsum", Cumsum},
    {"divide", Binary<Fn::kDiv>},
    {"elementwise_pow", Binary<Fn::kPow>},
    {"elu", [](Call& c) { Activate(c, Fn::kElu, c.Float("alpha", 1), 1); }},
    {"equal", Binary<Fn::kEqual>},
    {"erf", Unary<Fn::kErf>},
    {"exp", OnFloats<Fn::kExp>},
    {"floor", Unary<Fn::kFloor>},
    {"floor_divide", Binary<Fn::kFloorDiv>},
    {"gelu",
     [](Call& c) { c.Return(Map(c.Flag("approximate") ? Fn::kGeluTanh : Fn::kGelu, {c[0]})); }},
    {"greater_equal", Binary<Fn::kGreaterEqual>},
    {"greater_than", Binary<Fn::kGreater>},
    {"hardsigmoid",
     [](Call& c) { Activate(c, Fn::kHardSigmoid, c.Float("slope", 0.2), c.Float("offset", 0.5)); }},
    {"hardswish", Unary<Fn::kHardSwish>},
    {"hardtanh",
     [](Call& c) { Activate(c, Fn::kClip, c.Float("t_min", 0), c.Float("t_max", 24)); }},
    {"increment", [](Call& c) { c.Return(c[0] + c.Float("value", 1)); }},
    {"isinf", IsInfinite},
    {"isnan", Unary<Fn::kIsNan>},
    {"leaky_relu", [](Call& c) { Activate(c, Fn::kLeakyRelu, c.Float("negative_slope", 0.02)); }},
    {"less_equal", Binary<Fn::kLessEqual>},
    {"less_than", Binary<Fn::kLess>},
    {"log", OnFloats<Fn::kLog>},
    {"logical_and", Binary<Fn::kAnd>},
    {"logical_not", Unary<Fn::kNot>},
    {"logical_or", Binary<Fn::kOr>},
    {"logical_xor", Binary<Fn::kXor>},
    {"logsumexp", [](Call& c) { c.Return(LogSumExp(c[0], ReducedAxes(c), Keeps(c))); }},
    {"matmul", Matmul},
    {"max", Reduction<Fn::kMax>},
    {"maximum", Binary<Fn::kMax>},
    {"mean", [](Call& c) { c.Return(Mean(c[0], ReducedAxes(c), Keeps(c))); }},
    {"min", Reduction<Fn::kMin>},
    {"minimum", Binary<Fn::kMin>},
    {"multiply", Binary<Fn::kMul>},
    {"mv", Mv},
    {"not_equal", Binary<Fn::kNotEqual>},
    {"pow", [](Call& c) { Activate(c, Fn::kPow, c.Float("y", 1)); }},
    {"prod", Reduction<Fn::kMul>},
    {"reciprocal", Unary<Fn::kReciprocal>},
    {"relu", Unary<Fn::kRelu>},
    {"relu6", [](Call& c) { Activate(c, Fn::kClip, 0, 6); }},
    {"remainder", Binary<Fn::kMod>},
    {"rsqrt", Unary<Fn::kRsqrt>},
    {"scale", Scale},
    {"sigmoid", Unary<Fn::kSigmoid>},
    {"sign", Unary<Fn::kSign>},
    {"silu", Unary<Fn::kSilu>},
    {"sin", Unary<Fn::kSin>},
    {"sinh", Unary<Fn::kSinh>},
    {"softsign", Unary<Fn::kSoftsign>},
    {"sqrt", Unary<Fn::kSqrt>},
    {"square", [](Call& c) { c.Return(c[0] * c[0]); }},
    {"subtract", Binary<Fn::kSub>},
    {"sum", Sum},
    {"swish", Unary<Fn::kSilu>},
    {"tan", Unary<Fn::kTan>},
    {"tanh", Unary<Fn::kTanh>},
    {"where", WhereOp},
};

}  // namespace

Adapters MathAdapters() { return kMathAdapters; }

}  // namespace dimsat::runtime::paddle
