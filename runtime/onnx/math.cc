// ONNX's element-wise ops, reductions and products.

#include <cmath>
#include <numbers>

#include "executor/adapters.h"
#include "tensor/layout.h"
#include "tensor/product.h"
#include "tensor/reduce.h"
#include "tensor/window.h"

namespace dimsat::runtime::onnx {
namespace {

Tensor FoldOperands(const Call& c, Fn fn) {
  Tensor result = c[0];
  for (size_t i = 1; i < c.operands().size(); ++i) result = Map(fn, {result, c[i]});
  return result;
}

Tensor FoldVariadic(Call& c, Fn fn) {
  for (size_t i = 1; c.node().opset < 8 && i < c.operands().size(); ++i) {
    c.Require(c[i].dims() == c[0].dims(), "the shapes agree, as they must before opset 8");
  }
  return FoldOperands(c, fn);
}

template <Fn kFn>
void Variadic(Call& c) {
  c.Return(FoldVariadic(c, kFn));
}

void MeanOp(Call& c) {
  c.Return(FoldVariadic(c, Fn::kAdd) / c[0].Scalar(static_cast<double>(c.operands().size())));
}

void Clip(Call& c) {
  Tensor x = c[0];
  if (c.node().opset < 11) {
    return Activate(c, Fn::kClip, c.Float("min", -kInfinity), c.Float("max", kInfinity));
  }
  if (c.Has(1)) x = Map(Fn::kMax, {x, c.Scalar(1)});
  if (c.Has(2)) x = Map(Fn::kMin, {x, c.Scalar(2)});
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
  const Dims axes = c.Has(1) ? c.Vector(1) : c.Ints("axes");
  if (c.as_onnxruntime() && c[0].rank() == 0) return {};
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
  if (c.as_onnxruntime() && c[0].rank() == 0) return c.Return(c[0].Indices({0}).As({}));
  c.Return(FindBest(c.Flag("select_last_index") ? kLast : kFirst, c[0], c.Int("axis", 0),
                    c.Flag("keepdims", true)));
}

void CumSum(Call& c) {
  const Dims axis = c.Scalar(1).Ints();
  if (!c.Require(c[0].rank() > 0, "the input has an axis")) return;
  if (c.as_onnxruntime() && c[0].size() == 0) return c.Return(c[0]);
  c.Return(CumulativeSum(c[0], axis[0], c.Flag("exclusive"), c.Flag("reverse")));
}

void Gemm(Call& c) {
  const bool batched = c.node().opset >= 29;
  const Tensor a = c[0].rank() == 1 && c.as_onnxruntime() && !batched ? Unsqueeze(c[0], {0}) : c[0];
  c.Require((a.rank() == 2 || batched) && c[1].rank() == 2, "the operands are matrices");
  const Tensor product =
      MatMul(TransposeIf(c.Flag("transA"), a), TransposeIf(c.Flag("transB"), c[1])) *
      c.Float("alpha", 1);
  const Tensor addend = BroadcastTo(c.Has(2) ? c[2] : product.Scalar(0), product.dims());
  const double beta = c.Float("beta", 1);
  c.Return(beta == 0 ? product : product + addend * beta);
}

void FusedMatMul(Call& c) {
  const auto factor = [&c](size_t i, std::string_view swap, std::string_view rows_first) {
    return TransposeIf(c.Flag(swap), c.Flag(rows_first) ? MoveAxis(c[i], 0, -2) : c[i]);
  };
  c.Return(MatMul(factor(0, "transA", "transBatchA"), factor(1, "transB", "transBatchB")) *
           c.Float("alpha", 1));
}

template <Fn kFn>
void AfterBias(Call& c) {
  c.Require(!c.Has(1) || (c[0].rank() > 0 && c[1].dims() == c[0].dims(-1)),
            "the bias has the input's last axis");
  c.Return(Map(kFn, {c.Has(1) ? c[0] + c[1] : c[0]}));
}

void PRelu(Call& c) {
  c.Return(Map(Fn::kLeakyRelu, {c[0], c.as_onnxruntime() ? c[1] : BroadcastTo(c[1], c[0].dims())}));
}

// [frame, bins, 2]: the real and imaginary parts of each frequency at each moment.
Tensor Waves(const Tensor& like, int64_t frame, int64_t bins) {
  if (!like.Affords(Times(frame, 2 * bins))) return {};
  std::vector<double> waves;
  for (int64_t i = 0; i < frame * bins; ++i) {
    const auto turns = static_cast<double>(i / bins * (i % bins) % frame);
    const double angle = -2 * std::numbers::pi * turns / static_cast<double>(frame);
    waves.insert(waves.end(), {std::cos(angle), std::sin(angle)});
  }
  return like.machine().Floats(waves, like.dtype()).As({frame, bins, 2});
}

void ShortTimeFourier(Call& c) {
  const Tensor signal = c[0].rank() == 2 && c.as_onnxruntime() ? Unsqueeze(c[0], {2}) : c[0];
  const int64_t parts = signal.dim(2);
  c.Require(signal.rank() == 3 && (parts == 1 || parts == 2), "the signal is real or complex");
  const int64_t frame = c.Has(3) ? c.Int(3) : c.Has(2) ? c[2].size() : signal.dim(1);
  c.Require(!c.Has(2) || c[2].dims() == Dims{frame}, "the window covers one frame");
  const Windows windows = MakeWindows(signal, {frame}, {c.Int(1)}, {}, {});
  // [batch, parts, frames, frame]
  Tensor frames = TransposeIf(true, Unfold(MoveAxis(signal, 2, 1), windows));
  if (!c.ok()) return;
  if (c.Has(2)) frames = frames * c[2];
  const int64_t bins = c.Flag("onesided", true) ? frame / 2 + 1 : frame;
  const Tensor spectra = MatMul(frames, Waves(signal, frame, bins).As({frame, 2 * bins}))
                             .As(Join(frames.dims(0, 3), Dims{bins, 2}));
  if (parts == 1) return c.Return(Select(spectra, 1, 0));
  const Tensor times_i =
      Flip(Select(spectra, 1, 1), -1) * c.machine().Floats({-1, 1}, signal.dtype());
  c.Return(Select(spectra, 1, 0) + times_i);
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
    {"PRelu", PRelu},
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
    {"STFT", ShortTimeFourier},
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
    {"com.microsoft.BiasGelu", AfterBias<Fn::kGelu>},
    {"com.microsoft.FastGelu", AfterBias<Fn::kGeluTanh>},
    {"com.microsoft.FusedMatMul", FusedMatMul},
    {"com.microsoft.Gelu", Unary<Fn::kGelu>},
    {"com.microsoft.QuickGelu",
     [](Call& c) { c.Return(c[0] * Map(Fn::kSigmoid, {c[0] * c.Float("alpha", 1.702)})); }},
};

}  // namespace

Adapters MathAdapters() { return kMathAdapters; }

}  // namespace dimsat::runtime::onnx
