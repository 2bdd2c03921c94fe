#include "node_order.h"

namespace dimsat::internal {

std::variant<std::vector<uint32_t>, Cycle> OrderNodes(size_t count,
                                                      const std::vector<Dependency>& dependencies) {
  // For each node, the first of its dependencies that has not been followed.
  std::vector<size_t> next(count, dependencies.size());
  for (size_t i = dependencies.size(); i-- > 0;) next[dependencies[i].user] = i;

  enum class Mark : uint8_t { kNew, kOnPath, kPlaced };
  std::vector<Mark> marks(count, Mark::kNew);
  std::vector<uint32_t> order;
  std::vector<uint32_t> path;  // An explicit stack: a chain may be millions of nodes long.
  for (uint32_t root = 0; root < count; ++root) {
    if (marks[root] == Mark::kNew) path.push_back(root);
    while (!path.empty()) {
      const uint32_t node = path.back();
      if (next[node] == dependencies.size() || dependencies[next[node]].user != node) {
        marks[node] = Mark::kPlaced;
        order.push_back(node);
        path.pop_back();
        continue;
      }
      marks[node] = Mark::kOnPath;
      const uint32_t producer = dependencies[next[node]++].producer;
      if (marks[producer] == Mark::kOnPath) return Cycle{producer};
      if (marks[producer] == Mark::kNew) path.push_back(producer);
    }
  }
  return order;
}

}  // namespace dimsat::internal
