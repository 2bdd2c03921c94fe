// Each model in cases/ shows a fault that was reported against another tool. Beside it are the
// shapes that onnxruntime gave at several sizes, and sizes that it refused.
#include <simdjson.h>

#include <algorithm>
#include <filesystem>

#include "dimsat/binder.h"
#include "dimsat/model_io.h"
#include "graph/support.h"
#include "ops/inferred.h"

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

  // Any input dimension may be 0.
  Binder Compile() {
    InferOptions options;
    for (const auto& [label, size] : SizesIn(truth_["runs"].at(0)["bind"])) {
      options.allow_empty.push_back(label);
    }
    return Must(Binder::Compile(Must(Infer(graph_, options))));
  }

  Graph graph_;
  simdjson::dom::parser parser_;
  simdjson::dom::element truth_;
};

TEST_P(ReportedFault, GivesEveryRecordedShape) {
  Binder binder = Compile();
  for (const simdjson::dom::element run : truth_["runs"]) {
    SCOPED_TRACE(simdjson::minify(run["bind"]));
    ASSERT_TRUE(binder.Bind(Must(binder.Order(SizesIn(run["bind"])))));
    int compared = 0;
    for (const Node& node : graph_.main.nodes) {
      for (const ValueId id : node.outputs) {
        const std::string_view name = graph_.values[static_cast<size_t>(id)].name;
        simdjson::dom::array recorded;
        if (run["shapes"][name].get(recorded) != simdjson::SUCCESS) continue;
        ++compared;
        const auto shape = binder.ShapeOf(id);
        ASSERT_EQ(shape.has_value(), !ChangesRank(name)) << name;
        if (!shape) continue;
        std::vector<int64_t> expected;
        for (const int64_t size : recorded) expected.push_back(size);
        if (simdjson::dom::array axes;
            truth_["data_dependent"][name].get(axes) == simdjson::SUCCESS) {
          for (const uint64_t axis : axes) expected[axis] = Binder::kDynamic;
        }
        EXPECT_EQ(std::vector(shape->begin(), shape->end()), expected) << name;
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

INSTANTIATE_TEST_SUITE_P(All, ReportedFault, ::testing::ValuesIn(CaseNames()),
                         [](const auto& named) { return named.param; });

}  // namespace
}  // namespace dimsat
