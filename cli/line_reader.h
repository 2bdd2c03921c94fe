// Reads lines from a file or a pipe, and lets the caller act before each wait for more.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"

namespace dimsat::cli {

inline constexpr size_t kMaxLineBytes = size_t{16} << 20;

// Calls `on_line` with each line of `path` ("-" is standard input), without its newline. A line
// past kMaxLineBytes loses some of its text, but stays past the limit. Stops if `before_wait`
// fails.
absl::Status ReadLines(const std::string& path, absl::FunctionRef<void(std::string_view)> on_line,
                       absl::FunctionRef<absl::Status()> before_wait);

absl::StatusOr<std::string> ReadText(const std::string& path);

}  // namespace dimsat::cli
