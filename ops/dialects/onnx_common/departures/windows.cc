#include <algorithm>

#include "dialects/onnx_common/departures.h"
#include "dialects/onnx_common/departures/disputes.h"
#include "value/strides.h"

namespace dimsat::onnx {
namespace {

using Rounding = Window::Rounding;

// Plain float pools go to a library that refuses the negative padding which SAME can work out.
bool RefusesNegativePadding(Op& op) {
  const std::string_view name = op.node().op;
  if (!op.node().domain.empty()) return false;
  if (op.Type(0) != DType::kFloat32 && op.Type(0) != DType::kFloat16) return false;
  if (name == "AveragePool") {
    return op.opset() < 19 && !(op.Flag("ceil_mode") && op.Flag("count_include_pad"));
  }
  const std::vector<int64_t> dilations = op.Ints("dilations");
  return name == "MaxPool" && op.output_count() == 1 && !op.Flag("storage_order") &&
         std::ranges::all_of(dilations, [](int64_t dilation) { return dilation == 1; });
}

// The padding for SAME is worked out as if there were no dilation, and not kept from going below 0.
Window PaddedForSame(Op& op, const Shape& x, int64_t axis, Window window) {
  const Dim needed = (CeilDiv(x[axis], window.stride) - 1) * window.stride + window.size - x[axis];
  if (RefusesNegativePadding(op) && !op.Proves(window.size >= window.stride)) {
    RequireInOnnxRuntime(op, IsEmpty(op, {x[0]}) || needed >= 0,
                         "SAME padding is not negative, as a stride above the kernel can make it");
  }
  if (window.dilation == 1 || IsOne(window.size)) return window;
  op.Warn("with SAME padding and dilation, onnxruntime gives less than ONNX specifies");
  window.pad_high = needed;
  window.rounding = Rounding::kFloor;
  return window;
}

// onnxruntime divides as C does, so a window that overhangs by less than a stride still counts.
Dim CountTruncating(Op& op, const Dim& extent, const Window& window) {
  const Dim room = extent + window.pad_low + window.pad_high - Span(op, window);
  Dim count = CountWindows(op, extent, window);
  if (window.stride == 1 || AtLeast(op, room, 0)) return count;
  return op.Simplify(Max(count, Min(CeilDiv(room, window.stride) + 1, 1)));
}

// ONNX's inference pads for the whole dilated window, and before opset 22 drops no last window.
Dim CountAsOnnxInfers(Op& op, const Dim& extent, const Window& window) {
  const Dim span = Span(op, window);
  const Dim covered = (CeilDiv(extent, window.stride) - 1) * window.stride + span;
  const Dim padded = window.rounding == Rounding::kSame ? Max(covered, extent)
                                                        : extent + window.pad_low + window.pad_high;
  return (op.Flag("ceil_mode") ? CeilDiv : FloorDiv)(padded - span, window.stride) + 1;
}

}  // namespace

void RequirePoolable(Op& op, const Shape& x) {
  const Predicate empty = IsEmpty(op, x.From(1));
  if (empty.IsFalse()) return;
  RequireInOnnxRuntime(op, IsEmpty(op, {x[0]}) || !empty, "only the batch is empty");
}

Dim PoolExtent(Op& op, const Shape& x, int64_t axis, Window window) {
  const Window written = window;
  const bool ceil = op.Flag("ceil_mode");
  const bool valid_ceil = ceil && op.String("auto_pad") == "VALID";
  Dim count;
  if (!FollowsOnnxRuntime(op)) {
    if (valid_ceil) window.rounding = Rounding::kFloor;
    count = SlideWindow(op, x[axis], window);
  } else if (window.rounding == Rounding::kSame) {
    window = PaddedForSame(op, x, axis, window);
    if (window.rounding == Rounding::kSame) {
      count = CountWindows(op, x[axis], window);
    } else {
      const Dim room = x[axis] + window.pad_high - Span(op, window);
      count = ceil ? op.Simplify(CeilDiv(room, window.stride) + 1)
                   : CountTruncating(op, x[axis], window);
    }
    op.RequireAtMost(0, count, "the window overhangs by less than two strides");
    RequireInSpec(op, x[axis] >= 1, "at least one window fits");
  } else {
    if (valid_ceil) op.Warn("with VALID padding, onnxruntime obeys `ceil_mode`; ONNX rounds down");
    const Dim fitting = CountWindows(op, x[axis], window);
    if (!AtLeast(op, fitting, 1)) RequireInSpec(op, fitting >= 1, "at least one window fits");
    count = ceil ? fitting : CountTruncating(op, x[axis], window);
    op.RequireAtMost(0, count, "the window overhangs by less than two strides");
  }
  if (op.context().stance.unconditional)
    Dispute(op, CountAsOnnxInfers(op, x[axis], written), count);
  return count;
}

Dim ConvExtent(Op& op, const Dim& extent, const Window& window) {
  if (window.rounding == Rounding::kSame && op.node().op != "DeformConv") {
    RequireInOnnxRuntime(op, window.dilation == 1, "SAME padding goes without dilation");
    RequireNotEmpty(op, extent, "an axis with SAME padding is not empty");
  }
  return SlideWindow(op, extent, window);
}

Dim ConvTransposeExtent(Op& op, const Dim& extent, const Window& window,
                        const Dim& output_padding) {
  RequireInOnnxRuntime(op, output_padding < std::max(window.stride, window.dilation),
                       "the output padding is below the stride or the dilation");
  Dim spread = SpreadWindow(op, extent, window, output_padding);
  if (window.rounding != Rounding::kSame) return spread;
  // ONNX's inference adds the output padding on top.
  const Dim shortfall = window.stride - Span(op, window) - output_padding;
  const Dim inferred = spread + output_padding - Max(shortfall + output_padding, 0);
  if (FollowsOnnxRuntime(op) && !op.Proves(shortfall <= 0)) {
    op.Warn("with SAME padding and a kernel shorter than the stride, onnxruntime gives less");
    spread = op.Simplify(spread - Max(shortfall, 0));
  }
  Dispute(op, inferred, spread);
  return spread;
}

Shape ScaledExtents(Op& op, const Shape& extents, const std::vector<Element>& scales) {
  const bool crops = op.String("coordinate_transformation_mode") == "tf_crop_and_resize";
  if (crops) op.Warn("ONNX scales the region of interest, and onnxruntime the whole input");
  Shape scaled;
  for (const Element& scale : scales) {
    const bool whole = !crops || FollowsOnnxRuntime(op);
    scaled.Append(whole ? ScaleExtent(op, extents[scaled.rank()], scale) : NoDim());
  }
  return scaled;
}

void RequireResizable(Op& op, const Shape& extents, const Shape& sizes, std::string_view policy) {
  // Each axis suggests a scale, which is 1 for an empty one. Those that are used must be positive.
  const bool greatest_counts = policy == "not_smaller";
  Predicate positive = !greatest_counts;
  for (int64_t i = 0; i < sizes.rank(); ++i) {
    const Predicate empty = IsEmpty(op, {extents[i]});
    op.RequireRelation(!empty || sizes[i] == 0, extents[i], sizes[i], "an empty axis stays empty");
    positive =
        greatest_counts ? positive || empty || sizes[i] >= 1 : positive && (empty || sizes[i] >= 1);
    if (greatest_counts) RequireInSpec(op, sizes[i] >= 0, "no size is negative");
  }
  RequireInOnnxRuntime(op, positive, "the sizes are positive");
}

}  // namespace dimsat::onnx
