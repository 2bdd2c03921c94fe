#include "verify.h"

#include <algorithm>

#include "absl/strings/str_format.h"
#include "dimsat/advice.h"
#include "dimsat/binder.h"
#include "dimsat/infer_again.h"
#include "dimsat/status_macros.h"

namespace dimsat::optimizer {

absl::Status Verify(const Graph& graph, const Inference& before, Inference& sure,
                    const Draft& draft) {
  DIMSAT_ASSIGN_OR_RETURN(const Graph changed, PreviewDraft(graph, draft));
  DIMSAT_ASSIGN_OR_RETURN(const Inference after, InferLike(changed, before));
  if (after.conflict) return absl::InternalError(after.conflict->message);
  // Formulas that are written differently are compared at sizes that the model accepts.
  std::optional<std::vector<Binding>> examples;
  // Behind a need of the data, it may yet fail at some of them.
  const auto fails_at = [&](const Binding& sizes) {
    const absl::StatusOr<SizedInference> sized = InferAt(graph, sure, sizes);
    return sized.ok() && sized->rejection;
  };
  const auto may_agree = [&](const Dim& old, const Dim& now) {
    if (old.SameAs(now) || old.ToString() == now.ToString()) return true;
    if (!examples) examples = ExampleSizes(before, SIZE_MAX);
    bool was_compared = false;
    bool agrees_once = false;
    bool agrees_always = true;
    for (const Binding& sizes : *examples) {
      const absl::StatusOr<int64_t> a = Solver::Evaluate(old, WithComputed(before, sizes));
      const absl::StatusOr<int64_t> b = Solver::Evaluate(now, WithComputed(after, sizes));
      if (!a.ok() || !b.ok() || (*a != *b && fails_at(sizes))) continue;
      was_compared = true;
      agrees_once |= *a == *b;
      agrees_always &= *a == *b;
    }
    // Behind a gap it may fail at any one, unnoticed.
    return !was_compared || (before.has_gaps ? agrees_once : agrees_always);
  };
  for (size_t i = 0; i < graph.main.results.size(); ++i) {
    const Symbolic& old = before.values[graph.main.results[i]];
    const Symbolic& now = after.values[changed.main.results[i]];
    const bool types_agree = old.dtype() == now.dtype() || old.dtype() == DType::kUnknown ||
                             now.dtype() == DType::kUnknown;
    if (types_agree &&
        (!old.ranked() || !now.ranked() || std::ranges::equal(old.shape(), now.shape(), may_agree)))
      continue;
    return absl::InternalError(absl::StrFormat("the output %s was %s, and would be %s",
                                               graph.values[graph.main.results[i]].name,
                                               old.ToString(), now.ToString()));
  }
  return absl::OkStatus();
}

}  // namespace dimsat::optimizer
