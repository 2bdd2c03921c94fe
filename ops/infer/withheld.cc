#include "infer/withheld.h"

#include <algorithm>

namespace dimsat::internal {
namespace {

// Calls `visit` with each value that `node` uses or that its regions mention.
template <typename Visit>
void ForEachOperand(const Node& node, const Visit& visit) {
  const auto each = [&visit](std::span<const ValueId> ids) {
    for (const ValueId id : ids) {
      if (id != kAbsent) visit(id);
    }
  };
  each(node.inputs);
  for (const Region& region : node.regions) {
    each(region.arguments);
    each(region.results);
    for (const Node& inner : region.nodes) {
      ForEachOperand(inner, visit);
      each(inner.outputs);
    }
  }
}

// Whether the model already declares all that ONNX's inference could make use of. The elements of
// a small integer tensor it works out from what comes before.
bool IsFullyDeclared(const Type& declared, const Symbolic& value) {
  if (!declared.ranked || !value.ranked() || !value.elements().empty()) return false;
  return std::ranges::equal(declared.dims, value.shape(), [](const Extent& extent, const Dim& dim) {
    return extent.size >= 0 || !dim.AsConstant();
  });
}

}  // namespace

std::vector<bool> WithheldValues(const Graph& graph, const Inference& inference,
                                 const std::vector<Dispute>& disputes) {
  std::vector<bool> withheld(graph.values.size());
  if (disputes.empty()) return withheld;
  std::vector<bool> misread(graph.values.size());
  std::vector<bool> guarded(
      graph.values.size());  // Nothing new may be said of its node's operands.
  for (const Dispute& dispute : disputes) {
    (dispute.over == Dispute::Over::kResults ? misread : guarded)[dispute.result] = true;
  }
  // A node with regions stands for all that is in them.
  const auto touches = [](const Node& node, const std::vector<bool>& flags, bool through_inputs) {
    bool found =
        std::ranges::any_of(node.outputs, [&](ValueId id) { return id != kAbsent && flags[id]; });
    ForEachOperand(node, [&](ValueId id) {
      found = found || (flags[id] && (through_inputs || std::ranges::count(node.inputs, id) == 0));
    });
    return found;
  };
  for (const Node& node : graph.main.nodes) {
    if (!touches(node, misread, /*through_inputs=*/true)) continue;
    for (const ValueId id : node.outputs) {
      if (id != kAbsent) withheld[id] = guarded[id] = misread[id] = true;
    }
  }
  for (auto node = graph.main.nodes.rbegin(); node != graph.main.nodes.rend(); ++node) {
    if (!touches(*node, guarded, /*through_inputs=*/false)) continue;
    ForEachOperand(*node, [&](ValueId id) {
      withheld[id] = true;
      guarded[id] =
          guarded[id] || !IsFullyDeclared(graph.values[id].declared, inference.values[id]);
    });
  }
  for (const ValueId id : graph.main.arguments) withheld[id] = false;
  return withheld;
}

}  // namespace dimsat::internal
