// Sizes that float arithmetic makes, and what people are told of the accepted sizes. The expected
// values are from the processor's own arithmetic and from the executor.
#include <cmath>

#include "dimsat/advice.h"
#include "dimsat/binder.h"
#include "dimsat/emit_c.h"
#include "graph/support.h"
#include "ops/inferred.h"
#include "ops/run_emitted.h"

namespace dimsat {
namespace {

using ::testing::ElementsAre;
using ::testing::UnorderedElementsAre;

const std::string kRescale = R"(
    s = Cast(Shape(float32[h, w]), to=1);
    y = ConstantOfShape(Cast(Floor(Mul(s, Div([96.0], ReduceMin(s)))), to=7)))";

int64_t Rescaled(int64_t side, int64_t shortest) {
  const float scale = 96.0F / static_cast<float>(shortest);
  return static_cast<int64_t>(std::floor(static_cast<float>(side) * scale));
}

TEST(ComputedSymbols, AreEvaluatedWithEveryRounding) {
  const Inferred model(kRescale);
  ASSERT_TRUE(model.SymbolAt("y", 0).value);
  Binder binder = Must(Binder::Compile(model));
  int below_the_fraction = 0;
  for (int64_t h = 1; h <= 200; ++h) {
    for (const int64_t w : {h, h + 7, 3 * h}) {
      ASSERT_TRUE(binder.Bind(std::vector{h, w}));
      EXPECT_THAT(binder.ShapeOf(model.Id("y")).value_or(std::span<const int64_t>()),
                  ElementsAre(Rescaled(h, h), Rescaled(w, h)));
      below_the_fraction += Rescaled(w, h) < 96 * w / h ? 1 : 0;
    }
  }
  EXPECT_GT(below_the_fraction, 0);
}

TEST(ComputedSymbols, AreEvaluatedInC) {
  const Inferred root("ConstantOfShape(Cast(Sqrt(Cast(Shape(float32[n]), to=1)), to=7))");
  // 4097^2 - 1 is below a square, and its root in float32 is not.
  EXPECT_THAT(RunEmitted(Must(EmitC(root.graph, root)), {{1}, {24}, {25}, {4097 * 4097 - 1}}),
              ElementsAre("accepted 1", "accepted 4", "accepted 5", "accepted 4097"));
}

TEST(NamedElements, DecideShapesAndBranches) {
  const std::string sketch = R"(x = float32[n]; flag = bool[1];
      y = If(flag, then_branch=lambda: Tile(x, [2]), else_branch=lambda: Relu(x)))";
  const Inferred free(sketch);
  const Suggestion suggestion = SuggestOptions(free.graph, free);
  ASSERT_EQ(suggestion.values.size(), 1);
  const std::string input = suggestion.values[0].substr(0, suggestion.values[0].find('='));
  EXPECT_TRUE(Inferred(sketch, {.values = {input + "=[f]"}}).Has("y", "[n + n * f]"));
  EXPECT_TRUE(Inferred(sketch, {.values = {input + "=[1]"}}).Has("y", "[2 * n]"));
  EXPECT_THAT(ProblemWith(sketch, {.values = {input + "=[f, g]"}}), ::testing::HasSubstr(input));
}

TEST(AcceptedSizes, AreOneClaimForEachSymbolWhereThatIsEquivalent) {
  const Inferred windows(R"(x = float32[h, w]; s = Div(Shape(x), [4]);
                            Reshape(x, Concat(s, [16], axis=0), allowzero=1))");
  EXPECT_THAT(windows.Claims(), UnorderedElementsAre("h % 4 == 0", "w % 4 == 0"));
}

TEST(AcceptedSizes, NameASizeThatWasBakedIn) {
  const std::vector<BakedSize> baked = BakedSizes(Inferred("Reshape(float32[n, 4], [3, 2, 2])"));
  ASSERT_EQ(baked.size(), 1);
  EXPECT_EQ(baked[0].symbol + "=" + std::to_string(baked[0].size) + " " + baked[0].op,
            "n=3 Reshape");
  EXPECT_TRUE(BakedSizes(Inferred("Reshape(float32[n, 4], [3, -1])")).empty());
}

}  // namespace
}  // namespace dimsat
