#include "dimsat/shapes/broadcast.h"

#include <algorithm>

#include "value/strides.h"

namespace dimsat {
namespace {

constexpr std::string_view kBroadcasts = "the extents broadcast";

// Requires `dim` to be 1 or `target`, in the plainest terms.
void RequireOneOr(Op& op, const Dim& dim, const Dim& target) {
  if (dim.SameAs(target) || IsOne(dim)) return;
  if (op.Proves(dim != 1)) {
    op.RequireEqual(dim, target, kBroadcasts);
  } else {
    op.RequireRelation(dim == target || dim == 1, dim, target, kBroadcasts);
  }
}

}  // namespace

Dim BroadcastDims(Op& op, const Dim& a, const Dim& b) {
  if (a.SameAs(b) || IsOne(b)) return a;
  if (IsOne(a)) return b;
  const Dim left = op.Simplify(a);
  const Dim right = op.Simplify(b);
  if (left.SameAs(right) || IsOne(right)) return left;
  if (IsOne(left)) return right;
  if (op.Proves(left == right)) return op.RequireEqual(left, right, kBroadcasts);

  const bool left_stays = op.Proves(left != 1);
  const bool right_stays = op.Proves(right != 1);
  if (left_stays && right_stays) return op.RequireEqual(left, right, kBroadcasts);
  if (left_stays || right_stays) {
    const Dim& result = left_stays ? left : right;
    RequireOneOr(op, left_stays ? right : left, result);
    return result;
  }
  op.RequireRelation(Broadcastable(left, right), left, right, kBroadcasts);
  // A side that is 1 only when both are is the result.
  if (op.Proves(Implies(left == 1, right == 1))) return op.Simplify(left);
  if (op.Proves(Implies(right == 1, left == 1))) return op.Simplify(right);
  return op.Simplify(Broadcast(left, right));
}

Shape BroadcastShapes(Op& op, const Shape& a, const Shape& b) {
  Shape result = a.rank() >= b.rank() ? a : b;
  for (int64_t i = std::min(a.rank(), b.rank()); i > 0; --i) {
    const Dim& left = a.dims()[static_cast<size_t>(a.rank() - i)];
    const Dim& right = b.dims()[static_cast<size_t>(b.rank() - i)];
    if (!left.SameAs(right)) result.Set(-i, BroadcastDims(op, left, right));
  }
  return result;
}

void RequireBroadcastsTo(Op& op, const Shape& from, const Shape& to) {
  op.RequireAtMost(from.rank(), to.rank(), "broadcasting adds no axes to the result");
  for (int64_t i = from.rank(); i > 0; --i) RequireOneOr(op, from[-i], to[-i]);
}

}  // namespace dimsat
