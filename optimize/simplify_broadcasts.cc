#include <algorithm>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "dimsat/shapes/elementwise.h"
#include "rewrites.h"
#include "views.h"

namespace dimsat::optimizer {
namespace {

// From this opset on, all of these broadcast each operand with the others.
constexpr int kBroadcastingOpset = 8;
constexpr std::string_view kBroadcasting =
    "Add Sub Mul Div And Or Xor Equal Less LessOrEqual Greater GreaterOrEqual Where Min Max";

// Whether `operands`, each of which broadcasts to `result`, do so together.
bool Reach(Workspace& work, const std::vector<ValueId>& operands, const Shape& result) {
  const auto is_ranked = [&](ValueId id) { return work[id].ranked(); };
  if (!std::ranges::all_of(operands, is_ranked)) return false;
  for (int64_t axis = -result.rank(); axis < 0; ++axis) {
    const auto has_it = [&](ValueId id) {
      return work.Equal(work[id].shape()[axis], result[axis]);
    };
    if (std::ranges::none_of(operands, has_it)) return false;
  }
  return true;
}

// The same for the operand and the target of an Expand.
bool ExpandReaches(Workspace& work, const DraftNode& node, const Shape& result) {
  const Symbolic& operand = work[node.inputs[0]];
  const Shape target = work.IntegersOf(node.inputs[1]).value_or(std::vector<Dim>());
  for (int64_t axis = -result.rank(); axis < 0; ++axis) {
    if (!work.Equal(operand.shape()[axis], result[axis]) && !work.Equal(target[axis], result[axis]))
      return false;
  }
  return operand.ranked();
}

void FixExpandTarget(Workspace& work, DraftNode& node) {
  const Symbolic& from = work[node.inputs[0]];
  const Shape& to = work[node.outputs[0]].shape();
  if (!from.ranked() || to.rank() == 0 || work.Store(work[node.inputs[1]]) != kAbsent) return;
  std::vector<int64_t> target;
  for (int64_t axis = -to.rank(); axis < 0; ++axis) {
    const std::optional<int64_t> size =
        work.Equal(from.shape()[axis], to[axis]) ? 1 : work.Simplify(to[axis]).AsConstant();
    if (!size) return;
    target.push_back(*size);
  }
  node.inputs[1] = work.StoreInts(target);
  work.Note(node, absl::StrFormat("given the target [%s]", absl::StrJoin(target, ", ")), [&] {
    return absl::StrFormat("it makes %s of %s", to.ToString(), from.shape().ToString());
  });
}

// The scalar that a ConstantOfShape repeats, or kAbsent.
ValueId FillOf(Workspace& work, const DraftNode& node) {
  const Constant* value = node.original->Tensor("value");
  const Symbolic fill = value != nullptr ? FromConstant(*value)
                                         : Symbolic::Scalar(DType::kFloat32, Element::Float(0));
  return work.Store(fill.Reshaped({}));
}

// For each value, smaller ones that give it when they are broadcast, the smallest last.
using Smaller = absl::flat_hash_map<ValueId, std::vector<ValueId>>;

// One that gives the result of `node`, or kAbsent.
ValueId SmallerThan(Workspace& work, const DraftNode& node, const Smaller& smaller) {
  const Symbolic& result = work[node.outputs[0]];
  const std::optional<Extremes> ends = result.elements().empty() ? result.extremes() : std::nullopt;
  if (ends && ends->least.AsConstant() && ends->least.SameAs(ends->greatest))
    return work.Store(Symbolic::Scalar(result.dtype(), ends->least));
  if (Is(node, "ConstantOfShape")) return FillOf(work, node);
  if (Is(node, "Expand")) return node.inputs[0];
  if (Is(node, "Where") && node.inputs.size() == 3) {
    const auto condition = smaller.find(node.inputs[0]);
    const Predicate holds =
        OnlyElement(work[condition != smaller.end() ? condition->second.back() : node.inputs[0]])
            .AsPredicate();
    return holds.IsTrue() ? node.inputs[1] : holds.IsFalse() ? node.inputs[2] : kAbsent;
  }
  const auto added =
      IsView(node) ? AddedAxes(work, work[node.inputs[0]], result.shape()) : std::nullopt;
  return added && !added->empty() && added->back() + 1 == std::ssize(*added) ? node.inputs[0]
                                                                             : kAbsent;
}

void UseSmallerOperands(Workspace& work, DraftNode& node, const Smaller& smaller) {
  const Shape& result = work[node.outputs[0]].shape();
  for (ValueId& operand : node.inputs) {
    const auto found = smaller.find(operand);
    const ValueId given = operand;
    for (const ValueId other : found != smaller.end() ? found->second : std::vector<ValueId>()) {
      const ValueId before = std::exchange(operand, other);
      const bool reaches = Is(node, "Expand")
                               ? &operand == node.inputs.data() && ExpandReaches(work, node, result)
                               : Reach(work, node.inputs, result);
      if (!reaches) operand = before;
    }
    if (operand == given) continue;
    work.Note(node, "made to broadcast " + work.NameOf(operand) + " itself",
              [&] { return "its result is " + result.ToString() + " either way"; });
  }
}

}  // namespace

void SimplifyBroadcasts(Workspace& work) {
  if (work.opset() < kBroadcastingOpset) return;
  Smaller smaller;
  work.Filter([&](DraftNode& node) {
    if (!Is(node, node.op) || node.inputs.empty() || !work[node.outputs[0]].ranked()) return true;
    const bool expands = Is(node, "Expand") && node.inputs.size() == 2;
    if (expands) FixExpandTarget(work, node);
    if (expands || IsAnyOf(node, kBroadcasting)) UseSmallerOperands(work, node, smaller);
    const ValueId next = SmallerThan(work, node, smaller);
    if (next == kAbsent) return true;
    constexpr size_t kMaxSmaller = 4;
    std::vector<ValueId> all = {next};
    if (const auto more = smaller.find(next);
        more != smaller.end() && more->second.size() < kMaxSmaller)
      all.insert(all.end(), more->second.begin(), more->second.end());
    smaller[node.outputs[0]] = std::move(all);
    return true;
  });
}

}  // namespace dimsat::optimizer
