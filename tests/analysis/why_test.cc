#include "dimsat/why.h"

#include "analysis/sketched.h"

namespace dimsat {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

// The ops on the way to each end.
std::vector<std::string> PathsOf(const Trace& trace) {
  std::vector<std::string> paths;
  for (const Trace::End& end : trace.ends) {
    std::string& path = paths.emplace_back();
    for (const size_t i : trace.PathTo(end))
      path += (path.empty() ? "" : " ") + (trace.steps[i].op.empty() ? "input" : trace.steps[i].op);
  }
  return paths;
}

Trace TraceOf(const std::string& sketch, const std::string& subject) {
  Sketched model(sketch);
  return Must(Why(model.graph, model.inference, subject));
}

TEST(Why, LeavesOutTheNodesThatPassASizeOn) {
  EXPECT_THAT(PathsOf(TraceOf(kSkipConnection, "down:2")), ElementsAre("input MaxPool"));
  EXPECT_THAT(PathsOf(TraceOf("y = Transpose(Relu(float32[a, b]))", "y")),
              ElementsAre("input", "input"));
}

TEST(Why, FollowsASizeThroughShapeArithmetic) {
  const Trace trace = TraceOf("y = Relu(ConstantOfShape(Mul(Shape(float32[n]), [3])))", "y:0");
  EXPECT_THAT(PathsOf(trace), ElementsAre("input Mul"));
  EXPECT_EQ(trace.steps.back().formula, "3 * n");
}

TEST(Why, ShowsTheTwoPathsThatMeetInARequirement) {
  const Trace trace = TraceOf(kSkipConnection, "h % 4 == 0");
  EXPECT_THAT(trace.heading, HasSubstr("Concat"));
  EXPECT_THAT(PathsOf(trace), ::testing::UnorderedElementsAre("input", "input MaxPool Tile"));
}

TEST(Why, EndsWhereASizeBecameUnknown) {
  const Trace data = TraceOf("y = Tile(NonZero(float32[n]), [1, 2])", "y:-1");
  EXPECT_THAT(PathsOf(data), ElementsAre("NonZero Tile"));
  EXPECT_THAT(data.steps[0].note, HasSubstr("depends on data"));
  EXPECT_THAT(TraceOf("y = Relu(Odd(float32[n]))", "y").steps[0].note, HasSubstr("no rule"));
}

TEST(Why, RefusesWhatTheModelDoesNotHave) {
  Sketched model(kSkipConnection);
  EXPECT_THAT(MessageOf(Why(model.graph, model.inference, "y:3")), HasSubstr("no axis 3"));
  EXPECT_THAT(MessageOf(Why(model.graph, model.inference, "z")), HasSubstr("`z` is no value"));
}

}  // namespace
}  // namespace dimsat
