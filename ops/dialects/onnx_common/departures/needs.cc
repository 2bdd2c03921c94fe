#include <algorithm>
#include <string>

#include "context/context.h"
#include "dialects/onnx_common/departures.h"

namespace dimsat::onnx {

constexpr const char* kWhose = ", for onnxruntime";

void RequireInSpec(Op& op, const Predicate& claim, std::string_view what) {
  if (!FollowsOnnxRuntime(op)) return op.Require(claim, what);
  if (!op.ok() || !claim.ok() || op.Proves(claim)) return;
  op.context().ledger.findings().waived.push_back(op.context().ledger.Need(op.node(), claim, what));
}

void RequireInOnnxRuntime(Op& op, const Predicate& claim, std::string_view what) {
  if (FollowsOnnxRuntime(op) && !claim.IsTrue()) {
    op.Require(claim, std::string(what) + kWhose);
  }
}

void RequireNotEmpty(Op& op, const Dim& extent, std::string_view what) {
  RequireInOnnxRuntime(op, extent >= 1, what);
  // Further on, an extent has been simplified by the assumptions, and says nothing of a size of 0.
  const bool as_given =
      std::ranges::count(op.context().graph.main.arguments, op.node().input(0)) > 0;
  if (FollowsOnnxRuntime(op) && as_given && extent.AsSymbol()) {
    op.context().ledger.findings().granted.push_back(
        op.context().ledger.Need(op.node(), extent >= 1, std::string(what) + kWhose));
  }
}

void RequireFilled(Op& op, const Shape& axes) {
  RequireInOnnxRuntime(op, !IsEmpty(op, axes), "the axes that it works along are not empty");
}

}  // namespace dimsat::onnx
