#include "rewrites.h"

namespace dimsat::optimizer {
namespace {

void RestoreIn(Workspace& work, DraftRegion& region) {
  // Values that the region's own nodes define, and that can still take another name.
  absl::flat_hash_set<ValueId> free;
  for (DraftNode& node : region.nodes) {
    work.ResolveOperands(node);
    for (DraftRegion& inner : node.regions) RestoreIn(work, inner);
    free.insert(node.outputs.begin(), node.outputs.end());
  }
  for (const ValueId id : region.results) free.erase(id);
  absl::flat_hash_map<ValueId, ValueId> restored;
  for (const auto* sources : {&region.original->arguments, &region.original->constants}) {
    for (const ValueId id : *sources) restored[id] = id;
  }
  for (ValueId& result : region.results) {
    const ValueId value = work.Resolve(result);
    const auto [entry, is_new] = restored.try_emplace(result, result);
    if (is_new && value != result) {
      if (free.erase(value) > 0) {
        work.draft().values[value] = {work.NameOf(result), /*stays_declared=*/false};
        entry->second = value;
      } else {
        region.nodes.push_back({.op = "Identity", .inputs = {value}, .outputs = {result}});
      }
    }
    result = entry->second;
  }
}

}  // namespace

void RestoreResults(Workspace& work) { RestoreIn(work, work.draft().main); }

}  // namespace dimsat::optimizer
