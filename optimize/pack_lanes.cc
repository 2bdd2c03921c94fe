// Code that treats a height and a width alike computes each as a scalar, and joins them at the end.
// The same ops on a vector of both give the same numbers, roundings included, in half the nodes.
//
//   Concat(Unsqueeze(Ceil(Div(h, 2))), Unsqueeze(Ceil(Div(w, 2))))  ->  Ceil(Div([h, w], 2))
#include <algorithm>
#include <iterator>

#include "rewrites.h"
#include "views.h"

namespace dimsat::optimizer {
namespace {

constexpr int kLaneOpset = 7;  // From here on, arithmetic broadcasts.
constexpr int kMaxLaneDepth = 32;

using Lanes = std::vector<ValueId>;

class LanePacker {
 public:
  LanePacker(Workspace& work, DraftRegion& region, const UseCounts& uses)
      : work_(work), region_(region), uses_(uses) {}

  void Run() {
    std::vector<DraftNode> nodes;
    for (const DraftNode& node : region_.nodes) {
      if (node.outputs.size() == 1) producers_[node.outputs[0]] = &node;
      std::vector<DraftNode> packed = Is(node, "Concat") ? Repack(node) : std::vector<DraftNode>();
      if (packed.empty()) nodes.push_back(node);
      std::ranges::move(packed, std::back_inserter(nodes));
    }
    region_.nodes = std::move(nodes);
  }

 private:
  const DraftNode* ProducerOf(ValueId id) const {
    const auto found = producers_.find(id);
    return found != producers_.end() ? found->second : nullptr;
  }

  bool IsScalar(ValueId id) const { return work_[id].ranked() && work_[id].shape().rank() == 0; }

  // The scalar of which `part` is a view, or kAbsent.
  ValueId ScalarIn(ValueId part) const {
    const DraftNode* view = ProducerOf(part);
    return view != nullptr && IsView(*view) && IsScalar(view->inputs[0]) ? view->inputs[0]
                                                                         : kAbsent;
  }

  // Whether operand `i` of `node` may be a vector of lanes, with the result a lane for each.
  bool TakesLanes(const DraftNode& node, size_t i) const {
    if (Is(node, "Gather")) return i == 1 && work_[node.inputs[0]].shape().rank() == 1;
    return IsAnyOf(node, "Add Sub Mul Div Mod Neg Floor Ceil Round Sqrt Reciprocal Cast") ||
           (IsAnyOf(node, "Min Max") && work_.opset() > kLaneOpset) || (Is(node, "Clip") && i == 0);
  }

  // A vector of the scalars, or kAbsent. The nodes that it takes are added to `packed_`.
  ValueId Pack(const Lanes& lanes, int depth = 0) {
    if (const auto found = packs_.find(lanes); found != packs_.end()) return found->second;
    if (!std::ranges::all_of(lanes, [this](ValueId id) { return IsScalar(id); })) return kAbsent;
    std::vector<Element> elements;
    for (const ValueId id : lanes) elements.push_back(OnlyElement(work_[id]));
    const Symbolic all =
        Symbolic::Tensor(work_[lanes[0]].dtype(), {lanes.size()}, std::move(elements));
    const auto has_dtype = [&](ValueId id) { return work_[id].dtype() == all.dtype(); };
    if (!std::ranges::all_of(lanes, has_dtype)) return kAbsent;
    if (const ValueId stored = work_.Store(all); stored != kAbsent) return stored;
    const DraftNode* first = ProducerOf(lanes[0]);
    const auto is_alike = [&](ValueId id) {
      const DraftNode* own = ProducerOf(id);
      return own != nullptr && own->inputs.size() == first->inputs.size() &&
             Fingerprint(*own) == Fingerprint(*first);
    };
    packs_[lanes] = kAbsent;
    if (first == nullptr || depth == kMaxLaneDepth || !std::ranges::all_of(lanes, is_alike))
      return kAbsent;
    if (Is(*first, "Squeeze") && first->original == nullptr)
      return packs_[lanes] = PackSqueezed(lanes, all);
    DraftNode node = {first->original, first->op, "", first->inputs, {}, first->integers};
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      Lanes operands;
      for (const ValueId id : lanes) operands.push_back(ProducerOf(id)->inputs[i]);
      if (std::ranges::count(operands, operands[0]) == std::ssize(operands)) continue;
      if (!TakesLanes(*first, i) || (node.inputs[i] = Pack(operands, depth + 1)) == kAbsent)
        return kAbsent;
    }
    if (node.inputs == first->inputs) return kAbsent;
    return packs_[lanes] = Append(std::move(node), all);
  }

  // Each lane is a vector of one, squeezed. Often each is an extent of one tensor.
  ValueId PackSqueezed(const Lanes& lanes, const Symbolic& all) {
    Lanes vectors;
    std::vector<int64_t> axes;
    ValueId tensor = kAbsent;
    for (const ValueId id : lanes) {
      const DraftNode* read = ProducerOf(vectors.emplace_back(ProducerOf(id)->inputs[0]));
      if (read == nullptr || !Is(*read, "Shape") || !read->integers.contains("start")) continue;
      if (tensor == kAbsent) tensor = read->inputs[0];
      if (tensor == read->inputs[0]) axes.push_back(read->integers.at("start"));
    }
    if (axes.size() < lanes.size())
      return Append({.op = "Concat", .inputs = vectors, .integers = {{"axis", 0}}}, all);
    const ValueId shape = Append({.op = "Shape", .inputs = {tensor}},
                                 Symbolic::Vector(DType::kInt64, work_[tensor].shape()));
    return Append({.op = "Gather", .inputs = {shape, work_.StoreInts(axes)}}, all);
  }

  ValueId Append(DraftNode node, const Symbolic& result) {
    node.outputs = {work_.NewValue(result)};
    return packed_.emplace_back(std::move(node)).outputs[0];
  }

  // The nodes that nothing would use if `packed_` stood in place of `concat`.
  size_t CountFreed(const DraftNode& concat) const {
    absl::flat_hash_map<ValueId, int> change;
    for (const DraftNode& node : packed_) {
      for (const ValueId id : node.inputs) ++change[id];
    }
    size_t freed = 1;
    for (Lanes open = concat.inputs; !open.empty();) {
      const ValueId id = open.back();
      open.pop_back();
      const DraftNode* node = ProducerOf(id);
      if (node == nullptr || --change[id] + uses_.at(id) != 0) continue;
      ++freed;
      open.insert(open.end(), node->inputs.begin(), node->inputs.end());
    }
    return freed;
  }

  // The nodes to stand in place of `concat`; none unless they are fewer than those that they free.
  std::vector<DraftNode> Repack(const DraftNode& concat) {
    const Symbolic& result = work_[concat.outputs[0]];
    const int64_t length = result.shape()[0].AsConstant().value_or(0);
    if (result.shape().rank() != 1 || length < 2 || length > kMaxTrackedElements) return {};
    // Each group is a part, or scalars that can be packed; with the places of its elements.
    std::vector<std::pair<Lanes, std::vector<int64_t>>> groups;
    int64_t place = 0;
    for (const ValueId part : concat.inputs) {
      const std::optional<int64_t> size = work_[part].shape()[0].AsConstant();
      if (!size || *size > length) return {};
      const ValueId scalar = ScalarIn(part);
      auto group = std::ranges::find_if(groups, [&](const auto& other) {
        packs_.clear();
        return scalar != kAbsent && Pack({ScalarIn(other.first[0]), scalar}) != kAbsent;
      });
      if (group == groups.end()) group = groups.emplace(groups.end());
      group->first.push_back(part);
      for (int64_t i = 0; i < *size; ++i) group->second.push_back(place++);
    }
    if (place != length || groups.size() == concat.inputs.size()) return {};
    packs_.clear();
    packed_.clear();
    Lanes parts;
    std::vector<int64_t> order(length);
    place = 0;
    for (auto& [members, places] : groups) {
      if (members.size() > 1)
        std::ranges::transform(members, members.begin(),
                               [this](ValueId id) { return ScalarIn(id); });
      if (parts.emplace_back(members.size() > 1 ? Pack(members) : members[0]) == kAbsent) return {};
      for (const int64_t own : places) order[own] = place++;
    }
    ValueId joined =
        parts.size() == 1
            ? parts[0]
            : Append({.op = "Concat", .inputs = parts, .integers = {{"axis", 0}}}, result.Like());
    if (!std::ranges::is_sorted(order))
      joined = Append({.op = "Gather", .inputs = {joined, work_.StoreInts(order)}}, result);
    if (packed_.size() >= CountFreed(concat)) return {};
    work_.Replace(concat.outputs[0], joined);
    work_.Note(concat, "computed as a vector", [] { return "its parts are computed alike"; });
    return std::move(packed_);
  }

  Workspace& work_;
  DraftRegion& region_;
  const UseCounts& uses_;
  absl::flat_hash_map<ValueId, const DraftNode*> producers_;
  absl::flat_hash_map<Lanes, ValueId> packs_;
  std::vector<DraftNode> packed_;
};

void PackIn(Workspace& work, DraftRegion& region, const UseCounts& uses) {
  for (DraftNode& node : region.nodes) {
    for (DraftRegion& inner : node.regions) PackIn(work, inner, uses);
  }
  LanePacker(work, region, uses).Run();
}

}  // namespace

void PackLanes(Workspace& work) {
  if (work.opset() >= kLaneOpset) PackIn(work, work.draft().main, work.CountUses());
}

}  // namespace dimsat::optimizer
