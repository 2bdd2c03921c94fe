#include "executor/lifetimes.h"

#include <utility>

namespace dimsat::runtime {
namespace {

class UseFinder {
 public:
  explicit UseFinder(const Graph& graph)
      : depths_(graph.values.size()), last_uses_(graph.values.size()) {
    Walk(graph.main);
    for (const Function& function : graph.functions) Walk(function.body);
  }

  std::vector<const Node*> Result() && { return std::move(last_uses_); }

 private:
  void Walk(const Region& region) {
    path_.push_back(nullptr);
    Define(region.arguments);
    Define(region.constants);
    for (const Node& node : region.nodes) {
      path_.back() = &node;
      Use(node.inputs);
      for (const Region& inner : node.regions) Walk(inner);
      Define(node.outputs);
    }
    path_.back() = nullptr;
    Use(region.results);
    path_.pop_back();
  }

  void Define(std::span<const ValueId> ids) {
    for (const ValueId id : ids) {
      if (id != kAbsent) depths_[id] = path_.size() - 1;
    }
    Use(ids);
  }

  void Use(std::span<const ValueId> ids) {
    for (const ValueId id : ids) {
      if (id != kAbsent && depths_[id] < path_.size()) last_uses_[id] = path_[depths_[id]];
    }
  }

  std::vector<const Node*> path_;  // The current node of each open region.
  std::vector<size_t> depths_;
  std::vector<const Node*> last_uses_;
};

}  // namespace

std::vector<const Node*> FindLastUses(const Graph& graph) { return UseFinder(graph).Result(); }

}  // namespace dimsat::runtime
