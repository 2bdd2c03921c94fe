#include <algorithm>

#include "rewrites.h"

namespace dimsat::optimizer {
namespace {

class DeadCodeRemover {
 public:
  explicit DeadCodeRemover(Workspace& work) : work_(work), is_used_(work.draft().values.size()) {
    work.draft().keeps_function.assign(work.graph().functions.size(), false);
  }

  void Visit(DraftRegion& region) {
    const auto is_used = [this](ValueId id) { return id != kAbsent && is_used_[id]; };
    Use(region.results);
    std::vector<DraftNode> kept;
    for (auto node = region.nodes.rbegin(); node != region.nodes.rend(); ++node) {
      // An op without a rule may be there for its effect.
      if (work_.HasRule(*node) && std::ranges::none_of(node->outputs, is_used)) {
        work_.Note(*node, "removed", [] { return "nothing uses it"; });
        continue;
      }
      Use(node->inputs);
      if (node->original != nullptr) KeepFunction(node->original->function);
      for (DraftRegion& inner : node->regions) Visit(inner);
      kept.push_back(std::move(*node));
    }
    std::ranges::reverse(kept);
    region.nodes = std::move(kept);
    std::erase_if(region.constants, std::not_fn(is_used));
  }

 private:
  void Use(const std::vector<ValueId>& ids) {
    for (const ValueId id : ids) {
      // A result that has been replaced is yet to be restored.
      if (id != kAbsent) is_used_[id] = is_used_[work_.Resolve(id)] = true;
    }
  }

  void KeepFunction(int32_t index) {
    if (index < 0 || work_.draft().keeps_function[index]) return;
    work_.draft().keeps_function[index] = true;
    const Function& function = work_.graph().functions[index];
    KeepCalledIn(function.body);
    for (const Region& region : function.default_regions) KeepCalledIn(region);
  }

  void KeepCalledIn(const Region& region) {
    for (const Node& node : region.nodes) {
      KeepFunction(node.function);
      for (const Region& inner : node.regions) KeepCalledIn(inner);
    }
  }

  Workspace& work_;
  std::vector<bool> is_used_;
};

}  // namespace

void RemoveDeadCode(Workspace& work) { DeadCodeRemover(work).Visit(work.draft().main); }

}  // namespace dimsat::optimizer
