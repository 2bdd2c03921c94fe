#include "text/lexer.h"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "dimsat/solver.h"

namespace dimsat {
namespace internal {
namespace {

using TokenKind = Token::Kind;

// What a character says of the token that it starts.
struct Start {
  TokenKind kind;  // kEnd for white space.
  Op op;
  bool is_whole;  // The token has no further character.
};

constexpr Start Classify(char c) {
  if (c == '(' || c == ')' || c == ',') return {TokenKind::kMark, Op::kNumber, true};
  if (c == '+' || c == '%') return {TokenKind::kOperator, c == '+' ? Op::kAdd : Op::kMod, true};
  if (c == ' ' || (c >= '\t' && c <= '\r')) return {TokenKind::kEnd};
  if (c >= '0' && c <= '9') return {TokenKind::kInteger};
  const bool is_letter = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
  return {is_letter ? TokenKind::kWord : TokenKind::kMark};
}

constexpr auto kStarts = [] {
  std::array<Start, 256> starts = {};
  for (size_t c = 0; c < starts.size(); ++c) starts[c] = Classify(static_cast<char>(c));
  return starts;
}();

Start StartOf(char c) { return kStarts[static_cast<unsigned char>(c)]; }
bool IsSpace(char c) { return StartOf(c).kind == TokenKind::kEnd; }
bool IsDigit(char c) { return c >= '0' && c <= '9'; }
bool IsWordCharacter(char c) { return StartOf(c).kind == TokenKind::kWord || IsDigit(c); }

[[gnu::noinline]] Token NumberAt(std::string_view text, size_t offset) {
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

[[gnu::noinline]] Token WordAt(std::string_view text, size_t offset) {
  size_t end = offset;
  while (end < text.size() && IsWordCharacter(text[end])) ++end;
  const std::string_view word(&text[offset], end - offset);
  if (word == "and") return {TokenKind::kOperator, Op::kAnd, word, offset};
  if (word == "or") return {TokenKind::kOperator, Op::kOr, word, offset};
  if (word == "not") return {TokenKind::kOperator, Op::kNot, word, offset};
  return {TokenKind::kWord, Op::kName, word, offset};
}

// An operator, a mark or a string that its first character does not settle.
[[gnu::noinline]] Token SignAt(std::string_view text, size_t offset) {
  const char c = text[offset];
  const char next = offset + 1 < text.size() ? text[offset + 1] : '\0';
  const auto mark = [&](size_t length, TokenKind kind = TokenKind::kMark) {
    return Token{kind, Op::kNumber, {&text[offset], length}, offset};
  };
  const auto sign = [&](Op op, size_t length) {
    return Token{TokenKind::kOperator, op, {&text[offset], length}, offset};
  };
  switch (c) {
    case '-':
      return next == '>' ? mark(2) : sign(Op::kSubtract, 1);
    case '*':
      return next == '*' ? mark(2) : sign(Op::kMultiply, 1);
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
  if (c == '.' && IsDigit(next)) return NumberAt(text, offset);
  if (c == '=' && next == '=') return sign(Op::kEqual, 2);
  if (c == '!' && next == '=') return sign(Op::kNotEqual, 2);
  const size_t closing_quote = c == '"' ? text.find('"', offset + 1) : text.npos;
  if (closing_quote != text.npos) return mark(closing_quote + 1 - offset, TokenKind::kString);
  return mark(text.substr(offset).starts_with("...") ? 3 : c == '|' && next == '|' ? 2 : 1);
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
  for (; offset < text.size(); ++offset) {
    if (IsSpace(text[offset])) continue;
    const Start start = StartOf(text[offset]);
    if (start.is_whole) return {start.kind, start.op, {&text[offset], 1}, offset};
    if (start.kind == TokenKind::kWord) return WordAt(text, offset);
    return start.kind == TokenKind::kInteger ? NumberAt(text, offset) : SignAt(text, offset);
  }
  return {TokenKind::kEnd, Op::kNumber, {}, offset};
}

std::optional<Op> FunctionNamed(std::string_view name) {
  static const auto kFunctions = [] {
    std::vector<std::pair<std::string_view, Op>> functions;
    for (const OperatorInfo& info : AllOperators()) {
      if (info.is_function()) functions.emplace_back(info.name, info.op);
    }
    for (const OperatorInfo& info : AllOperators()) {
      if (info.kind != nullptr && !info.kind->paddle_name.empty())
        functions.emplace_back(info.kind->paddle_name, info.op);
    }
    functions.insert(functions.end(), {{"Add", Op::kAdd}, {"Mul", Op::kMultiply}});
    return functions;
  }();
  for (const auto& [known, op] : kFunctions) {
    // Most names differ at once, which saves calls of memcmp.
    if (name.size() == known.size() && name.back() == known.back() && name == known) return op;
  }
  return std::nullopt;
}

bool IsReserved(std::string_view word) {
  static constexpr std::array<std::string_view, 35> kKeywords = {
      "False", "None",     "True",  "and",    "as",   "assert", "async",  "await",    "break",
      "class", "continue", "def",   "del",    "elif", "else",   "except", "finally",  "for",
      "from",  "global",   "if",    "import", "in",   "is",     "lambda", "nonlocal", "not",
      "or",    "pass",     "raise", "return", "try",  "while",  "with",   "yield"};
  if (word.size() == 1 || IsDigit(word[1])) return false;
  // Paddle's capitalised functions are told from symbols by the parenthesis that follows.
  return (absl::ascii_islower(word[0]) && FunctionNamed(word)) ||
         std::ranges::binary_search(kKeywords, word);
}

}  // namespace internal

bool IsSymbolName(std::string_view name) {
  return !name.empty() && !internal::IsDigit(name[0]) &&
         std::ranges::all_of(name, [](char c) { return internal::IsWordCharacter(c); }) &&
         !internal::IsReserved(name);
}

}  // namespace dimsat
