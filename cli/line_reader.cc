#include "line_reader.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "dimsat/status_macros.h"

namespace dimsat::cli {

absl::Status ReadLines(const std::string& path, absl::FunctionRef<void(std::string_view)> on_line,
                       absl::FunctionRef<absl::Status()> before_wait) {
  const int file = path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY);
  if (file < 0) return absl::ErrnoToStatus(errno, "cannot open " + path);
  const absl::Cleanup closer = [file] { close(file); };

  std::vector<char> chunk(size_t{1} << 16);
  std::string line;
  while (true) {
    DIMSAT_RETURN_IF_ERROR(before_wait());
    const ssize_t size = read(file, chunk.data(), chunk.size());
    if (size < 0) return absl::ErrnoToStatus(errno, "cannot read " + path);
    if (size == 0) break;
    std::string_view rest(chunk.data(), size);
    for (size_t end = rest.find('\n'); end != std::string_view::npos; end = rest.find('\n')) {
      on_line(line.empty() ? rest.substr(0, end) : line.append(rest.substr(0, end)));
      line.clear();
      rest.remove_prefix(end + 1);
    }
    if (line.size() <= kMaxLineBytes) line.append(rest);
  }
  if (!line.empty()) on_line(line);
  return absl::OkStatus();
}

absl::StatusOr<std::string> ReadText(const std::string& path) {
  std::string text;
  const absl::Status status = ReadLines(
      path, [&text](std::string_view line) { text.append(line).push_back('\n'); }, absl::OkStatus);
  if (!status.ok()) return status;
  return text;
}

}  // namespace dimsat::cli
