#include <algorithm>

#include "rewrites.h"
#include "views.h"

namespace dimsat::optimizer {
namespace {

// Whether operand `index`, or in older opsets the attribute, is known and `holds` of each element.
bool AllElements(Workspace& work, const DraftNode& node, size_t index, std::string_view attribute,
                 Predicate (*holds)(const Dim&)) {
  const auto is_proved = [&](const Dim& element) { return work.Proves(holds(element)); };
  if (index >= node.inputs.size() || node.inputs[index] == kAbsent) {
    return std::ranges::all_of(node.original->Ints(attribute).value_or(std::span<const int64_t>()),
                               is_proved);
  }
  const std::optional<std::vector<Dim>> elements = work.IntegersOf(node.inputs[index]);
  return elements && std::ranges::all_of(*elements, is_proved);
}

// Whether the elements of operand 0 stay in order, given that its shape stays the same.
bool KeepsOrder(Workspace& work, const DraftNode& node) {
  if (Is(node, "Slice"))
    return AllElements(work, node, 4, "steps", [](const Dim& step) { return step > 0; });
  if (Is(node, "Pad"))
    return node.original->opset > 1 &&
           AllElements(work, node, 1, "pads", [](const Dim& pad) { return pad == 0; });
  if (Is(node, "Transpose")) {
    const auto permutation = node.original->Ints("perm");
    return permutation && !permutation->empty() && std::ranges::is_sorted(*permutation) &&
           permutation->front() == 0;
  }
  return IsAnyOf(node, "Expand Tile") || (Is(node, "Split") && node.outputs.size() == 1);
}

class NoOpRemover {
 public:
  explicit NoOpRemover(Workspace& work) : work_(work) {}

  bool Stays(const DraftNode& node) {
    const ValueId same = node.inputs.empty() || work_.IsGuard(node) ? kAbsent : SameValue(node);
    if (same == kAbsent) return true;
    work_.Replace(node.outputs[0], same);
    work_.Note(node, "removed", [&] {
      return work_.NameOf(same) + " is " + work_[same].Like().ToString() + " already";
    });
    return false;
  }

 private:
  ValueId SameValue(const DraftNode& node) {
    const ValueId x = node.inputs[0];
    const ValueId y = node.outputs.empty() ? kAbsent : node.outputs[0];
    if (!work_[x].is_tensor() || !work_[y].is_tensor()) return kAbsent;
    if (Is(node, "Identity")) return x;
    if (IsAnyOf(node, "Cast CastLike")) {
      // Saturation changes an infinity, even within one type of 8 bits.
      const DType dtype = work_[x].dtype();
      return dtype != DType::kUnknown && dtype == work_[y].dtype() &&
                     (!IsFloat(dtype) || BitWidth(dtype) > 8)
                 ? x
                 : kAbsent;
    }
    if (IsAnyOf(node, "Add Sub Mul Div And Or") && node.inputs.size() == 2)
      return BesideNeutral(node);
    if (Is(node, "Concat")) return OnlyPart(node);
    if (IsView(node)) return EarlierView(x, y);
    return IsAnyOf(node, "Slice Pad Transpose Expand Tile Split") && work_.SameShape(x, y) &&
                   KeepsOrder(work_, node)
               ? x
               : kAbsent;
  }

  // Adding 0 to a float is not neutral, since it changes -0.
  ValueId BesideNeutral(const DraftNode& node) {
    const bool adds = IsAnyOf(node, "Add Sub");
    const double neutral = adds || Is(node, "Or") ? 0 : 1;
    for (const size_t side : {1, 0}) {
      const Symbolic& constant = work_[node.inputs[side]];
      const ValueId other = node.inputs[1 - side];
      const auto is_neutral = [&](const Element& element) { return element.number() == neutral; };
      if (constant.elements().empty() || !std::ranges::all_of(constant.elements(), is_neutral) ||
          (adds && !IsInteger(constant.dtype())) || (side == 0 && IsAnyOf(node, "Sub Div"))) {
        continue;
      }
      if (work_.SameShape(other, node.outputs[0])) return other;
    }
    return kAbsent;
  }

  ValueId OnlyPart(const DraftNode& node) {
    ValueId only = kAbsent;
    for (const ValueId part : node.inputs) {
      if (node.inputs.size() > 1 && work_[part].ranked() &&
          work_.Equal(work_[part].shape().Product(), 0))
        continue;
      if (std::exchange(only, part) != kAbsent) return kAbsent;
    }
    return work_.SameShape(only, node.outputs[0]) ? only : kAbsent;
  }

  // A tensor with the shape of `y` among those of which `x` is a view.
  ValueId EarlierView(ValueId x, ValueId y) {
    constexpr int kMaxViews = 8;
    viewed_[y] = x;
    for (int i = 0; i < kMaxViews; ++i) {
      if (work_.SameShape(x, y)) return x;
      const auto earlier = viewed_.find(x);
      if (earlier == viewed_.end()) break;
      x = earlier->second;
    }
    return kAbsent;
  }

  Workspace& work_;
  absl::flat_hash_map<ValueId, ValueId> viewed_;
};

}  // namespace

void RemoveNoOps(Workspace& work) {
  NoOpRemover remover(work);
  work.Filter([&](const DraftNode& node) { return remover.Stays(node); });
}

}  // namespace dimsat::optimizer
