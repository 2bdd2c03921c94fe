#include <algorithm>
#include <optional>
#include <utility>

#include "dimsat/shapes/layout.h"
#include "value/strides.h"

namespace dimsat {
namespace {

constexpr std::string_view kKeepsCount = "the reshape keeps the number of elements";
constexpr std::string_view kPositiveBeside = "the extents beside a -1 are positive";

// Strikes out the positive extents that both shapes have, so that products stay small.
void CancelCommon(Op& op, Shape& a, Shape& b) {
  for (int64_t i = 0; i < a.rank(); ++i) {
    const Dim& dim = a.dims()[static_cast<size_t>(i)];
    const auto twin = std::find_if(b.begin(), b.end(), [&](const Dim& d) { return d.SameAs(dim); });
    if (twin != b.end() && AtLeast(op, dim, 1)) {
      b.Set(twin - b.begin(), 1);
      a.Set(i, 1);
    }
  }
}

// If the axes of `parts` fall into runs that are each at most an axis of `wholes`, the products are
// equal only if each run is. That turns one product equation into facts such as `h % 2 == 0`.
bool RequireEachRun(Op& op, const Shape& wholes, const Shape& parts) {
  std::vector<std::pair<Dim, Dim>> runs;
  int64_t next = 0;
  for (const Dim& whole : wholes) {
    if (!AtLeast(op, whole, 1)) return false;
    Dim run = 1;
    while (next < parts.rank() && op.Proves(run * parts[next] <= whole)) run *= parts[next++];
    runs.emplace_back(whole, run);
  }
  if (next < parts.rank()) return false;
  for (const auto& [whole, run] : runs) op.RequireEqual(whole, run, kKeepsCount);
  return true;
}

void RequireSameCount(Op& op, Shape from, Shape to) {
  CancelCommon(op, from, to);
  const Dim before = from.Product();
  const Dim after = to.Product();
  if (before.SameAs(after) || op.Proves(before == after)) return;
  if (op.Proves(before != after) ||
      !(RequireEachRun(op, from, to) || RequireEachRun(op, to, from))) {
    op.RequireEqual(before, after, kKeepsCount);
  }
}

// The extent at `axis` that makes `to` as large as `from`.
Dim ExactLeftover(Op& op, Shape from, Shape to, int64_t axis) {
  to.Set(axis, 1);
  for (const Dim& dim : to) op.RequireAtMost(1, dim, kPositiveBeside);
  CancelCommon(op, from, to);
  return DivideExactly(op, from.Product(), to.Product(), kKeepsCount);
}

// What a target of `asked`, which is not negative, means when a 0 copies `own`.
Dim CopyIfZero(Op& op, const Dim& asked, const Shape& x, int64_t axis) {
  if (asked.SameAs(x[axis])) return asked;
  if (axis >= x.rank()) {
    op.RequireRelation(asked != 0, asked, 0, "a 0 in the target has an axis to copy");
    return asked;
  }
  if (op.Proves(asked != 0 || x[axis] == 0)) return asked;
  return op.Choose(asked == 0, x[axis], asked);
}

}  // namespace

Dim DivideExactly(Op& op, const Dim& extent, const Dim& divisor, std::string_view what) {
  if (IsOne(divisor)) return op.Simplify(extent);
  op.RequireAtMost(1, divisor, what);
  const Dim quotient = op.Simplify(FloorDiv(extent, divisor));
  if ((quotient * divisor).SameAs(extent)) return quotient;
  op.RequireRelation(Mod(extent, divisor) == 0, extent, divisor, what);
  return op.Simplify(quotient);
}

Symbolic Reshape(Op& op, const Symbolic& x, const std::vector<Element>& target, bool zero_copies,
                 LeftoverRule beside_zero) {
  if (std::ssize(target) > kMaxRank) op.GiveUp("the rank is too large to follow");
  if (!op.ok()) return Symbolic::Unranked(x.dtype());
  std::vector<Dim> asked;
  asked.reserve(target.size());
  for (const Element& element : target) asked.push_back(element.AsDim());
  Shape result = std::move(asked);

  std::optional<int64_t> rest;    // Where the -1 is.
  std::vector<int64_t> hidden;    // Unknown elements.
  std::vector<int64_t> signless;  // Elements that may be -1 at run time.
  for (int64_t i = 0; i < result.rank(); ++i) {
    Dim dim = result[i];
    if (AtLeast(op, dim, 1)) continue;
    dim = op.Simplify(dim);
    if (dim.AsConstant() == -1) {
      op.Require(!rest, "the target has at most one -1");
      rest = i;
    } else if (!dim.ok()) {
      hidden.push_back(i);
    } else if (!x.ranked()) {
      result.Set(i, zero_copies || !AtLeast(op, dim, 0) ? NoDim() : dim);
    } else {
      if (!AtLeast(op, dim, 0)) signless.push_back(i);
      result.Set(i, zero_copies ? CopyIfZero(op, dim, x.shape(), i) : dim);
    }
  }
  if (!x.ranked()) {
    for (const int64_t i : hidden) result.Set(i, op.Fresh());
    if (rest) result.Set(*rest, NoDim());
    return Symbolic::Tensor(x.dtype(), std::move(result));
  }

  const Dim count = hidden.empty() && signless.empty() ? Dim() : x.shape().Product();
  // One extent is fixed by the others, whatever was asked for it.
  if (!rest && hidden.size() + signless.size() == 1) {
    const int64_t axis = hidden.empty() ? signless[0] : hidden[0];
    const Dim others = result.Without(axis).Product();
    if (AtLeast(op, others, 1)) {
      const Dim leftover = ExactLeftover(op, x.shape(), result, axis);
      op.RequireRelation(result[axis] == -1 || result[axis] == leftover, result[axis], leftover,
                         kKeepsCount);
      return x.Reshaped(result.With(axis, leftover));
    }
  }
  // An unknown element may be the -1 or a 0, so the symbol is for the extent and not for it.
  const bool filled = !hidden.empty() && AtLeast(op, count, 1);
  for (const int64_t i : hidden) result.Set(i, filled ? op.Fresh(1, count) : op.Fresh());
  const Shape given = result;
  for (const int64_t i : signless) {
    op.RequireAtMost(rest ? 0 : -1, given[i], "the target has no negative extent but one -1");
    if (rest) continue;
    const Shape others = given.Without(i);
    Leftover leftover = {FloorDiv(count, others.Product()), true};
    if (beside_zero != nullptr && !IsEmpty(op, others).IsFalse()) {
      leftover = beside_zero(op, x.shape(), others);
    } else {
      for (const Dim& other : others) leftover.possible = leftover.possible && other >= 1;
    }
    op.Require(given[i] != -1 || leftover.possible, kPositiveBeside);
    result.Set(i, op.Choose(given[i] == -1, leftover.extent, given[i]));
  }

  if (rest && beside_zero != nullptr && !IsEmpty(op, given.Without(*rest)).IsFalse()) {
    const Leftover leftover = beside_zero(op, x.shape(), given.Without(*rest));
    op.Require(leftover.possible, kKeepsCount);
    result.Set(*rest, op.Simplify(leftover.extent));
  } else if (rest) {
    result.Set(*rest, ExactLeftover(op, x.shape(), result, *rest));
  } else {
    RequireSameCount(op, x.shape(), result);
  }
  return x.Reshaped(std::move(result));
}

}  // namespace dimsat
