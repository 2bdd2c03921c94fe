#include "dimsat/cost.h"

#include <algorithm>

#include "analysis/sketched.h"

namespace dimsat {
namespace {

using ::testing::HasSubstr;
using ::testing::SizeIs;

struct Costed : Sketched {
  using Sketched::Sketched;
  ModelCost cost = Must(CostOf(graph, inference));
};

int64_t AmountAt(const Quantity& quantity, const Binding& sizes) {
  return Must(Solver::Evaluate(quantity.formula, sizes));
}

TEST(Cost, CountsEachProductOfAContraction) {
  const auto macs = [](const std::string& sketch) {
    return AmountAt(Costed(sketch).cost.macs, {{"n", 7}});
  };
  EXPECT_EQ(macs("MatMul(float32[2, n, 3], float32[3, 5])"), 2 * 7 * 3 * 5);
  EXPECT_EQ(macs("Gemm(float32[3, n], float32[3, 5], transA=1)"), 7 * 3 * 5);
  EXPECT_EQ(macs("Conv(float32[1, 4, n], float32[6, 2, 3], group=2)"), 6 * 5 * 2 * 3);
  EXPECT_EQ(macs("ConvTranspose(float32[1, 4, n], float32[4, 6, 3], strides=[2])"), 4 * 7 * 6 * 3);
  EXPECT_EQ(macs("Relu(float32[n])"), 0);
}

TEST(Cost, KeepsOnlyThePeaksThatMayBeHighest) {
  const Costed model(R"(x = float32[n]; wide = Tile(Neg(x), [10]); small = ReduceSum(wide);
                        Add(Expand(x, Concat(Shape(x), [1], axis=0)), small))");
  EXPECT_LE(model.cost.peaks.size(), 3);
  for (const int64_t n : {1, 2, 5, 10, 11, 12, 100}) {
    // At the Tile, the Expand and the Add. Shapes take 8 bytes an element.
    const int64_t peak = std::max({48 * n, 4 * n + 4 + 16 + 4 * n * n, 8 * n * n + 4});
    EXPECT_EQ(AmountAt(model.cost.peak_bytes, {{"n", n}}), peak) << n;
  }
}

TEST(Cost, SaysWhenItIsABoundOrLeavesNodesOut) {
  const Costed filter("NonZero(float32[n])");
  EXPECT_TRUE(filter.cost.peak_bytes.is_bound);
  EXPECT_EQ(AmountAt(filter.cost.peak_bytes, {{"n", 10}}), 40 + 80);
  EXPECT_THAT(Costed("Odd(float32[n])").cost.peak_bytes.uncounted, SizeIs(1));
}

TEST(Cost, FitsTheLargestSizeThatTheModelAccepts) {
  Costed model(kSkipConnection);
  const auto total = [&](int64_t h) {
    return model.cost.weight_bytes + AmountAt(model.cost.peak_bytes, {{"h", h}});
  };
  const Fit fit = Must(LargestFit(model.inference, model.cost, 1000));
  int64_t largest = 0;
  while (total(largest + 4) <= 1000) largest += 4;
  EXPECT_EQ(fit.size, largest);
  EXPECT_TRUE(fit.is_proved);
  EXPECT_EQ(Must(LargestFit(model.inference, model.cost, 1)).size, std::nullopt);

  Costed two("Relu(float32[a, b])");
  EXPECT_THAT(MessageOf(LargestFit(two.inference, two.cost, 1000)), HasSubstr("a, b"));
}

TEST(Cost, ReadsBytesAsPeopleWriteThem) {
  EXPECT_EQ(Must(ParseBytes("8GiB")), int64_t{8} << 30);
  EXPECT_EQ(Must(ParseBytes("1.5 GB")), 1'500'000'000);
  EXPECT_EQ(Must(ParseBytes("4096")), 4096);
  for (const char* bad : {"", "GiB", "-1", "8 parsecs", "1e30GB", "nan"})
    EXPECT_FALSE(ParseBytes(bad).ok()) << bad;
}

}  // namespace
}  // namespace dimsat
