// tests/python/test_optimize.py holds each rewrite against onnxruntime.
#include "dimsat/optimize.h"

#include "dimsat/advice.h"
#include "dimsat/binder.h"
#include "dimsat/executor.h"
#include "graph/support.h"

namespace dimsat {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

// Nothing unless every input is a tensor whose shape `binder` knows.
std::optional<std::vector<Data>> InputsFor(const Graph& graph, const Inference& inference,
                                           const Binder& binder) {
  std::vector<Data> inputs;
  for (const ValueId id : graph.main.arguments) {
    const auto shape = binder.ShapeOf(id);
    if (!shape || graph.values[id].constant != nullptr) return std::nullopt;
    std::vector<int64_t> elements(1);
    for (const int64_t extent : *shape) elements.resize(elements.size() * extent);
    for (size_t i = 0; i < elements.size(); ++i) elements[i] = static_cast<int64_t>(i % 3);
    inputs.push_back(
        Data::FromInts(inference.values[id].dtype(), {shape->begin(), shape->end()}, elements));
  }
  return inputs;
}

TEST(Optimize, KeepsWhatEachCaseComputes) {
  int compared = 0;
  size_t rewrites = 0;
  for (const std::filesystem::path& path : ModelsIn({"tests/ops/cases"})) {
    SCOPED_TRACE(path);
    const Graph graph = Must(ReadModel(path));
    const Inference inference = Must(Infer(graph));
    const Optimization result = Must(Optimize(graph, inference, {.explain = true}));
    const Graph written =
        Must(ParseOnnx(Must(SerializeDraft(graph, result.draft)), path.parent_path()));
    rewrites += result.rewrites.size();
    Binder binder = Must(Binder::Compile(inference));
    for (const Binding& sizes : ExampleSizes(inference, 4)) {
      ASSERT_TRUE(binder.Bind(Must(binder.Order(sizes))));
      const std::optional<std::vector<Data>> inputs = InputsFor(graph, inference, binder);
      if (!inputs) continue;
      const auto real = Must(Executor::Create(graph)).Run(*inputs);
      if (!real.ok()) continue;
      const std::vector<Data> ours = Must(Must(Executor::Create(written)).Run(*inputs));
      ASSERT_EQ(ours.size(), real->size());
      for (size_t i = 0; i < ours.size(); ++i) {
        EXPECT_EQ(ours[i].ToString(), (*real)[i].ToString());
        EXPECT_EQ(ours[i].bytes, (*real)[i].bytes);
      }
      ++compared;
    }
  }
  EXPECT_GT(compared, 80);
  EXPECT_GT(rewrites, 20);
}

TEST(Optimize, RecordsWhatTheUserStated) {
  const Graph graph = Must(ReadModel(DIMSAT_SOURCE_DIR "/examples/unet.onnx"));
  Inference inference = Must(Infer(graph, {.assume = {"height <= 64"}}));
  const std::optional<Inference> sized = Must(InferAt(graph, inference, {{"batch", 2}})).inference;
  ASSERT_TRUE(sized);
  EXPECT_THAT(Must(Optimize(graph, sized.value())).conditions,
              ElementsAre("--assume height <= 64", "--bind batch=2"));
}

TEST(Optimize, RefusesAPaddleProgram) {
  const Graph graph = Must(ReadModel(DIMSAT_SOURCE_DIR "/fuzz/seeds/paddle/counter_loop.json"));
  EXPECT_THAT(MessageOf(Optimize(graph, Must(Infer(graph)))), HasSubstr("ONNX"));
}

}  // namespace
}  // namespace dimsat
