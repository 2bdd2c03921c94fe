#include "text/lexer.h"

#include <algorithm>
#include <array>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "dimsat/solver.h"

namespace dimsat {
namespace internal {
namespace {

using TokenKind = Token::Kind;

bool IsDigit(char c) { return c >= '0' && c <= '9'; }
bool IsWordCharacter(char c) { return absl::ascii_isalnum(c) || c == '_'; }

Token NumberAt(std::string_view text, size_t offset) {
  size_t end = offset;
  bool is_decimal = false;
  for (; end < text.size(); ++end) {
    const char c = text[end];
    if (IsDigit(c) || c == '_') continue;
    const bool exponent_sign = (c == '-' || c == '+') && absl::ascii_tolower(text[end - 1]) == 'e';
    if (c != '.' && !exponent_sign && !IsWordCharacter(c)) break;
    is_decimal = true;
  }
  return {is_decimal ? TokenKind::kDecimal : TokenKind::kInteger,
          Op::kNumber,
          {&text[offset], end - offset},
          offset};
}

Token WordAt(std::string_view text, size_t offset) {
  size_t end = offset;
  while (end < text.size() && IsWordCharacter(text[end])) ++end;
  const std::string_view word(&text[offset], end - offset);
  if (word == "and") return {TokenKind::kOperator, Op::kAnd, word, offset};
  if (word == "or") return {TokenKind::kOperator, Op::kOr, word, offset};
  if (word == "not") return {TokenKind::kOperator, Op::kNot, word, offset};
  return {TokenKind::kWord, Op::kName, word, offset};
}

}  // namespace

std::optional<std::string> Respelling(std::string_view text) {
  static constexpr std::array<std::pair<std::string_view, std::string_view>, 15> kSpellings = {{
      {"^", "**"},
      {"&&", "and"},
      {"||", "or"},
      {"&", "and"},
      {"|", "or"},
      {"!", "not"},
      {"=>", ">="},
      {"=<", "<="},
      {"=", "=="},
      {"\u2265", ">="},
      {"\u2264", "<="},
      {"\u2260", "!="},
      {"\u2212", "-"},
      {"\u00d7", "*"},
      {"\u00a0", " "},
  }};
  for (const auto& [typed, meant] : kSpellings) {
    if (text.starts_with(typed)) return absl::StrFormat("write '%s' instead of '%s'", meant, typed);
  }
  if (text.starts_with('/'))
    return "'/' does not say how to round; write 'a // b' or 'ceildiv(a, b)'";
  if (!absl::ascii_isprint(text[0])) return "unexpected character; expressions are printable ASCII";
  return std::nullopt;
}

Token NextToken(std::string_view text, size_t offset) {
  while (offset < text.size() && absl::ascii_isspace(text[offset])) ++offset;
  if (offset == text.size()) return {TokenKind::kEnd, Op::kNumber, {}, offset};
  const char c = text[offset];
  const char next = offset + 1 < text.size() ? text[offset + 1] : '\0';
  const auto mark = [&](size_t length, TokenKind kind = TokenKind::kMark) {
    return Token{kind, Op::kNumber, {&text[offset], length}, offset};
  };
  const auto sign = [&](Op op, size_t length) {
    return Token{TokenKind::kOperator, op, {&text[offset], length}, offset};
  };
  switch (c) {
    case '(':
    case ')':
    case ',':
      return mark(1);
    case '+':
      return sign(Op::kAdd, 1);
    case '-':
      return next == '>' ? mark(2) : sign(Op::kSubtract, 1);
    case '*':
      return next == '*' ? mark(2) : sign(Op::kMultiply, 1);
    case '%':
      return sign(Op::kMod, 1);
    case '/':
      return next == '/' ? sign(Op::kFloorDiv, 2) : mark(1);
    case '<':
      if (next == '<') return mark(2);
      return next == '=' ? sign(Op::kLessEqual, 2) : sign(Op::kLess, 1);
    case '>':
      if (next == '>') return mark(2);
      return next == '=' ? sign(Op::kGreaterEqual, 2) : sign(Op::kGreater, 1);
    default:
      break;
  }
  if (IsDigit(c) || (c == '.' && IsDigit(next))) return NumberAt(text, offset);
  if (IsWordCharacter(c)) return WordAt(text, offset);
  if (c == '=' && next == '=') return sign(Op::kEqual, 2);
  if (c == '!' && next == '=') return sign(Op::kNotEqual, 2);
  const size_t closing_quote = c == '"' ? text.find('"', offset + 1) : text.npos;
  if (closing_quote != text.npos) return mark(closing_quote + 1 - offset, TokenKind::kString);
  return mark(text.substr(offset).starts_with("...") ? 3 : c == '|' && next == '|' ? 2 : 1);
}

std::optional<Op> FunctionNamed(std::string_view name) {
  if (name.empty()) return std::nullopt;
  if (name == "Add") return Op::kAdd;
  if (name == "Mul") return Op::kMultiply;
  // Most names differ at once, which saves calls of memcmp.
  const auto is = [name](std::string_view other) {
    return name.size() == other.size() && name.back() == other.back() && name == other;
  };
  for (const OperatorInfo& info : AllOperators()) {
    if (is(info.name) && info.is_function()) return info.op;
    if (info.kind != nullptr && is(info.kind->paddle_name)) return info.op;
  }
  return std::nullopt;
}

}  // namespace internal

bool IsSymbolName(std::string_view name) {
  static constexpr std::array<std::string_view, 35> kKeywords = {
      "False", "None",     "True",  "and",    "as",   "assert", "async",  "await",    "break",
      "class", "continue", "def",   "del",    "elif", "else",   "except", "finally",  "for",
      "from",  "global",   "if",    "import", "in",   "is",     "lambda", "nonlocal", "not",
      "or",    "pass",     "raise", "return", "try",  "while",  "with",   "yield"};
  if (name.empty() || internal::IsDigit(name[0])) return false;
  if (!std::all_of(name.begin(), name.end(), internal::IsWordCharacter)) return false;
  if (name.size() == 1 || internal::IsDigit(name[1])) return true;
  // Paddle's capitalised functions are told from symbols by the parenthesis that follows.
  const bool is_function = absl::ascii_islower(name[0]) && internal::FunctionNamed(name);
  return !is_function && !std::binary_search(kKeywords.begin(), kKeywords.end(), name);
}

}  // namespace dimsat
