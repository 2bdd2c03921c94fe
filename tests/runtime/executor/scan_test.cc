// Lines long enough that a GPU folds them on many threads, against sums worked out here.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "dimsat/graph_builder.h"
#include "gmock/gmock.h"
#include "runtime/executor/targets.h"

namespace dimsat::runtime {
namespace {

class LongLines : public TargetTest {
 protected:
  static constexpr int64_t kLength = 5000;

  static std::vector<double> Numbers(int64_t count, int below) {
    std::mt19937 random(count + below);
    std::vector<double> numbers(count);
    for (double& number : numbers) number = static_cast<double>(random() % below);
    return numbers;
  }

  ValueId Stored(DType dtype, const std::vector<int64_t>& dims,
                 const std::vector<double>& numbers) {
    return b_.Initializer(b_.MakeConstant(dtype, dims, numbers));
  }

  std::vector<std::vector<double>> Run(const std::vector<ValueId>& values) {
    const auto results = RunGraph(std::move(b_).Finish(values));
    EXPECT_TRUE(results.ok()) << results.status();
    std::vector<std::vector<double>> elements(values.size());
    for (size_t i = 0; results.ok() && i < values.size(); ++i) elements[i] = (*results)[i].Floats();
    return elements;
  }

  GraphBuilder b_;
};

TEST_P(LongLines, AreSummed) {
  const std::vector<double> numbers = Numbers(2 * kLength * 3, 100);
  std::vector<double> running = numbers;
  std::vector<double> totals(6);
  for (int64_t i = 0; i < std::ssize(numbers); ++i) {
    running[i] = totals[i / (3 * kLength) * 3 + i % 3] += numbers[i];
  }
  const ValueId x = Stored(DType::kFloat32, {2, kLength, 3}, numbers);
  const ValueId whole = Stored(DType::kInt32, {2 * kLength * 3}, numbers);
  EXPECT_THAT(Run({b_.Op("ReduceSum", {x, b_.Ints({1})}), b_.Op("CumSum", {x, b_.Int(1)}),
                   b_.Op("ReduceSum", {whole})}),
              ::testing::ElementsAre(totals, running,
                                     std::vector{std::reduce(totals.begin(), totals.end())}));
}

TEST_P(LongLines, HaveAFirstAndALastGreatestElement) {
  std::vector<double> numbers = Numbers(kLength, 100);
  numbers[1234] = numbers[4321] = 100;
  for (int64_t i = 16; i < kLength; i += 16) numbers[i] = NAN;
  const ValueId x = Stored(DType::kFloat32, {kLength}, numbers);
  EXPECT_THAT(Run({b_.Op("ArgMax", {x}), b_.Op("ArgMax", {x}, {{"select_last_index", 1}})}),
              ::testing::ElementsAre(std::vector{1234.0}, std::vector{4321.0}));
}

TEST_P(LongLines, AreScatteredInOrder) {
  const std::vector<double> rows = Numbers(kLength, 7);
  const std::vector<double> updates = Numbers(kLength * 2, 100);
  std::vector<double> added(16, 1);
  std::vector<double> replaced = added;
  const std::vector<ValueId> operands = {Stored(DType::kFloat32, {8, 2}, added),
                                         Stored(DType::kInt64, {kLength, 1}, rows),
                                         Stored(DType::kFloat32, {kLength, 2}, updates)};
  for (size_t i = 0; i < updates.size(); ++i) {
    const size_t to = static_cast<size_t>(rows[i / 2]) * 2 + i % 2;
    added[to] += replaced[to] = updates[i];
  }
  EXPECT_THAT(
      Run({b_.Op("ScatterND", operands, {{"reduction", "add"}}), b_.Op("ScatterND", operands)}),
      ::testing::ElementsAre(added, replaced));
}

DIMSAT_ON_EVERY_TARGET(LongLines);

}  // namespace
}  // namespace dimsat::runtime
