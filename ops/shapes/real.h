// Shape arithmetic in floating point.
#pragma once

#include <cstdint>

#include "dimsat/shapes/elementwise.h"
#include "value/real.h"

namespace dimsat {

enum class RoundTo : uint8_t { kFloor, kCeil, kZero, kEven };

// `dtype` is the float type that is computed in.
Element ToFloat(const Element& x, DType dtype);
Element FloatBinary(Op& op, BinaryOp kind, const Element& a, const Element& b, DType dtype);
Element FloatSqrt(const Element& x, DType dtype);
// An integer, or unknown.
Element RoundFloat(Op& op, const Element& x, RoundTo direction);

}  // namespace dimsat
