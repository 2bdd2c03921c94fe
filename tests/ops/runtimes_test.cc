// The two readings of ONNX, and what a result has to own up to. tests/recordings holds the
// first reading against onnxruntime itself; the second's values are from the specification's text.

#include "dimsat/binder.h"
#include "ops/inferred.h"

namespace dimsat {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

const InferOptions kSpec = {.runtime = Runtime::kSpec};

TEST(Runtimes, DifferOnAWindowThatOverhangs) {
  const std::string pool = "y = MaxPool(float32[1, 1, n], kernel_shape=[3], strides=[2])";
  Inferred real(pool);
  EXPECT_TRUE(real.Has("y", "[1, 1, max((n - 1) // 2, min(n // 2, 1))]"));
  EXPECT_THAT(real.requirements, IsEmpty());
  EXPECT_THAT(real.warnings, ElementsAre(HasSubstr("at least one window fits (n >= 3)")));

  Inferred spec(pool, kSpec);
  EXPECT_THAT(spec.Claims(), ElementsAre("n >= 3"));
  EXPECT_THAT(spec.warnings, IsEmpty());
}

TEST(Runtimes, GiveOneShortFormulaWhereNoDepartureCanArise) {
  const std::string pool = "y = MaxPool(float32[1, 1, n], kernel_shape=[3], strides=[2]";
  const Inferred padded(pool + ", pads=[1, 1])");
  EXPECT_EQ(padded["y"].shape().ToString(), "[1, 1, (n + 1) // 2]");
  EXPECT_THAT(padded.warnings, IsEmpty());
  EXPECT_EQ(Inferred(pool + ")", {.assume = {"n >= 3"}})["y"].shape().ToString(),
            "[1, 1, (n - 1) // 2]");
}

TEST(Runtimes, TheSpecificationRefusesWhatOnlyOnnxruntimeTakes) {
  for (const char* text : {
           "Gemm(float32[k], float32[k, 2])",
           "PRelu(float32[2], float32[3, 2])",
           "Concat(float32[0, 2], float32[1, 3], axis=0)",
           "GatherND(float32[2, 0], [5])",
       }) {
    EXPECT_EQ(ProblemWith(text), "") << text;
    EXPECT_THAT(Inferred(text).warnings, Contains(HasSubstr("other engines may"))) << text;
    EXPECT_NE(ProblemWith(text, kSpec), "") << text;
  }
}

TEST(Runtimes, TheSpecificationTakesWhatOnlyOnnxruntimeRefuses) {
  for (const char* text : {
           "Pad(float32[3], [5, 0], mode='reflect')",
           "Conv(float32[1, 1, 8], float32[1, 1, 3], auto_pad='SAME_UPPER', dilations=[2])",
           "MaxPool(float32[1, 1, 9], kernel_shape=[1], strides=[3], auto_pad='SAME_UPPER')",
       }) {
    EXPECT_THAT(ProblemWith(text), HasSubstr("for onnxruntime")) << text;
    EXPECT_EQ(ProblemWith(text, kSpec), "") << text;
  }
}

TEST(Runtimes, DifferOnShapes) {
  const std::string unbind = "y = SequenceAt(SplitToSequence(float32[n, 3], 1, keepdims=0), 0)";
  EXPECT_TRUE(Inferred(unbind).Has("y", "[3]"));
  EXPECT_TRUE(Inferred(unbind, kSpec).Has("y", "[1, 3]"));
  const std::string dilated =
      "y = MaxPool(float32[1, 1, 9], kernel_shape=[3], dilations=[2], auto_pad='SAME_UPPER'";
  EXPECT_TRUE(Inferred(dilated + ")").Has("y", "[1, 1, 7]"));
  EXPECT_TRUE(Inferred(dilated + ")", kSpec).Has("y", "[1, 1, 9]"));
  EXPECT_TRUE(Inferred(dilated + ", strides=[3])").Has("y", "[1, 1, 2]"));
}

TEST(Runtimes, ListANeedThatTheUsualAssumptionGrants) {
  const Inferred conv("Conv(float32[1, 1, n], float32[1, 1, 3], auto_pad='SAME_UPPER')");
  ASSERT_EQ(conv.assumed_requirements.size(), 1);
  EXPECT_EQ(conv.assumed_requirements[0].claim.ToString(), "n >= 1");
}

std::vector<std::string> Assumed(const Inference& inference) {
  std::vector<std::string> facts;
  for (const Predicate& fact : inference.assumes) facts.push_back(fact.ToString());
  return facts;
}

const std::string kCube = "s = Shape(float32[n]); y = ConstantOfShape(Mod(Mul(Mul(s, s), s), [7]))";

TEST(Assumptions, IncludeThatInt64DoesNotWrap) {
  EXPECT_THAT(Assumed(Inferred(kCube)), ElementsAre("n >= 1", HasSubstr("n")));
  EXPECT_THAT(Assumed(Inferred("s = Shape(float32[n]); Mul(s, s)")), ElementsAre("n >= 1"));
}

std::string ShapeAt(Inferred& model, const Binding& sizes) {
  const SizedInference sized = InferAt(model.graph, model, sizes).value();
  return sized.rejection ? "refused at " + sized.rejection->node
                         : sized.inference->values[model.Id("y")].shape().ToString();
}

TEST(InferAt, FollowsSizesOutsideAnAssumption) {
  Inferred cube(kCube);
  constexpr int64_t kSize = 3'000'000;
  const auto wrapped = static_cast<int64_t>(uint64_t{kSize} * kSize * kSize);
  EXPECT_EQ(ShapeAt(cube, {{"n", kSize}}), "[" + std::to_string((wrapped % 7 + 7) % 7) + "]");
  Binder binder = Binder::Compile(cube).value();
  EXPECT_EQ(binder.Check(std::array{kSize}), Binder::Fit::kCannotTell);
  EXPECT_EQ(binder.Check(std::array{int64_t{5}}), Binder::Fit::kAccepted);
}

TEST(InferAt, RefusesSizesThatTheFormulasLetThrough) {
  Inferred model("y = Transpose(Relu(Squeeze(float32[a, b, c])), perm=[2, 0, 1])");
  EXPECT_EQ(ShapeAt(model, {{"a", 2}, {"b", 3}, {"c", 4}}), "[4, 2, 3]");
  EXPECT_EQ(ShapeAt(model, {{"a", 2}, {"b", 1}, {"c", 4}}), "refused at y");
}

TEST(Requirements, ReachBehindEmptyAxesAndDataSymbols) {
  EXPECT_TRUE(Inferred("ArgMax(Slice(float32[n, 2], [3], [99]))").Accepts("n >= 4"));
  EXPECT_TRUE(Inferred("Pad(Slice(float32[n, 2], [3], [99]), [1, 0, 0, 0], mode='edge')")
                  .Accepts("n >= 4"));
  EXPECT_TRUE(Inferred("v, i = TopK(NonZero(float32[n]), [5])").Accepts("n >= 5"));
  EXPECT_THAT(ProblemWith("Tile(float32[2, 2], int64[1, 2])"), HasSubstr("rank 1"));
}

TEST(Requirements, CoverStoredIndicesOfAnyNumber) {
  std::string indices = "[700";
  for (int i = 0; i < 300; ++i) indices += ",1";
  EXPECT_THAT(Inferred("Gather(float32[n], " + indices + "])").Claims(), ElementsAre("n >= 701"));
}

TEST(Conflicts, ShowTheInputThatSeparatesASharedName) {
  const std::string text = "p = Pad(float32[n], [1, 0]); b = float32[n]; y = Concat(p, b, axis=0)";
  const std::string clash = text + "; MatMul(Unsqueeze(p, [0]), Unsqueeze(b, [1]))";
  EXPECT_THAT(ProblemWith(clash), HasSubstr("--input"));
  EXPECT_THAT(ProblemWith("MatMul(float32[n, 2], float32[3, n])"),
              ::testing::Not(HasSubstr("--input")));
}

TEST(Origins, TellAGapFromData) {
  const std::string fill = "; c = Cast(r, to=7); y = ConstantOfShape(c)";
  const Inferred gap("r = Exp(Cast(Shape(float32[n]), to=1))" + fill);
  EXPECT_EQ(gap.SymbolAt("y", 0).origin, Origin::kUnknown);
  EXPECT_EQ(Inferred("r = Exp(float32[1])" + fill).SymbolAt("y", 0).origin, Origin::kData);
}

}  // namespace
}  // namespace dimsat
