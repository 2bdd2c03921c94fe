// Holds the kernels against what scripts/runtime/record.py recorded from onnxruntime and Paddle.

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <map>
#include <set>

#include "absl/strings/str_split.h"
#include "dimsat/sketch.h"
#include "gmock/gmock.h"
#include "runtime/executor/targets.h"
#include "samples/samples.h"
#include "tensor/tensor.h"

namespace dimsat::runtime {
namespace {

using Sizes = std::map<std::string, int64_t, std::less<>>;

std::vector<Data> RecordedInputs(const Graph& graph, const Sizes& sizes) {
  std::vector<Data> inputs;
  for (const ValueId id : graph.main.arguments) {
    const Type& type = graph.values[id].declared;
    Dims dims;
    for (const Extent& e : type.dims)
      dims.push_back(e.size >= 0 ? e.size : sizes.find(e.label)->second);
    std::vector<double> elements;
    for (int64_t i = 0; i < Count(dims); ++i) {
      const auto noise = static_cast<double>((i * 389 + std::ssize(inputs) * 211 + 17) % 1009);
      elements.push_back(IsFloat(type.dtype) ? (noise - 504) / 512 : std::fmod(noise, 2));
    }
    inputs.push_back(Data::FromFloats(type.dtype, dims, elements));
  }
  if (const auto first = sizes.find("first_sequence"); first != sizes.end()) {
    inputs[0].offsets = {0, first->second};
    if (first->second < inputs[0].dims[0]) inputs[0].offsets.push_back(inputs[0].dims[0]);
  }
  return inputs;
}

void ExpectDigest(const Data& result, const std::string& digest) {
  const size_t type_end = digest.find(']') + 1;
  ASSERT_EQ(result.ToString(), digest.substr(0, type_end));
  if (type_end == digest.size()) return;
  const std::vector<std::string> numbers = absl::StrSplit(digest.substr(type_end + 1), ' ');
  const std::vector<double> elements = result.Floats();
  const double tolerance = result.dtype == DType::kFloat16 ? 1e-3 : 2e-5;
  double checksum = 0;
  double squares = 0;
  for (size_t i = 0; i < elements.size(); ++i) {
    checksum += elements[i] * std::cos(static_cast<double>(i));
    squares += 1 + elements[i] * elements[i];
  }
  EXPECT_PRED4(Near, checksum, std::stod(numbers[0]), tolerance * std::sqrt(squares), tolerance);
  for (size_t shown = numbers.size() - 1, i = 0; i < shown; ++i) {
    EXPECT_PRED4(Near, elements[i * elements.size() / shown], std::stod(numbers[i + 1]), tolerance,
                 tolerance);
  }
}

class Recordings : public TargetTest {
 protected:
  static void ExpectRun(const Graph& graph, const std::string& line) {
    const std::pair<std::string, std::string> run = absl::StrSplit(line, " -> ");
    Sizes sizes;
    for (const auto entry : absl::StrSplit(run.first, ' ', absl::SkipEmpty())) {
      const std::pair<std::string, std::string> size = absl::StrSplit(entry, '=');
      sizes[size.first] = std::stoll(size.second);
    }
    const auto results = RunGraph(graph, RecordedInputs(graph, sizes));
    if (run.second == "refused") {
      EXPECT_TRUE(absl::IsInvalidArgument(results.status()) || absl::IsOutOfRange(results.status()))
          << results.status();
      return;
    }
    ASSERT_TRUE(results.ok()) << results.status();
    const std::vector<Data>& tensors =
        (*results)[0].kind == Data::Kind::kList ? (*results)[0].members : *results;
    const std::vector<std::string> digests = absl::StrSplit(run.second, "; ", absl::SkipEmpty());
    ASSERT_EQ(tensors.size(), digests.size());
    for (size_t i = 0; i < digests.size(); ++i) {
      if (digests[i] != "-") ExpectDigest(tensors[i], digests[i]);
    }
  }

  // Gives the ops whose samples have no recording.
  static std::set<std::string> Replay(Dialect dialect, const std::string& name) {
    const char* moved = std::getenv("DIMSAT_RECORDINGS");  // In the bundle for a GPU.
    std::ifstream file((moved ? moved : DIMSAT_SOURCE_DIR "/tests/runtime/recordings") +
                       ("/" + name));
    std::vector<Sample> left = Samples(dialect);
    std::string sketch;
    for (std::string line; std::getline(file, line);) {
      if (!line.starts_with(' ')) {
        sketch = line;
        continue;
      }
      SCOPED_TRACE(sketch + line);
      const absl::StatusOr<Graph> graph = ParseSketch(dialect, sketch);
      EXPECT_TRUE(graph.ok()) << graph.status();
      if (graph.ok()) ExpectRun(*graph, line);
      std::erase_if(left, [&sketch](const Sample& sample) { return sample.sketch == sketch; });
    }
    std::set<std::string> ops;
    for (const Sample& sample : left) ops.insert(sample.op);
    return ops;
  }
};

TEST_P(Recordings, AgreeWithOnnxruntime) {
  EXPECT_THAT(Replay(Dialect::kOnnx, "onnx.txt"), ::testing::IsEmpty());
}

// The ops left over compute nothing. program_test.cc covers them.
TEST_P(Recordings, AgreeWithPaddle) {
  EXPECT_THAT(Replay(Dialect::kPaddle, "paddle.txt"),
              ::testing::UnorderedElementsAre(
                  "array_length", "array_pop", "array_read", "array_to_tensor", "array_write_",
                  "assign_array", "create_array", "fetch", "if", "select_input", "shadow_feed",
                  "slice_array", "slice_array_dense", "while"));
}

DIMSAT_ON_EVERY_TARGET(Recordings);

}  // namespace
}  // namespace dimsat::runtime
