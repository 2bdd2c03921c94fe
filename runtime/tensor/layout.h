// Ops that rearrange elements. Axes may be negative.
#pragma once

#include <cstdint>
#include <vector>

#include "tensor/tensor.h"

namespace dimsat::runtime {

// One extent may be -1. With `zero_copies`, a 0 stands for x's extent at that place.
Tensor Reshape(const Tensor& x, Dims target, bool zero_copies);
// Removes `axes`, each of extent 1.
Tensor Squeeze(const Tensor& x, const Dims& axes);
// `axes` are places in the result.
Tensor Unsqueeze(const Tensor& x, const Dims& axes);
// The axes whose extent is 1.
Dims UnitAxes(const Tensor& x);
Dims AllAxes(const Tensor& x);

Tensor Transpose(const Tensor& x, const Dims& order);
Tensor MoveAxis(const Tensor& x, int64_t from, int64_t to);

// `count` elements from `start` on, all of which must exist.
Tensor Narrow(const Tensor& x, int64_t axis, int64_t start, int64_t count, int64_t step = 1);
// x[..., index, ...]
Tensor Select(const Tensor& x, int64_t axis, int64_t index);
// Python's x[..., start:end:step, ...], except that going backwards, a start before the first
// element is the first element.
Tensor Slice(const Tensor& x, int64_t axis, int64_t start, int64_t end, int64_t step);
// The same along several axes.
Tensor Slice(const Tensor& x, const Dims& axes, const Dims& starts, const Dims& ends,
             const Dims& steps);
Tensor Flip(const Tensor& x, int64_t axis);

std::vector<Tensor> Split(const Tensor& x, int64_t axis, const Dims& sizes);
std::vector<Tensor> SplitEvenly(const Tensor& x, int64_t axis, int64_t parts);
// There is at least one part.
Tensor Concat(const std::vector<Tensor>& parts, int64_t axis);
Tensor Stack(std::vector<Tensor> parts, int64_t axis);
Tensor Tile(const Tensor& x, const Dims& repeats);

enum class Padding : uint8_t { kConstant, kEdge, kReflect, kWrap };

// A negative amount crops. `value` is a scalar, used by kConstant alone.
Tensor Pad(const Tensor& x, int64_t axis, int64_t low, int64_t high, Padding mode,
           const Tensor& value);

// Between [n, c * block^2, h, w] and [n, c, h * block, w * block]. With `block_first`, the place
// in the block varies slower along the channels than the channel does.
Tensor DepthToSpace(const Tensor& x, int64_t block, bool block_first);
Tensor SpaceToDepth(const Tensor& x, int64_t block, bool block_first);

// Zeroes what is below (or above) a diagonal of the last two axes.
Tensor Triangle(const Tensor& x, int64_t diagonal, bool upper);

}  // namespace dimsat::runtime
