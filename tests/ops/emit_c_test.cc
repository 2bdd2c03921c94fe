#include "dimsat/emit_c.h"

#include "graph/onnx_bytes.h"
#include "graph/support.h"
#include "ops/inferred.h"
#include "ops/run_emitted.h"

namespace dimsat {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

std::vector<std::string> RunEmittedFor(const std::string& sketch, const SizeLists& sizes,
                                       const InferOptions& options = {}) {
  const Inferred model(sketch, options);
  return RunEmitted(Must(EmitC(model.graph, model)), sizes);
}

TEST(EmitC, GivesExtentsAndRefusesSizes) {
  EXPECT_THAT(RunEmittedFor(R"(x = float32[1, 1, h, w];
                               down = MaxPool(x, kernel_shape=[8, 8], strides=[8, 8]);
                               Concat(x, Resize(down, None, [1.0, 1.0, 8.0, 8.0]), axis=1))",
                            {{16, 24}, {16, 25}, {-8, 8}, {8, INT64_MAX}, {INT64_MIN, 8}}),
              ElementsAre("accepted 1 2 16 24", "rejected", "rejected", "unknown", "rejected"));
}

TEST(EmitC, SaysUnknownOutsideTheAssumptionsAndBeyond64Bits) {
  constexpr int64_t kMost = INT32_MAX;
  EXPECT_THAT(
      RunEmittedFor("Reshape(float32[a, b, c], [-1])",
                    {{2, 3, 4}, {2, 3, 5}, {kMost, kMost, kMost - 1}}, {.assume = {"c % 2 == 0"}}),
      ElementsAre("accepted 24", "unknown", "unknown"));
}

TEST(EmitC, MarksWhatTheSizesDoNotDetermine) {
  EXPECT_THAT(RunEmittedFor("NonZero(float32[n, 3])", {{5}}), ElementsAre("accepted 2 -1"));
  EXPECT_THAT(RunEmittedFor("Relu(float32[])", {{}}), ElementsAre("accepted"));
}

TEST(EmitC, DoesNotAcceptForAnOpWithoutARule) {
  const std::string input = pb::Input("x", pb::TensorType(DType::kFloat32, {"n"}));
  const Graph graph = Must(ParseOnnx(pb::Model(
      input + pb::Node("Odd", {"x"}, {"y"}, pb::Bytes(7, "com.example")) + pb::Output("y"))));
  EXPECT_THAT(RunEmitted(Must(EmitC(graph, Must(Infer(graph)))), {{3}}),
              ElementsAre("unconfirmed"));
}

TEST(EmitC, NamesStayText) {
  for (const std::string name : {"*/ #error x /*", "a\n#error x\n", "*\\\n/ #error x",
                                 "*?"
                                 "?/\n/",
                                 "%s%n\"\xff\xe2\x80\xae", "int", "sizes", "INT64_MAX"}) {
    const Graph graph =
        Must(ParseOnnx(pb::Model(pb::Input("x", pb::TensorType(DType::kFloat32, {name})) +
                                 pb::Input("w", pb::TensorType(DType::kFloat32, {"k"})) +
                                 pb::Node("MatMul", {"x", "w"}, {"y"}, pb::Bytes(3, name)) +
                                 pb::Node("Relu", {"x"}, {name}) + pb::Output(name))));
    const std::string source = Must(EmitC(graph, Must(Infer(graph))));
    EXPECT_THAT(RunEmitted(source, {{3, 3}, {3, 4}}), ElementsAre("accepted 3", "rejected"));
    EXPECT_THAT(source, Not(HasSubstr("\xff")));
  }
}

TEST(EmitC, TwoModelsFitInOneCppFile) {
  const Inferred model("Reshape(float32[a, b, c], [-1])");
  const std::string both =
      Must(EmitC(model.graph, model, "other")) + Must(EmitC(model.graph, model));
  EXPECT_THAT(RunEmitted(both, {{2, 3, 4}}, "-x c++ -Wall -Wextra -Werror"),
              ElementsAre("accepted 24"));
  for (const char* name : {"", "int", "main", "a b", "dimsat_min"}) {
    EXPECT_FALSE(EmitC(model.graph, model, name).ok()) << name;
  }
}

}  // namespace
}  // namespace dimsat
