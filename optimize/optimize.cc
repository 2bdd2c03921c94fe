#include "dimsat/optimize.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "dimsat/op_rules.h"
#include "dimsat/status_macros.h"
#include "rewrites.h"
#include "verify.h"

namespace dimsat {
namespace optimizer {
namespace {

void RewriteAll(Workspace& work) {
  for (const auto rewrite :
       {SeparateNames, InlineBranches, RemoveNoOps, ReplaceWholeGathers, HoistViews, MergeViews,
        FixReshapeTargets, FixSliceBounds, SimplifyBroadcasts, RemoveNoOps, RebuildShapeValues,
        MergeDuplicates, RemoveDeadCode, PackLanes, MergeDuplicates, RestoreResults, RemoveDeadCode,
        DropStaleDeclarations}) {
    rewrite(work);
  }
}

}  // namespace
}  // namespace optimizer

namespace {

void CountOps(const DraftRegion& region, OpCounts& counts) {
  for (const DraftNode& node : region.nodes) {
    ++counts[node.original != nullptr ? RuleName(*node.original) : std::string(node.op)];
    for (const DraftRegion& inner : node.regions) CountOps(inner, counts);
  }
}

std::vector<std::string> ConditionsOf(const Inference& inference) {
  const InferOptions options = OptionsOf(inference);
  std::vector<std::string> conditions;
  for (const std::string& text : options.inputs) conditions.push_back("--input " + text);
  for (const std::string& text : options.values) conditions.push_back("--value " + text);
  if (options.freeze_defaults) conditions.emplace_back("--freeze-defaults");
  for (const std::string& text : options.assume) conditions.push_back("--assume " + text);
  for (const auto& [name, size] : SizesOf(inference))
    conditions.push_back(absl::StrCat("--bind ", name, "=", size));
  return conditions;
}

// Those of an earlier optimisation still hold.
void Record(const std::vector<std::string>& conditions, Draft& draft) {
  for (std::string condition : conditions) {
    std::ranges::replace(condition, '\n', ' ');
    draft.metadata["dimsat.conditions.version"] = "1";
    draft.metadata["dimsat.conditions"] += condition + "\n";
  }
}

}  // namespace

absl::StatusOr<Optimization> Optimize(const Graph& graph, const Inference& inference,
                                      const OptimizeOptions& options) {
  if (inference.conflict) return absl::FailedPreconditionError(inference.conflict->message);
  Optimization result = {.conditions = ConditionsOf(inference)};
  DIMSAT_ASSIGN_OR_RETURN(result.draft, DraftOf(graph));
  DIMSAT_ASSIGN_OR_RETURN(Unconditional sure, InferUnconditionally(graph, inference));
  if (sure.inference.conflict)
    return absl::FailedPreconditionError(sure.inference.conflict->message);
  CountOps(result.draft.main, result.before);
  optimizer::Workspace work(graph, inference, sure, result, options.explain);
  optimizer::RewriteAll(work);
  CountOps(result.draft.main, result.after);
  Record(result.conditions, result.draft);
  const absl::Status verified = optimizer::Verify(graph, inference, sure.inference, result.draft);
  if (verified.ok()) return result;
  if (absl::IsCancelled(verified)) return verified;
  return absl::InternalError(absl::StrCat(
      "the optimised model fails dimsat's own check, so it is not kept: ", verified.message()));
}

}  // namespace dimsat
