#include "dimsat/shapes/window.h"

#include "shapes/real.h"

namespace dimsat {

Dim Span(Op& op, const Window& window) {
  op.Check(window.stride >= 1 && window.dilation >= 1, "strides and dilations are positive");
  op.RequireAtMost(1, window.size, "the kernel is not empty");
  return (window.size - 1) * window.dilation + 1;
}

Dim CountWindows(Op& op, const Dim& extent, const Window& window) {
  using enum Window::Rounding;
  const Dim room = extent + (window.pad_low + window.pad_high - Span(op, window));
  if (!op.ok()) return 1;
  Dim count = window.rounding == kSame    ? CeilDiv(extent, window.stride)
              : window.rounding == kFloor ? FloorDiv(room, window.stride) + 1
                                          : CeilDiv(room, window.stride) + 1;
  if (window.rounding == kCeilInside) {
    const Dim inside = CeilDiv(extent + window.pad_low, window.stride);
    if (!op.Proves(count <= inside)) count = op.Simplify(Max(count - 1, Min(count, inside)));
  }
  return op.Simplify(count);
}

Dim SlideWindow(Op& op, const Dim& extent, const Window& window) {
  Dim count = CountWindows(op, extent, window);
  op.RequireAtMost(1, count, "at least one window fits");
  return count;
}

Dim SpreadWindow(Op& op, const Dim& extent, const Window& window, const Dim& output_padding) {
  const Dim overhang = Span(op, window) + output_padding - window.pad_low - window.pad_high;
  Dim spread = op.Simplify(window.rounding == Window::Rounding::kSame
                               ? extent * window.stride
                               : (extent - 1) * window.stride + overhang);
  op.RequireAtMost(1, spread, "the padding leaves an output");
  return spread;
}

Dim ScaleExtent(Op& op, const Dim& extent, const Element& scale) {
  if (!scale.known()) return op.Fresh();
  if (scale.number() == 1.0) return extent;
  op.Check(scale.number().value_or(1) > 0, "each scale is positive");
  const Element factor = scale.real() != nullptr ? scale : ToFloat(scale, DType::kFloat32);
  const Element product =
      FloatBinary(op, BinaryOp::kMul, ToFloat(extent, DType::kFloat32), factor, DType::kFloat32);
  return RoundFloat(op, product, RoundTo::kFloor).AsDim();
}

}  // namespace dimsat
