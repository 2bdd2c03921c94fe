#include <random>

#include "dimsat/model_io.h"
#include "graph/onnx_bytes.h"
#include "graph/support.h"

namespace dimsat {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

std::string Branches(const std::string& if_true, const std::string& if_false) {
  return pb::Attribute("else_branch", pb::Bytes(6, if_false)) +
         pb::Attribute("then_branch", pb::Bytes(6, if_true));
}

std::string Call(const std::string& function, const std::string& in, const std::string& out,
                 int field = 7) {
  return pb::Node(function, {in}, {out}, pb::Bytes(7, "local"), field);
}

// The If comes first, and needs `late` only inside a branch.
std::string UnsortedModel() {
  const std::string branches =
      Branches(pb::Node("Neg", {"late"}, {"t"}) + pb::Output("t"), pb::Output("x"));
  return pb::Model(pb::Node("If", {"c"}, {"y"}, branches) + pb::Node("Abs", {"mid"}, {"late"}) +
                   pb::Node("Relu", {"x"}, {"mid"}) + pb::Input("x") + pb::Input("c") +
                   pb::Output("y"));
}

TEST(OnnxReader, KeepsThePlacesOfAbsentOperandsAndResults) {
  const Graph graph = Must(ParseOnnx(
      pb::Model(pb::Node("Clip", {"x", "", "x"}, {"", "y"}) + pb::Input("x") + pb::Output("y"))));
  EXPECT_EQ(Outline(graph), "(x) _,y=Clip(x,_,x) -> (y)");
  EXPECT_EQ(graph.NameOf(graph.main.nodes[0]), "y");
}

TEST(OnnxReader, SortsByUsesInsideRegionsAndPutsTheTrueBranchFirst) {
  EXPECT_EQ(Outline(Must(ParseOnnx(UnsortedModel()))),
            "(x,c) mid=Relu(x) late=Abs(mid) y=If(c){() t=Neg(late) -> (t)}{() -> (x)} -> (y)");
}

TEST(OnnxReader, SortsALongReversedChain) {
  constexpr int kLength = 50000;
  std::string nodes;
  for (int i = kLength; i > 0; --i) {
    nodes += pb::Node("Relu", {std::to_string(i - 1)}, {std::to_string(i)});
  }
  const Graph graph = Must(ParseOnnx(pb::Model(nodes + pb::Input("0"))));
  for (int i = 0; i < kLength; ++i) {
    ASSERT_EQ(graph.NameOf(graph.main.nodes[i]), std::to_string(i + 1));
  }
}

TEST(OnnxReader, GivesANameInEachRegionItsOwnValue) {
  const std::string body = pb::Node("Neg", {"x"}, {"y"}) + pb::Output("y");
  const Graph graph = Must(
      ParseOnnx(pb::Model(pb::Node("If", {"x"}, {"y"}, Branches(body, body)) + pb::Input("x"))));
  const Node& node = graph.main.nodes[0];
  EXPECT_NE(node.regions[0].results[0], node.regions[1].results[0]);
  EXPECT_NE(node.regions[0].results[0], node.outputs[0]);
}

TEST(OnnxReader, ReadsDeclaredTypes) {
  const std::string unranked = pb::Bytes(1, pb::Int(1, 7));
  const std::pair<std::string, const char*> cases[] = {
      {pb::TensorType(DType::kFloat32, {"batch size", 0, -1, -7}), "float32[batch size,0,?,?]"},
      {pb::TensorType(DType::kBool, {}), "bool[]"},
      {unranked, "int64"},
      {pb::Bytes(1, pb::Int(1, 200)), "unknown"},
      {pb::Bytes(9, pb::Bytes(1, pb::Bytes(4, pb::Bytes(1, unranked)))), "optional(seq(int64))"},
      {pb::Bytes(5, ""), "opaque"},
      {"", "none"},
  };
  for (const auto& [type, expected] : cases) {
    const Graph graph = Must(ParseOnnx(pb::Model(pb::Input("x", type))));
    EXPECT_EQ(Outline(graph.values[0].declared), expected);
  }
}

TEST(OnnxReader, ReadsWhatAMapHolds) {
  const std::string map =
      pb::Bytes(5, pb::Int(1, 8) + pb::Bytes(2, pb::TensorType(DType::kFloat64, {})));
  const Graph graph = Must(ParseOnnx(pb::Model(pb::Input("x", map))));
  EXPECT_EQ(graph.values[0].declared.kind, Type::Kind::kOpaque);
  EXPECT_EQ(graph.values[0].declared.map_values, DType::kFloat64);
}

TEST(OnnxReader, AnInputKeepsItsOwnTypeOverAStaleDeclaration) {
  const Graph graph = Must(ParseOnnx(
      pb::Model(pb::ValueInfo("x", pb::TensorType(DType::kInt8, {1})) +
                pb::Input("x", pb::TensorType(DType::kInt8, {"n"})) + pb::ValueInfo("gone", "") +
                pb::Output("x", pb::TensorType(DType::kInt8, {2})))));
  EXPECT_EQ(Outline(graph.values[0].declared), "int8[n]");
}

TEST(OnnxReader, AnInitializerThatIsAnInputIsADefaultFromVersionFour) {
  const std::string body =
      pb::Input("w") + pb::Input("x") + pb::Initializer(pb::Tensor("w", DType::kInt64, {0}, ""));
  const Graph recent = Must(ParseOnnx(pb::Model(body, "", 4)));
  EXPECT_EQ(Outline(recent), "(w,x) -> ()");
  EXPECT_NE(Named(recent, "w").constant, nullptr);
  EXPECT_EQ(Outline(Must(ParseOnnx(pb::Model(body, "", 3)))), "(x) const(w) -> ()");
}

TEST(OnnxReader, ReadsAttributesPackedOrNot) {
  const std::string attributes =
      pb::Attribute("i", pb::Int(3, -5)) + pb::Attribute("f", pb::Float(2, 0.5)) +
      pb::Attribute("s", pb::Bytes(4, "edge")) + pb::Attribute("zero", pb::Int(20, 2)) +
      pb::Attribute("none", pb::Int(20, 7)) +
      pb::Attribute("ints", pb::Int(8, 1) + pb::Bytes(8, pb::Varint(2) + pb::Varint(-3))) +
      pb::Attribute("floats", pb::Float(7, 1) + pb::Bytes(7, pb::Raw<float>({2, 3}))) +
      pb::Attribute("strings", pb::Bytes(9, "a") + pb::Bytes(9, "")) +
      pb::Attribute("t", pb::Bytes(5, pb::Tensor("", DType::kInt64, {}, pb::Int(7, 9))));
  const Graph graph = Must(ParseOnnx(pb::Model(pb::Node("Op", {}, {}, attributes))));
  const Node& node = graph.main.nodes[0];
  EXPECT_EQ(node.Int("i"), -5);
  EXPECT_EQ(node.Float("f"), 0.5);
  EXPECT_EQ(node.Int("f"), std::nullopt);
  EXPECT_EQ(node.String("s"), "edge");
  EXPECT_EQ(node.Int("zero"), 0);
  EXPECT_TRUE(node.Ints("none").value().empty());
  EXPECT_THAT(node.Floats("ints").value(), ElementsAre(1, 2, -3));
  EXPECT_THAT(node.Floats("floats").value(), ElementsAre(1, 2, 3));
  EXPECT_EQ(node.Strings("strings").value().size(), 2);
  EXPECT_THAT(Must(node.Tensor("t")->Ints()), ElementsAre(9));
}

TEST(OnnxReader, ResolvesCallsOverloadsAndOpsets) {
  const std::string body =
      pb::Node("Elu", {"a"}, {"b"}, pb::Attribute("alpha", pb::Bytes(21, "slope")), 7);
  const std::string own_opset = pb::Bytes(9, pb::Bytes(1, "ai.onnx") + pb::Int(2, 13));
  const std::string fallback = pb::Bytes(11, pb::Bytes(1, "slope") + pb::Float(2, 2));
  const Graph graph = Must(
      ParseOnnx(pb::Model(pb::Node("F", {"x"}, {"y"}, pb::Bytes(7, "local") + pb::Bytes(8, "v2")) +
                              pb::Node("F", {"y"}, {"z"}, pb::Bytes(7, "ai.onnx")) + pb::Input("x"),
                          pb::Function("F", body) + pb::Function("F", body + own_opset + fallback +
                                                                          pb::Bytes(13, "v2")))));
  EXPECT_EQ(graph.main.nodes[0].function, 1);
  EXPECT_EQ(graph.main.nodes[1].function, -1);
  EXPECT_EQ(graph.main.nodes[1].domain, "");
  EXPECT_EQ(graph.functions[0].body.nodes[0].opset, 18);
  const Function& called = graph.functions[1];
  EXPECT_EQ(Outline(graph, called.body), "(a) b=Elu(a) -> (b)");
  EXPECT_EQ(called.body.nodes[0].opset, 13);
  EXPECT_EQ(std::get<Attribute::Reference>(called.body.nodes[0].attributes[0].value).name, "slope");
  EXPECT_EQ(std::get<double>(called.defaults[0].value), 2);
}

TEST(OnnxReader, SaysWhatIsWrong) {
  const std::string x = pb::Input("x");
  const std::pair<std::string, const char*> cases[] = {
      {"hello, world\n", "not an ONNX model"},
      {UnsortedModel().substr(0, 40), "truncated or corrupt"},
      {pb::Int(1, 9) + pb::Bytes(7, x), "imports no opset"},
      {pb::Model(x, pb::Bytes(7, x)), "several graphs"},
      {pb::Model(x + x), "two inputs are called 'x'"},
      {pb::Model(x + pb::Node("Neg", {"x"}, {"x"})), "value 'x' is defined twice"},
      {pb::Model(pb::Node("Neg", {"q"}, {"y"}, pb::Bytes(3, "n"))),
       "node 'n' (Neg) uses 'q', which nothing defines"},
      {pb::Model(pb::Output("y")), "nothing defines the output 'y'"},
      {pb::Model(pb::Node("Neg", {"a"}, {"b"}) + pb::Node("Abs", {"b"}, {"a"})),
       "node 'b' (Neg) depends on its own result"},
      {pb::Model(x + pb::Node("If", {"x"}, {"y"}, Branches(pb::Output("y"), pb::Output("x")))),
       "node 'y' (If) depends on its own result"},
      {pb::Model(pb::Initializer(pb::Tensor("w", DType::kInt8, {-1}, ""))), "tensor 'w' has a neg"},
      {pb::Model(pb::Initializer(pb::Tensor("w", DType::kInt8, {0, 1L << 40, 1L << 40}, ""))),
       "impossible size"},
      {pb::Model(x,
                 pb::Function("F", Call("G", "a", "b")) + pb::Function("G", Call("F", "a", "b"))),
       "function 'F' calls itself"},
      {pb::Model(x, pb::Function("F", pb::Node("Neg", {"x"}, {"b"}, "", 7))), "uses 'x'"},
  };
  for (const auto& [bytes, expected] : cases) {
    EXPECT_THAT(MessageOf(ParseOnnx(bytes)), HasSubstr(expected));
  }
}

std::string NestedRegions(int depth) {
  std::string graph;
  for (int i = 0; i < depth; ++i) {
    graph = pb::Node("Loop", {}, {}, pb::Attribute("body", pb::Bytes(6, graph)));
  }
  return pb::Model(graph);
}

std::string NestedTypes(int depth) {
  std::string type;
  for (int i = 0; i < depth; ++i) type = pb::Bytes(4, pb::Bytes(1, type));
  return pb::Model(pb::Input("x", type));
}

// Each function calls the one before it, once or twice.
std::string NestedCalls(int depth, bool twice = false) {
  std::string functions = pb::Function("1", pb::Node("Neg", {"a"}, {"b"}, "", 7));
  for (int i = 2; i <= depth; ++i) {
    const std::string inner = std::to_string(i - 1);
    functions += pb::Function(std::to_string(i),
                              Call(inner, "a", "b") + (twice ? Call(inner, "a", "c") : ""));
  }
  return pb::Model(pb::Input("x") + Call(std::to_string(depth), "x", "y", 1), functions);
}

TEST(OnnxReader, RefusesOnlyPastItsLimits) {
  for (const int depth : {kMaxNesting, kMaxNesting + 1, 2000}) {
    for (const std::string& model :
         {NestedRegions(depth), NestedTypes(depth), NestedCalls(depth)}) {
      EXPECT_EQ(ParseOnnx(model).status().code(), depth <= kMaxNesting
                                                      ? absl::StatusCode::kOk
                                                      : absl::StatusCode::kResourceExhausted);
    }
  }
  EXPECT_TRUE(ParseOnnx(NestedCalls(20, /*twice=*/true)).ok());
  EXPECT_THAT(MessageOf(ParseOnnx(NestedCalls(60, /*twice=*/true))), HasSubstr("expand to more"));
}

TEST(OnnxReader, RefusesEveryTruncation) {
  const std::string model = UnsortedModel();
  for (size_t size = 0; size < model.size(); ++size) {
    EXPECT_FALSE(ParseOnnx(model.substr(0, size)).ok()) << size;
  }
}

TEST(OnnxReader, WhateverDamageItAcceptsCanBeWrittenAndReadAgain) {
  std::mt19937 random(1);
  const std::string model = UnsortedModel();
  int accepted = 0;
  for (int round = 0; round < 5000; ++round) {
    std::string damaged = model;
    damaged[random() % damaged.size()] = static_cast<char>(random());
    const absl::StatusOr<Graph> graph = ParseOnnx(damaged);
    if (!graph.ok()) continue;
    ++accepted;
    ASSERT_EQ(Outline(Must(ParseOnnx(Must(SerializeOnnx(*graph, {}))))), Outline(*graph));
  }
  EXPECT_GT(accepted, 500);
}

TEST(ReadModel, NamesTheFileAndTheMistake) {
  const ScratchFolder folder;
  const std::pair<std::string, const char*> cases[] = {
      {folder.Path("gone.onnx"), "gone.onnx: No such file"},
      {folder.Path("sub/."), "it is a folder"},
      {folder.Write("empty.onnx", ""), "empty.onnx: the file is empty"},
      {folder.Write("photo.onnx", "\x89PNG\r\n"), "photo.onnx: this is not an ONNX model"},
      {folder.Write("lfs.onnx", "version https://git-lfs.github.com/spec/v1\n"), "git lfs pull"},
      {folder.Write("old.pdmodel", pb::Bytes(1, pb::Int(1, 0))), "legacy Paddle model. To convert"},
      {folder.Write("__model__", pb::Bytes(1, pb::Int(1, 0) + pb::Int(2, -1))), "legacy Paddle"},
      {folder.Write("w.pdiparams", std::string(8, '\0')), "the program is the .json file"},
      {folder.Write("config.json", "\r\n {\"layers\": 2}"), "not a Paddle program"},
  };
  for (const auto& [path, expected] : cases) {
    EXPECT_THAT(MessageOf(ReadModel(path)), HasSubstr(expected));
  }
}

TEST(ReadModel, ReadsEveryModelAtHand) {
  for (const auto& path : ModelsIn({"tests/ops", "../shared/corpus"})) {
    const absl::StatusOr<Graph> graph = ReadModel(path);
    ASSERT_TRUE(graph.ok()) << graph.status();
    EXPECT_FALSE(graph->main.results.empty()) << path;
  }
}

}  // namespace
}  // namespace dimsat
