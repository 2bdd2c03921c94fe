// Products of tensors.
#pragma once

#include <string_view>
#include <vector>

#include "tensor/tensor.h"

namespace dimsat::runtime {

// NumPy's matmul.
Tensor MatMul(const Tensor& a, const Tensor& b);
// Swaps the last two axes, if asked to and if there are two.
Tensor TransposeIf(bool swap, const Tensor& x);
// NumPy's einsum, with at least one operand.
Tensor Einsum(std::string_view equation, const std::vector<Tensor>& operands);

}  // namespace dimsat::runtime
