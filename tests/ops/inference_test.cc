#include "absl/strings/str_format.h"
#include "dimsat/binder.h"
#include "dimsat/graph_builder.h"
#include "dimsat/model_io.h"
#include "dimsat/op_rules.h"
#include "dimsat/shape_queries.h"
#include "graph/support.h"
#include "ops/inferred.h"

namespace dimsat {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

const std::string kSkipConnection = R"(
  x = float32[1, 1, h, w];
  down = MaxPool(x, kernel_shape=[8, 8], strides=[8, 8]);
  up = Resize(down, None, [1.0, 1.0, 8.0, 8.0]);
  y = Concat(x, up, axis=1);
)";

const std::string kPositions = R"(
  cache = float32[past]; x = float32[seq]; table = float32[512, 4];
  p = Size(cache); y = Gather(table, Range(p, Add(p, Size(x)), 1));
)";

TEST(AcceptedSizes, AreReducedToPlainForms) {
  const Inferred skip(kSkipConnection);
  EXPECT_THAT(skip.Claims(), ElementsAre("h % 8 == 0", "w % 8 == 0"));
  EXPECT_EQ(skip.requirements[0].node, "y");
  EXPECT_THAT(Inferred(kPositions).Claims(), ElementsAre("past + seq <= 512"));
  EXPECT_THAT(Inferred(R"(a = MaxPool(float32[1, 1, n], kernel_shape=[10], strides=[5]);
      b = MaxPool(a, kernel_shape=[3], strides=[2]); c = MaxPool(b, kernel_shape=[3]))")
                  .Claims(),
              ElementsAre("n >= 30"));
}

TEST(AcceptedSizes, LeaveOutWhatIsAssumed) {
  EXPECT_THAT(Inferred(kSkipConnection, {.assume = {"h % 32 == 0"}}).Claims(),
              ElementsAre("w % 8 == 0"));
}

TEST(AcceptedSizes, AreNotNarrowedToMakeFloatsExact) {
  const Inferred model(R"(n = Where(Greater(Size(float32[a]), Size(float32[b])), 2, -1);
                          Ceil(Mul(Cast(n, to=1), 0.3333333)))");
  for (const Predicate& assumed : model.assumes) {
    EXPECT_TRUE(*Solver::Evaluate(assumed, {{"a", 3}, {"b", 1}})) << assumed;
  }
}

TEST(AcceptedSizes, LetAnEmptyTensorBeReflected) {
  Inferred model("Pad(Slice(float32[n, k], [3], [9], [0]), [0, 1, 0, 1], mode='reflect')");
  EXPECT_TRUE(model.Accepts("k >= 2 or n <= 3"));
}

TEST(Conflicts, NameEveryNodeInvolved) {
  const Inferred model(R"(x = float32[n]; a = Reshape(x, [6]); other = Reshape(float32[k], [2]);
                          b = Reshape(x, [-1, 4]); after = Relu(x))");
  ASSERT_TRUE(model.conflict);
  EXPECT_THAT(model.conflict->nodes, ElementsAre("b", "a"));
  EXPECT_THAT(model.conflict->message, HasSubstr("n == 6"));
  EXPECT_EQ(model["after"].kind(), Symbolic::Kind::kUnknown);
  EXPECT_FALSE(Binder::Compile(model).ok());
}

TEST(MalformedNodes, AreNamed) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"Add(x)", "two operands"},
      {"Concat(x, x)", "`axis` is missing"},
      {"Concat(x, x, axis=7)", "axis 7 exists at rank 3"},
      {"Transpose(x, perm=[0, 0, 1])", "the axes differ"},
      {"MaxPool(x, kernel_shape=[2], strides=[0])", "strides and dilations are positive"},
      {"MaxPool(x, kernel_shape=[2], pads=[1])", "`pads` has 1 elements"},
      {"Reshape(x, [-1, -1])", "at most one -1"},
      {"Slice(x, [0], [1], [0], [0])", "the step is not 0"},
      {"Einsum(x, equation='ab')", "the rank of its term"},
      {"If(True)", "regions"},
      {"Loop(3, True, x, body=lambda i, go: go)", "arguments"},
  };
  for (const auto& [call, message] : cases) {
    EXPECT_THAT(ProblemWith("x = float32[n, 2, k]; y = " + call),
                AllOf(HasSubstr("node y"), HasSubstr(message)));
  }
}

TEST(Options, OverrideInputShapes) {
  Inferred model(kSkipConnection, {.inputs = {"x = [n, 3, 8 * a, 64]"}});
  EXPECT_TRUE(model.Has("y", "[n, 6, 8 * a, 64]"));
  EXPECT_THAT(model.Claims(), IsEmpty());
}

TEST(Options, AreChecked) {
  const std::vector<std::pair<InferOptions, std::string>> cases = {
      {{.assume = {"height > 3"}}, "`height` is not an input dimension; the model has h, w"},
      {{.assume = {"h >"}}, "column"},
      {{.assume = {"h > 9", "h < 5"}}, "contradict"},
      {{.allow_empty = {"n"}}, "not an input dimension"},
      {{.inputs = {"z=[1]"}}, "the model has x"},
      {{.inputs = {"x"}}, "NAME="},
      {{.inputs = {"x=[-1,1,8,8]"}}, "write a name"},
      {{.inputs = {"x=[1,1,8,12]"}}, "12 against 8"},
  };
  for (const auto& [options, message] : cases) {
    EXPECT_THAT(ProblemWith(kSkipConnection, options), HasSubstr(message));
  }
}

TEST(Labels, BecomeDistinctIdentifiers) {
  const Inferred model("x = float32[a-b, a_b, a.b, None, None, lambda, 2d, a-b]");
  EXPECT_EQ(model["x"].shape().ToString(),
            "[a_b_2, a_b, a_b_3, x_3, x_4, dim_lambda, dim_2d, a_b_2]");
  EXPECT_EQ(model.SymbolAt("x", 4).label, "x[4]");
}

TEST(Labels, CountAsFormulasOnlyIfTheModelAgrees) {
  const std::string join =
      "; a = float32[p]; b = float32[s]; k = Concat(a, b, axis=0); y = Concat(k, m, axis=0);"
      "n = Size(k); i = Range(0, n, 1); g = Gather(m, i)";
  EXPECT_TRUE(Inferred("m = float32[p+s]" + join).Has("y", "[2 * p + 2 * s]"));
  Inferred false_label("m = float32[p+1]" + join);
  EXPECT_TRUE(false_label.Accepts("p + s <= p_1"));
  EXPECT_THAT(false_label.warnings, ElementsAre(HasSubstr("`p+1` is taken as a name")));
}

TEST(PartialData, GivesSymbolsToUnknownElementsOnly) {
  Inferred model(R"(x = float32[n, 6]; one = float32[1]; d = int64[1]; s = Shape(x);
    to = Concat(s, d, axis=0); e = Expand(one, to); again = Expand(one, to);
    target = Concat(d, [2], axis=0); r = Reshape(x, target); t = Slice(x, d, [4], [1]))");
  const std::string depth = model.SymbolAt("e", 2).name;
  EXPECT_TRUE(model.Has("e", "[n, 6, " + depth + "]"));
  EXPECT_TRUE(model.Has("again", "[n, 6, " + depth + "]"));
  EXPECT_TRUE(model.Has("r", "[3 * n, 2]"));
  EXPECT_TRUE(model.solver.Proves(model["t"].shape()[1] <= 6));
}

TEST(UnsupportedOps, KeepTheirDeclaredRankAndAWarning) {
  for (const Dialect dialect : {Dialect::kOnnx, Dialect::kPaddle}) {
    const Inferred inference("y = my.Mystery(float32[n]).declared(int32[-1, 5])", {}, dialect);
    EXPECT_EQ(inference["y"].ToString(),
              dialect == Dialect::kOnnx ? "int32[u0, u1]" : "int32[u0, 5]");
    EXPECT_EQ(inference.symbols[1].origin, Origin::kUnknown);
    EXPECT_THAT(inference.unsupported, ElementsAre("my.Mystery"));
    EXPECT_THAT(inference.warnings, ElementsAre(HasSubstr("my.Mystery")));
  }
}

TEST(Functions, TakeAttributesFromTheCallOrTheDefault) {
  GraphBuilder b;
  b.BeginRegion();
  const ValueId v = b.Input("v");
  const ValueId twice = b.Op("Concat", {v, v}, {{"axis", Attribute::Reference{"along"}}});
  b.DefineFunction("my.Twice", b.EndRegion({twice}), {{"along", 0}});
  const ValueId x = b.Input("x", DType::kFloat32, {"n", "k"});
  const ValueId y = b.Op("my.Twice", {b.Op("my.Twice", {x}, {{"along", 1}})});
  const Inference inference = Must(Infer(std::move(b).Finish({y})));
  EXPECT_EQ(inference.values[static_cast<size_t>(y)].ToString(), "float32[2 * n, 2 * k]");
  EXPECT_EQ(inference.values[static_cast<size_t>(twice)].kind(), Symbolic::Kind::kUnknown);
}

TEST(Annotation, ReplacesStaleDeclarations) {
  const Graph graph = Must(ReadModel(DIMSAT_SOURCE_DIR "/tests/ops/cases/stale_value_info.onnx"));
  const Inference inference = Must(Infer(graph));
  EXPECT_THAT(inference.warnings,
              Contains("y is declared as float32[2, 3], but is float32[2 * N, 3]"));
  const Graph written = Must(ParseOnnx(Must(SerializeAnnotated(graph, inference))));
  EXPECT_EQ(Outline(Named(written, "y").declared), "float32[2 * N,3]");
  EXPECT_THAT(Must(Infer(written)).warnings, IsEmpty());
}

TEST(Binding, GivesShapesOrTheNearestSizes) {
  const Inferred model(kSkipConnection + "z = NonZero(x)");
  Binder binder = Must(Binder::Compile(model));
  ASSERT_TRUE(binder.Bind(Must(binder.Order({{"w", 24}, {"h", 16}}))));
  EXPECT_THAT(std::vector(binder.ShapeOf(model.Id("down"))->begin(),
                          binder.ShapeOf(model.Id("down"))->end()),
              ElementsAre(1, 1, 2, 3));
  EXPECT_EQ(binder.ShapeOf(model.Id("z"))->back(), Binder::kDynamic);
  EXPECT_FALSE(binder.ShapeOf(kAbsent));
  EXPECT_THAT(MessageOf(binder.Order({{"h", 8}})), HasSubstr("no size is given for w"));

  const std::vector<int64_t> sizes = {17, 30};
  EXPECT_FALSE(binder.Bind(sizes));
  const Rejection rejection = binder.Explain(sizes).value();
  EXPECT_EQ(rejection.node, "y");
  EXPECT_THAT(rejection.message, AllOf(HasSubstr("17 against 16"), HasSubstr("[1, 1, 16, 24]")));
  EXPECT_THAT(rejection.nearest, Contains(Binding{{"h", 16}, {"w", 24}}));
  EXPECT_FALSE(binder.Bind(std::vector<int64_t>{8}));
  EXPECT_THAT(binder.Explain(std::vector<int64_t>{0, 8})->message, HasSubstr("assume h >= 1"));
}

TEST(Binding, FindsADistantBound) {
  const Binder binder = Must(Binder::Compile(Inferred(kPositions)));
  EXPECT_THAT(binder.Explain(std::vector<int64_t>{12, 1000000})->nearest,
              ElementsAre(Binding{{"seq", 500}}));
}

TEST(Queries, AnswerAFusionPass) {
  Inferred model(R"(x = float32[n, 6, k]; v = float32[k]; w = float32[j];
    flat = Reshape(x, [0, -1]); same = Relu(x); found = NonZero(v); turned = Transpose(found))");
  ShapeQueries queries(model);
  const auto id = [&](const char* name) { return model.Id(name); };
  EXPECT_TRUE(queries.SameShape(id("x"), id("same")));
  EXPECT_FALSE(queries.SameShape(id("v"), id("w")));
  EXPECT_TRUE(queries.SameElementCount(id("x"), id("flat")));
  EXPECT_FALSE(queries.SameElementCount(id("x"), kAbsent));
  EXPECT_TRUE(queries.SameProduct(id("x"), std::vector<int64_t>{1, -1}, id("flat"),
                                  std::vector<int64_t>{1}));
  EXPECT_FALSE(
      queries.SameProduct(id("x"), std::vector<int64_t>{0}, id("x"), std::vector<int64_t>{2}));
  EXPECT_TRUE(queries.Broadcastable(id("x"), id("v")));
  EXPECT_FALSE(queries.Broadcastable(id("x"), id("w")));
  EXPECT_TRUE(queries.IntroducesSymbol(model.graph.main.nodes[2]));
  EXPECT_FALSE(queries.IntroducesSymbol(model.graph.main.nodes[3]));
}

TEST(Limits, AnExplodingFormulaBecomesASymbolWithAWarning) {
  std::string text = "x = float32[a]; w = float32[b]; s = Shape(x); t = Shape(w);";
  for (int i = 0; i < 60; ++i) text += "u = Mul(s, t); t = Add(s, t); s = Add(u, [1]);";
  const Inferred model(text + "y = ConstantOfShape(s)");
  EXPECT_LT(model["y"].ToString().size(), 100);
  EXPECT_THAT(model.warnings, Contains(HasSubstr("left unknown")));
}

TEST(Limits, ListsOfListsStaySmall) {
  std::string text = "s = float32[n];";
  for (int i = 0; i < 200; ++i) text += "s = SequenceConstruct(s, s);";
  EXPECT_LT(Inferred(text)["s"].ToString().size(), 100'000);
}

TEST(Limits, DeepLoopNestsAreRefused) {
  std::string text = "Concat(a, a, axis=0)";
  for (int i = 0; i < 20; ++i)
    text = absl::StrFormat("Loop(t, True, a, body=lambda i, go, a: (go, %s))", text);
  EXPECT_THAT(ProblemWith("a = float32[n]; t = Size(a);" + text), HasSubstr("nested too deeply"));
}

}  // namespace
}  // namespace dimsat
