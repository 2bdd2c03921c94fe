// Whatever the sizes and the numbers in a call, the executor answers or refuses. It must not crash,
// hang, or upset a sanitizer.

#include <array>
#include <cmath>
#include <random>

#include "absl/strings/match.h"
#include "calls/calls.h"
#include "dimsat/executor.h"
#include "dimsat/sketch.h"
#include "gtest/gtest.h"
#include "runtime/garble.h"
#include "tensor/tensor.h"

namespace dimsat::runtime {
namespace {

constexpr std::array kWildNumbers = {
    "0", "1", "-1", "2", "-7", "5", "100000", "9223372036854775807", "-9223372036854775808"};

std::vector<Data> WildInputs(const Graph& graph, std::mt19937& random) {
  const auto usual = static_cast<int64_t>(random() % 4);
  std::vector<Data> inputs;
  for (const ValueId id : graph.main.arguments) {
    const Type& type = graph.values[id].declared;
    Dims dims;
    for (const Extent& e : type.dims) {
      const int64_t expected = e.size >= 0 && e.size < 20 ? e.size : usual;
      dims.push_back(random() % 12 == 0 ? static_cast<int64_t>(random() % 3) : expected);
    }
    if (random() % 12 == 0) dims.resize(random() % 6, 1);
    std::vector<double> elements(Count(dims));
    for (double& element : elements) element = static_cast<double>(random() % 2);
    if (!elements.empty() && random() % 4 == 0) elements[0] = random() % 2 == 0 ? 1e30 : NAN;
    inputs.push_back(
        Data::FromFloats(random() % 24 == 0 ? DType::kInt8 : type.dtype, dims, elements));
  }
  return inputs;
}

TEST(Robustness, GarbledCallsRunOrAreRefused) {
  std::mt19937 random(1);
  int ran = 0;
  int refused = 0;
  const std::vector<OpCall> calls = BuiltInCalls().value();
  for (const OpCall& call : calls) {
    for (int round = 0; round < 20 && call.HasKernels(); ++round) {
      const std::string sketch = Garble(call.sketch, kWildNumbers, random);
      const absl::StatusOr<Graph> graph = ParseSketch(call.graph.dialect, sketch);
      if (!graph.ok()) continue;
      auto executor = Executor::Create(*graph, {.memory_limit = 1 << 18, .iteration_limit = 20});
      const absl::Status status = executor->Run(WildInputs(*graph, random)).status();
      ++(status.ok() ? ran : refused);
      EXPECT_TRUE(status.ok() || absl::StartsWith(status.message(), "node '") ||
                  absl::IsUnimplemented(status))
          << sketch << ": " << status;
    }
  }
  EXPECT_GT(ran, 1000);
  EXPECT_GT(refused, 1000);
}

}  // namespace
}  // namespace dimsat::runtime
