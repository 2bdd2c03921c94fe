// Fourier transforms and their windows. A signal's last axis is 1 if it is real and 2 if complex.
#include "onnx/departures/departures.h"
#include "onnx/other_rules.h"

namespace dimsat::onnx {
namespace {

void RequireRealOrComplex(Op& op, const Shape& signal) {
  op.Require(signal[-1] == 1 || signal[-1] == 2, "the signal is real or complex");
}

Dim FrequencyBins(Op& op, const Dim& length, bool onesided) {
  op.RequireAtMost(1, length, "the transform has a length");
  return onesided ? FloorDiv(length, 2) + 1 : length;
}

void Fourier(Op& op) {
  const Shape& x = op.ShapeOfAtLeast(0, 2);
  RequireRealOrComplex(op, x);
  const bool onesided = op.Flag("onesided");
  const bool to_real = onesided && op.Flag("inverse");
  const Shape result = x.With(-1, to_real ? 1 : 2);
  if (!onesided && !op.Has(1)) return op.Return(result);

  const std::optional<int64_t> given =
      op.Has(2) ? op.Constant(2) : op.Int("axis", op.opset() < 20 ? 1 : -2);
  if (!given) {
    Shape any = result;
    for (int64_t axis = 0; axis + 1 < x.rank(); ++axis) any.Set(axis, op.Fresh());
    return op.Return(any);
  }
  const int64_t axis = op.Axis(*given, x.rank());
  op.Check(axis + 1 < x.rank(), "the axis is not the last one");
  if (to_real && !op.Has(1)) return op.Return(result.With(axis, (x[axis] - 1) * 2));
  const Dim length = op.Has(1) ? op.Integer(1) : x[axis];
  op.Return(result.With(axis, FrequencyBins(op, length, onesided && !to_real)));
}

void ShortTimeFourier(Op& op) {
  // onnxruntime also takes a real signal without its last axis, and PyTorch exports that.
  const Shape& signal = op.ShapeOfAtLeast(0, 2);
  RequireInSpec(op, signal.rank() > 2, "the signal has a last axis of 1 or 2");
  if (signal.rank() > 2) RequireRealOrComplex(op, op.ShapeOf(0, 3));
  Dim frame = op.Has(3) ? op.Integer(3) : op.Has(2) ? op.ShapeOf(2, 1)[0] : signal[1];
  if (op.Has(2)) frame = op.RequireEqual(op.ShapeOf(2, 1)[0], frame, "the window covers one frame");
  const Dim step = op.Integer(1);
  op.RequireAtMost(1, step, "the step is positive");
  op.RequireAtMost(frame, signal[1], "a frame fits the signal");
  op.Return({signal[0], FloorDiv(signal[1] - frame, step) + 1,
             FrequencyBins(op, frame, op.Flag("onesided", true)), 2});
}

}  // namespace

void AddSignalRules(RuleTable& table) {
  table.Add("DFT", Fourier);
  table.Add("STFT", ShortTimeFourier);
  table.Add("BlackmanWindow HammingWindow HannWindow",
            "_ -> type(@output_datatype, float32)[...$0]");
  table.Add("MelWeightMatrix", "_* -> type(@output_datatype, float32)[$1 // 2 + 1, $0]");
  // The path through the cost matrix.
  table.Add("com.microsoft.DynamicTimeWarping",
            "[..., m, n] -> int32[2, r] where max(m, n) <= r <= m + n - 1");
  table.Add("com.microsoft.UnfoldTensor",
            "[...a, n at @dim(-1), ...b] -> [...a, (n - @size) // @step(1) + 1, ...b, @size]"
            " where n >= @size");
}

}  // namespace dimsat::onnx
