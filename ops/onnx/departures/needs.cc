#include <algorithm>
#include <string>

#include "onnx/departures/departures.h"
#include "pass/pass.h"
#include "shapes/view.h"

namespace dimsat::onnx {

constexpr const char* kWhose = ", for onnxruntime";

void RequireInSpec(Op& op, const Predicate& claim, std::string_view what) {
  if (!FollowsOnnxRuntime(op)) return op.Require(claim, what);
  if (!op.ok() || !claim.ok() || op.Proves(claim)) return;
  op.pass().findings().waived.push_back(
      {claim, op.pass().NameOf(op.node()), std::string(op.node().op), std::string(what)});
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
      std::ranges::count(op.pass().graph().main.arguments, op.node().input(0)) > 0;
  if (FollowsOnnxRuntime(op) && as_given && extent.AsSymbol()) {
    op.pass().findings().granted.push_back({extent >= 1, op.pass().NameOf(op.node()),
                                            std::string(op.node().op), std::string(what) + kWhose});
  }
}

void RequireFilled(Op& op, const Shape& axes) {
  RequireInOnnxRuntime(op, !IsEmpty(op, axes), "the axes that it works along are not empty");
}

}  // namespace dimsat::onnx
