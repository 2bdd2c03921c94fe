#include "dimsat/check.h"

#include <algorithm>

#include "absl/strings/str_join.h"
#include "dimsat/infer_again.h"
#include "dimsat/status_macros.h"

namespace dimsat {

std::string Judgement::ToString() const {
  std::string text = std::string(Name(outcome)) + ": " + question;
  if (!counterexample.empty())
    text += "\n  at " + absl::StrJoin(counterexample, ", ", absl::PairFormatter(" = "));
  if (!reason.empty()) text += "\n  " + reason;
  for (const SizeRange& range : working) {
    text += &range == working.data() ? "\n  the largest range inside that meets the requirements: "
                                     : ", ";
    text += range.ToString();
  }
  return text;
}

Outcome Overall(std::span<const Judgement> judgements) {
  for (const Outcome outcome : {Outcome::kRefuted, Outcome::kUnknown}) {
    if (std::ranges::count(judgements, outcome, &Judgement::outcome) > 0) return outcome;
  }
  return Outcome::kProved;
}

absl::StatusOr<std::vector<Judgement>> CheckAll(const Graph& graph, Inference& inference,
                                                const Questions& questions) {
  if (!SizesOf(inference).empty())
    return absl::InvalidArgumentError("the sizes are bound already; give them as ranges instead");
  std::vector<SizeRange> ranges;
  const bool has_profile = !questions.min_shapes.empty() || !questions.max_shapes.empty();
  if (has_profile) {
    DIMSAT_ASSIGN_OR_RETURN(
        ranges, RangesOfProfile(graph, inference, questions.min_shapes, questions.max_shapes));
  }
  for (const auto* texts : {&questions.ranges, &questions.within}) {
    for (const std::string& text : *texts) {
      DIMSAT_ASSIGN_OR_RETURN(ranges.emplace_back(), SizeRange::Parse(text));
    }
  }
  std::vector<Judgement> judgements;
  if (has_profile || !questions.ranges.empty() ||
      (questions.expectations.empty() && questions.like == nullptr)) {
    DIMSAT_ASSIGN_OR_RETURN(judgements.emplace_back(), CheckRanges(graph, inference, ranges));
  }
  for (const std::string& text : questions.expectations) {
    DIMSAT_ASSIGN_OR_RETURN(judgements.emplace_back(), CheckShape(graph, inference, text, ranges));
  }
  if (questions.like != nullptr) {
    DIMSAT_ASSIGN_OR_RETURN(judgements.emplace_back(),
                            CheckLike(graph, inference, *questions.like, ranges));
  }
  return judgements;
}

}  // namespace dimsat
