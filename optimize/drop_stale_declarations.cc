#include <algorithm>

#include "rewrites.h"

namespace dimsat::optimizer {
namespace {

// Runtimes take equal labels for equal sizes, so a label must always mean one formula.
class DeclarationChecker {
 public:
  explicit DeclarationChecker(Workspace& work) : work_(work) {
    for (const auto* ids : {&work.graph().main.arguments, &work.graph().main.results}) {
      for (const ValueId id : *ids) IsTrue(id);
    }
  }

  bool IsTrue(ValueId id) {
    const Type& declared = work_.graph().values[id].declared;
    const Symbolic& value = work_[id];
    if (!value.is_tensor() && !value.is_list()) return true;  // Nothing around it has changed.
    const auto agrees = [&](const Extent& extent, const Dim& dim) {
      if (extent.size >= 0) return work_.Equal(dim, extent.size);
      return extent.label.empty() ||
             work_.Equal(meanings_.try_emplace(extent.label, dim).first->second, dim);
    };
    return !declared.ranked ||
           (value.ranked() && std::ranges::equal(declared.dims, value.shape(), agrees));
  }

 private:
  Workspace& work_;
  absl::flat_hash_map<std::string_view, Dim> meanings_;
};

void DropIn(Workspace& work, DeclarationChecker& checker, const DraftRegion& region) {
  for (const DraftNode& node : region.nodes) {
    for (const DraftRegion& inner : node.regions) DropIn(work, checker, inner);
    // Its declarations are all that a runtime's plug-in may have to go by.
    if (!work.HasRule(node)) continue;
    for (const ValueId id : node.outputs) {
      if (id == kAbsent || id >= std::ssize(work.graph().values)) continue;
      bool& stays = work.draft().values[id].stays_declared;
      stays = stays && checker.IsTrue(id);
    }
  }
}

}  // namespace

void DropStaleDeclarations(Workspace& work) {
  DeclarationChecker checker(work);
  DropIn(work, checker, work.draft().main);
}

}  // namespace dimsat::optimizer
