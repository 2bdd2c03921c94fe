#include "rewrites.h"
#include "views.h"

namespace dimsat::optimizer {

void MergeViews(Workspace& work) {
  absl::flat_hash_map<ValueId, ValueId> sources;
  work.Filter([&](DraftNode& node) {
    if (!IsView(node) || work.IsGuard(node)) return true;
    const auto earlier = sources.find(node.inputs[0]);
    const ValueId source = earlier != sources.end() ? earlier->second : node.inputs[0];
    sources[node.outputs[0]] = source;
    if (source != node.inputs[0] && work[node.outputs[0]].elements().empty())
      ViewDirectly(work, node, source, "merged with the views before it");
    return true;
  });
}

}  // namespace dimsat::optimizer
