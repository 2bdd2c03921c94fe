#include "text/rule_file.h"

#include <algorithm>
#include <charconv>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "text/lexer.h"
#include "text/syntax.h"

namespace dimsat::internal {
namespace {

std::string_view Trimmed(std::string_view text) {
  while (!text.empty() && absl::ascii_isspace(text.front())) text.remove_prefix(1);
  while (!text.empty() && absl::ascii_isspace(text.back())) text.remove_suffix(1);
  return text;
}

// Removes `word` from the start of `text`, if more words follow it.
bool TakeKeyword(std::string_view& text, std::string_view word) {
  if (!text.starts_with(word) || text.size() == word.size() ||
      !absl::ascii_isspace(text[word.size()]))
    return false;
  text = Trimmed(text.substr(word.size()));
  return true;
}

int64_t TakeBound(notation::Parser& parser) {
  const size_t start = parser.token().offset;
  parser.Accept("-");
  parser.Take();
  const std::string_view digits = parser.TextSince(start);
  int64_t bound = 0;
  const auto [stop, error] = std::from_chars(digits.data(), digits.data() + digits.size(), bound);
  if (error == std::errc() && stop == digits.data() + digits.size()) return bound;
  throw notation::SyntaxError{start, "expected an integer of 64 bits"};
}

absl::StatusOr<RuleLine> ParseFunction(std::string_view text) try {
  std::vector<Instruction> unused;
  notation::Parser parser(text, 0, Grammar::kDim, unused);
  const auto take_name = [&] {
    if (parser.token().kind != Token::Kind::kWord) parser.Unexpected("a name");
    return std::string(parser.Take().text);
  };
  UserFunction function;
  if (parser.token().kind != Token::Kind::kWord) {
    function.range.min = TakeBound(parser);
    parser.Expect("<=");
  }
  function.name = take_name();
  parser.Expect("(");
  for (take_name(); parser.Accept(","); take_name()) ++function.arity;
  parser.Expect(")");
  if (!function.range.min && parser.Accept(">=")) {
    function.range.min = TakeBound(parser);
  } else if (parser.Accept("<=")) {
    function.range.max = TakeBound(parser);
  }
  if (!parser.AtEnd()) parser.Unexpected("the end");
  return function;
} catch (const notation::SyntaxError& error) {
  return absl::InvalidArgumentError(error.cause +
                                    "; write 'function [MIN <=] NAME(i, ...) [<= MAX]'");
}

// Where the `if` that has no `else` is, outside parentheses; else the end.
size_t GuardAt(std::string_view text) {
  std::vector<size_t> unmatched;
  int depth = 0;
  for (Token token = NextToken(text, 0); token.kind != Token::Kind::kEnd;
       token = NextToken(text, token.offset + token.text.size())) {
    depth += token.text == "(" ? 1 : token.text == ")" ? -1 : 0;
    if (depth == 0 && token.text == "if") unmatched.push_back(token.offset);
    if (depth == 0 && token.text == "else" && !unmatched.empty()) unmatched.pop_back();
  }
  return unmatched.empty() ? text.size() : unmatched[0];
}

}  // namespace

absl::StatusOr<RuleLine> ParseRuleLine(std::string_view line) {
  line = Trimmed(line.substr(0, line.find('#')));
  if (line.empty()) return RuleLine();
  const size_t arrow = line.find("->");
  if (arrow == line.npos && TakeKeyword(line, "function")) return ParseFunction(line);
  if (arrow == line.npos && TakeKeyword(line, "version")) {
    if (line == "1") return RuleLine();
    return absl::InvalidArgumentError("this release reads only version 1");
  }
  const size_t colon = line.find(':');
  if (arrow == line.npos || colon > arrow) {
    return absl::InvalidArgumentError(
        "expected '[trust] NAME: LEFT -> RIGHT [if GUARD]' or 'function NAME(i, ...)'");
  }
  std::string_view name = Trimmed(line.substr(0, colon));
  const bool trusted = TakeKeyword(name, "trust");
  const std::string_view rest = line.substr(arrow + 2);
  const size_t guard = GuardAt(rest);
  return UserRule{
      std::string(name), std::string(Trimmed(line.substr(colon + 1, arrow - colon - 1))),
      std::string(Trimmed(rest.substr(0, guard))),
      guard == rest.size() ? "True" : std::string(Trimmed(rest.substr(guard + 2))), trusted};
}

std::string LineOf(const UserFunction& function) {
  std::string line = "function ";
  if (function.range.min) absl::StrAppendFormat(&line, "%d <= ", *function.range.min);
  line += function.name + "(i";
  for (size_t i = 1; i < function.arity; ++i) absl::StrAppendFormat(&line, ", i%d", i);
  line += ")";
  if (function.range.max) absl::StrAppendFormat(&line, " <= %d", *function.range.max);
  return line;
}

std::string LineOf(const UserRule& rule) {
  std::string line = absl::StrFormat("%s%s: %s -> %s if %s", rule.trusted ? "trust " : "",
                                     rule.name, rule.left, rule.right, rule.guard);
  std::ranges::replace_if(line, [](char c) { return absl::ascii_isspace(c); }, ' ');
  return line;
}

absl::Status ForEachLine(std::string_view text,
                         absl::FunctionRef<absl::Status(std::string_view)> read) {
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  for (size_t number = 1; !text.empty(); ++number) {
    const size_t end = std::min(text.find('\n'), text.size());
    if (const absl::Status status = read(Trimmed(text.substr(0, end))); !status.ok()) {
      return {status.code(), absl::StrFormat("line %d: %s", number, status.message())};
    }
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return absl::OkStatus();
}

}  // namespace dimsat::internal
