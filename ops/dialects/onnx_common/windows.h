// ONNX's window attributes, for every op that has them.
#pragma once

#include <utility>
#include <vector>

#include "dimsat/shapes/window.h"

namespace dimsat::onnx {

std::vector<Window> ReadWindows(Op& op, const Shape& kernel);
// The input and the weights of a convolution, with one rank.
std::pair<Shape, Shape> ConvOperands(Op& op, int input, int weights);
// The result of a convolution of operand `input` with the weights that are operand `weights`.
Shape ConvShape(Op& op, int input, int weights);
// Operand 0 is [n, ..., c], and `weights` is [m, c / group, ...].
Shape ChannelsLastConv(Op& op, const Shape& weights);
// The result of a transposed convolution of `x` with the weights `w`, by one window for each
// spatial axis.
Shape ConvTransposeShape(Op& op, const Shape& x, const Shape& w,
                         const std::vector<Window>& windows);
// The results of pooling and of unpooling `x`, which is [n, c, ...].
Shape PoolShape(Op& op, const Shape& x);
Shape UnpoolShape(Op& op, const Shape& x);
// The spatial extents after `kernel` slides over `spatial`, by the attributes strides, dilations,
// pads, auto_pad and ceil_mode.
Shape SlideWindows(Op& op, const Shape& spatial, const Shape& kernel);
// Of operand `i`, if it is there.
void RequireBias(Op& op, int i, const Dim& channels);

}  // namespace dimsat::onnx
