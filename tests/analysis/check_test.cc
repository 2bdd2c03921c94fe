#include "analysis/sketched.h"
#include "dimsat/model_matchers.h"

namespace dimsat {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::Pair;

absl::StatusOr<Judgement> Ask(const std::string& sketch, const Questions& question,
                              const InferOptions& options = {}) {
  Sketched model(sketch, options);
  absl::StatusOr<std::vector<Judgement>> all = CheckAll(model.graph, model.inference, question);
  return all.ok() ? absl::StatusOr<Judgement>(all->front()) : all.status();
}

Outcome OutcomeOf(const std::string& sketch, const Questions& question,
                  const InferOptions& options = {}) {
  return Must(Ask(sketch, question, options)).outcome;
}

TEST(CheckRanges, AgreesWithTryingEachSize) {
  for (int low = 1; low <= 8; ++low) {
    for (int step = 1; step <= 8; ++step) {
      const SizeRange range = {"h", low, 1000, step};
      const Judgement judgement = Must(Ask(kSkipConnection, {.ranges = {range.ToString()}}));
      const bool works = low % 4 == 0 && step % 4 == 0;
      ASSERT_EQ(judgement.outcome, works ? Outcome::kProved : Outcome::kRefuted);
      if (works) continue;
      EXPECT_THAT(judgement.counterexample, ElementsAre(Pair("h", low % 4 ? low : low + step)));
    }
  }
}

TEST(CheckRanges, SeesASizeThatFailsBehindANeedOfTheData) {
  // At n = 6 the Reshape gets 7 elements, whatever the data.
  const std::string sketch = R"(x = float32[n]; found = Cast(NonZero(x), to=1);
      y = If(Equal(Shape(x), [6]), then_branch=lambda: Unsqueeze(x, [0]),
                                   else_branch=lambda: Identity(found));
      Reshape(Pad(y, [0, 0, 0, 1]), [-1, 2]))";
  const Judgement few = Must(Ask(sketch, {.ranges = {"n=4..9"}}));
  EXPECT_THAT(few.counterexample, ElementsAre(Pair("n", 6)));
  EXPECT_NE(OutcomeOf(sketch, {.ranges = {"n=4..100000000"}}), Outcome::kProved);
  const Judgement odd = Must(Ask(sketch, {.ranges = {"n=5..100000000:2"}}));
  EXPECT_EQ(odd.outcome, Outcome::kProved);
  EXPECT_THAT(odd.reason, HasSubstr("on some data it may still fail"));
}

TEST(CheckRanges, GivesTheNodeAndTheRangeThatWorks) {
  const Judgement judgement = Must(Ask(kSkipConnection, {.ranges = {"h=5..101"}}));
  EXPECT_NE(judgement.node, "");
  ASSERT_EQ(judgement.working.size(), 1);
  EXPECT_EQ(judgement.working[0].ToString(), "h=8..100:4");
}

TEST(CheckRanges, ReachesZeroThoughInferenceAssumesOtherwise) {
  const std::string first = "Gather(float32[n], 0)";
  EXPECT_EQ(OutcomeOf(first, {}), Outcome::kProved);
  EXPECT_EQ(OutcomeOf(first, {.ranges = {"n=0..9"}}), Outcome::kRefuted);
}

TEST(CheckRanges, EvaluatesComputedSizes) {
  const std::string square = R"(x = float32[n]; side = Cast(Sqrt(Cast(Shape(x), to=1)), to=7);
                                Reshape(x, Concat(side, side, axis=0)))";
  EXPECT_EQ(OutcomeOf(square, {.ranges = {"n=4..9:5"}}), Outcome::kProved);
  EXPECT_THAT(Must(Ask(square, {.ranges = {"n=4..14:5"}})).counterexample,
              ElementsAre(Pair("n", 14)));
}

TEST(CheckRanges, ReadsATensorRtProfile) {
  Sketched model("x = float32[n, 3]; Concat(x, float32[m, 3], axis=1)");
  const auto name = [&](int i) {
    return std::string(model.graph.values[model.graph.main.arguments[i]].name);
  };
  const auto ranges = [&](const std::string& least, const std::string& greatest) {
    return RangesOfProfile(model.graph, model.inference, name(0) + ":" + least,
                           name(0) + ":" + greatest);
  };
  EXPECT_EQ(Must(ranges("1x3", "8x3"))[0].ToString(), "n=1..8");
  EXPECT_THAT(MessageOf(ranges("1x3", "8x4")), HasSubstr("do not fit"));
  EXPECT_THAT(MessageOf(ranges("9x3", "8x3")), HasSubstr("LOW <= HIGH"));
}

TEST(Check, NamesWhatIsWrongWithAQuestion) {
  const auto problem = [](const Questions& asked) {
    return MessageOf(Ask(kSkipConnection, asked));
  };
  EXPECT_THAT(problem({.ranges = {"h=1...4"}}), HasSubstr("expected SYMBOL=LOW..HIGH"));
  EXPECT_THAT(problem({.ranges = {"h=1..4:0"}}), HasSubstr("STEP of at least 1"));
  EXPECT_THAT(problem({.ranges = {"w=1..4"}}), HasSubstr("input dimensions are h"));
  EXPECT_THAT(problem({.expectations = {"z=[1]"}}), HasSubstr("no such value"));
  EXPECT_THAT(problem({.expectations = {"y=[1, 2, w]"}}), HasSubstr("`w` is no symbol"));
}

TEST(CheckShape, HoldsWhereTheModelRuns) {
  const auto outcome = [](const std::string& text, const std::vector<std::string>& within = {}) {
    return OutcomeOf(kSkipConnection, {.within = within, .expectations = {text}});
  };
  EXPECT_EQ(outcome("y=[1, 2, h // 4 * 4]"), Outcome::kProved);
  EXPECT_EQ(outcome("y=[_, ?, h]"), Outcome::kProved);
  EXPECT_EQ(outcome("y=[1, 2]"), Outcome::kRefuted);
  EXPECT_EQ(outcome("y=[1, 2, min(h, 64)]"), Outcome::kRefuted);
  EXPECT_EQ(outcome("y=[1, 2, min(h, 64)]", {"h=1..64"}), Outcome::kProved);
}

TEST(CheckShape, CannotTellASizeThatDependsOnData) {
  EXPECT_EQ(OutcomeOf("y = NonZero(float32[n])", {.expectations = {"y=[1, n]"}}),
            Outcome::kUnknown);
}

TEST(CheckLike, SeesThroughNamesAndForms) {
  const auto outcome = [](const std::string& ours, const std::string& theirs) {
    const Sketched other(theirs);
    return OutcomeOf(ours, {.like = &other.graph});
  };
  const std::string flat = "Reshape(float32[a, b], [-1])";
  EXPECT_EQ(outcome(flat, "Squeeze(Flatten(float32[b, a], axis=0), [0])"), Outcome::kProved);
  EXPECT_EQ(outcome(flat, "Reshape(Reshape(float32[a, b], [2, -1]), [-1])"), Outcome::kRefuted);
  EXPECT_EQ(outcome(flat, "Reshape(float32[a, a], [-1])"), Outcome::kRefuted);
  EXPECT_EQ(outcome(flat, "Reshape(float64[a, b], [-1])"), Outcome::kRefuted);
  EXPECT_EQ(outcome(flat, "Slice(Reshape(float32[a, b], [-1]), [0], [99999])"), Outcome::kRefuted);
}

TEST(Check, AGapIsNeverAProof) {
  const std::string gap = "y = Relu(Odd(float32[n]).declared(float32[n]))";
  const Sketched same(gap);
  EXPECT_EQ(OutcomeOf(gap, {.ranges = {"n=3"}}), Outcome::kUnknown);
  EXPECT_EQ(OutcomeOf(gap, {.expectations = {"y=[_]"}}), Outcome::kUnknown);
  EXPECT_EQ(OutcomeOf(gap, {.like = &same.graph}), Outcome::kUnknown);
}

TEST(ModelMatchers, MatchOnlyAProofAndExplainTheRest) {
  using testing::HasShape, testing::IsLike, testing::RunsAt;
  const Graph graph = Sketched(kSkipConnection).graph;
  EXPECT_THAT(graph, RunsAt({"h=4..400:4"}));
  EXPECT_THAT(graph, RunsAt({}, {.assume = {"h % 8 == 0"}}));
  EXPECT_THAT(graph, HasShape("y=[1, 2, h]"));
  EXPECT_THAT(graph, IsLike(graph));
  EXPECT_THAT(graph, Not(HasShape("no such value")));
  ::testing::StringMatchResultListener said;
  EXPECT_FALSE(RunsAt({"h=4..6"}).MatchAndExplain(graph, &said));
  EXPECT_THAT(said.str(), HasSubstr("at h = 5"));
}

}  // namespace
}  // namespace dimsat
