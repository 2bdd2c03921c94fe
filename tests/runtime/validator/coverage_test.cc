#include "dimsat/coverage.h"

#include <algorithm>
#include <array>
#include <random>

#include "dimsat/op_rules.h"
#include "dimsat/rule_check.h"
#include "dimsat/sketch.h"
#include "gtest/gtest.h"
#include "runtime/garble.h"
#include "samples/samples.h"

namespace dimsat {
namespace {

TEST(Coverage, EverySampleMatchesItsRule) {
  for (const Dialect dialect : {Dialect::kOnnx, Dialect::kPaddle}) {
    for (const runtime::Sample& sample : runtime::Samples(dialect)) {
      if (OpRules::BuiltIn(dialect, sample.op) == nullptr) continue;  // It has a kernel alone.
      EXPECT_TRUE(testing::RulesMatchKernels(dialect, sample.sketch, {}, {.runs = 5, .seed = 1}))
          << sample.sketch;
    }
  }
}

// Many of these calls are senseless. A rule has to refuse what the kernel refuses, unless it owns
// up to a gap, and to be right about the results of the rest.
TEST(Coverage, NoVariantOfASampleGetsAWrongResult) {
  constexpr std::array kNumbers = {"0", "1", "2", "3", "4", "5", "-1", "-2"};
  std::mt19937 random(1);
  int validated = 0;
  for (const Dialect dialect : {Dialect::kOnnx, Dialect::kPaddle}) {
    for (const runtime::Sample& sample : runtime::Samples(dialect)) {
      // A varied loop may never end.
      for (int round = 0; round < 6 && sample.op != "while" && OpRules::BuiltIn(dialect, sample.op);
           ++round) {
        const std::string sketch = runtime::Garble(sample.sketch, kNumbers, random);
        const absl::StatusOr<Graph> graph = ParseSketch(dialect, sketch);
        if (sketch == sample.sketch || !graph.ok()) continue;
        const absl::StatusOr<Inference> inference = Infer(*graph);
        if (!inference.ok()) continue;
        const auto validation = Validate(*graph, *inference, {.runs = 3, .memory_limit = 1 << 22});
        if (!validation.ok()) continue;
        ++validated;
        for (const Mismatch& mismatch : validation->mismatches) {
          EXPECT_TRUE(mismatch.kind == Mismatch::Kind::kRefused && inference->has_gaps)
              << sketch << ": " << mismatch.ToString();
        }
      }
    }
  }
  EXPECT_GT(validated, 300);
}

TEST(Coverage, ListsEveryOpAndValidatesThoseWithAKernel) {
  const std::vector<OpCoverage> ops = MeasureCoverage({.runs = 2}).value();
  for (const OpCoverage& op : ops) {
    EXPECT_EQ(op.bindings > 0, op.rule && op.kernel) << op.dialect << " " << op.op;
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
  EXPECT_EQ(find("paddle", "unfold").dims_exact, 2 * 3);
  // Of [rank, count], only the rank is a formula.
  EXPECT_EQ(find("onnx", "NonZero").dims_seen, 2 * find("onnx", "NonZero").dims_exact);
  EXPECT_TRUE(std::any_of(ops.begin(), ops.end(), [](const OpCoverage& op) { return !op.rule; }));
}

}  // namespace
}  // namespace dimsat
