// A grid of indices is made as Unsqueeze(Expand(view, target), -1). With the Unsqueeze first, it
// merges with the view, and the targets are rebuilt at no cost.
#include "rewrites.h"
#include "views.h"

namespace dimsat::optimizer {
namespace {

constexpr int kAxesAsOperand = 13;

void HoistIn(Workspace& work, DraftRegion& region, const UseCounts& uses) {
  absl::flat_hash_map<ValueId, std::pair<ValueId, ValueId>> expansions;
  std::vector<DraftNode> nodes;
  const auto append = [&](DraftNode node, Symbolic result) {
    node.outputs = {work.NewValue(std::move(result))};
    return nodes.emplace_back(std::move(node)).outputs[0];
  };
  for (DraftNode& node : region.nodes) {
    for (DraftRegion& inner : node.regions) HoistIn(work, inner, uses);
    if (Is(node, "Expand") && node.inputs.size() == 2 && work[node.inputs[0]].ranked() &&
        work[node.outputs[0]].elements().empty() && work.IntegersOf(node.inputs[1])) {
      expansions[node.outputs[0]] = {node.inputs[0], node.inputs[1]};
    }
    const auto found = IsView(node) ? expansions.find(node.inputs[0]) : expansions.end();
    if (found != expansions.end() && uses.at(found->first) == 1 &&
        AddedAxes(work, work[found->first], work[node.outputs[0]].shape()) ==
            std::vector{work[found->first].shape().rank()}) {
      const auto [x, target] = found->second;
      const Shape& shape = work[x].shape();
      const ValueId raised =
          append({.op = "Unsqueeze", .inputs = {x, work.StoreInts({shape.rank()})}},
                 work[x].Reshaped(shape + Shape{1}));
      const ValueId longer = append(
          {.op = "Concat", .inputs = {target, work.StoreInts({1})}, .integers = {{"axis", 0}}},
          Symbolic::Vector(DType::kInt64,
                           Shape(work.IntegersOf(target).value_or(std::vector<Dim>())) + Shape{1}));
      work.Note(node, "moved before its Expand", [] { return "it only adds a last axis"; });
      node = {
          .op = "Expand", .name = node.name, .inputs = {raised, longer}, .outputs = node.outputs};
    }
    nodes.push_back(std::move(node));
  }
  region.nodes = std::move(nodes);
}

}  // namespace

void HoistViews(Workspace& work) {
  if (work.opset() >= kAxesAsOperand) HoistIn(work, work.draft().main, work.CountUses());
}

}  // namespace dimsat::optimizer
