#include <algorithm>
#include <iterator>

#include "rewrites.h"

namespace dimsat::optimizer {
namespace {

// Identity takes what is not a tensor only from this opset on, and a result may need one.
constexpr int kIdentityOfAnything = 16;

DraftRegion* TakenBranch(Workspace& work, DraftNode& node) {
  if (!Is(node, "If") || node.regions.size() != 2 || node.inputs.size() != 1) return nullptr;
  const Predicate condition = OnlyElement(work[node.inputs[0]]).AsPredicate();
  const bool holds = work.Proves(condition);
  if (!holds && !work.Proves(!condition)) return nullptr;
  DraftRegion& branch = node.regions[holds ? 0 : 1];
  const auto can_pass = [&](ValueId id) {
    return id == kAbsent || work[id].is_tensor() ||
           (work[id].is_list() && work.opset() >= kIdentityOfAnything);
  };
  if (branch.results.size() != node.outputs.size() || !std::ranges::all_of(node.outputs, can_pass))
    return nullptr;
  work.Note(node, holds ? "replaced by its first branch" : "replaced by its second branch", [&] {
    return (holds ? condition : !condition).IsTrue() ? "its condition is constant"
                                                     : (holds ? condition : !condition).ToString();
  });
  return &branch;
}

void InlineIn(Workspace& work, DraftRegion& region) {
  std::vector<DraftNode> nodes;
  for (DraftNode& node : region.nodes) {
    work.ResolveOperands(node);
    DraftRegion* branch = TakenBranch(work, node);
    if (branch == nullptr) {
      for (DraftRegion& inner : node.regions) InlineIn(work, inner);
      nodes.push_back(std::move(node));
      continue;
    }
    InlineIn(work, *branch);
    std::ranges::move(branch->nodes, std::back_inserter(nodes));
    region.constants.insert(region.constants.end(), branch->constants.begin(),
                            branch->constants.end());
    for (size_t i = 0; i < node.outputs.size(); ++i) {
      if (node.outputs[i] != kAbsent) work.Replace(node.outputs[i], branch->results[i]);
    }
  }
  region.nodes = std::move(nodes);
}

}  // namespace

void InlineBranches(Workspace& work) { InlineIn(work, work.draft().main); }

}  // namespace dimsat::optimizer
