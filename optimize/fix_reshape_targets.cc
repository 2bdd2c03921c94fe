#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "rewrites.h"
#include "views.h"

namespace dimsat::optimizer {

void FixReshapeTargets(Workspace& work) {
  work.Filter([&](DraftNode& node) {
    if (!Is(node, "Reshape") || node.inputs.size() != 2 || work.IsGuard(node) ||
        work.Store(work[node.inputs[1]]) != kAbsent)
      return true;
    const Symbolic& from = work[node.inputs[0]];
    const Shape& to = work[node.outputs[0]].shape();
    const std::optional<std::vector<int64_t>> target = ConstantTarget(work, from, to);
    if (!target || target->empty()) return true;
    node.inputs[1] = work.StoreInts(*target);
    if (node.original->Int("allowzero", 0) != 0) node.integers["allowzero"] = 0;
    work.Note(node, absl::StrFormat("given the target [%s]", absl::StrJoin(*target, ", ")), [&] {
      return absl::StrFormat("it makes %s of %s", to.ToString(), from.shape().ToString());
    });
    return true;
  });
}

}  // namespace dimsat::optimizer
