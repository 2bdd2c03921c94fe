// Arithmetic on tensors, which broadcasts their shapes and follows their known elements.
#pragma once

#include <cstdint>
#include <string>

#include "dimsat/shapes/broadcast.h"

namespace dimsat {

enum class BinaryOp : uint8_t {
  kOpaque,  // Nothing is known of the result's elements.
  kAdd,
  kSub,
  kMul,
  kDiv,  // Truncates integers.
  kFloorDiv,
  kMod,       // Has the sign of the divisor.
  kTruncMod,  // Has the sign of the dividend.
  kPow,
  kMin,
  kMax,
  // The rest give bools.
  kEqual,
  kNotEqual,
  kLess,
  kLessEqual,
  kGreater,
  kGreaterEqual,
  kAnd,
  kOr,
  kXor,
};

enum class UnaryOp : uint8_t {
  kNeg,
  kAbs,
  kSign,
  kRelu,
  kNot,
  kFloor,
  kCeil,
  kReciprocal,
  kSqrt,
  kRound,  // Halves go to the even neighbour.
};

// On integers of any size.
Element IntegerBinary(BinaryOp kind, const Dim& a, const Dim& b);
// Has the type of `a`, or is bool.
Symbolic Binary(Op& op, BinaryOp kind, const Symbolic& a, const Symbolic& b);
Symbolic Unary(Op& op, UnaryOp kind, const Symbolic& x);
Symbolic Where(Op& op, const Symbolic& condition, const Symbolic& a, const Symbolic& b);
// A float becomes an integer by truncation.
Symbolic CastTo(Op& op, const Symbolic& x, DType dtype);

// Every element is `element`.
Symbolic Filled(DType dtype, const Shape& shape, const Element& element);
// `number` as an element of type `dtype`.
Element ElementOf(DType dtype, double number);
// A tensor stored with the model, with its elements if it is small. If they are there but cannot be
// read, `problem` says why.
Symbolic FromConstant(const Constant& constant, std::string* problem = nullptr);

}  // namespace dimsat
