#include <random>

#include "absl/strings/str_format.h"
#include "dimsat/op_rules.h"
#include "graph/support.h"
#include "ops/inferred.h"

namespace dimsat {
namespace {

using ::testing::HasSubstr;
using ::testing::IsEmpty;

const std::string kInputs = R"(
  x = float32[n, 2]; w = float32[t]; row = float32[1, 2]; flag = bool[()];
  trips = Size(w); count = Size(x);
)";

TEST(Branches, JoinAsSelectOnAShapeCondition) {
  Inferred model(kInputs + "y = If(Greater(trips, 4), lambda: x, lambda: Concat(x, x, axis=0))");
  EXPECT_TRUE(model.Has("y", "[select(t > 4, n, 2 * n), 2]"));
}

TEST(Branches, JoinAsOneBoundedSymbolOnData) {
  Inferred model(kInputs +
                 "y, z = If(flag, lambda: (x, x), lambda: (b := Concat(x, x, axis=0), b))");
  const SymbolInfo& rows = model.SymbolAt("y", 0);
  EXPECT_EQ(rows.origin, Origin::kData);
  EXPECT_EQ(rows.min.value_or(NoDim()).ToString(), "n");
  EXPECT_EQ(rows.max.value_or(NoDim()).ToString(), "2 * n");
  EXPECT_TRUE(model["z"].shape().SameAs(model["y"].shape()));
}

TEST(Branches, BoundASizeFromInsideByOuterSymbols) {
  Inferred model(kInputs +
                 "y = If(flag, lambda: NonZero(w), lambda: Slice(NonZero(row), [0], [1]))");
  EXPECT_EQ(model.SymbolAt("y", 1).max.value_or(NoDim()).ToString(), "max(t, 2)");
}

TEST(Branches, RequireOnlyUnderTheirCondition) {
  Inferred model(kInputs + "y = If(Greater(trips, 4), lambda: Reshape(x, [3, 2]), lambda: x)");
  EXPECT_TRUE(model.Accepts("t <= 4 or n == 3"));
  EXPECT_TRUE(model.Has("y", "[n, 2]"));
}

TEST(Branches, OnDataRequireThatOneCanRun) {
  Inferred model(kInputs + "If(flag, lambda: Reshape(x, [3, 2]), lambda: Reshape(x, [5, 2]))");
  EXPECT_TRUE(model.Accepts("n == 3 or n == 5"));
}

TEST(Branches, ThatCannotRunRuleOutTheirCondition) {
  const std::string broken = ", lambda: Reshape(row, [3])";
  Inferred model(kInputs + "y = If(Greater(trips, 4)" + broken + ", lambda: w)");
  EXPECT_TRUE(model.Accepts("t <= 4"));
  EXPECT_TRUE(model.Has("y", "[t]"));
  EXPECT_THAT(Inferred(kInputs + "If(flag" + broken + ", lambda: w)").warnings.at(0),
              HasSubstr("fails whenever it runs"));
  EXPECT_THAT(ProblemWith(kInputs + "If(flag" + broken + broken + ")"), HasSubstr("Reshape"));
  EXPECT_THAT(ProblemWith(kInputs + "If(False" + broken + ", lambda: w)"), IsEmpty());
}

TEST(Loops, AreRightForZeroIterations) {
  Inferred model(kInputs + "y = Loop(trips, True, x, lambda i, go, a: (go, row))",
                 {.allow_empty = {"t"}});
  EXPECT_TRUE(model.Has("y", "[select(t == 0, n, 1), 2]"));
}

TEST(Loops, DoNotDivideByZeroIfTheyDoNotRun) {
  const Inferred model(kInputs + R"(to = Concat(Shape(w), [-1], axis=0);
    y = Loop(trips, True, x, lambda i, go, a: (go, Reshape(x, to, allowzero=1))))",
                       {.allow_empty = {"t"}});
  const Dim columns = model["y"].shape()[1];
  EXPECT_EQ(Solver::Evaluate(columns, {{"n", 3}, {"t", 0}}).value_or(-1), 2) << columns;
  EXPECT_EQ(Solver::Evaluate(columns, {{"n", 3}, {"t", 2}}).value_or(-1), 3) << columns;
}

TEST(Loops, RequireNothingIfTheyDoNotRun) {
  Inferred model(kInputs +
                 "Loop(Sub(trips, 3), True, x, lambda i, go, a: (go, Reshape(a, [5, 2])))");
  EXPECT_TRUE(model.Accepts("t <= 3 or n == 5"));
}

TEST(Loops, RequireWhatTheLastIterationNeeds) {
  Inferred model(kInputs + "y = Loop(trips, True, lambda i, go: (go, Gather(x, i)))");
  EXPECT_TRUE(model.Accepts("t <= n"));
  EXPECT_TRUE(model.Has("y", "[t, 2]"));
}

TEST(Loops, FollowAChangeThatTakesTwoIterations) {
  Inferred model(kInputs + R"(p, q = Loop(trips, True, x, x,
                                          lambda i, go, a, b: (go, Concat(a, row, axis=0), a)))");
  EXPECT_TRUE(model.Has("p", "[n + t, 2]"));
  EXPECT_FALSE(model.Has("q", "[n, 2]"));
}

TEST(Loops, StopWhenAShrinkingAxisRunsOut) {
  Inferred model(kInputs + R"(y, z = Loop(None, True, w, x, lambda i, go, a, b: (
    Greater(Size(rest := Slice(a, [1], [9223372036854775807])), 0), rest, Concat(b, row, axis=0))))");
  EXPECT_TRUE(model.Has("y", "[0]"));
  EXPECT_TRUE(model.Has("z", "[n + t, 2]"));
}

TEST(Loops, BoundTheTripsWhenDataMayEndThem) {
  Inferred model(kInputs + R"(k, y = Loop(None, True, 0,
    lambda i, go, j: (And(Less(next := Add(j, 1), trips), flag), next, row)))");
  const SymbolInfo& trips = model.SymbolAt("y", 0);
  EXPECT_EQ(trips.min.value_or(NoDim()).ToString(), "1");
  EXPECT_EQ(trips.max.value_or(NoDim()).ToString(), "t");
}

TEST(Loops, WithNoClosedFormGetABoundOrAreUnrolled) {
  const std::string doubling = ", True, x, lambda i, go, a: (go, Concat(a, a, axis=0)))";
  EXPECT_EQ(Inferred(kInputs + "y = Loop(trips" + doubling).SymbolAt("y", 0).min->ToString(), "n");
  Inferred unrolled(kInputs + "y = Loop(5" + doubling);
  EXPECT_TRUE(unrolled.Has("y", "[32 * n, 2]"));
  EXPECT_TRUE(unrolled.SymbolAt("a", 0).per_iteration);
}

TEST(Loops, LoseARankThatChanges) {
  Inferred model(kInputs + "y = Loop(trips, True, x, lambda i, go, a: (go, Unsqueeze(a, [0])))");
  EXPECT_EQ(model["y"].ToString(), "float32[...]");
}

TEST(Loops, Nest) {
  Inferred model(kInputs + R"(y = Loop(trips, True, row, lambda i, go, a: (
    go, Loop(count, True, a, lambda j, on, c: (on, Concat(c, row, axis=0))))))");
  EXPECT_TRUE(model.Has("y", "[2 * n * t + 1, 2]"));
}

TEST(Loops, CarrySequences) {
  Inferred model(kInputs + R"(empty = SequenceEmpty();
    same, grown = Loop(trips, True, empty, empty, lambda i, go, s, g: (
      go, SequenceInsert(s, x), SequenceInsert(g, Slice(x, [0], Unsqueeze(i, [0])))));
    y = ConcatFromSequence(same, axis=1, new_axis=1); z = ConcatFromSequence(grown, axis=0))");
  EXPECT_TRUE(model.Has("y", "[n, t, 2]"));
  EXPECT_EQ(model["grown"].ToString(), "list(float32[?, 2] x t)");
  EXPECT_EQ(model.SymbolAt("z", 0).origin, Origin::kData);
}

TEST(Loops, CarryAValueThatIsChangedInPlace) {
  OpRules rules;
  rules.Add("Grow", [](Op& op) {
    op.Overwrite(0, Symbolic::Tensor(op.Type(0), {op.ShapeOf(0)[0] + 3}));
    op.Set(0, op.Input(1));
  });
  Inferred model(kInputs + R"(y = Loop(count, True, x, lambda i, go, a: (go, Grow(w, a)));
    before = Identity(w); z = If(Greater(count, 4), lambda: Grow(w, x), lambda: x);
    after = Identity(w))",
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
        "k, y = Loop(%s, %s(%d, trips), %d, row, lambda i, go, j, a: ("
        "%s(next := Add(j, %d), trips), next, Concat(a, row, axis=0)))",
        cap == 1000 ? "None" : std::to_string(cap), relation, first, first, relation, step);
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
  Inferred model(kInputs + R"(s, y = Scan(row, x, w, num_scan_inputs=2, scan_output_axes=[-1],
                                          body=lambda a, b, c: (Add(a, b), b)))");
  EXPECT_TRUE(model.Accepts("n == t"));
  EXPECT_TRUE(model.Has("s", "[1, 2]"));
  EXPECT_TRUE(model.Has("y", "[2, n]"));
}

TEST(Sequences, KeepTheirItemsApart) {
  Inferred model(kInputs + R"(s = SequenceConstruct(x, row);
    rest = SequenceErase(SequenceInsert(s, w, -1), 0); a = SequenceAt(rest, 0);
    b = SequenceAt(rest, -1); c = SequenceAt(SequenceMap(s, lambda item: Transpose(item)), 0);
    d = SequenceAt(SplitToSequence(x, keepdims=0), 4))");
  EXPECT_TRUE(model.Has("a", "[t]"));
  EXPECT_TRUE(model.Has("b", "[1, 2]"));
  EXPECT_TRUE(model.Has("c", "[2, n]"));
  EXPECT_TRUE(model.Has("d", "[2]"));
  EXPECT_TRUE(model.Accepts("n >= 5"));
}

TEST(Optionals, DecideABranch) {
  Inferred model(kInputs + R"(o = Optional(x);
    y = If(OptionalHasElement(o), lambda: OptionalGetElement(o), lambda: w))");
  EXPECT_TRUE(model.Has("y", "[n, 2]"));
}

}  // namespace
}  // namespace dimsat
