#include <string>
#include <vector>

#include "commands.h"
#include "console.h"
#include "dimsat/status_macros.h"
#include "model.h"

namespace dimsat::cli {
namespace {

constexpr std::string_view kStandardOutput = "-";

absl::Status Write(const InferredModel& model, const std::string& path) {
  std::vector<std::string> warnings;
  const auto print = [](std::string_view piece) {
    Print(piece);
    return absl::OkStatus();
  };
  const absl::Status status = path == kStandardOutput
                                  ? StreamAnnotated(model.graph, model.at_sizes, print, &warnings)
                                  : WriteAnnotated(model.graph, model.at_sizes, path, &warnings);
  for (const std::string& warning : warnings) PrintWarning(warning);
  return status;
}

}  // namespace

absl::StatusOr<ExitCode> Run(const InferArguments& given) {
  InferArguments arguments = given;
  arguments.report_aside = arguments.output == kStandardOutput;
  if (arguments.report_aside && arguments.json) {
    return absl::InvalidArgumentError("--json and -o - would both write to standard output");
  }
  return WithModel(arguments, [&](const InferredModel& model) -> absl::StatusOr<ExitCode> {
    if (arguments.output) DIMSAT_RETURN_IF_ERROR(Write(model, *arguments.output));
    PrintInference(arguments, model.graph, model.at_sizes);
    return ExitCode::kDone;
  });
}

}  // namespace dimsat::cli
