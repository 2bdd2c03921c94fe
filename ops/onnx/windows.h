// ONNX's window attributes, for every op that has them.
#pragma once

#include "dimsat/op.h"

namespace dimsat::onnx {

// The result of a convolution of operand `input` with the weights that are operand `weights`.
Shape ConvShape(Op& op, int input, int weights);
// The result of pooling `x`, which is [n, c, ...].
Shape PoolShape(Op& op, const Shape& x);
// The spatial extents after `kernel` slides over `spatial`, by the attributes strides, dilations,
// pads, auto_pad and ceil_mode.
Shape SlideWindows(Op& op, const Shape& spatial, const Shape& kernel);
// Of operand `i`, if it is there.
void RequireBias(Op& op, int i, const Dim& channels);

}  // namespace dimsat::onnx
