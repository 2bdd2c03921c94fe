#include "commands.h"
#include "console.h"
#include "dimsat/report/analyses.h"
#include "dimsat/status_macros.h"
#include "model.h"

namespace dimsat::cli {

absl::StatusOr<ExitCode> Run(const OptimizeArguments& given) {
  OptimizeArguments arguments = given;
  arguments.report_aside = arguments.output == "-";
  if (arguments.report_aside && arguments.json)
    return absl::InvalidArgumentError("--json and -o - would both write to standard output");
  return WithModel(arguments, [&](const InferredModel& model) -> absl::StatusOr<ExitCode> {
    DIMSAT_ASSIGN_OR_RETURN(const Optimization result,
                            Optimize(model.graph, model.at_sizes, {.explain = arguments.explain}));
    const auto print = [](std::string_view piece) {
      Print(piece);
      return absl::OkStatus();
    };
    DIMSAT_RETURN_IF_ERROR(arguments.report_aside
                               ? StreamDraft(model.graph, result.draft, print)
                               : WriteDraft(model.graph, result.draft, arguments.output));
    for (const std::string& warning : MissingDataWarnings(model.graph)) PrintWarning(warning);
    Report(arguments,
           arguments.json ? report::OptimizationJson(result) : report::OptimizationText(result));
    return ExitCode::kDone;
  });
}

}  // namespace dimsat::cli
