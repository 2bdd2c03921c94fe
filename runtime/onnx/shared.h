// What ONNX's quantised and fused ops have in common with the plain ones. Each reads the node's
// attributes, and takes its operands from the caller.
#pragma once

#include <cstdint>
#include <vector>

#include "executor/call.h"

namespace dimsat::runtime::onnx {

// There is at least one part.
Tensor ConcatParts(const Call& c, std::vector<Tensor> parts, int64_t axis);
Tensor Convolution(const Call& c, const Tensor& x, const Tensor& filter);
// Adds operand 2, if it is there, to each channel.
Tensor WithChannelBias(const Call& c, const Tensor& y);
// `fn` is kMax, or kAdd for the average.
Tensor Pool(const Call& c, Fn fn, const Tensor& x);
Tensor PoolWhole(const Call& c, Fn fn, const Tensor& x);
Tensor FusedActivation(const Call& c, const Tensor& x);

}  // namespace dimsat::runtime::onnx
