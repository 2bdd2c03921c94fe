// Splits text into tokens, and says what to write for what Python spells otherwise.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "dimsat/notation.h"
#include "terms/operation.h"

namespace dimsat::internal {

using notation::Token;

// The token at or after `offset`. Any text has one: it is for a parser to refuse it.
Token NextToken(std::string_view text, size_t offset);

// What to write instead, if `text` starts with a mark that is a known mistake.
std::optional<std::string> Respelling(std::string_view text);

// The function called `name`, in our spelling or Paddle's.
std::optional<Op> FunctionNamed(std::string_view name);

// Whether `word` is a keyword of Python, or one of those functions.
bool IsReserved(std::string_view word);

}  // namespace dimsat::internal
