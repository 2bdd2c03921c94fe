// check, cost and why.
#include "dimsat/report/analyses.h"

#include "commands.h"
#include "console.h"
#include "dimsat/model_io.h"
#include "dimsat/status_macros.h"
#include "model.h"

namespace dimsat::cli {

absl::StatusOr<ExitCode> Run(const CheckArguments& arguments) {
  ModelArguments unbound = arguments;
  unbound.bindings.clear();
  return WithModel(unbound, [&](const InferredModel& model) -> absl::StatusOr<ExitCode> {
    std::optional<Graph> other;
    if (arguments.like) {
      DIMSAT_ASSIGN_OR_RETURN(other, ReadModel(*arguments.like));
    }
    // A size that is bound is a range of one.
    const Questions questions = {arguments.ranges,       arguments.min_shapes,
                                 arguments.max_shapes,   arguments.bindings,
                                 arguments.expectations, other ? &*other : nullptr};
    DIMSAT_ASSIGN_OR_RETURN(const std::vector<Judgement> judgements,
                            CheckAll(model.graph, model.symbolic, questions));
    Print(arguments.json ? report::JudgementsJson(judgements) : report::JudgementsText(judgements));
    const Outcome outcome = Overall(judgements);
    if (outcome == Outcome::kUnknown) return ExitCode::kUndecided;
    return outcome == Outcome::kProved ? ExitCode::kDone : ExitCode::kFalse;
  });
}

absl::StatusOr<ExitCode> Run(const CostArguments& arguments) {
  DIMSAT_ASSIGN_OR_RETURN(const int64_t budget, ParseBytes(arguments.fit.value_or("0")));
  return WithModel(arguments, [&](const InferredModel& model) -> absl::StatusOr<ExitCode> {
    DIMSAT_ASSIGN_OR_RETURN(const ModelCost cost, CostOf(model.graph, model.at_sizes));
    std::optional<Fit> fit;
    if (arguments.fit) {
      DIMSAT_ASSIGN_OR_RETURN(fit, LargestFit(model.at_sizes, cost, budget));
    }
    Print((arguments.json ? report::CostJson : report::CostText)(model.at_sizes, cost, fit));
    if (!fit) return ExitCode::kDone;
    if (!fit->size)
      return fit->is_proved && !cost.peak_bytes.is_bound ? ExitCode::kFalse : ExitCode::kUndecided;
    return cost.peak_bytes.uncounted.empty() ? ExitCode::kDone : ExitCode::kUndecided;
  });
}

absl::StatusOr<ExitCode> Run(const WhyArguments& arguments) {
  return WithModel(arguments, [&](const InferredModel& model) -> absl::StatusOr<ExitCode> {
    DIMSAT_ASSIGN_OR_RETURN(const Trace trace, Why(model.graph, model.at_sizes, arguments.subject));
    Print((arguments.json  ? report::TraceJson
           : arguments.dot ? report::TraceDot
                           : report::TraceText)(trace));
    return ExitCode::kDone;
  });
}

}  // namespace dimsat::cli
