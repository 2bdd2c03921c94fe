#include "dimsat/validate.h"

#include <filesystem>
#include <set>

#include "dimsat/model_io.h"
#include "dimsat/op_rules.h"
#include "dimsat/rule_check.h"
#include "dimsat/sketch.h"
#include "gmock/gmock.h"
#include "graph/support.h"

namespace dimsat {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

absl::StatusOr<Validation> ValidateSketch(const std::string& sketch,
                                          const ValidateOptions& options = {},
                                          const OpRules* rules = nullptr) {
  const Graph graph = ParseSketch(Dialect::kOnnx, sketch).value();
  return Validate(graph, Infer(graph, {.rules = rules}).value(), options);
}

std::vector<int64_t> SizesOf(const Validation& validation, const std::string& symbol) {
  std::vector<int64_t> sizes;
  for (const Binding& run : validation.runs) sizes.push_back(run.at(symbol));
  return sizes;
}

// Accepts 20 <= n <= 300.
constexpr const char* kBetween =
    "x = float32[n]; (Gather(x, 19), Gather(float32[300], Range(0, Size(x), 1)))";

TEST(Validate, PicksTheSmallestOddPrimeAndLargestSizes) {
  const Validation validation = ValidateSketch(kBetween).value();
  const std::vector<int64_t> sizes = SizesOf(validation, "n");
  ASSERT_EQ(std::set(sizes.begin(), sizes.end()).size(), 8U);
  EXPECT_THAT(std::vector(sizes.begin(), sizes.begin() + 4), ElementsAre(20, 21, 47, 300));
  EXPECT_EQ(validation.refusals, 2);
  EXPECT_EQ(validation.ops_run, 8 * 4);
  EXPECT_THAT(validation.mismatches, IsEmpty());
}

TEST(Validate, MeetsDivisibilityAndEquality) {
  const Validation validation =
      ValidateSketch("MatMul(Reshape(float32[a], [8, -1]), Concat(float32[b], float32[c], axis=0))")
          .value();
  ASSERT_EQ(validation.runs.size(), 8U);
  for (const Binding& run : validation.runs)
    EXPECT_EQ(run.at("a"), 8 * (run.at("b") + run.at("c")));
  EXPECT_GT(validation.refusals, 0);
}

TEST(Validate, TheSeedDecidesTheSizes) {
  const auto sizes = [](uint64_t seed) {
    return SizesOf(ValidateSketch(kBetween, {.seed = seed}).value(), "n");
  };
  EXPECT_EQ(sizes(1), sizes(1));
  EXPECT_NE(sizes(1), sizes(2));
}

TEST(Validate, KeepsBoundSizesAndExplainsBadOnes) {
  EXPECT_THAT(SizesOf(ValidateSketch(kBetween, {.bind = {{"n", 33}}}).value(), "n"),
              ElementsAre(33));
  EXPECT_THAT(ValidateSketch(kBetween, {.bind = {{"n", 3}}}).status().ToString(),
              HasSubstr("no sizes with n=3 that meet n >= 20, which node"));
  EXPECT_THAT(ValidateSketch(kBetween, {.bind = {{"m", 3}}}).status().ToString(),
              HasSubstr("'m' is not an input dimension"));
}

TEST(Validate, AMismatchNamesTheNodeTheFormulaTheBindingAndTheShape) {
  OpRules rules;
  rules.Add("Neg", [](Op& op) { op.Return(Shape{op.ShapeOf(0)[0] + 1}); });
  const Validation validation = ValidateSketch("y = Neg(float32[n]); y", {}, &rules).value();
  ASSERT_EQ(validation.mismatches.size(), 1U);
  EXPECT_EQ(validation.mismatches[0].ToString(),
            "node 'y' (Neg): for 'y' the rule says [n + 1], which is [2] at n=1, but it is [1]");
}

TEST(Validate, CountsOpsWithoutAKernelAsSkipped) {
  const Validation validation = ValidateSketch("Neg(Det(Abs(float32[n, n])))", {.runs = 2}).value();
  EXPECT_EQ(validation.ops_run, 2);
  EXPECT_EQ(validation.ops_skipped, 4);
  EXPECT_THAT(validation.missing_kernels, ElementsAre("Det"));
}

TEST(Validate, RefusesSizesPastTheMemoryLimit) {
  const std::string sketch = "Tile(float32[n], [1000])";
  const Validation some = ValidateSketch(sketch, {.memory_limit = 50'000}).value();
  EXPECT_THAT(SizesOf(some, "n"), ::testing::Each(::testing::Le(12)));
  EXPECT_THAT(some.notes, ::testing::Contains(HasSubstr("past the memory limit of 50000")));
  EXPECT_TRUE(absl::IsResourceExhausted(ValidateSketch(sketch, {.memory_limit = 100}).status()));
  EXPECT_TRUE(absl::IsResourceExhausted(
      ValidateSketch("Neg(float32[n, n])", {.bind = {{"n", 2'000'000'000}}}).status()));
}

TEST(Validate, DoesNotBlameTheRulesForItsOwnContents) {
  const Validation validation = ValidateSketch("Gather(float32[1], int64[n])").value();
  EXPECT_EQ(validation.runs.size(), 8U);
  EXPECT_THAT(validation.mismatches, IsEmpty());
}

TEST(Validate, RaisesNoFalseAlarm) {
  for (const char* sketch : {
           // The loop has no trips at n = 1.
           "x = float32[n, 2]; Loop(Sub(Size(x), 2), True, body=lambda i, go: (Identity(go), "
           "Neg(x)))",
           // A shape rests on a need of the count, which the made-up mask does not meet.
           "found = Cast(Squeeze(NonZero(bool[n]), [0]), to=1);"
           "MatMul(Slice(float32[3], [0], Shape(found)), found)",
           // Only the made-up condition leads into the branch that cannot run.
           "a = float32[n]; b = float32[m]; If(bool[()], then_branch=lambda: MatMul(a, b),"
           " else_branch=lambda: ReduceSum(a, keepdims=0))",
       }) {
    const absl::StatusOr<Validation> validation = ValidateSketch(sketch);
    ASSERT_TRUE(validation.ok()) << sketch << ": " << validation.status();
    for (const Mismatch& mismatch : validation->mismatches) ADD_FAILURE() << mismatch.ToString();
  }
}

TEST(Validate, RunsTheReadingThatWasInferred) {
  const Graph graph = ParseSketch(Dialect::kOnnx,
                                  "MaxPool(float32[1, 1, n], kernel_shape=[3], "
                                  "dilations=[2], auto_pad='SAME_UPPER')")
                          .value();
  Inference inference = Infer(graph, {.runtime = Runtime::kSpec}).value();
  EXPECT_THAT(Validate(graph, inference)->mismatches, IsEmpty());
  inference.runtime = Runtime::kOnnxRuntime;
  EXPECT_FALSE(Validate(graph, inference)->mismatches.empty());
}

TEST(Validate, ReportsProgressAndCanBeCancelled) {
  std::vector<std::string> heard;
  const auto listen = [&heard](const ValidationProgress& p) {
    heard.push_back(std::to_string(p.run) + "/" + std::to_string(p.runs) + " " +
                    std::to_string(p.node) + "/" + std::to_string(p.nodes) + " " +
                    std::string(p.binding));
    return heard.size() < 3;
  };
  EXPECT_TRUE(
      absl::IsCancelled(ValidateSketch("Neg(Abs(float32[n]))", {.progress = listen}).status()));
  EXPECT_THAT(heard, ElementsAre("1/8 1/2 n=1", "1/8 2/2 n=1", "2/8 1/2 n=3"));
}

TEST(RulesMatchKernels, PassesNothingThatItDidNotCheck) {
  using testing::RulesMatchKernels;
  EXPECT_TRUE(RulesMatchKernels(Dialect::kPaddle, "mv(float32[m, k], float32[j])"));
  EXPECT_THAT(RulesMatchKernels(Dialect::kOnnx, "Det(float32[n, n])").message(),
              HasSubstr("Det has no kernel"));
  OpRules rules;
  rules.Add("Neg", [](Op& op) { op.Return(Shape{op.Unknown()}); });
  rules.Add("Abs", [](Op& op) { op.Return(Shape{3}); });
  EXPECT_THAT(
      RulesMatchKernels(Dialect::kOnnx, "y = Neg(float32[n]); y", {.rules = &rules}).message(),
      HasSubstr("the rules leave 'y' open"));
  EXPECT_FALSE(RulesMatchKernels(Dialect::kOnnx, "Abs(float32[n])", {.rules = &rules}));
}

// `dimsat validate` runs more sizes. These few keep the test quick under sanitizers.
TEST(Validate, FindsNothingWrongInWholeModels) {
  for (const auto& path :
       ModelsIn({"examples", "tests/ops/paddle", "../shared/corpus/onnx/models"})) {
    SCOPED_TRACE(path);
    const Graph graph = ReadModel(path).value();
    const Validation validation = Validate(graph, Infer(graph).value(), {.runs = 2}).value();
    EXPECT_EQ(validation.ops_skipped > 0, path.filename() == "lstm.json");  // `rnn` has no kernel.
    for (const Mismatch& mismatch : validation.mismatches) ADD_FAILURE() << mismatch.ToString();
  }
}

}  // namespace
}  // namespace dimsat
