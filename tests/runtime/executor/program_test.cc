// Control flow, memory, refusals and skipping. Each expected value is worked out by hand.

#include <cmath>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "dimsat/graph_builder.h"
#include "dimsat/sketch.h"
#include "gmock/gmock.h"
#include "runtime/executor/targets.h"

namespace dimsat::runtime {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

constexpr Dialect kOnnx = Dialect::kOnnx;
constexpr Dialect kPaddle = Dialect::kPaddle;

// "int64[2] 1 2; float32[] 0.5", or the error.
std::string Show(const absl::StatusOr<std::vector<Data>>& results) {
  if (!results.ok()) return results.status().ToString();
  return absl::StrJoin(*results, "; ", [](std::string* out, const Data& data) {
    absl::StrAppend(out, data.ToString());
    for (const double element : data.Floats()) absl::StrAppend(out, " ", element);
  });
}

struct ProgramCase {
  Dialect dialect;
  const char* sketch;
  const char* expected;
};

using Programs = TargetTest;

TEST_P(Programs, ComputeWhatTheyShould) {
  const ProgramCase cases[] = {
      {kOnnx, "If(True, else_branch=lambda: Div(1, 0), then_branch=lambda: Neg(3))", "int64[] -3"},
      {kOnnx, "Loop(3, None, [1], results=2, body=lambda i, go, x: (go, Concat(x, x, axis=0), i))",
       "int64[8] 1 1 1 1 1 1 1 1; int64[3] 0 1 2"},
      {kOnnx, "Loop(None, True, 1, body=lambda i, go, x: (Less(x, 9), Mul(x, 3)))", "int64[] 27"},
      {kOnnx, "Loop(0, True, [5], body=lambda i, go, x: (go, Div(x, 0)))", "int64[1] 5"},
      {kOnnx, "Loop(4, False, [5], body=lambda i, go, x: (go, Div(x, 0)))", "int64[1] 5"},
      {kOnnx, "Loop(0, None, body=lambda i, go: (go, Neg([1.0, 2.0]).declared(float32[2])))",
       "float32[0, 2]"},
      {kOnnx, "a, _ = TopK(x := [4, 9], [1]); b, _ = TopK(Add(x, a), [1]);", "int64[1] 18"},
      // `step` is last mentioned in the inner body, and has to outlive both loops.
      {kOnnx,
       "step = Neg(-2); Loop(2, None, 0, body=lambda i, a, x: (a, "
       "Loop(3, None, x, body=lambda j, b, y: (b, Add(y, step)))))",
       "int64[] 12"},
      {kOnnx, "Cast([65519.0, 65520.0, 6e-8, 2.9e-8, 1.00048828125, -0.1], to=10)",
       "float16[6] 65504 inf 5.96046e-08 0 1 -0.0999756"},
      {kOnnx, "Cast([1.00390625, 1.01171875], to=16)", "bfloat16[2] 1 1.01562"},
      {kOnnx, "Sub(Add(9007199254740993, 2), 9007199254740992)", "int64[] 3"},
      {kOnnx, "Add(int8([127]), int8([1]))", "int8[1] -128"},
      {kOnnx, "Mod(-9223372036854775808, -1)", "int64[] 0"},
      {kOnnx, "TopK([1.0, nan, -0.0, 0.0, 1.0], [4], largest=0, results=2)",
       "float32[4] -0 0 1 1; int64[4] 2 3 0 4"},
      {kOnnx, "MatMul(ConstantOfShape([2, 0]), ConstantOfShape([0, 1]))", "float32[2, 1] 0 0"},
      {kOnnx, "ReduceMax(Cast(ConstantOfShape([0]), to=3))", "int8[1] -128"},
      {kOnnx, "NonZero(ConstantOfShape([2, 0]))", "int64[2, 0]"},
      {kPaddle, "if(False, lambda: divide(1, 0), lambda: abs(-4))", "int64[] 4"},
      {kPaddle, "while(True, 0, lambda i: (less_than(i, 10), add(i, 1)))", "int64[] 11"},
      {kPaddle, "while(False, [7], lambda i: (True, divide(i, 0)))", "int64[1] 7"},
      {kPaddle,
       "n, rows = while(True, [0], create_array(dtype='int64'), lambda i, a: (less_than(i, [2]), "
       "add(i, [1]), array_write_(a, tile(i, [2]), i))); "
       "(array_length(rows), array_read(assign_array(rows), [1]), "
       "array_to_tensor(rows, axis=0, use_stack=False, results=2))",
       "int64[1] 3; int64[2] 1 1; int64[6] 0 0 1 1 2 2; int32[3] 2 2 2"},
      {kPaddle,
       "a = builtin.combine([1], [2], [3]); rest, last = array_pop(a, index=-1); "
       "(last, array_length(a), slice_array_dense(slice_array(a, [-1], [9]), [0]))",
       "int64[1] 3; int64[1] 2; int64[1] 2"},
      {kPaddle, "x = assign([-1, 2]); y = relu_(x); add(x, y)", "int64[2] 0 4"},
      {kPaddle, "fetch(shadow_feed(share_data_(select_input([1], [4], [5, 6]))))", "int64[2] 5 6"},
  };
  for (const ProgramCase& c : cases)
    EXPECT_EQ(Show(RunSketch(c.dialect, c.sketch)), c.expected) << c.sketch;
}

TEST_P(Programs, FailWithTheNodeTheOperandsAndTheCause) {
  const ProgramCase cases[] = {
      {kOnnx, "y = Add([1, 2], [1, 2, 3]); y",
       "INVALID_ARGUMENT: node 'y', Add(int64[2], int64[3]): it needs that the shapes broadcast"},
      {kOnnx, "y = Gather([1, 2], 2); y", "OUT_OF_RANGE: node 'y', Gather(int64[2], int64[])"},
      {kOnnx, "Loop(2, None, 1, body=lambda i, go, x: (go, Div(x, i)))", "Div(int64[], int64[])"},
      {kOnnx, "Add(1, 1.0)", "the types agree"},
      {kOnnx, "Add(1)", "every required operand is given"},
      {kOnnx, "Cast(1, to=8)", "UNIMPLEMENTED"},
      {kOnnx, "ConstantOfShape([65536, 65536])", "past the memory limit"},
      {kOnnx, "ConstantOfShape([0, 2000000000, 2000000000])", "RESOURCE_EXHAUSTED"},
      {kPaddle, "while(True, lambda: True, results=1)", "the iteration limit"},
  };
  for (const ProgramCase& c : cases) {
    EXPECT_THAT(Show(RunSketch(c.dialect, c.sketch, {.iteration_limit = 50})),
                HasSubstr(c.expected))
        << c.sketch;
  }
}

TEST_P(Programs, PassAttributesToFunctions) {
  GraphBuilder b;
  b.BeginRegion();
  const ValueId leaky =
      b.Op("LeakyRelu", {b.Input("x")}, {{"alpha", Attribute::Reference{"slope"}}});
  b.DefineFunction("local.Leak", b.EndRegion({leaky}), {{"slope", 0.5}});
  const ValueId once = b.Op("local.Leak", {b.Floats({-8})});
  const ValueId twice = b.Op("local.Leak", {once}, {{"slope", 0.25}});
  EXPECT_EQ(Show(RunGraph(std::move(b).Finish({once, twice}))), "float32[1] -4; float32[1] -1");
}

// The CPU multiplies in panels and tiles. These sizes leave a remainder of each.
TEST_P(Programs, MultiplyLargeMatricesAsTheDefinitionSays) {
  constexpr int64_t kRows = 7;
  constexpr int64_t kDepth = 300;
  constexpr int64_t kColumns = 275;
  std::vector<double> a(2 * kRows * kDepth);
  std::vector<double> b(2 * kDepth * kColumns);
  for (size_t i = 0; i < a.size(); ++i) a[i] = static_cast<double>(i * i % 13) - 6;
  for (size_t i = 0; i < b.size(); ++i) b[i] = static_cast<double>(i * 5 % 17) - 8;
  std::vector<double> product(2 * kRows * kColumns);
  for (int64_t at = 0; at < std::ssize(product); ++at) {
    const int64_t row = at / kColumns;
    for (int64_t k = 0; k < kDepth; ++k) {
      product[at] += a[row * kDepth + k] * b[(row / kRows * kDepth + k) * kColumns + at % kColumns];
    }
  }
  const Graph graph = *ParseSketch(kOnnx, "MatMul(float32[2, m, k], float32[2, k, n])");
  for (const DType dtype : {DType::kFloat32, DType::kFloat64}) {
    const auto results = RunGraph(graph, {Data::FromFloats(dtype, {2, kRows, kDepth}, a),
                                          Data::FromFloats(dtype, {2, kDepth, kColumns}, b)});
    ASSERT_TRUE(results.ok()) << results.status();
    EXPECT_EQ((*results)[0].Floats(), product);
  }
}

DIMSAT_ON_EVERY_TARGET(Programs);

TEST(Executor, FreesEachTensorAfterItsLastUse) {
  std::string chain = "float32[1000]";
  for (int i = 0; i < 20; ++i) chain = absl::StrCat("Neg(", chain, ")");
  auto executor = Executor::Create(*ParseSketch(kOnnx, chain));
  const Data input = Data::FromFloats(DType::kFloat32, {1000}, std::vector<double>(1000));
  ASSERT_TRUE(executor->Run({input}).ok());
  EXPECT_EQ(executor->peak_memory(), 2 * 4000);
}

TEST(Executor, RunsWhatDoesNotDependOnAMissingKernel) {
  struct Log : Observer {
    bool OnNode(const Node& node, const absl::Status& status) override {
      lines.push_back(absl::StrCat(std::string(node.op), status.ok() ? " ran" : " skipped"));
      return true;
    }
    std::vector<std::string> lines;
  } log;
  auto executor = Executor::Create(*ParseSketch(kOnnx, "(Neg(example.Odd(1)), Abs(1))"));
  const absl::Status status = executor->Run({}, &log).status();
  EXPECT_TRUE(absl::IsUnimplemented(status));
  EXPECT_THAT(status.ToString(), HasSubstr("Odd(int64[]): it has no kernel"));
  EXPECT_THAT(log.lines, ElementsAre("Odd skipped", "Neg skipped", "Abs ran"));
}

TEST(Executor, DoesNotReadWhatASkippedOpChangesInPlace) {
  struct Counter : Observer {
    bool OnNode(const Node& /*node*/, const absl::Status& status) override {
      ran += status.ok() ? 1 : 0;
      return true;
    }
    int ran = 0;
  } counter;
  auto executor = Executor::Create(*ParseSketch(kPaddle, "x = abs([1]); y = odd_(x); abs(x)"));
  EXPECT_TRUE(absl::IsUnimplemented(executor->Run({}, &counter).status()));
  EXPECT_EQ(counter.ran, 1);
}

TEST(Executor, ChecksItsInputsAndRecovers) {
  auto executor = Executor::Create(*ParseSketch(kOnnx, "x = float32[n]; Neg(x)"));
  EXPECT_THAT(Show(executor->Run({})), HasSubstr("takes 1 inputs, not 0"));
  EXPECT_THAT(Show(executor->Run({Data::FromFloats(DType::kFloat32, {3}, {1})})),
              HasSubstr("input 'x': it needs that the number of elements fits the shape"));
  EXPECT_EQ(Show(executor->Run({Data::FromFloats(DType::kFloat32, {1}, {1})})), "float32[1] -1");
}

TEST(Executor, NeverRunsOnTheCpuWhenAskedForCuda) {
  const absl::Status available = CheckDevice(Device::kCuda);
  if (available.ok()) GTEST_SKIP() << "there is a GPU";
  const auto executor = Executor::Create(*ParseSketch(kOnnx, "Neg(1)"), {.device = Device::kCuda});
  EXPECT_TRUE(absl::IsUnavailable(executor.status()));
  EXPECT_THAT(executor.status().ToString(), HasSubstr("CUDA"));
}

TEST(Sketch, ErrorsGiveTheColumn) {
  const ProgramCase cases[] = {
      {kOnnx, "", "column 1: expected a value"},
      {kOnnx, "Add(1 2)", "column 7: expected ',' or ')'"},
      {kOnnx, "Add(x, 1)", "expected 'x' to be defined"},
      {kOnnx, "Neg([[1], [2, 3]])", "rows of one length"},
      {kOnnx, "a, b = 1; a", "a call, for several names"},
      {kOnnx, "If(True, then_branch=lambda: float32[n])", "outside the lambda"},
      {kOnnx, "x = 1 x", "column 7: expected ';'"},
      {kOnnx, "Neg(int64[n].holding(1, , 2))", "column 25: expected a formula"},
      {kOnnx, "Neg(1).declared(int64, int64)", "no more types than results"},
      {kOnnx, "Neg(1).declared(integer)", "expected a type"},
      {kOnnx, "Neg(1) 2", "column 8: expected the end"},
  };
  for (const ProgramCase& c : cases) {
    EXPECT_THAT(ParseSketch(c.dialect, c.sketch).status().ToString(), HasSubstr(c.expected));
  }
  EXPECT_THAT(ParseSketch(kOnnx, std::string(100000, '[')).status().ToString(),
              HasSubstr("less nesting"));
}

}  // namespace
}  // namespace dimsat::runtime
