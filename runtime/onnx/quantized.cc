// ONNX's quantised ops. Each turns its operands into reals, does the plain op, and rounds.

#include <cmath>

#include "executor/adapters.h"
#include "onnx/shared.h"
#include "tensor/indexing.h"
#include "tensor/layout.h"
#include "tensor/product.h"
#include "tensor/reduce.h"

namespace dimsat::runtime::onnx {
namespace {

Tensor Real(const Tensor& x) { return Cast(x, DType::kFloat32); }

// Which elements share a scale and a zero point.
struct Sharing {
  // One of those, lined up with `x`.
  Tensor Spread(const Tensor& parameter, const Tensor& x) const {
    if (parameter.size() == 1) return Real(parameter).As({});
    const int64_t at = x.Axis(axis).value_or(0);
    if (block <= 0) {
      x.Require(parameter.dims() == Dims{x.dim(at)}, "each index of the axis has a scale");
      return x.ok() ? Real(parameter).As(Join({x.dim(at)}, Dims(x.rank() - at - 1, 1))) : Tensor();
    }
    const int64_t blocks = x.dim(at) == 0 ? 0 : (x.dim(at) - 1) / block + 1;
    x.Require(parameter.dims() == x.With(at, blocks), "each block has a scale");
    return Take(Real(parameter), Iota(x, x.dim(at)) / x.Indices({block}), at);
  }

  int64_t axis = 0;
  int64_t block = 0;
};

// `x` less the zero point in operand `zero`, if there is one.
Tensor Centre(const Call& c, const Tensor& x, size_t zero, const Sharing& sharing = {}) {
  return c.Has(zero) ? Real(x) - sharing.Spread(c[zero], x) : Real(x);
}

// Operand `i`, which its scale and its zero point follow.
Tensor Dequantized(const Call& c, size_t i, const Sharing& sharing = {}) {
  return Centre(c, c[i], i + 2, sharing) * sharing.Spread(c[i + 1], c[i]);
}

Tensor Saturate(const Tensor& whole, DType dtype) {
  if (!whole.ok() || !whole.machine().Require(IsInteger(dtype), "the result is an integer",
                                              absl::StatusCode::kUnimplemented)) {
    return {};
  }
  const double values = std::ldexp(1, BitWidth(dtype));
  const double least = IsUnsigned(dtype) ? 0 : -values / 2;
  return Cast(Map(Fn::kClip, {whole, whole.Scalar(least), whole.Scalar(least + values - 1)}),
              dtype);
}

// By operand `scale` and the zero point after it, whose type the result has.
Tensor Quantize(const Call& c, const Tensor& x, size_t scale, DType fallback,
                const Sharing& sharing = {}) {
  const Tensor steps = Map(Fn::kRoundEven, {Real(x) / sharing.Spread(c[scale], x)});
  if (!c.Has(scale + 1)) return Saturate(steps, fallback);
  return Saturate(steps + sharing.Spread(c[scale + 1], x), c[scale + 1].dtype());
}

Sharing StatedSharing(const Call& c) { return {c.Int("axis", 1), c.Int("block_size", 0)}; }

DType OutputType(const Call& c, DType fallback) {
  return c.Flag("output_dtype") ? c.Type("output_dtype", fallback) : fallback;
}

void QuantizeLinear(Call& c) {
  c.Return(Quantize(c, c[0], 1, OutputType(c, DType::kUint8), StatedSharing(c)));
}

void DequantizeLinear(Call& c) {
  c.Return(Cast(Dequantized(c, 0, StatedSharing(c)), OutputType(c, c[1].dtype())));
}

// The codes, the scale and the zero point that spread `x` and 0 over a byte.
std::vector<Tensor> FitToByte(const Tensor& x) {
  const auto end = [&x](Fn fn) { return Map(fn, {Reduce(fn, x, AllAxes(x), false), x.Scalar(0)}); };
  const Tensor least = end(Fn::kMin);
  const Tensor width = end(Fn::kMax) - least;
  const Tensor scale =
      Map(Fn::kWhere, {Cast(width, DType::kBool), width / x.Scalar(255), x.Scalar(1)});
  const Tensor zero = Map(Fn::kRoundEven, {least / scale * -1});
  return {Saturate(Map(Fn::kRoundEven, {x / scale}) + zero, DType::kUint8), scale,
          Saturate(zero, DType::kUint8)};
}

constexpr Sharing kRows = {.axis = -2};
constexpr Sharing kColumns = {.axis = -1};

// Sums of products of bytes outgrow a float32.
Tensor Exact(const Tensor& x) { return Cast(x, DType::kFloat64); }

void MatMulInteger(Call& c) {
  c.Return(Cast(MatMul(Exact(Centre(c, c[0], 2, kRows)), Exact(Centre(c, c[1], 3, kColumns))),
                DType::kInt32));
}

void ConvInteger(Call& c) {
  c.Return(
      Cast(Convolution(c, Exact(Centre(c, c[0], 2)), Exact(Centre(c, c[1], 3))), DType::kInt32));
}

void QLinearMatMul(Call& c) {
  c.Return(
      Quantize(c, MatMul(Dequantized(c, 0, kRows), Dequantized(c, 3, kColumns)), 6, c[0].dtype()));
}

void QLinearConv(Call& c) {
  Tensor y = Convolution(c, Dequantized(c, 0), Dequantized(c, 3));
  if (c.Has(8)) y = y + PerChannel(Real(c[8]) * c.Scalar(1) * c[4], y);
  c.Return(Quantize(c, y, 6, c[0].dtype()));
}

Tensor WithBias(const Call& c, const Tensor& y, size_t bias) {
  if (!c.Has(bias) || y.size() == 0) return y;
  c.Require(c[bias].dims() == y.dims(-1), "each column has a bias");
  return y + c[bias];
}

void DynamicQuantizeMatMul(Call& c) {
  const std::vector<Tensor> a = FitToByte(c[0]);
  c.Return(WithBias(c, MatMul((Real(a[0]) - Real(a[2])) * a[1], Dequantized(c, 1, kColumns)), 4));
}

void MatMulIntegerToFloat(Call& c) {
  const Tensor a = Centre(c, c[0], 4, kRows) * kRows.Spread(c[2], c[0]);
  const Tensor b = Centre(c, c[1], 5, kColumns) * kColumns.Spread(c[3], c[1]);
  c.Return(WithBias(c, Cast(MatMul(a, b), c[2].dtype()), 6));
}

template <Fn kFn>
void QLinearUnary(Call& c) {
  const Tensor x = Dequantized(c, 0);
  c.Return(Quantize(c, Map(kFn, {x, x.Scalar(c.Float("alpha", 0.01))}), 3, c[0].dtype()));
}

template <Fn kFn>
void QLinearBinary(Call& c) {
  c.Return(Quantize(c, Map(kFn, {Dequantized(c, 0), Dequantized(c, 3)}), 6, c[0].dtype()));
}

void QLinearConcat(Call& c) {
  std::vector<Tensor> parts = {Dequantized(c, 2)};
  for (size_t i = 5; i < c.operands().size(); i += 3) parts.push_back(Dequantized(c, i));
  c.Return(Quantize(c, ConcatParts(c, parts, c.Int("axis", 0)), 0, c[2].dtype()));
}

template <Tensor (*kPool)(const Call&, Fn, const Tensor&)>
void QLinearAverage(Call& c) {
  const int64_t channels = c.Flag("channels_last") ? -1 : 1;
  c.Supports(c[0].dim(channels) != 0, "there is a channel");
  const Tensor y = kPool(c, Fn::kAdd, MoveAxis(Dequantized(c, 0), channels, 1));
  c.Return(Quantize(c, MoveAxis(y, 1, channels), 3, c[0].dtype()));
}

// The codes that each byte along the last axis holds, the lowest bits first.
Tensor Unpack(const Call& c, const Tensor& bytes) {
  const int64_t bits = c.Int("bits", 4);
  if (!c.Supports(bits == 2 || bits == 4 || bits == 8, "a byte holds whole codes")) return {};
  const Tensor shifts = Iota(bytes, 8 / bits) * bytes.Indices({bits});
  const Tensor shifted =
      Map(Fn::kShiftRight, {Unsqueeze(Cast(bytes, DType::kInt64), {-1}), shifts});
  return Map(Fn::kBitAnd, {shifted, bytes.Indices({(int64_t{1} << bits) - 1})})
      .As(bytes.With(-1, bytes.dim(-1) * 8 / bits));
}

// Of codes that are packed in bytes: the middle of their range, unless operand 3 gives them.
Tensor ZeroPoints(const Call& c, const Tensor& scales) {
  if (!c.Has(3)) return Real(scales).Scalar(std::exp2(c.Float("bits", 4) - 1));
  const Dims rows = scales.dims(0, -1);
  const Tensor given = c[3].As(Join(rows, Dims{c[3].size() / std::max<int64_t>(Count(rows), 1)}));
  return Narrow(given.dtype() == DType::kUint8 ? Unpack(c, given) : given, -1, 0, scales.dim(-1));
}

void MatMulNBits(Call& c) {
  const int64_t columns = c.Int("N", 0);
  const int64_t depth = c.Int("K", 0);
  const Sharing sharing = {.axis = 1, .block = c.Int("block_size", 0)};
  c.Supports(!c.Has(4) && !c.Flag("weight_prepacked"), "the weights are in their plain order");
  c.Supports(c[1].size() > 0, "the projection is not left out");
  if (!c.Require(columns > 0 && sharing.block > 0, "there are columns and blocks")) return;
  const auto rows = [&](size_t i) { return c[i].As({columns, c[i].size() / columns}); };
  const Tensor all = Unpack(c, rows(1));
  c.Require(
      all.dim(1) >= depth && all.dim(1) - sharing.block < depth && all.dim(1) % sharing.block == 0,
      "the weights fill each block of each column");
  const Tensor codes = Narrow(all, 1, 0, depth);
  const Tensor weights = (Real(codes) - sharing.Spread(ZeroPoints(c, rows(2)), codes)) *
                         sharing.Spread(rows(2), codes);
  c.Return(WithBias(c, Cast(MatMul(Real(c[0]), TransposeIf(true, weights)), c[0].dtype()), 5));
}

// An index that is out of range gives zeros.
void GatherBlockQuantized(Call& c) {
  const bool packed = c[0].dtype() == DType::kUint8;
  const Tensor codes = packed ? Unpack(c, c[0]) : c[0];
  const Sharing sharing = {c.Int("quantize_axis", 1), c.Int("block_size", 128)};
  const Tensor centred = packed ? Real(codes) - sharing.Spread(ZeroPoints(c, c[2]), codes)
                                : Centre(c, codes, 3, sharing);
  const Tensor table = Cast(centred * sharing.Spread(c[2], codes), c[2].dtype());
  const int64_t axis = codes.Axis(c.Int("gather_axis", 0)).value_or(0);
  const Tensor rows = codes.Indices({codes.dim(axis)}).As({});
  const Tensor index = Cast(c[1], DType::kInt64);
  const Tensor inside =
      Map(Fn::kAnd, {Map(Fn::kLess, {index, rows}), Map(Fn::kGreaterEqual, {index, rows * -1})});
  const Tensor row = Map(Fn::kMod, {index, Map(Fn::kMax, {rows, rows.Scalar(1)})});
  c.Return(Take(Pad(table, axis, 0, 1, Padding::kConstant, table.Scalar(0)),
                Map(Fn::kWhere, {inside, row, rows}), axis));
}

constexpr Adapter kQuantizedAdapters[] = {
    {"ConvInteger", ConvInteger},
    {"DequantizeLinear", DequantizeLinear},
    {"DynamicQuantizeLinear", [](Call& c) { c.ReturnAll(FitToByte(c[0])); }},
    {"MatMulInteger", MatMulInteger},
    {"QLinearConv", QLinearConv},
    {"QLinearMatMul", QLinearMatMul},
    {"QuantizeLinear", QuantizeLinear},
    {"com.microsoft.DequantizeLinear", DequantizeLinear},
    {"com.microsoft.DynamicQuantizeMatMul", DynamicQuantizeMatMul},
    {"com.microsoft.GatherBlockQuantized", GatherBlockQuantized},
    {"com.microsoft.MatMulIntegerToFloat", MatMulIntegerToFloat},
    {"com.microsoft.MatMulNBits", MatMulNBits},
    {"com.microsoft.QLinearAdd", QLinearBinary<Fn::kAdd>},
    {"com.microsoft.QLinearAveragePool", QLinearAverage<Pool>},
    {"com.microsoft.QLinearConcat", QLinearConcat},
    {"com.microsoft.QLinearGlobalAveragePool", QLinearAverage<PoolWhole>},
    {"com.microsoft.QLinearLeakyRelu", QLinearUnary<Fn::kLeakyRelu>},
    {"com.microsoft.QLinearMul", QLinearBinary<Fn::kMul>},
    {"com.microsoft.QLinearSigmoid", QLinearUnary<Fn::kSigmoid>},
    {"com.microsoft.QuantizeLinear", QuantizeLinear},
};

}  // namespace

Adapters QuantizedAdapters() { return kQuantizedAdapters; }

}  // namespace dimsat::runtime::onnx
