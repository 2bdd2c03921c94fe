#include "dimsat/validate.h"

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdio>

#include "absl/strings/str_format.h"
#include "commands.h"
#include "console.h"
#include "dimsat/coverage.h"
#include "dimsat/status_macros.h"
#include "model.h"
#include "validation_report.h"

namespace dimsat::cli {
namespace {

// One line on a terminal's standard error, which is redrawn and finally erased.
class ProgressLine {
 public:
  ~ProgressLine() {
    if (drawn_) Draw("");
  }

  bool Update(const ValidationProgress& progress) {
    const Clock::time_point now = Clock::now();
    if (on_terminal_ && now - last_ > std::chrono::milliseconds(100)) {
      last_ = now;
      Draw(absl::StrFormat("run %d of %d, node %d of %d: %s", progress.run, progress.runs,
                           progress.node, progress.nodes, progress.binding));
    }
    return true;
  }

 private:
  using Clock = std::chrono::steady_clock;

  // A line that wrapped could not be erased, so it is cut to fit any terminal.
  void Draw(const std::string& text) {
    std::fprintf(stderr, "\r\033[K%.79s", text.c_str());
    drawn_ = true;
  }

  const bool on_terminal_ = isatty(STDERR_FILENO) != 0;
  bool drawn_ = false;
  Clock::time_point last_;
};

ValidateOptions OptionsOf(const RunArguments& arguments) {
  return {.device = arguments.device,
          .runs = static_cast<int>(arguments.runs),
          .seed = static_cast<uint64_t>(arguments.seed),
          .memory_limit = arguments.memory_limit_mib << 20};
}

absl::StatusOr<Validation> ValidateWithProgress(const InferredModel& model,
                                                ValidateOptions options) {
  options.bind = model.sizes;
  ProgressLine line;
  options.progress = [&line](const ValidationProgress& now) { return line.Update(now); };
  return Validate(model.graph, model.formulas_apply ? model.symbolic : model.at_sizes, options);
}

}  // namespace

absl::StatusOr<ExitCode> Run(const ValidateArguments& arguments) {
  DIMSAT_RETURN_IF_ERROR(CheckDevice(arguments.device));
  return WithModel(arguments, [&](const InferredModel& model) -> absl::StatusOr<ExitCode> {
    DIMSAT_ASSIGN_OR_RETURN(const Validation validation,
                            ValidateWithProgress(model, OptionsOf(arguments)));
    Print(arguments.json ? ValidationJson(validation) : ValidationText(validation));
    if (!validation.mismatches.empty()) return ExitCode::kFalse;
    return arguments.strict && validation.ops_skipped > 0 ? ExitCode::kUndecided : ExitCode::kDone;
  });
}

absl::StatusOr<ExitCode> Run(const CoverageArguments& arguments) {
  DIMSAT_ASSIGN_OR_RETURN(const std::vector<OpCoverage> ops, MeasureCoverage(OptionsOf(arguments)));
  Print(arguments.json ? CoverageJson(ops) : CoverageText(ops, arguments.all));
  const bool sound = std::all_of(ops.begin(), ops.end(),
                                 [](const OpCoverage& op) { return op.mismatches.empty(); });
  return sound ? ExitCode::kDone : ExitCode::kFalse;
}

}  // namespace dimsat::cli
