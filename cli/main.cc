#include <variant>

#include "commands.h"
#include "console.h"

namespace dimsat::cli {
namespace {

absl::StatusOr<ExitCode> Run(ExitCode finished) { return finished; }

ExitCode Main(std::vector<std::string> words) {
  absl::StatusOr<ExitCode> code = std::visit([](const auto& arguments) { return Run(arguments); },
                                             ParseCommandLine(std::move(words)));
  if (const absl::Status flushed = FlushOutput(); code.ok() && !flushed.ok()) code = flushed;
  if (code.ok()) return *code;
  PrintError(code.status());
  return ExitCode::kBadInput;
}

}  // namespace
}  // namespace dimsat::cli

int main(int argc, char** argv) {
  return static_cast<int>(dimsat::cli::Main({argv + 1, argv + argc}));
}
