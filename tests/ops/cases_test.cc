// Each model in cases/ shows a fault that was reported against another tool. Beside it are the
// shapes that onnxruntime gave at several sizes, and sizes that it refused.
#include <simdjson.h>

#include <algorithm>
#include <filesystem>

#include "dimsat/binder.h"
#include "dimsat/emit_c.h"
#include "dimsat/model_io.h"
#include "graph/support.h"
#include "ops/inferred.h"
#include "ops/run_emitted.h"

namespace dimsat {
namespace {

constexpr std::string_view kCases = DIMSAT_SOURCE_DIR "/tests/ops/cases/";

std::vector<std::string> CaseNames() {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(kCases)) {
    if (entry.path().extension() == ".onnx") names.push_back(entry.path().stem());
  }
  std::sort(names.begin(), names.end());
  return names;
}

Binding SizesIn(simdjson::dom::object bind) {
  Binding sizes;
  for (const auto field : bind) sizes[std::string(field.key)] = field.value;
  return sizes;
}

class ReportedFault : public ::testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    const std::string stem = std::string(kCases) + GetParam();
    graph_ = Must(ReadModel(stem + ".onnx"));
    truth_ = parser_.load(stem + ".truth.json");
  }

  // Whether the rank of `name` differs between the runs.
  bool ChangesRank(std::string_view name) {
    const size_t first = truth_["runs"].at(0)["shapes"][name].get_array().size();
    for (const simdjson::dom::element run : truth_["runs"]) {
      if (run["shapes"][name].get_array().size() != first) return true;
    }
    return false;
  }

  // With Binder::kDynamic for an extent that depends on data.
  std::vector<int64_t> RecordedShape(simdjson::dom::element run, std::string_view name) {
    std::vector<int64_t> shape;
    const simdjson::dom::array recorded = run["shapes"][name];
    for (const int64_t size : recorded) shape.push_back(size);
    if (simdjson::dom::array axes; truth_["data_dependent"][name].get(axes) == simdjson::SUCCESS) {
      for (const uint64_t axis : axes) shape[axis] = Binder::kDynamic;
    }
    return shape;
  }

  // Any input dimension may be 0.
  Inference InferAllowingEmpty() {
    InferOptions options;
    for (const auto& [label, size] : SizesIn(truth_["runs"].at(0)["bind"])) {
      options.allow_empty.push_back(label);
    }
    return Must(Infer(graph_, options));
  }

  Graph graph_;
  simdjson::dom::parser parser_;
  simdjson::dom::element truth_;
};

TEST_P(ReportedFault, GivesEveryRecordedShape) {
  Binder binder = Must(Binder::Compile(InferAllowingEmpty()));
  for (const simdjson::dom::element run : truth_["runs"]) {
    SCOPED_TRACE(simdjson::minify(run["bind"]));
    ASSERT_TRUE(binder.Bind(Must(binder.Order(SizesIn(run["bind"])))));
    int compared = 0;
    for (const Node& node : graph_.main.nodes) {
      for (const ValueId id : node.outputs) {
        const std::string_view name = graph_.values[static_cast<size_t>(id)].name;
        if (!run["shapes"][name].is_array()) continue;
        ++compared;
        const auto shape = binder.ShapeOf(id);
        ASSERT_EQ(shape.has_value(), !ChangesRank(name)) << name;
        if (!shape) continue;
        EXPECT_EQ(std::vector(shape->begin(), shape->end()), RecordedShape(run, name)) << name;
      }
    }
    EXPECT_GT(compared, 0);
  }
  if (simdjson::dom::array refused; truth_["rejected"].get(refused) == simdjson::SUCCESS) {
    for (const simdjson::dom::element bind : refused) {
      EXPECT_FALSE(binder.Bind(Must(binder.Order(SizesIn(bind))))) << simdjson::minify(bind);
    }
  }
}

TEST_P(ReportedFault, GivesTheRecordedOutputsInC) {
  const Inference inference = InferAllowingEmpty();
  Binder binder = Must(Binder::Compile(inference));
  const std::string success = inference.has_gaps ? "unconfirmed" : "accepted";
  SizeLists sizes;
  std::vector<std::string> expected;
  for (const simdjson::dom::element run : truth_["runs"]) {
    sizes.push_back(Must(binder.Order(SizesIn(run["bind"]))));
    std::string& line = expected.emplace_back(success);
    for (const ValueId id : graph_.main.results) {
      const std::string_view name = graph_.values[static_cast<size_t>(id)].name;
      if (!inference.values[id].ranked()) continue;
      for (const int64_t size : RecordedShape(run, name)) line += " " + std::to_string(size);
    }
  }
  if (simdjson::dom::array refused; truth_["rejected"].get(refused) == simdjson::SUCCESS) {
    for (const simdjson::dom::element bind : refused) {
      sizes.push_back(Must(binder.Order(SizesIn(bind))));
      const bool is_outside = binder.Check(sizes.back()) == Binder::Fit::kCannotTell;
      expected.emplace_back(is_outside ? "unknown" : "rejected");
    }
  }
  EXPECT_EQ(RunEmitted(Must(EmitC(graph_, inference)), sizes), expected);
}

INSTANTIATE_TEST_SUITE_P(All, ReportedFault, ::testing::ValuesIn(CaseNames()),
                         [](const auto& named) { return named.param; });

}  // namespace
}  // namespace dimsat
