// What recorded shapes cannot show: which symbols a rule brings in, and how it refuses bad nodes.
#include <algorithm>

#include "dimsat/graph_builder.h"
#include "dimsat/model_io.h"
#include "dimsat/op_rules.h"
#include "graph/support.h"
#include "ops/inferred.h"

namespace dimsat::paddle {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

Inferred Program(const std::string& sketch) { return Inferred(sketch, {}, Dialect::kPaddle); }

// The shape of `y`, with `?` for each extent that has a fresh symbol in it.
std::string Known(const Inferred& program) {
  const auto is_fresh = [&program](const Dim& symbol) {
    return std::ranges::find(program.symbols, symbol.ToString(), &SymbolInfo::name)->origin !=
           Origin::kInput;
  };
  std::string known;
  for (const Dim& extent : program["y"].shape()) {
    known += known.empty() ? "" : ", ";
    known += std::ranges::any_of(extent.Symbols(), is_fresh) ? "?" : extent.ToString();
  }
  return known;
}

TEST(PaddleRules, ProposalsShareOneBoundedCount) {
  Inferred program = Program(R"(anchors = float32[h, w, 3, 4];
    boxes, scores, counts = generate_proposals(float32[n, 3, h, w], float32[n, 12, h, w],
      float32[n, 2], anchors, anchors, pre_nms_top_n=6000, post_nms_top_n=100, nms_thresh=0.7))");
  const SymbolInfo count = program.SymbolAt("boxes", 0);
  EXPECT_TRUE(program.Has("boxes", "[" + count.name + ", 4]"));
  EXPECT_TRUE(program.Has("scores", "[" + count.name + ", 1]"));
  EXPECT_TRUE(program.Has("counts", "[n]"));
  EXPECT_EQ(count.origin, Origin::kData);
  const Dim most = program["counts"].shape()[0] * 100;
  EXPECT_TRUE(program.solver.Prove(count.symbol <= most).proved());
  EXPECT_FALSE(program.solver.Prove(count.symbol < most).proved());
}

TEST(PaddleRules, GruGivesAllResultsWhenTesting) {
  Inferred gru = Program("a, b, c, d = gru(float32[t, 12], None, float32[4, 12], None, is_test=1)");
  EXPECT_TRUE(gru.Has("a", "[t, 12]"));
  for (const char* name : {"b", "c", "d"}) EXPECT_TRUE(gru.Has(name, "[t, 4]"));
}

TEST(PaddleRules, KnowWhatTheyCanAndNoMore) {
  const std::string values = R"(x = float32[n, 1, c]; n = numel(float32[n]); hidden = int64[()];
    sizes = builtin.combine(n, hidden, numel(float32[c]));)";
  const std::pair<const char*, const char*> cases[] = {
      // Only an element that is not known gets a fresh symbol.
      {"y = expand(x, stack(sizes, axis=0))", "n, ?, c"},
      {"y = full_with_tensor(float32[1], sizes, dtype='float32')", "n, ?, c"},
      {"y = tile(x, builtin.combine(2, hidden, n))", "2 * n, ?, c * n"},
      {"y = reshape(float32[n, c, 6], builtin.combine(n, hidden, -1))", "n, ?, ?"},
      {"y = slice(float32[n, c], builtin.combine(1, hidden), [2147483647, 5], axes=[0, 1])",
       "n - 1, ?"},
      // An op that works in place changes its operand; with no rule, in an unknown way.
      {"a = float32[n, 6]; _ = reshape_(a, [-1, 3]); y = relu(a)", "2 * n, 3"},
      {"_ = increment_(increment_(n, value=1.0), value=2.0);"
       "y = empty(builtin.combine(n), dtype='float32')",
       "n + 3"},
      {"_ = scramble_(n); y = empty(builtin.combine(n), dtype='float32')", "?"},
      // An op with no rule keeps its declaration, unless an operand has outgrown its own.
      {"y = scramble(float32[n, 8]).declared(float16[-1, 8])", "?, 8"},
      {"y = scramble(relu(float32[4]).declared(float32[2])).declared(float32[2])", "?"},
      {"y = builtin.slice(builtin.combine(x, float32[m, 2]), index=1)", "m, 2"},
      {"y = select_input(1, float32[n, 2], float32[m, 2])", "m, 2"},
      {"y = select_input(hidden, float32[n, 2], float32[m, 2])", "?, 2"},
      // The calls of these are noted `unknown`, for the sake of a result that is scratch space.
      {"y = flash_attn_qkvpacked(float16[n, c, 4, 3, 8])", "n, c, 6, 8"},
      {"k = float16[n, t, 4, 8]; y = memory_efficient_attention(float16[n, c, 4, 8], k, k)",
       "n, c, 4, 8"},
      // No recording can hold these.
      {"y = feed(name='x', col=0).declared(float32[-1, 8])", "?, 8"},
      {"y = builtin.slice(ap_facade(builtin.combine(x)).declared((float32[2], float32[-1, 8])),"
       "index=1)",
       "?, 8"},
      {"y = assign_pos(int64[c, 2], int64[4], stack(builtin.combine(n), axis=0))", "n"},
      {"y = assign_pos(int64[c, 2], int64[4], int64[1])", "?"},
      {"y = number_count(int64[n, 2], upper_range=4)", "4"},
      {"y = moe(x, float32[n, 1, 4], float32[4, c, 8], float32[4, 1, 8], float32[4, 8, c],"
       "float32[4, 1, c])",
       "n, 1, c"},
      {"y = select(x)", "n, 1, c"},
      {"y, _, _, _ = detection_map(float32[n, 6], float32[c, 5], class_num=4)", "4, 1"},
      {"_, y, _, _ = detection_map(float32[n, 6], float32[c, 5], class_num=4)", "?, 2"},
      {"y, _, _ = rank_attention(float32[2, c], int32[2, 5], float32[m, 3], max_rank=2,"
       "max_size=9)",
       "9, 2 * c"},
      {"y = rms_norm(x, None, None, float32[c], None, begin_norm_axis=2)", "n, 1, c"},
      // These write to a later operand, and leave the first as it is.
      {"a = float32[n, 24]; _ = masked_multihead_attention_(a, float32[2, n, 2, c, 4]);"
       "y = relu(a)",
       "n, 24"},
      {"a = float32[n]; _ = random_routing_(a, float32[n, 2], int64[n, 2]); y = relu(a)", "n"},
  };
  for (const auto& [sketch, known] : cases) {
    EXPECT_EQ(Known(Program(values + sketch)), known) << sketch;
  }
  EXPECT_THAT(Program("scramble(float32[n])").unsupported, ElementsAre("scramble"));
}

// The wheel has no CINN, whose ops take the place of recorded ones.
TEST(PaddleRules, GiveCinnOpsTheShapesOfThoseTheyReplace) {
  const std::pair<const char*, const char*> twins[] = {
      {"y = cinn_op.broadcast(float32[1, 3], broadcast_axes=[1, 2], out_shape=[2, 4, 3])",
       "y = expand(float32[1, 3], [2, 4, 3])"},
      {"y = cinn_op.concat(x, x, x, axis=-2)", "y = concat(builtin.combine(x, x, x), [-2])"},
      {"y = cinn_op.gather(x, int64[k], axis=1)", "y = gather(x, int64[k], [1])"},
      {"y = cinn_op.pool2d(x, kernel_size=[3, 2], stride_size=[2, 3], padding_size=[1, 0])",
       "y = pool2d(x, [3, 2], strides=[2, 3], paddings=[1, 0])"},
      {"y = cinn_op.reduce_max(x, axis=[1], keepdim=True)", "y = max(x, [1], keepdim=True)"},
      {"y = cinn_op.reduce_min(x, axis=[0, -1], keepdim=False)", "y = min(x, [0, -1])"},
      {"y = cinn_op.reduce_prod(x, axis=[2], reduce_all=False)", "y = prod(x, [2])"},
      {"y = cinn_op.reduce_sum(x, axis=[3], dtype='float64')", "y = sum(x, [3], dtype='float64')"},
      {"y = cinn_op.reshape(x, shape=[0, -1, 2])", "y = reshape(x, [0, -1, 2])"},
      {"y = cinn_op.slice(x, axes=[1, 2], starts=[0, 2], ends=[1, 5], decrease_axis=[1])",
       "y = slice(x, [0, 2], [1, 5], axes=[1, 2], decrease_axis=[1])"},
      {"_, y = cinn_op.split(x, num_or_sections=[2, -1], axis=1)",
       "y = builtin.slice(split(x, [2, -1], [1]), index=1)"},
      {"y = cinn_op.uniform_random(shape=[2, 3], dtype='float64')",
       "y = uniform([2, 3], [0.0], [1.0], dtype='float64')"},
  };
  for (const auto& [cinn, twin] : twins) {
    const std::string x = "x = float32[n, c, h, w]; ";
    const Inferred ours = Program(x + cinn);
    const Inferred theirs = Program(x + twin);
    EXPECT_EQ(ours["y"].ToString(), theirs["y"].ToString()) << cinn;
    EXPECT_EQ(ours.Claims(), theirs.Claims()) << cinn;
  }
}

TEST(PaddleRules, LeaveTheRankOfADynamicMessageOpen) {
  EXPECT_FALSE(Program("y = recv_v2(out_shape=[2], dtype='int32', dynamic_shape=1)")["y"].ranked());
}

TEST(PaddleRules, MakeAnAssertionOnSizesARequirement) {
  EXPECT_THAT(Program("assert(greater_than(numel(float32[n]), 4), builtin.combine())").Claims(),
              ElementsAre("n >= 5"));
}

TEST(PaddleRules, NameANodeWithTooManyOrTooFewOperands) {
  for (const std::string call : {"relu(x, x)", "matmul(x)"}) {
    EXPECT_THAT(ProblemWith("x = float32[n, 2]; odd = " + call, {}, Dialect::kPaddle),
                AllOf(HasSubstr("odd"), HasSubstr(call.substr(0, 4)), HasSubstr("operand")));
  }
}

// Paddle 3.0, which writes format 1, resizes 10 pixels to 7. 0.7 as a float32 is a little less.
TEST(PaddleRules, ScaleInThePrecisionOfTheReleaseThatSaved) {
  for (const auto& [format, expected] : {std::pair{1, "[1, 1, 7, 14]"}, {4, "[1, 1, 6, 13]"}}) {
    GraphBuilder b(Dialect::kPaddle);
    const ValueId y = b.Op("nearest_interp", {b.Input("x", DType::kFloat32, {1, 1, 10, 20})},
                           {{"scale", std::vector<double>{0.7F, 0.7F}}});
    Graph graph = std::move(b).Finish({y});
    Node saved = graph.main.nodes[0];
    saved.opset = format;
    graph.main.nodes = {&saved, 1};
    EXPECT_EQ(Infer(graph).value().values[y].shape().ToString(), expected);
  }
}

// Under the sanitizers, this finds a rule that trusts its node.
TEST(PaddleRules, SurviveSenselessNodes) {
  for (const std::string& op : OpRules::BuiltInNames(Dialect::kPaddle)) {
    for (size_t operands = 0; operands <= 6; ++operands) {
      for (const size_t rank : {0, 1, 4}) {
        GraphBuilder b(Dialect::kPaddle);
        const ValueId x = b.Input("x", DType::kFloat32, std::vector<ExtentSpec>(rank, "n"));
        b.Ops(op, std::vector(operands, x), 1, {{"axis", 7}, {"strides", {0, -1}}, {"axes", {9}}});
        const absl::Status status = Infer(std::move(b).Finish({})).status();
        EXPECT_TRUE(status.ok() || absl::IsInvalidArgument(status)) << op << ": " << status;
      }
    }
  }
}

TEST(PaddlePrograms, HaveNoGaps) {
  for (const auto& path : ModelsIn({"tests/ops/paddle", "../shared/corpus/paddle"})) {
    SCOPED_TRACE(path);
    const Inference inference = Must(Infer(Must(ReadModel(path))));
    EXPECT_FALSE(inference.conflict);
    EXPECT_THAT(inference.unsupported, IsEmpty());
    EXPECT_EQ(std::ranges::count(inference.symbols, Origin::kUnknown, &SymbolInfo::origin), 0);
  }
}

}  // namespace
}  // namespace dimsat::paddle
