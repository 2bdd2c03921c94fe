// Programs that paddle.jit.save wrote, against the runs that scripts/paddle/record_runs.py made.
#include <simdjson.h>

#include "dimsat/model_io.h"
#include "graph/support.h"
#include "recordings/witness.h"

namespace dimsat::recordings {
namespace {

Binding SizesIn(const Inference& inference, simdjson::dom::element sizes) {
  Binding binding;
  for (const SymbolInfo& info : inference.symbols) {
    if (info.origin == Origin::kInput) binding[info.name] = sizes[info.label].get_int64();
  }
  return binding;
}

void ExpectRecordedRuns(const std::string& name) {
  const Graph graph = Must(ReadModel(name + ".json"));
  Inference inference = Must(Infer(graph));
  ASSERT_FALSE(inference.conflict) << inference.conflict->message;
  EXPECT_THAT(inference.unsupported, ::testing::IsEmpty());
  EXPECT_THAT(inference.warnings, ::testing::IsEmpty());
  EXPECT_LE(OriginOf(inference, graph.main.results),
            name.ends_with("_on_data") ? Origin::kData : Origin::kInput);

  simdjson::dom::parser parser;
  const simdjson::dom::element truth = parser.load(name + ".truth.json");
  ASSERT_GE(truth["runs"].get_array().size(), 4);
  for (const simdjson::dom::element recorded : truth["runs"]) {
    RecordedRun run{.sizes = SizesIn(inference, recorded["bind"])};
    std::vector<ValueId> values;
    for (const simdjson::dom::key_value_pair entry : recorded["shapes"].get_object()) {
      values.push_back(static_cast<ValueId>(&Named(graph, entry.key) - graph.values.data()));
      Data& data = run.results.emplace_back().data;
      data.kind = Data::Kind::kTensor;
      for (const int64_t size : simdjson::dom::array(entry.value)) data.dims.push_back(size);
    }
    EXPECT_EQ(RunFaults(inference, values, run), Faults()) << simdjson::minify(recorded["bind"]);
  }
  for (const simdjson::dom::element sizes : truth["rejected"]) {
    const RecordedRun run{.sizes = SizesIn(inference, sizes), .refused = true};
    EXPECT_EQ(RunFaults(inference, {}, run), Faults()) << simdjson::minify(sizes);
  }
}

TEST(PaddlePrograms, AgreeWithRealRuns) {
  for (std::filesystem::path path : ModelsIn({"tests/ops/paddle"})) {
    SCOPED_TRACE(path);
    ExpectRecordedRuns(path.replace_extension());
  }
}

}  // namespace
}  // namespace dimsat::recordings
