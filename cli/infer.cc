#include "commands.h"
#include "console.h"
#include "dimsat/report/specialize.h"
#include "dimsat/status_macros.h"
#include "model.h"

namespace dimsat::cli {

absl::StatusOr<ExitCode> Run(const InferArguments& arguments) {
  return WithModel(arguments, [&](const InferredModel& model) -> absl::StatusOr<ExitCode> {
    if (!model.sizes.empty()) report::Specialize(model.inference, model.sizes);
    if (arguments.output) {
      DIMSAT_RETURN_IF_ERROR(WriteAnnotated(model.graph, model.inference, *arguments.output));
    }
    PrintInference(arguments, model.graph, model.inference);
    return ExitCode::kDone;
  });
}

}  // namespace dimsat::cli
