#include "dimsat/coverage.h"

#include <algorithm>
#include <array>
#include <random>
#include <set>

#include "calls/calls.h"
#include "dimsat/op_rules.h"
#include "dimsat/rule_check.h"
#include "dimsat/sketch.h"
#include "gtest/gtest.h"
#include "runtime/garble.h"

namespace dimsat {
namespace {

// Those that have a rule and a kernel.
std::vector<runtime::OpCall> ValidatedCalls() {
  std::vector<runtime::OpCall> calls = runtime::BuiltInCalls().value();
  std::erase_if(calls, [](const runtime::OpCall& call) {
    return !call.CanBeValidated() || OpRules::BuiltIn(call.graph.dialect, call.op) == nullptr;
  });
  EXPECT_GT(calls.size(), 400);
  return calls;
}

TEST(Coverage, EveryCallMatchesItsRule) {
  for (const runtime::OpCall& call : ValidatedCalls()) {
    if (call.Noted("unknown")) continue;
    EXPECT_TRUE(testing::RulesMatchKernels(call.graph, {.inputs = runtime::InputShapes(call.graph)},
                                           {.runs = 5, .seed = 1}))
        << call.sketch;
  }
}

// Many of these calls are senseless. A rule has to refuse what the kernel refuses, unless it owns
// up to a gap, and to be right about the results of the rest.
TEST(Coverage, NoVariantOfACallGetsAWrongResult) {
  constexpr std::array kNumbers = {"0", "1", "2", "3", "4", "5", "-1", "-2"};
  // Their rules let through some senseless constants, such as an index that picks two rows.
  const std::set<std::string> lenient = {"ai.onnx.ml.TreeEnsembleClassifier",
                                         "com.microsoft.GroupQueryAttention",
                                         "com.microsoft.RotaryEmbedding",
                                         "embedding",
                                         "nearest_interp",
                                         "slice",
                                         "squeeze"};
  int validated = 0;
  for (const runtime::OpCall& call : ValidatedCalls()) {
    // Seeded by the call, so that adding one changes no other.
    std::seed_seq seed(call.sketch.begin(), call.sketch.end());
    std::mt19937 random(seed);
    // A varied loop may never end.
    for (int round = 0; round < 6 && call.op != "while"; ++round) {
      const std::string sketch = runtime::Garble(call.sketch, kNumbers, random);
      const absl::StatusOr<Graph> graph = ParseSketch(call.graph.dialect, sketch);
      if (sketch == call.sketch || !graph.ok()) continue;
      const std::vector<std::string> shapes = runtime::InputShapes(*graph);
      if (shapes.size() < call.contents.size()) continue;  // An extent has become negative.
      const auto inference = Infer(*graph, {.inputs = shapes});
      if (!inference.ok()) continue;
      const auto validation = Validate(*graph, *inference, {.runs = 3, .memory_limit = 1 << 22});
      if (!validation.ok()) continue;
      ++validated;
      for (const Mismatch& mismatch : validation->mismatches) {
        EXPECT_TRUE(mismatch.kind == Mismatch::Kind::kRefused &&
                    (inference->has_gaps || lenient.contains(call.op)))
            << sketch << ": " << mismatch.ToString();
      }
    }
  }
  EXPECT_GT(validated, 1000);
}

TEST(Coverage, ListsEveryOpAndValidatesThoseWithAKernel) {
  const std::vector<OpCoverage> ops = MeasureCoverage({.runs = 2}).value();
  for (const OpCoverage& op : ops) {
    EXPECT_EQ(op.bindings > 0, op.rule && op.kernel) << op.dialect << " " << op.op;
    for (const Mismatch& mismatch : op.mismatches) ADD_FAILURE() << mismatch.ToString();
    EXPECT_EQ(op.failures, std::vector<std::string>());
  }
  const auto find = [&ops](const std::string& dialect, const std::string& name) {
    const auto op = std::find_if(ops.begin(), ops.end(), [&](const OpCoverage& candidate) {
      return candidate.dialect == dialect && candidate.op == name;
    });
    return op == ops.end() ? OpCoverage() : *op;
  };
  EXPECT_TRUE(find("com.microsoft", "Attention").rule);
  EXPECT_FALSE(find("com.microsoft", "Attention").kernel);
  EXPECT_EQ(find("paddle", "unfold").dims_exact, find("paddle", "unfold").bindings * 3);
  // Of [batch, class, box] for each selected box, only the 3 is a formula.
  const OpCoverage boxes = find("onnx", "NonMaxSuppression");
  EXPECT_EQ(boxes.dims_exact, boxes.bindings);
  EXPECT_EQ(boxes.dims_seen, 2 * boxes.bindings);
  EXPECT_TRUE(std::any_of(ops.begin(), ops.end(), [](const OpCoverage& op) { return !op.rule; }));
}

}  // namespace
}  // namespace dimsat
