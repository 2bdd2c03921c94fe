// The back ends that the executor's tests run on.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "dimsat/executor.h"
#include "gtest/gtest.h"

namespace dimsat::runtime {

enum class Target : uint8_t {
  kCpu,
  // The CPU, made to behave as a GPU does where shared code could depend on the difference.
  kSimulatedGpu,
  kCuda,
};

// Skips the test if its target is not available.
class TargetTest : public ::testing::TestWithParam<Target> {
 protected:
  void SetUp() override;

  static absl::StatusOr<std::vector<Data>> RunGraph(const Graph& graph,
                                                    const std::vector<Data>& inputs = {},
                                                    const ExecutorOptions& options = {});
  static absl::StatusOr<std::vector<Data>> RunSketch(Dialect dialect, std::string_view sketch,
                                                     const ExecutorOptions& options = {});
};

std::string TargetName(const ::testing::TestParamInfo<Target>& info);

#define DIMSAT_ON_EVERY_TARGET(suite) \
  INSTANTIATE_TEST_SUITE_P(           \
      , suite, ::testing::Values(Target::kCpu, Target::kSimulatedGpu, Target::kCuda), TargetName)

// Whether `actual` is within `absolute` + `relative` * |expected|. NaN matches NaN.
bool Near(double actual, double expected, double absolute, double relative);

}  // namespace dimsat::runtime
