// Runs the models that scripts/runtime/export_references.py writes: ONNX's node tests, or whole
// models with onnxruntime's results. They are other people's data, or large, so they are not kept
// here. DIMSAT_REFERENCES names their folder.

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <set>

#include "dimsat/model_io.h"
#include "runtime/executor/targets.h"

namespace dimsat::runtime {
namespace {

// The tolerance of ONNX's own test runner is 1e-3 relative and 1e-7 absolute. The absolute part is
// wider here, to allow for sums that are taken in another order.
void ExpectSameData(const Data& actual, const Data& expected) {
  ASSERT_EQ(actual.ToString(), expected.ToString());
  for (size_t i = 0; i < actual.members.size(); ++i) {
    ExpectSameData(actual.members[i], expected.members[i]);
  }
  if (!IsFloat(actual.dtype)) {
    EXPECT_EQ(actual.Ints(), expected.Ints());
    return;
  }
  const bool narrow = BitWidth(actual.dtype) == 16;
  const double relative = actual.dtype == DType::kBfloat16 ? 2e-2 : (narrow ? 2e-3 : 1e-3);
  const std::vector<double> got = actual.Floats();
  const std::vector<double> wanted = expected.Floats();
  for (size_t i = 0; i < got.size(); ++i) {
    ASSERT_PRED4(Near, got[i], wanted[i], narrow ? relative : 1e-5, relative) << "at index " << i;
  }
}

using References = TargetTest;

// A model has no inputs. The first half of its results is computed, and the second is expected.
TEST_P(References, Agree) {
  const char* folder = std::getenv("DIMSAT_REFERENCES");
  if (folder == nullptr)
    GTEST_SKIP() << "DIMSAT_REFERENCES is not set; `.ci/run references` sets it";
  const std::set<std::filesystem::path> paths(std::filesystem::directory_iterator(folder), {});
  int ran = 0;
  for (const std::filesystem::path& path : paths) {
    SCOPED_TRACE(path.stem().string());
    const absl::StatusOr<Graph> graph = ReadModel(path);
    ASSERT_TRUE(graph.ok()) << graph.status();
    const bool is_node_test = path.stem().string().starts_with("test_");
    const auto results =
        RunGraph(*graph, {}, {.runtime = is_node_test ? Runtime::kSpec : Runtime::kOnnxRuntime});
    if (absl::IsUnimplemented(results.status())) continue;
    ASSERT_TRUE(!graph->main.results.empty() && graph->main.results.size() % 2 == 0);
    ++ran;
    EXPECT_TRUE(results.ok()) << results.status();
    for (size_t half = results.ok() ? results->size() / 2 : 0, i = 0; i < half; ++i) {
      ExpectSameData((*results)[i], (*results)[half + i]);
    }
  }
  std::cout << "ran " << ran << " of " << paths.size() << "; the rest need a missing kernel\n";
  // Of the node tests, 70% run. A kernel that gives up must not pass for one that agrees.
  EXPECT_GT(ran, paths.size() * 2 / 3);
}

DIMSAT_ON_EVERY_TARGET(References);

}  // namespace
}  // namespace dimsat::runtime
