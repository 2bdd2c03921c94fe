// Products and Fourier transforms.
#include "dialects/onnx/rules.h"
#include "dialects/onnx_common/departures.h"
#include "dialects/onnx_common/operands.h"
#include "dimsat/shapes/contraction.h"
#include "dimsat/shapes/small.h"

namespace dimsat::onnx {
namespace {

// A signal's last axis is 1 if it is real and 2 if complex.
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
  RequireInOnnxRuntime(op, x[axis] > 0 || result.With(axis, length).Product() == 0,
                       "there is a signal to transform");
  op.Return(result.With(axis, FrequencyBins(op, length, onesided && !to_real)));
}

}  // namespace

void AddLinearAlgebraRules(RuleTable& table) {
  table.Add("MatMul", [](Op& op) {
    const Shape& a = op.ShapeOf(0);
    op.Return(SmallProduct(op, op.Input(0), op.Input(1), MatMul(op, a, op.ShapeOf(1))));
  });
  table.Add("Gemm", [](Op& op) {
    const Shape a = GemmLeftFactor(op);
    op.Return(GemmShape(op, a, op.ShapeOf(1, 2), 2));
  });
  table.Add("Einsum", [](Op& op) {
    std::vector<Shape> operands;
    operands.reserve(op.node().inputs.size());
    for (int i = 0; i < op.input_count(); ++i) operands.push_back(op.ShapeOf(i));
    op.Return(Einsum(op, op.String("equation"), operands));
  });
  table.Add("GroupedMatMul",
            "[m, k], [g, n, k], [m, s], [g, n]? if @transB(0) != 0 -> [m, s, n]"
            " | [m, k], [g, k, n], [m, s], [g, n]? -> [m, s, n]");
  table.Add("Det", "[...batch, n, n] -> [...batch]");
  table.Add("DFT", Fourier);
  table.Add("STFT", [](Op& op) {
    // onnxruntime also takes a real signal without its last axis, and PyTorch exports that.
    const Shape& signal = op.ShapeOfAtLeast(0, 2);
    RequireInSpec(op, signal.rank() > 2, "the signal has a last axis of 1 or 2");
    if (signal.rank() > 2) RequireRealOrComplex(op, op.ShapeOf(0, 3));
    Dim frame = op.Has(3) ? op.Integer(3) : op.Has(2) ? op.ShapeOf(2, 1)[0] : signal[1];
    if (op.Has(2))
      frame = op.RequireEqual(op.ShapeOf(2, 1)[0], frame, "the window covers one frame");
    const Dim step = op.Integer(1);
    op.RequireAtMost(1, step, "the step is positive");
    op.RequireAtMost(frame, signal[1], "a frame fits the signal");
    op.Return({signal[0], FloorDiv(signal[1] - frame, step) + 1,
               FrequencyBins(op, frame, op.Flag("onesided", true)), 2});
  });
}

}  // namespace dimsat::onnx
