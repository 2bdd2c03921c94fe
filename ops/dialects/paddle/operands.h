// Conventions for operands and attributes that Paddle's ops follow.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "dialects/common/operands.h"

namespace dimsat::paddle {

// Paddle saves a list of integers as operand `i` for some ops and versions, and as the attribute
// `name` for others. These read whichever is there.
Shape IntArray(Op& op, int i, std::string_view name);
std::optional<std::vector<int64_t>> ConstantIntArray(Op& op, int i, std::string_view name);
std::vector<Element> IntElements(Op& op, int i, std::string_view name);
// The same for one integer.
std::optional<int64_t> ConstantInt(Op& op, int i, std::string_view name);

// The extents in an attribute, with a fresh symbol for each -1.
Shape OpenShape(Op& op, std::string_view name);

// The items of the list in operand `i`, without their elements.
std::vector<Symbolic> ItemsLike(Op& op, int i);

// Empty if the attribute is missing.
std::vector<double> FloatList(const Op& op, std::string_view name);

// Whether `data_format` is NHWC or NDHWC.
bool IsChannelLast(const Op& op);

// The type of a complex number's parts, and the reverse. Each keeps a type that is already so.
DType RealType(DType dtype);
DType ComplexType(DType dtype);

// That of operand 0, but statistics of half-precision tensors are kept in float32.
DType StatisticsType(const Op& op);

// For a kernel that gives a senseless shape, such as one with a -1 in it, for an empty operand.
void AssumeNotEmpty(Op& op, const Shape& shape);

// The length of the diagonal of a matrix, `offset` places above the main one.
Dim DiagonalLength(const Dim& rows, const Dim& columns, const Dim& offset);

}  // namespace dimsat::paddle
