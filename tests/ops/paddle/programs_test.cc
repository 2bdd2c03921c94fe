// Programs that paddle.jit.save wrote, against the runs that scripts/paddle/record_runs.py made.
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <simdjson.h>

#include "dimsat/model_io.h"
#include "ops/paddle/recording.h"

namespace dimsat::paddle {
namespace {

Binding ReadBinding(const Inference& inference, simdjson::dom::element sizes) {
  Binding binding;
  for (const SymbolInfo& info : inference.symbols) {
    if (info.origin == Origin::kInput) binding[info.name] = sizes[info.label].get_int64();
  }
  return binding;
}

std::vector<SeenTensor> ReadShapes(const Graph& graph, simdjson::dom::object shapes) {
  std::vector<SeenTensor> tensors;
  for (const simdjson::dom::key_value_pair entry : shapes) {
    SeenTensor& seen = tensors.emplace_back();
    seen.value = FindValue(graph, entry.key);
    for (const int64_t size : simdjson::dom::array(entry.value)) seen.dims.push_back(size);
  }
  return tensors;
}

class PaddlePrograms : public ::testing::TestWithParam<std::string> {};

TEST_P(PaddlePrograms, AgreeWithRealRuns) {
  const Graph graph = ReadModel(DataPath("programs/" + GetParam() + ".json")).value();
  const absl::StatusOr<Inference> inference = Infer(graph);
  ASSERT_TRUE(inference.ok()) << inference.status();
  ASSERT_FALSE(inference->conflict) << inference->conflict->message;
  EXPECT_THAT(inference->unsupported, ::testing::IsEmpty());
  EXPECT_THAT(inference->warnings, ::testing::IsEmpty());

  simdjson::dom::parser parser;
  const simdjson::dom::element truth =
      parser.load(DataPath("programs/" + GetParam() + ".truth.json"));
  const simdjson::dom::array runs = truth["runs"];
  ASSERT_GE(runs.size(), 4);
  for (const simdjson::dom::element run : runs) {
    SCOPED_TRACE(simdjson::minify(run["bind"].value()));
    Binding binding = ReadBinding(*inference, run["bind"]);
    EXPECT_THAT(Contradictions(*inference, ReadShapes(graph, run["shapes"]), binding),
                ::testing::IsEmpty());
    EXPECT_TRUE(MeetsAssumptions(*inference, binding));
    EXPECT_EQ(BrokenClaim(*inference, binding), std::nullopt);
  }
  for (const simdjson::dom::element sizes : simdjson::dom::array(truth["rejected"])) {
    EXPECT_NE(BrokenClaim(*inference, ReadBinding(*inference, sizes)), std::nullopt)
        << simdjson::minify(sizes);
  }
  const Origin worst = GetParam().ends_with("_on_data") ? Origin::kData : Origin::kInput;
  for (const ValueId result : graph.main.results) {
    EXPECT_LE(OriginOf(*inference, inference->values[result]), worst)
        << inference->values[result].ToString();
  }
}

INSTANTIATE_TEST_SUITE_P(Saved, PaddlePrograms,
                         ::testing::ValuesIn(DataFiles("programs", ".truth.json")),
                         [](const auto& param) { return param.param; });

}  // namespace
}  // namespace dimsat::paddle
