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

absl::Status WriteC(const InferredModel& model, const std::string& path, std::string_view name) {
  DIMSAT_ASSIGN_OR_RETURN(const std::string source, EmitC(model.graph, model.at_sizes, name));
  if (path != kStandardOutput) return WriteTextFile(path, source);
  Print(source);
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<ExitCode> Run(const InferArguments& given) {
  InferArguments arguments = given;
  std::vector<std::string> printers;
  if (arguments.json) printers.emplace_back("--json");
  if (arguments.output == kStandardOutput) printers.emplace_back("-o -");
  if (arguments.c_file == kStandardOutput) printers.emplace_back("--emit-c -");
  if (printers.size() > 1) {
    return absl::InvalidArgumentError(printers[0] + " and " + printers[1] +
                                      " would both write to standard output");
  }
  arguments.report_aside = !arguments.json && !printers.empty();
  return WithModel(arguments, [&](const InferredModel& model) -> absl::StatusOr<ExitCode> {
    if (arguments.c_file)
      DIMSAT_RETURN_IF_ERROR(WriteC(model, *arguments.c_file, arguments.c_name));
    if (arguments.output) DIMSAT_RETURN_IF_ERROR(Write(model, *arguments.output));
    PrintInference(arguments, model.graph, model.at_sizes);
    return ExitCode::kDone;
  });
}

}  // namespace dimsat::cli
