#include "console.h"

#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <string>

#include "dimsat/report/table.h"
#include "dimsat/report/text.h"

namespace dimsat::cli {

void Print(std::string_view text) { fwrite_unlocked(text.data(), 1, text.size(), stdout); }
void PrintAside(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); }

void BufferOutput() {
  static std::array<char, size_t{1} << 16> buffer;
  if (isatty(STDOUT_FILENO) == 0) std::setvbuf(stdout, buffer.data(), _IOFBF, buffer.size());
}

absl::Status FlushOutput() {
  if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return absl::OkStatus();
  return absl::ErrnoToStatus(errno, "cannot write to standard output");
}

void PrintError(std::string_view message) {
  PrintAside("dimsat: error: " + report::Printable(message) + "\n");
}
void PrintError(const absl::Status& status) { PrintError(std::string(status.message())); }
void PrintWarning(std::string_view message) {
  PrintAside(report::Folded("dimsat: warning: " + report::Printable(message)) + "\n");
}

}  // namespace dimsat::cli
