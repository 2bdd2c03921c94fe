// Conventions for operands and results that all of ONNX's domains follow.
#pragma once

#include <initializer_list>
#include <optional>
#include <string_view>
#include <vector>

#include "dimsat/op.h"

namespace dimsat::onnx {

// Many ops moved a list from an attribute to an operand in some opset. These read whichever is
// there, and give an empty list for neither.
std::vector<Element> ListArgument(Op& op, int operand, std::string_view attribute);
// Nothing if an element is not a constant.
std::optional<std::vector<int64_t>> AxesArgument(Op& op, int operand);

// The product under the attributes transA and transB. Operand `addend`, if it is there, must
// broadcast to it.
Shape GemmShape(Op& op, const Shape& a, const Shape& b, int addend);
// Results 1 to `count` of a norm over the axes of operand 0 from `axis` on, which training needs.
void SetStatistics(Op& op, int64_t axis, int count);
// The same with result 0, for an axis that may be negative.
void SetNormResults(Op& op, DType dtype, int64_t axis, int saved);

// Each of `operands` that is a vector has one scale or zero point for all channels, or one for
// each.
void RequirePerChannel(Op& op, std::initializer_list<int> operands, const Dim& channels);
// Of operands `a` and `b`. Operands `per_column` are the scale and the zero point of `b`.
Shape QuantizedProduct(Op& op, int a, int b, std::initializer_list<int> per_column = {},
                       int bias = -1);

}  // namespace dimsat::onnx
