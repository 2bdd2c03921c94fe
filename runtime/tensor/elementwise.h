// Element functions over tensors that broadcast as in NumPy, and the strided access behind them.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "tensor/tensor.h"

namespace dimsat::runtime {

// Row-major, in elements.
Dims StridesOf(const Dims& dims);

// Stops `witness`'s machine unless the two broadcast.
std::optional<Dims> BroadcastDims(const Tensor& witness, const Dims& a, const Dims& b);

// The operands have one type, except for a condition and an exponent.
Tensor Map(Fn fn, const std::vector<Tensor>& operands);
Tensor Cast(const Tensor& x, DType dtype);
// A float of 16 bits as float32; anything else as it is.
Tensor Widen(const Tensor& x);

// result[i...] = x.elements[offset + i . strides], all of which must exist.
Tensor ReadStrided(const Tensor& x, const Dims& dims, const Dims& strides, int64_t offset = 0);
// Copies `part` into the block of `whole` that starts at element `offset`, and that must exist.
void WriteBlock(const Tensor& whole, int64_t offset, const Tensor& part);

Tensor Expand(const Tensor& x, const Dims& dims);
// The same, but `x` may not change `dims`.
Tensor BroadcastTo(const Tensor& x, const Dims& dims);
// The int64 elements 0 to count - 1, on the machine of `witness`.
Tensor Iota(const Tensor& witness, int64_t count);

inline Tensor operator+(const Tensor& a, const Tensor& b) { return Map(Fn::kAdd, {a, b}); }
inline Tensor operator-(const Tensor& a, const Tensor& b) { return Map(Fn::kSub, {a, b}); }
inline Tensor operator*(const Tensor& a, const Tensor& b) { return Map(Fn::kMul, {a, b}); }
inline Tensor operator/(const Tensor& a, const Tensor& b) { return Map(Fn::kDiv, {a, b}); }
inline Tensor operator+(const Tensor& a, double b) { return a + a.Scalar(b); }
inline Tensor operator*(const Tensor& a, double b) { return a * a.Scalar(b); }

}  // namespace dimsat::runtime
