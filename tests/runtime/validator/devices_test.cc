// Runs each model in the folder DIMSAT_MODELS, or else in examples/, on the CPU and on CUDA with
// the same inputs, and compares every value.
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <set>

#include "dimsat/infer.h"
#include "dimsat/model_io.h"
#include "dimsat/validate.h"
#include "graph/support.h"
#include "validator/inputs.h"

namespace dimsat::validator {
namespace {

// Every value of one run, in order.
struct Transcript final : Observer {
  bool WantsElements(ValueId /*value*/) override { return true; }
  void OnValue(const Node* /*node*/, ValueId value, const Data& data) override {
    values.emplace_back(value, data);
  }

  std::vector<std::pair<ValueId, Data>> values;
  absl::Status status;
};

Transcript Transcribe(const Graph& graph, const std::vector<Data>& inputs, Device device) {
  const auto weight = [](ValueId id, const Constant& constant) {
    Random random(id);
    return MakeWeight(constant, random);
  };
  Transcript transcript;
  transcript.status = Must(Executor::Create(graph, {.device = device, .missing_constant = weight}))
                          .Run(inputs, &transcript)
                          .status();
  return transcript;
}

// The norm of the difference over that of `expected`, or over 1 if that is less.
double RelativeError(const Data& actual, const Data& expected) {
  const std::vector<double> got = actual.Floats();
  const std::vector<double> wanted = expected.Floats();
  double error = 0;
  double norm = 1;
  for (size_t i = 0; i < wanted.size(); ++i) {
    if (got[i] == wanted[i] || (std::isnan(got[i]) && std::isnan(wanted[i]))) continue;
    error = std::hypot(error, got[i] - wanted[i]);
  }
  for (const double x : wanted) norm = std::isfinite(x) ? std::hypot(norm, x) : norm;
  return error / norm;
}

// Stops at the first difference, since the rest follows from it.
void ExpectSameRun(const Graph& graph, const std::vector<Data>& inputs) {
  const Transcript cpu = Transcribe(graph, inputs, Device::kCpu);
  const Transcript cuda = Transcribe(graph, inputs, Device::kCuda);
  for (size_t i = 0; i < std::min(cpu.values.size(), cuda.values.size()); ++i) {
    const auto& [id, expected] = cpu.values[i];
    const Data& actual = cuda.values[i].second;
    ASSERT_EQ(actual.ToString(), expected.ToString()) << graph.values[id].name;
    ASSERT_LE(RelativeError(actual, expected), BitWidth(expected.dtype) <= 16 ? 2e-2 : 1e-3)
        << graph.values[id].name;
  }
  EXPECT_EQ(cuda.status, cpu.status);
  EXPECT_EQ(cuda.values.size(), cpu.values.size());
}

TEST(Models, GiveTheSameValuesOnCuda) {
  if (const absl::Status status = CheckDevice(Device::kCuda); !status.ok()) {
    GTEST_SKIP() << status.message();
  }
  const char* given = std::getenv("DIMSAT_MODELS");
  const std::filesystem::path folder = given != nullptr ? given : DIMSAT_SOURCE_DIR "/examples";
  int compared = 0;
  for (const auto& path :
       std::set<std::filesystem::path>(std::filesystem::directory_iterator(folder), {})) {
    if (path.extension() != ".onnx" &&
        (path.extension() != ".json" || path.stem().extension() == ".truth")) {
      continue;
    }
    SCOPED_TRACE(path.string());
    const Graph graph = Must(ReadModel(path));
    const Inference inference = Must(Infer(graph));
    const auto validation = Validate(graph, inference, {.device = Device::kCuda, .runs = 2});
    EXPECT_TRUE(validation.ok()) << validation.status();
    if (!validation.ok()) continue;
    for (const Mismatch& mismatch : validation->mismatches) ADD_FAILURE() << mismatch.ToString();
    Random random(0);
    ExpectSameRun(graph, Must(MakeInputs(graph, inference, validation->runs.back(), Filling::kMixed,
                                         ValidateOptions().memory_limit, random)));
    ++compared;
  }
  std::cout << "compared " << compared << " models\n";
  EXPECT_GT(compared, 0) << "no model in " << folder;
}

}  // namespace
}  // namespace dimsat::validator
