// Small steps that the rules of every dialect take.
#pragma once

#include <cstdint>
#include <vector>

#include "dimsat/shapes/elementwise.h"

namespace dimsat {

// Each requires something of operand `i`, if it is there and its rank is known.
void RequireRankWithin(Op& op, int i, int64_t least, int64_t most);
inline void RequireVector(Op& op, int i) { RequireRankWithin(op, i, 1, 1); }
void RequireOneElement(Op& op, int i, int64_t most_axes = 1);

std::vector<Symbolic> OperandsFrom(Op& op, int first, bool may_be_absent = false);
// The extents of operand 0, as a vector.
Symbolic ShapeVector(Op& op, DType dtype);
// A tensor of that rank whose extents depend on data.
Shape FreshShape(Op& op, int64_t rank);
// `shape`, with 1 for its axes from `begin` up to `end`.
Shape WithOnes(Shape shape, int64_t begin, int64_t end = kMaxRank);

template <UnaryOp kKind>
void UnaryRule(Op& op) {
  op.Return(Unary(op, kKind, op.Input(0)));
}

template <BinaryOp kKind>
void BinaryRule(Op& op) {
  op.Return(Binary(op, kKind, op.Input(0), op.Input(1)));
}

}  // namespace dimsat
