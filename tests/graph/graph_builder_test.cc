#include "dimsat/graph_builder.h"

#include "graph/support.h"

namespace dimsat {
namespace {

using ::testing::ElementsAre;

TEST(GraphBuilder, PutsEachThingInTheOpenRegion) {
  GraphBuilder b;
  const ValueId x = b.Input("x", DType::kFloat32, {"n", 0, -1});
  b.BeginRegion("body");
  const Region body = b.EndRegion({b.Op("Add", {b.Input("i"), b.Int(1), kAbsent})});
  const ValueId y = b.Rename(b.Ops("Loop", {x}, 1, {}, {body})[0], "y");
  const Graph graph = std::move(b).Finish({y});
  EXPECT_EQ(Outline(graph), "(x) y=Loop(x){(i) const(%2) %3=Add(i,%2,_) -> (%3)} -> (y)");
  EXPECT_EQ(Outline(graph.values[x].declared), "float32[n,0,?]");
}

TEST(GraphBuilder, ResolvesDomainsOpsetsAndFunctions) {
  GraphBuilder b(Dialect::kOnnx, 13);
  b.BeginRegion();
  b.DefineFunction("local.F", b.EndRegion({b.Input("a")}));
  b.Op("local.F", {b.Op("com.microsoft.Gelu", {b.Op("Relu", {})})});
  const Graph graph = std::move(b).Finish({});
  EXPECT_EQ(graph.main.nodes[0].opset, 13);
  EXPECT_EQ(graph.main.nodes[1].domain, "com.microsoft");
  EXPECT_EQ(graph.main.nodes[1].opset, 1);
  EXPECT_EQ(graph.main.nodes[1].function, -1);
  EXPECT_EQ(graph.main.nodes[2].function, 0);
}

TEST(GraphBuilder, KeepsCopiesOfAttributes) {
  GraphBuilder b(Dialect::kPaddle);
  b.Op("full", {},
       {{"axis", 0},
        {"one", {1}},
        {"epsilon", 0.5},
        {"mode", "a mode whose name is too long for a small string"},
        {"names", std::vector<std::string>{"a"}},
        {"value", b.MakeConstant(DType::kInt32, {2}, {-3, 4})}});
  const Graph graph = std::move(b).Finish({});
  const Node& node = graph.main.nodes[0];
  EXPECT_EQ(node.domain, "pd_op");
  EXPECT_EQ(node.Int("axis"), 0);
  EXPECT_EQ(node.Ints("one").value().size(), 1);
  EXPECT_EQ(node.Float("epsilon"), 0.5);
  EXPECT_EQ(node.String("mode"), "a mode whose name is too long for a small string");
  EXPECT_EQ(node.Strings("names").value()[0], "a");
  EXPECT_THAT(Must(node.Tensor("value")->Ints()), ElementsAre(-3, 4));
}

TEST(DType, NamesAreDistinctAndReadBack) {
  for (int number = 1; DTypeFromOnnx(number) != DType::kUnknown; ++number) {
    EXPECT_EQ(DTypeNamed(Name(DTypeFromOnnx(number))), DTypeFromOnnx(number));
  }
  EXPECT_EQ(Name(DTypeFromOnnx(16)), "bfloat16");
}

}  // namespace
}  // namespace dimsat
