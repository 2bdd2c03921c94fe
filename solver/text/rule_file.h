// The lines of a rule file.
//
//   function 0 <= offset(i) <= 4096
//   halves: x // 2 + (x + 1) // 2 -> x
//   trust row-length: offset(i + 1) -> offset(i) + length(i) if i >= 0
#pragma once

#include <string>
#include <string_view>
#include <variant>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "dimsat/user_rule.h"
#include "terms/user_function.h"

namespace dimsat::internal {

// Nothing for a blank line, a comment, or `version 1`.
using RuleLine = std::variant<std::monostate, UserFunction, UserRule>;

// It only splits a rule into its parts.
absl::StatusOr<RuleLine> ParseRuleLine(std::string_view line);

std::string LineOf(const UserFunction& function);
std::string LineOf(const UserRule& rule);

// Calls `read` with each line, without a byte order mark or blanks at its ends, and adds the line's
// number to an error.
absl::Status ForEachLine(std::string_view text,
                         absl::FunctionRef<absl::Status(std::string_view)> read);

}  // namespace dimsat::internal
