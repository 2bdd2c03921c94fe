// Each node whose results are known element by element is built again from shapes, and is replaced
// unless that takes more nodes than it took before.
#include <algorithm>
#include <iterator>

#include "rewrites.h"
#include "shape_builder.h"

namespace dimsat::optimizer {
namespace {

class ShapeValueRebuilder {
 public:
  explicit ShapeValueRebuilder(Workspace& work)
      : work_(work), is_live_(work.draft().values.size()) {}

  void Run() {
    MarkLive(work_.draft().main);
    Visit(work_.draft().main, nullptr);
  }

 private:
  // The nodes that a value takes, sorted. A tensor that is there only for its shape counts as many.
  using Cone = std::vector<ValueId>;
  static constexpr size_t kMaxCone = 64;

  bool IsShapeNode(const DraftNode& node) {
    const auto is_known = [&](ValueId id) {
      return id == kAbsent || !work_.KeyOf(work_[id]).empty();
    };
    return node.regions.empty() && !node.outputs.empty() && work_.HasRule(node) &&
           std::ranges::all_of(node.outputs, is_known);
  }

  // A tensor is live if something needs its elements.
  void MarkLive(const DraftRegion& region) {
    const auto mark = [&](ValueId id) {
      if (id != kAbsent) is_live_[work_.Resolve(id)] = true;
    };
    std::ranges::for_each(region.results, mark);
    std::ranges::for_each(region.original->arguments, mark);
    for (auto node = region.nodes.rbegin(); node != region.nodes.rend(); ++node) {
      const auto is_live = [&](ValueId id) { return id != kAbsent && is_live_[id]; };
      if (std::ranges::none_of(node->outputs, is_live) || IsShapeNode(*node)) continue;
      std::ranges::for_each(node->inputs, mark);
      for (const DraftRegion& inner : node->regions) MarkLive(inner);
    }
  }

  Cone ConeOf(const DraftNode& node) {
    Cone cone = {node.outputs[0]};
    for (const ValueId id : node.inputs) {
      if (const auto found = cones_.find(id); found != cones_.end()) {
        cone.insert(cone.end(), found->second.begin(), found->second.end());
      } else if (id != kAbsent && id < std::ssize(is_live_) && !is_live_[id] &&
                 work_[id].elements().empty()) {
        for (ValueId i = 1; i <= static_cast<ValueId>(kMaxCone); ++i) cone.push_back(-i);
      }
    }
    std::ranges::sort(cone);
    cone.erase(std::unique(cone.begin(), cone.end()), cone.end());
    cone.resize(std::min(cone.size(), kMaxCone));
    return cone;
  }

  // Whether each result of `node` now has a replacement.
  bool Replace(const DraftNode& node, ShapeBuilder& builder, const std::vector<DraftNode>& nodes) {
    const size_t own = ConeOf(node).size();
    // A scalar may take a Squeeze more, since its vector serves others too.
    const size_t slack = work_[node.outputs[0]].shape().rank() == 0 ? 1 : 0;
    std::vector<std::pair<ValueId, ValueId>> replacements;
    for (const ValueId id : node.outputs) {
      if (id == kAbsent) continue;
      const bool is_there = builder.Find(work_[id]) != kAbsent;
      const size_t first = nodes.size();
      const ValueId built = builder.Build(work_[id]);
      for (size_t i = first; i < nodes.size(); ++i) cones_[nodes[i].outputs[0]] = ConeOf(nodes[i]);
      if (built == kAbsent || (!is_there && cones_[built].size() > own + slack)) return false;
      replacements.emplace_back(id, built);
    }
    for (const auto& [id, built] : replacements) {
      work_.Replace(id, built);
      work_.Note(node, cones_[built].empty() ? "stored" : "computed from shapes",
                 [this, old = id] { return work_.NameOf(old) + " is " + work_[old].ToString(); });
    }
    return true;
  }

  void Visit(DraftRegion& region, const ShapeBuilder* outer) {
    std::vector<DraftNode> nodes;
    ShapeBuilder builder(work_, nodes, outer);
    for (const ValueId id : region.original->arguments) {
      // What the user has fixed of an input is a constant too.
      if (const ValueId stored = work_.Store(work_[id]); stored != kAbsent && outer == nullptr)
        work_.Replace(id, stored);
      builder.OfferShape(id);
      builder.OfferValue(id);
    }
    for (const ValueId id : std::vector(region.constants)) {
      const ValueId stored = outer == nullptr ? work_.Store(work_[id]) : kAbsent;
      if (stored != kAbsent && stored != id) work_.Replace(id, stored);
    }
    for (DraftNode& node : region.nodes) {
      work_.ResolveOperands(node);
      for (DraftRegion& inner : node.regions) Visit(inner, &builder);
      const bool is_shape_node = IsShapeNode(node);
      if (is_shape_node && Replace(node, builder, nodes)) continue;
      for (const ValueId id : node.outputs) {
        if (id == kAbsent) continue;
        if (is_shape_node) cones_[id] = ConeOf(node);
        if (is_shape_node && (!Is(node, "Shape") || work_.HasPlainRank(node.inputs[0])))
          builder.OfferValue(id);
        if (is_live_[id]) builder.OfferShape(id);
      }
      nodes.push_back(std::move(node));
    }
    region.nodes = std::move(nodes);
  }

  Workspace& work_;
  std::vector<bool> is_live_;
  absl::flat_hash_map<ValueId, Cone> cones_;
};

}  // namespace

void RebuildShapeValues(Workspace& work) { ShapeValueRebuilder(work).Run(); }

}  // namespace dimsat::optimizer
