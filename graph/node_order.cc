#include "node_order.h"

#include "absl/container/flat_hash_map.h"

namespace dimsat::internal {
namespace {

void CollectUses(const Node& node, std::vector<ValueId>& uses) {
  uses.insert(uses.end(), node.inputs.begin(), node.inputs.end());
  for (const Region& region : node.regions) {
    for (const Node& inner : region.nodes) CollectUses(inner, uses);
    uses.insert(uses.end(), region.results.begin(), region.results.end());
  }
}

}  // namespace

std::variant<std::vector<uint32_t>, Cycle> OrderNodes(std::span<const Node> nodes) {
  absl::flat_hash_map<ValueId, uint32_t> producers;
  std::vector<ValueId> uses;
  std::vector<size_t> ends;  // Of each node's part of `uses`.
  std::vector<size_t> next;  // The first use of each node that has not been followed.
  for (uint32_t i = 0; i < nodes.size(); ++i) {
    for (const ValueId result : nodes[i].outputs) producers[result] = i;
    next.push_back(uses.size());
    CollectUses(nodes[i], uses);
    ends.push_back(uses.size());
  }
  producers.erase(kAbsent);

  enum class Mark : uint8_t { kNew, kOnPath, kPlaced };
  std::vector<Mark> marks(nodes.size(), Mark::kNew);
  std::vector<uint32_t> order;
  std::vector<uint32_t> path;  // An explicit stack: a chain may be millions of nodes long.
  for (uint32_t root = 0; root < nodes.size(); ++root) {
    if (marks[root] == Mark::kNew) path.push_back(root);
    while (!path.empty()) {
      const uint32_t node = path.back();
      if (next[node] == ends[node]) {
        marks[node] = Mark::kPlaced;
        order.push_back(node);
        path.pop_back();
        continue;
      }
      marks[node] = Mark::kOnPath;
      const auto producer = producers.find(uses[next[node]++]);
      if (producer == producers.end()) continue;
      if (marks[producer->second] == Mark::kOnPath) return Cycle{producer->second};
      if (marks[producer->second] == Mark::kNew) path.push_back(producer->second);
    }
  }
  return order;
}

}  // namespace dimsat::internal
