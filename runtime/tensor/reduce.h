// Ops that fold axes, and the normalisations made of them.
#pragma once

#include <cstdint>

#include "tensor/tensor.h"

namespace dimsat::runtime {

// `fn` is kAdd, kMul, kMin, kMax, kAnd or kOr. With `keep`, each folded axis stays, with extent 1.
Tensor Reduce(Fn fn, const Tensor& x, const Dims& axes, bool keep = true);
Tensor Mean(const Tensor& x, const Dims& axes, bool keep = true);
Tensor LogSumExp(const Tensor& x, const Dims& axes, bool keep = true);
// The int64 index of the element that the comparison `prefers` to those before it.
Tensor FindBest(Fn prefers, const Tensor& x, int64_t axis, bool keep);
Tensor CumulativeSum(const Tensor& x, int64_t axis, bool exclusive, bool reverse);

Tensor Softmax(const Tensor& x, int64_t axis);
Tensor LogSoftmax(const Tensor& x, int64_t axis);

// first, first + 1, ..., up to the last axis of `x`.
Dims AxesFrom(const Tensor& x, int64_t first);
// `vector` has one element for each of x's channels, which are along axis 1. Lines it up with them.
Tensor PerChannel(const Tensor& vector, const Tensor& x);

struct Standardized {
  Tensor values;
  Tensor mean;
  Tensor variance;
};

// To mean 0 and variance 1 over `axes`, which the two moments keep with extent 1.
Standardized Standardize(const Tensor& x, const Dims& axes, double epsilon);
// The same over each of `groups` runs of channels of each image.
Standardized StandardizeGroups(const Tensor& x, int64_t groups, double epsilon);
// Only the moments, as vectors, over all axes but the channels'.
Standardized ChannelMoments(const Tensor& x);
// (x - mean) / sqrt(variance + epsilon) * scale + bias, with one of each for each channel.
Tensor NormalizeChannels(const Tensor& x, const Tensor& mean, const Tensor& variance,
                         const Tensor& scale, const Tensor& bias, double epsilon);

}  // namespace dimsat::runtime
