// Ops that move elements without changing them. Known elements move along. Axes may be negative.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "dimsat/op.h"

namespace dimsat {

// What a -1 stands for in a target whose `others` may have a 0 among them.
struct Leftover {
  Dim extent;
  Predicate possible;
};
using LeftoverRule = Leftover (*)(Op& op, Shape from, Shape others);

// A -1 in `target` takes what is left. With `zero_copies`, a 0 stands for that axis of `x`. Both
// also hold for a symbol that is -1 or 0 at run time. Only unknown elements get fresh symbols.
// Without `beside_zero`, the extents beside a -1 are required to be positive.
Symbolic Reshape(Op& op, const Symbolic& x, const std::vector<Element>& target, bool zero_copies,
                 LeftoverRule beside_zero = nullptr);
// Requires an extent of 1 at each of `axes`.
Symbolic Squeeze(Op& op, const Symbolic& x, std::span<const int64_t> axes);
// Drops those of `axes` whose extent is 1. The rank is unknown if that cannot be decided.
Symbolic SqueezeOnes(Op& op, const Symbolic& x, std::span<const int64_t> axes);
// `axes` are places in the result.
Symbolic Unsqueeze(Op& op, const Symbolic& x, std::span<const int64_t> axes);
Symbolic Transpose(Op& op, const Symbolic& x, std::span<const int64_t> permutation);
// Broadcasts `x` and `target` with each other.
Symbolic Expand(Op& op, const Symbolic& x, const Shape& target);
// The shorter of x's shape and `repeats` gets leading ones.
Symbolic Tile(Op& op, const Symbolic& x, const Shape& repeats);

Symbolic Concat(Op& op, std::span<const Symbolic* const> parts, int64_t axis);
Symbolic Concat(Op& op, const std::vector<Symbolic>& parts, int64_t axis);
// Along a new axis.
Symbolic Stack(Op& op, const std::vector<Symbolic>& parts, int64_t axis);
// Requires `sizes` to add up to the axis.
std::vector<Symbolic> Split(Op& op, const Symbolic& x, int64_t axis, const Shape& sizes);

// Adds `before` and `after` to one axis. Either may be negative; the result may not.
Dim PadExtent(Op& op, const Dim& extent, const Dim& before, const Dim& after);
// Requires that `divisor` divides `extent`.
Dim DivideExactly(Op& op, const Dim& extent, const Dim& divisor, std::string_view what);

// 0, 1, ..., rank - 1.
std::vector<int64_t> AllAxes(int64_t rank);

}  // namespace dimsat
