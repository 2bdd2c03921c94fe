#include "rewrites.h"

namespace dimsat::optimizer {
namespace {

class NameSeparator {
 public:
  explicit NameSeparator(Workspace& work) : work_(work) {}

  // Outer regions come first, and so keep their names.
  void Visit(DraftRegion& region, bool is_main) {
    Claim(region.original->arguments);
    Claim(region.constants);
    for (DraftNode& node : region.nodes) {
      Claim(node.outputs);
      if (node.name.empty() || nodes_.insert(node.name).second || is_main) continue;
      for (const std::string stem = node.name;
           !nodes_.insert(node.name = work_.UnusedName(stem)).second;) {
      }
    }
    for (DraftNode& node : region.nodes) {
      for (DraftRegion& inner : node.regions) Visit(inner, /*is_main=*/false);
    }
  }

 private:
  void Claim(std::span<const ValueId> ids) {
    for (const ValueId id : ids) {
      if (id == kAbsent) continue;
      std::string& name = work_.draft().values[id].name;
      if (!values_.insert(name).second) name = work_.UnusedName(name);
    }
  }

  Workspace& work_;
  absl::flat_hash_set<std::string> values_;
  absl::flat_hash_set<std::string> nodes_;
};

}  // namespace

void SeparateNames(Workspace& work) {
  NameSeparator(work).Visit(work.draft().main, /*is_main=*/true);
}

}  // namespace dimsat::optimizer
