// Results go to standard output, and diagnostics to standard error.
#pragma once

#include <string_view>

#include "absl/status/status.h"

namespace dimsat::cli {

void Print(std::string_view text);
// A result, to standard error.
void PrintAside(std::string_view text);
// Call before a long output in many pieces, since each write wakes the reader of a pipe.
void BufferOutput();
// Fails if anything printed so far was lost.
absl::Status FlushOutput();

// Each writes one line, in which control characters are made visible.
void PrintError(std::string_view message);
void PrintError(const absl::Status& status);
void PrintWarning(std::string_view message);

}  // namespace dimsat::cli
