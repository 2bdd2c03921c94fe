// NumPy's broadcasting.
// Like all shape functions, these state their requirements through `op`, and once it has stopped
// they return something harmless. Those on Symbolic values accept an unknown rank.
#pragma once

#include "dimsat/op.h"

namespace dimsat {

Dim BroadcastDims(Op& op, const Dim& a, const Dim& b);
Shape BroadcastShapes(Op& op, const Shape& a, const Shape& b);
// One way only: each axis of `from` is 1 or that of `to`.
void RequireBroadcastsTo(Op& op, const Shape& from, const Shape& to);

}  // namespace dimsat
