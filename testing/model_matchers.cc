#include "dimsat/model_matchers.h"

#include <utility>

#include "absl/strings/str_join.h"
#include "dimsat/status_macros.h"

namespace dimsat {

void PrintTo(const Graph& graph, std::ostream* out) {
  *out << "a model of " << graph.main.nodes.size() << " nodes";
}

namespace testing {
namespace {

// For one question.
struct JudgementMatcher {
  using is_gtest_matcher = void;

  absl::StatusOr<std::vector<Judgement>> Judge(const Graph& graph) const {
    DIMSAT_ASSIGN_OR_RETURN(Inference inference, Infer(graph, options));
    return CheckAll(graph, inference, question);
  }
  bool MatchAndExplain(const Graph& graph, std::ostream* out) const {
    const absl::StatusOr<std::vector<Judgement>> judgements = Judge(graph);
    if (out != nullptr) {
      *out << (judgements.ok() ? judgements->front().ToString()
                               : std::string(judgements.status().message()));
    }
    return judgements.ok() && Overall(*judgements) == Outcome::kProved;
  }
  void DescribeTo(std::ostream* out) const { *out << "is proved to " << description; }
  void DescribeNegationTo(std::ostream* out) const { *out << "is not proved to " << description; }

  std::string description;
  Questions question;
  InferOptions options;
};

}  // namespace

::testing::Matcher<const Graph&> RunsAt(std::vector<std::string> ranges, InferOptions options) {
  return JudgementMatcher{"run at " + (ranges.empty() ? "any size" : absl::StrJoin(ranges, ", ")),
                          {.ranges = std::move(ranges)},
                          std::move(options)};
}

::testing::Matcher<const Graph&> HasShape(std::string expectation, InferOptions options) {
  return JudgementMatcher{
      "have " + expectation, {.expectations = {std::move(expectation)}}, std::move(options)};
}

::testing::Matcher<const Graph&> IsLike(const Graph& other, InferOptions options) {
  return JudgementMatcher{"be like the other model", {.like = &other}, std::move(options)};
}

}  // namespace testing
}  // namespace dimsat
