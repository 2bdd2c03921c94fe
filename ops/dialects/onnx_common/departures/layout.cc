#include "dimsat/shapes/layout.h"

#include <algorithm>

#include "dialects/onnx_common/departures.h"
#include "dialects/onnx_common/departures/disputes.h"
#include "dimsat/shapes/lists.h"

namespace dimsat::onnx {
namespace {

using Parts = std::span<const Symbolic* const>;

constexpr std::string_view kOtherAxesAgree = "the other axes agree";

// Whether the parts have one rank and, but for `axis`, extents of one form.
bool AreAlike(Parts parts, int64_t axis) {
  const Shape& first = parts[0]->shape();
  return std::ranges::all_of(parts, [&](const Symbolic* part) {
    const Shape& own = part->shape();
    if (!part->ranked() || own.rank() != first.rank()) return false;
    for (int64_t i = 0; i < own.rank(); ++i) {
      if (i != axis && i - own.rank() != axis && !own[i].SameAs(first[i])) return false;
    }
    return true;
  });
}

// The first part with elements, or else the first of all, lends the result its rank and its other
// axes. A part without elements only has to have that many axes.
class LooseConcat {
 public:
  LooseConcat(Op& op, Parts parts) : op_(op), parts_(parts) {
    for (const Symbolic* part : parts) {
      empty_.push_back(part->ranked() ? IsEmpty(op, part->shape()) : Predicate::Unknown());
      if (empty_.back().IsFalse() && filled_ == nullptr) filled_ = part;
    }
  }

  // Unless so, the plain rule holds. A part of unknown rank is not held to anything by either.
  bool Matters() const {
    return filled_ == nullptr || std::ranges::any_of(empty_, [](const Predicate& empty) {
             return empty.ok() && !empty.IsFalse();
           });
  }

  Symbolic Result(int64_t axis) {
    const Shape& model = (filled_ != nullptr ? filled_ : parts_[0])->shape();
    const auto has_that_rank = [&](const Symbolic* part) {
      return part->ranked() && part->shape().rank() == model.rank();
    };
    if (!std::ranges::all_of(parts_, has_that_rank)) {
      if (std::ranges::count_if(parts_, &Symbolic::ranked) > 1) DisputeRanks();
      if (filled_ == nullptr) return Symbolic::Unranked(parts_[0]->dtype());
    }
    axis = op_.Axis(axis, model.rank());
    Shape shape;
    for (int64_t i = 0; i < model.rank(); ++i) shape.Append(i == axis ? Total(i) : Lent(i));
    for (size_t k = 0; k < parts_.size(); ++k) RequireFit(k, shape, axis);
    for (int64_t i = 0; i < shape.rank(); ++i) shape.Set(i, op_.Simplify(shape[i]));
    return Symbolic::Tensor(parts_[0]->dtype(), std::move(shape));
  }

 private:
  void DisputeRanks() {
    const int64_t rank = (*std::ranges::find_if(parts_, &Symbolic::ranked))->shape().rank();
    for (const Symbolic* part : parts_) {
      if (!part->ranked() || part->shape().rank() == rank) continue;
      Dispute(op_);
      RequireInSpec(op_, false, "the parts have one rank");
    }
  }

  Dim Total(int64_t axis) const {
    Dim total = 0;
    for (const Symbolic* part : parts_) total += part->shape()[axis];
    return total;
  }

  Dim Lent(int64_t axis) const {
    if (filled_ != nullptr) return filled_->shape()[axis];
    const Dim first = parts_[0]->shape()[axis];
    Dim extent = first;
    for (size_t k = parts_.size(); k-- > 0;) {
      const Dim own = parts_[k]->shape()[axis];
      if (!own.SameAs(extent)) extent = op_.Choose(empty_[k], extent, own);
    }
    return op_.Proves(extent == first) ? first : extent;
  }

  void RequireFit(size_t k, const Shape& shape, int64_t axis) {
    if (!parts_[k]->ranked()) return;
    const Shape& own = parts_[k]->shape();
    op_.RequireAtMost(shape.rank(), own.rank(), "the parts have one rank");
    if (own.rank() != shape.rank()) return op_.Require(empty_[k], "the parts have one rank");
    for (int64_t i = 0; i < shape.rank(); ++i) {
      if (i == axis || own[i].SameAs(shape[i])) continue;
      op_.RequireRelation(empty_[k] || own[i] == shape[i], shape[i], own[i], kOtherAxesAgree);
      RequireInSpec(op_, own[i] == shape[i], kOtherAxesAgree);
      Dispute(op_, own[i], shape[i]);
    }
  }

  Op& op_;
  Parts parts_;
  std::vector<Predicate> empty_;
  const Symbolic* filled_ = nullptr;  // A part that is sure to have elements.
};

Dim ProductWithoutZeros(Op& op, const Shape& shape) {
  Dim product = 1;
  for (const Dim& dim : shape) product *= AtLeast(op, dim, 1) ? dim : Max(dim, 1);
  return product;
}

// Beside a 0, the -1 takes what is left once all zeros are struck out.
Leftover LeftoverBesideZero(Op& op, Shape from, Shape others) {
  const Predicate has_zero = IsEmpty(op, others);
  Predicate possible = !has_zero || IsEmpty(op, from);
  for (int64_t i = 0; i < others.rank(); ++i) {
    if (!AtLeast(op, others[i], 0)) possible = possible && others[i] >= 0;
    const auto twin = std::ranges::find_if(from, [&](const Dim& d) { return d.SameAs(others[i]); });
    if (twin == from.end()) continue;
    from.Set(twin - from.begin(), 1);
    others.Set(i, 1);
  }
  const Dim whole = ProductWithoutZeros(op, from);
  const Dim count =
      whole.SameAs(from.Product()) ? whole : op.Choose(has_zero, whole, from.Product());
  const Dim divisor = ProductWithoutZeros(op, others);
  return {FloorDiv(count, divisor), possible && Mod(count, divisor) == 0};
}

}  // namespace

Symbolic ConcatParts(Op& op, Parts parts, int64_t axis) {
  if (FollowsOnnxRuntime(op) && !parts.empty() && !AreAlike(parts, axis)) {
    if (LooseConcat loose(op, parts); loose.Matters()) return loose.Result(axis);
  }
  return Concat(op, parts, axis);
}

Symbolic ConcatParts(Op& op, const std::vector<Symbolic>& parts, int64_t axis) {
  std::vector<const Symbolic*> pointers;
  for (const Symbolic& part : parts) pointers.push_back(&part);
  return ConcatParts(op, pointers, axis);
}

Symbolic ConcatItems(Op& op, const Symbolic& list, int64_t axis, bool new_axis) {
  if (list.items().empty()) return JoinItems(op, list, axis, new_axis);
  std::vector<Symbolic> items(list.items().begin(), list.items().end());
  for (Symbolic& item : items) {
    if (new_axis) item = Unsqueeze(op, item, std::span(&axis, 1));
  }
  const Symbolic joined = ConcatParts(op, items, axis);
  return new_axis && joined.ranked() ? joined.Reshaped(joined.shape().With(axis, items.size()))
                                     : joined;
}

void RequireOldAxesFromStart(Op& op) {
  if (op.opset() >= 11) return;
  const auto negative = [](int64_t axis) { return axis < 0; };
  if (!negative(op.Int("axis", 0)) && std::ranges::none_of(op.Ints("axes"), negative)) return;
  RequireInSpec(op, false, "no axis is negative before opset 11");
  Dispute(op);
}

Symbolic ReshapeAllowingZero(Op& op, const Symbolic& x, const std::vector<Element>& target) {
  if (!FollowsOnnxRuntime(op)) return Reshape(op, x, target, /*zero_copies=*/false);
  Predicate has_rest = false;
  Shape others;
  for (const Element& element : target) {
    const Dim dim = element.dim().value_or(1);
    if (!AtLeast(op, dim, 0)) has_rest = has_rest || dim == -1;
    if (!dim.SameAs(-1)) others.Append(dim);
  }
  if (!has_rest.IsFalse()) {
    const Predicate ambiguous = has_rest && IsEmpty(op, others);
    RequireInSpec(op, !ambiguous, "the extents beside a -1 are positive");
    Dispute(op, Select(ambiguous, 1, 0), 0);
  }
  return Reshape(op, x, target, /*zero_copies=*/false, LeftoverBesideZero);
}

void RequireRepeatable(Op& op, const Shape& x, int64_t axis, const Dim& before, const Dim& after) {
  const std::string_view mode = op.String("mode");
  const Dim kept = x[axis] + Min(before, 0) + Min(after, 0);
  const Dim widest = Max(before, after);
  const Predicate empty = IsEmpty(op, x);
  const Predicate stays_empty = x[axis] + before + after == 0;
  constexpr std::string_view kHasElement = "a padded axis has an element to repeat";
  if (!FollowsOnnxRuntime(op)) {
    op.RequireRelation(kept >= 1 || widest <= 0 || IsEmpty(op, x.Without(axis)) || stays_empty,
                       kept, 1, kHasElement);
    return;
  }
  op.RequireRelation(x[axis] >= 1 || stays_empty, x[axis], 1, kHasElement);
  op.RequireRelation(empty || kept >= 1, kept, 1, kHasElement);
  if (mode == "wrap") RequireInOnnxRuntime(op, !empty, "what is wrapped is not empty");
  if (mode == "reflect") {
    op.RequireRelation(empty || widest < kept, widest, kept,
                       "a reflection is narrower than its axis, for onnxruntime");
  }
}

bool DropsSplitAxis(Op& op, const Shape& x, int64_t axis, const Dim& chunk) {
  if (!FollowsOnnxRuntime(op) || op.Flag("keepdims", true)) return false;
  RequireInOnnxRuntime(op, chunk == 1 || x[axis] <= 1 || IsEmpty(op, x),
                       "without keepdims each chunk is one thick");
  op.Warn("with a scalar `split`, onnxruntime obeys keepdims=0; ONNX ignores it");
  Dispute(op);
  return true;
}

}  // namespace dimsat::onnx
