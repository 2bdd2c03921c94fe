// Splits an expression into tokens, and says what to write for what Python spells otherwise.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "terms/operation.h"

namespace dimsat::internal {

struct SyntaxError {
  size_t offset;
  std::string cause;
};

enum class TokenKind : uint8_t {
  kEnd,
  kInteger,
  kDecimal,
  kWord,
  kOperator,
  kSlash,
  kOpen,
  kClose,
  kOpenBracket,
  kCloseBracket,
  kComma,
};

struct Token {
  TokenKind kind = TokenKind::kEnd;
  Op op = Op::kNumber;  // Of kOperator.
  std::string_view text;
  size_t offset = 0;
};

// The token at or after `offset`. Throws SyntaxError.
Token NextToken(std::string_view text, size_t offset);

// The function called `name`, in our spelling or Paddle's.
std::optional<Op> FunctionNamed(std::string_view name);

}  // namespace dimsat::internal
