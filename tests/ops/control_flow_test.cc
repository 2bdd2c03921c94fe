#include <random>

#include "absl/strings/str_format.h"
#include "dimsat/op_rules.h"
#include "graph/support.h"
#include "ops/text_graph.h"

namespace dimsat {
namespace {

using ::testing::HasSubstr;
using ::testing::IsEmpty;

const std::string kInputs = R"(
  x : float32[n,2]; w : float32[t]; row : float32[1,2]; flag : bool[]
  trips = Size w; count = Size x
)";

TEST(Branches, JoinAsSelectOnAShapeCondition) {
  Inferred model(kInputs + "c = Greater trips 4; y = If c { -> x } { b = Concat x x axis=0 -> b }");
  EXPECT_TRUE(model.Has("y", "[select(t > 4, n, 2 * n), 2]"));
}

TEST(Branches, JoinAsOneBoundedSymbolOnData) {
  Inferred model(kInputs + "y z = If flag { -> x x } { b = Concat x x axis=0 -> b b }");
  const SymbolInfo& rows = model.SymbolAt("y", 0);
  EXPECT_EQ(rows.origin, Origin::kData);
  EXPECT_EQ(rows.min.value_or(NoDim()).ToString(), "n");
  EXPECT_EQ(rows.max.value_or(NoDim()).ToString(), "2 * n");
  EXPECT_TRUE(model["z"].shape().SameAs(model["y"].shape()));
}

TEST(Branches, BoundASizeFromInsideByOuterSymbols) {
  Inferred model(
      kInputs + "y = If flag { a = NonZero w -> a } { b = NonZero row; c = Slice b [0] [1] -> c }");
  EXPECT_EQ(model.SymbolAt("y", 1).max.value_or(NoDim()).ToString(), "max(t, 2)");
}

TEST(Branches, RequireOnlyUnderTheirCondition) {
  Inferred model(kInputs + "c = Greater trips 4; y = If c { a = Reshape x [3,2] -> a } { -> x }");
  EXPECT_TRUE(model.Accepts("t <= 4 or n == 3"));
  EXPECT_TRUE(model.Has("y", "[n, 2]"));
}

TEST(Branches, OnDataRequireThatOneCanRun) {
  Inferred model(kInputs + "y = If flag { a = Reshape x [3,2] -> a } { b = Reshape x [5,2] -> b }");
  EXPECT_TRUE(model.Accepts("n == 3 or n == 5"));
}

TEST(Branches, ThatCannotRunRuleOutTheirCondition) {
  const std::string broken = "{ a = Reshape row [3] -> a }";
  Inferred model(kInputs + "c = Greater trips 4; y = If c " + broken + " { -> w }");
  EXPECT_TRUE(model.Accepts("t <= 4"));
  EXPECT_TRUE(model.Has("y", "[t]"));
  EXPECT_THAT(Inferred(kInputs + "y = If flag " + broken + " { -> w }").warnings[0],
              HasSubstr("fails whenever it runs"));
  EXPECT_THAT(ProblemWith(kInputs + "y = If flag " + broken + " " + broken), HasSubstr("Reshape"));
  EXPECT_THAT(ProblemWith(kInputs + "y = If false " + broken + " { -> w }"), IsEmpty());
}

TEST(Loops, AreRightForZeroIterations) {
  Inferred model(kInputs + "y = Loop trips true x { i go a | -> go row }", {.allow_empty = {"t"}});
  EXPECT_TRUE(model.Has("y", "[select(t == 0, n, 1), 2]"));
}

TEST(Loops, DoNotDivideByZeroIfTheyDoNotRun) {
  const Inferred model(kInputs + R"(k = Shape w; to = Concat k [-1] axis=0
    y = Loop trips true x { i go a | b = Reshape x to allowzero=1 -> go b })",
                       {.allow_empty = {"t"}});
  const Dim columns = model["y"].shape()[1];
  EXPECT_EQ(Solver::Evaluate(columns, {{"n", 3}, {"t", 0}}).value_or(-1), 2) << columns;
  EXPECT_EQ(Solver::Evaluate(columns, {{"n", 3}, {"t", 2}}).value_or(-1), 3) << columns;
}

TEST(Loops, RequireNothingIfTheyDoNotRun) {
  Inferred model(kInputs +
                 "k = Sub trips 3; y = Loop k true x { i go a | b = Reshape a [5,2] -> go b }");
  EXPECT_TRUE(model.Accepts("t <= 3 or n == 5"));
}

TEST(Loops, RequireWhatTheLastIterationNeeds) {
  Inferred model(kInputs + "y = Loop trips true { i go | a = Gather x i -> go a }");
  EXPECT_TRUE(model.Accepts("t <= n"));
  EXPECT_TRUE(model.Has("y", "[t, 2]"));
}

TEST(Loops, FollowAChangeThatTakesTwoIterations) {
  Inferred model(kInputs + R"(p q = Loop trips true x x { i go a b |
                                c = Concat a row axis=0 -> go c a })");
  EXPECT_TRUE(model.Has("p", "[n + t, 2]"));
  EXPECT_FALSE(model.Has("q", "[n, 2]"));
}

TEST(Loops, StopWhenAShrinkingAxisRunsOut) {
  Inferred model(kInputs + R"(y z = Loop _ true w x { i go a b |
    rest = Slice a [1] [9223372036854775807]; left = Size rest; more = Greater left 0
    c = Concat b row axis=0 -> more rest c })");
  EXPECT_TRUE(model.Has("y", "[0]"));
  EXPECT_TRUE(model.Has("z", "[n + t, 2]"));
}

TEST(Loops, BoundTheTripsWhenDataMayEndThem) {
  Inferred model(kInputs + R"(k y = Loop _ true 0 { i go j |
    next = Add j 1; below = Less next trips; more = And below flag -> more next row })");
  const SymbolInfo& trips = model.SymbolAt("y", 0);
  EXPECT_EQ(trips.min.value_or(NoDim()).ToString(), "1");
  EXPECT_EQ(trips.max.value_or(NoDim()).ToString(), "t");
}

TEST(Loops, WithNoClosedFormGetABoundOrAreUnrolled) {
  const std::string doubling = " true x { i go a | b = Concat a a axis=0 -> go b }";
  EXPECT_EQ(Inferred(kInputs + "y = Loop trips" + doubling).SymbolAt("y", 0).min->ToString(), "n");
  Inferred unrolled(kInputs + "y = Loop 5" + doubling);
  EXPECT_TRUE(unrolled.Has("y", "[32 * n, 2]"));
  EXPECT_TRUE(unrolled.SymbolAt("a", 0).per_iteration);
}

TEST(Loops, LoseARankThatChanges) {
  Inferred model(kInputs + "y = Loop trips true x { i go a | b = Unsqueeze a [0] -> go b }");
  EXPECT_EQ(model["y"].ToString(), "float32[...]");
}

TEST(Loops, Nest) {
  Inferred model(kInputs + R"(y = Loop trips true row { i go a |
    b = Loop count true a { j on c | d = Concat c row axis=0 -> on d } -> go b })");
  EXPECT_TRUE(model.Has("y", "[2 * n * t + 1, 2]"));
}

TEST(Loops, CarrySequences) {
  Inferred model(kInputs + R"(empty = SequenceEmpty
    same grown = Loop trips true empty empty { i go s g |
      s2 = SequenceInsert s x; k = Unsqueeze i [0]; part = Slice x [0] k; g2 = SequenceInsert g part
      -> go s2 g2 }
    y = ConcatFromSequence same axis=1 new_axis=1; z = ConcatFromSequence grown axis=0)");
  EXPECT_TRUE(model.Has("y", "[n, t, 2]"));
  EXPECT_EQ(model["grown"].ToString(), "list(float32[?, 2] x t)");
  EXPECT_EQ(model.SymbolAt("z", 0).origin, Origin::kData);
}

TEST(Loops, CarryAValueThatIsChangedInPlace) {
  OpRules rules;
  rules.Add("Grow",
            [](Op& op) { op.Overwrite(0, Symbolic::Tensor(op.Type(0), {op.ShapeOf(0)[0] + 3})); });
  Inferred model(kInputs + R"(y = Loop count true x { i go a | g = Grow w -> go a }
    before = Identity w; c = Greater count 4; z = If c { h = Grow w -> x } { -> x }; after = Identity w)",
                 {.rules = &rules});
  EXPECT_TRUE(model.Has("before", "[t + 6 * n]"));
  EXPECT_TRUE(model.Has("after", "[t + 6 * n + select(n > 2, 3, 0)]"));
}

// `for (j = first; j RELATION t; j += step)`, against running it.
TEST(Loops, CountLikeTheRealLoop) {
  std::mt19937 random(1);
  const auto pick = [&](int low, int high) {
    return low + static_cast<int>(random() % (high - low + 1));
  };
  for (int round = 0; round < 40; ++round) {
    const bool up = pick(0, 1) == 1;
    const bool strict = pick(0, 1) == 1;
    const int first = pick(-3, 14);
    const int step = up ? pick(1, 4) : -pick(1, 4);
    const int cap = round % 3 == 0 ? pick(0, 5) : 1000;
    const std::string relation = std::string(up ? "Less" : "Greater") + (strict ? "" : "OrEqual");
    const std::string text = absl::StrFormat(
        "start = %s %d trips; k y = Loop %s start %d row { i go j a | next = Add j %d;"
        "more = %s next trips; b = Concat a row axis=0 -> more next b }",
        relation, first, cap == 1000 ? "_" : std::to_string(cap), first, step, relation);
    const Inferred model(kInputs + text);
    for (int t = 1; t < 20; ++t) {
      int rows = 1;
      for (int j = first; rows <= cap && ((up ? j < t : j > t) || (!strict && j == t)); j += step)
        ++rows;
      ASSERT_EQ(Solver::Evaluate(model["y"].shape()[0], {{"t", t}}).value_or(-1), rows)
          << text << " gives " << model["y"].ToString() << " at " << t;
    }
  }
}

TEST(Scan, StacksAlongItsAxes) {
  Inferred model(kInputs + R"(s y = Scan row x w num_scan_inputs=2 scan_output_axes=[-1] { a b c |
    d = Add a b -> d b })");
  EXPECT_TRUE(model.Accepts("n == t"));
  EXPECT_TRUE(model.Has("s", "[1, 2]"));
  EXPECT_TRUE(model.Has("y", "[2, n]"));
}

TEST(Sequences, KeepTheirItemsApart) {
  Inferred model(kInputs + R"(s = SequenceConstruct x row; longer = SequenceInsert s w -1
    shorter = SequenceErase longer 0; a = SequenceAt shorter 0; b = SequenceAt shorter -1
    mapped = SequenceMap s { item | flipped = Transpose item -> flipped }; c = SequenceAt mapped 0
    parts = SplitToSequence x keepdims=0; d = SequenceAt parts 4)");
  EXPECT_TRUE(model.Has("a", "[t]"));
  EXPECT_TRUE(model.Has("b", "[1, 2]"));
  EXPECT_TRUE(model.Has("c", "[2, n]"));
  EXPECT_TRUE(model.Has("d", "[2]"));
  EXPECT_TRUE(model.Accepts("n >= 5"));
}

TEST(Optionals, DecideABranch) {
  Inferred model(kInputs + R"(o = Optional x; has = OptionalHasElement o
    y = If has { a = OptionalGetElement o -> a } { -> w })");
  EXPECT_TRUE(model.Has("y", "[n, 2]"));
}

}  // namespace
}  // namespace dimsat
