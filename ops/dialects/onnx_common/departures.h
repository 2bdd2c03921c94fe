// Everything in which onnxruntime's CPU kernels depart from ONNX's specification. Each function
// gives the reading that Op::runtime asks for. docs/onnx.md has them as a table, and
// runtime/calls/onnx/departures.txt has a recorded call of each.
//
// Where only the specification needs something, inference warns that other engines may. Where the
// two give different shapes, a written model is kept from showing that to ONNX's own inference.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "dimsat/op.h"
#include "dimsat/shapes/window.h"

namespace dimsat::onnx {

inline bool FollowsOnnxRuntime(const Op& op) { return op.runtime() == Runtime::kOnnxRuntime; }

// A need of the specification alone, and one of onnxruntime alone.
void RequireInSpec(Op& op, const Predicate& claim, std::string_view what);
void RequireInOnnxRuntime(Op& op, const Predicate& claim, std::string_view what);
// One of onnxruntime alone, which is listed even where the usual assumption grants it.
void RequireNotEmpty(Op& op, const Dim& extent, std::string_view what);
// For the many kernels that refuse to work over no elements.
void RequireFilled(Op& op, const Shape& axes);

// Windows. `x` is [batch, channels, ...].

void RequirePoolable(Op& op, const Shape& x);
Dim PoolExtent(Op& op, const Shape& x, int64_t axis, Window window);
Dim ConvExtent(Op& op, const Dim& extent, const Window& window);
Dim ConvTransposeExtent(Op& op, const Dim& extent, const Window& window, const Dim& output_padding);
// The extents of a Resize by `scales`, one for each of `extents`.
Shape ScaledExtents(Op& op, const Shape& extents, const std::vector<Element>& scales);
// A Resize of `extents` to `sizes`, under keep_aspect_ratio_policy.
void RequireResizable(Op& op, const Shape& extents, const Shape& sizes, std::string_view policy);

// Layout.

// For Flatten, Squeeze and Unsqueeze, whose axes onnxruntime lets be negative before opset 11 too.
void RequireOldAxesFromStart(Op& op);
Symbolic ConcatParts(Op& op, std::span<const Symbolic* const> parts, int64_t axis);
Symbolic ConcatParts(Op& op, const std::vector<Symbolic>& parts, int64_t axis);
Symbolic ConcatItems(Op& op, const Symbolic& list, int64_t axis, bool new_axis);
Symbolic ReshapeAllowingZero(Op& op, const Symbolic& x, const std::vector<Element>& target);
// That a Pad in any mode but `constant` can fill what it adds to `x`.
void RequireRepeatable(Op& op, const Shape& x, int64_t axis, const Dim& before, const Dim& after);
// Whether SplitToSequence drops the axis although it is given a scalar `chunk`.
bool DropsSplitAxis(Op& op, const Shape& x, int64_t axis, const Dim& chunk);

// Indexing.

Element SliceEnd(Op& op, const Element& end, const Element& step);
Symbolic GatherNdOf(Op& op, const Symbolic& x, const Symbolic& indices, int64_t batch_axes);
Dim NonZeroRows(Op& op, int64_t rank);

// Arithmetic.

// Operand 0 of Gemm, before it is transposed.
Shape GemmLeftFactor(Op& op);
Symbolic PReluResult(Op& op);
Symbolic CastResult(Op& op, const Symbolic& x, DType dtype);
// The shape of a loss that is not reduced. `scores` is [n, classes, ...].
Shape LossShape(Op& op, const Shape& scores, const Shape& labels);
// Whether a reduction takes `x` as it is, whatever axes it names.
bool IgnoresAxes(Op& op, const Symbolic& x);
// For an op that works along `axis` of operand 0, and that onnxruntime skips if that is empty.
void RequireAxisUnlessEmpty(Op& op, int64_t axis);

// onnxruntime has no kernel for Attention from opset 25 on, and runs the function that defines it.
void ExpandedAttention(Op& op);

// Loops.

// What a Loop's body says about going on.
Element LoopCondition(Op& op, const Element& from_body);
// The values in `emitted`, stacked. They come from result `index` of the body.
Symbolic ScanOutput(Op& op, const Symbolic& emitted, size_t index, int64_t axis);

}  // namespace dimsat::onnx
