#include "signature/scanner.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"

namespace dimsat::internal {
namespace {

using Kind = Expression::Kind;

constexpr int kMaxExpressionDepth = 64;
constexpr int kMaxOperators = 1000;

// Binary operators, from the loosest to the tightest. Longer spellings come first.
constexpr std::array<std::array<std::string_view, 6>, 5> kLevels = {{
    {"or"},
    {"and"},
    {"==", "!=", "<=", ">=", "<", ">"},
    {"+", "-"},
    {"*", "//", "%"},
}};
constexpr size_t kComparisonLevel = 2;

struct Arity {
  std::string_view function;
  size_t least;
  size_t most;
};

constexpr std::array<Arity, 11> kFunctions = {{
    {"min", 2, 64},
    {"max", 2, 64},
    {"broadcast", 2, 64},
    {"abs", 1, 1},
    {"ceildiv", 2, 2},
    {"truncdiv", 2, 2},
    {"select", 3, 3},
    {"numel", 1, 1},
    {"rank", 1, 1},
    {"has", 1, 1},
    {"opset", 0, 0},
}};

bool IsWordCharacter(char c) {
  return absl::ascii_isalnum(static_cast<unsigned char>(c)) || c == '_';
}

}  // namespace

void Scanner::Fail(size_t position, std::string_view cause) {
  const std::string_view before = text_.substr(0, position);
  if (status_.ok()) {
    status_ = absl::InvalidArgumentError(absl::StrFormat(
        "line %d, column %d: %s", std::count(before.begin(), before.end(), '\n') + 1,
        before.size() - before.rfind('\n'), cause));
  }
  next_ = end_;
}

void Scanner::Restrict(size_t begin, size_t end) {
  next_ = status_.ok() ? begin : end;
  end_ = end;
  calls_ = 0;
}

size_t Scanner::Position() {
  while (next_ < end_) {
    if (text_[next_] == '#') {
      next_ = std::min(text_.find('\n', next_), end_);
    } else if (absl::ascii_isspace(static_cast<unsigned char>(text_[next_]))) {
      ++next_;
    } else {
      break;
    }
  }
  return next_;
}

std::string_view Scanner::TextSince(size_t position) const {
  return text_.substr(position, std::max(last_end_, position) - position);
}

bool Scanner::Sees(std::string_view token) {
  const size_t start = Position();
  const std::string_view rest = text_.substr(start, end_ - start);
  if (token.empty() || !rest.starts_with(token)) return false;
  if (rest.size() == token.size()) return true;
  const char after = rest[token.size()];
  if (token == "-") return after != '>';
  if (token == "=") return after != '=';
  return !IsWordCharacter(token.back()) || !IsWordCharacter(after);
}

bool Scanner::SeesDigit() {
  return !AtEnd() && absl::ascii_isdigit(static_cast<unsigned char>(text_[next_]));
}

bool Scanner::Accept(std::string_view token) {
  if (!Sees(token)) return false;
  last_end_ = next_ += token.size();
  return true;
}

void Scanner::Expect(std::string_view token) {
  if (Accept(token)) return;
  if (Sees("/")) Fail("write `//` for floor division, or ceildiv(a, b)");
  if (Sees("&&") || Sees("||")) Fail("write `and` and `or`");
  if (Sees("=")) Fail("write `==` to compare");
  Fail(AtEnd() ? last_end_ : Position(), absl::StrFormat("expected `%s`", token));
}

std::string Scanner::Word(std::string_view extra) {
  const size_t start = Position();
  while (next_ < end_ &&
         (IsWordCharacter(text_[next_]) || extra.find(text_[next_]) < extra.size())) {
    last_end_ = ++next_;
  }
  return std::string(text_.substr(start, next_ - start));
}

int64_t Scanner::Number() {
  const size_t start = Position();
  const std::string digits = Word();
  int64_t number = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
  if (error != std::errc() || *end != '\0') Fail(start, "expected an integer of at most 63 bits");
  return number;
}

std::vector<Scanner::Use> Scanner::TakeUses() { return std::exchange(uses_, {}); }

void Scanner::MarkAsList(const Expression& list) {
  if (list.kind == Kind::kName) {
    uses_.back().as_list = true;
  } else if (list.kind != Kind::kAttribute && list.kind != Kind::kOperand) {
    Fail("expected the name of several axes, `@attribute` or `$operand` before this");
  }
}

Expression Scanner::Call(std::string_view name, std::vector<Expression> arguments) {
  if (++calls_ > kMaxOperators) Fail("the signature is too long");
  return {Kind::kCall, 0, std::string(name), std::move(arguments)};
}

Expression Scanner::ParseExpression() {
  if (++depth_ > kMaxExpressionDepth) Fail("the expression is nested too deeply");
  Expression expression = status_.ok() ? ParseLevel(0) : Expression();
  --depth_;
  return expression;
}

Expression Scanner::ParseLevel(size_t level) {
  if (level == kLevels.size()) return ParseUnary();
  if (level == kComparisonLevel && Accept("not")) {
    Expression negation = Call("not", {});
    negation.arguments.push_back(ParseLevel(level));
    return negation;
  }
  Expression left = ParseLevel(level + 1);
  // A chain of comparisons is one call, with operands and operators in turn.
  bool chained = false;
  while (true) {
    const auto token = std::find_if(kLevels[level].begin(), kLevels[level].end(),
                                    [&](std::string_view t) { return Accept(t); });
    if (token == kLevels[level].end()) return left;
    if (!chained) {
      Expression call = Call(level == kComparisonLevel ? "compare" : *token, {});
      call.arguments.push_back(std::move(left));
      left = std::move(call);
    }
    chained = level == kComparisonLevel;
    if (chained) left.arguments.push_back(Call(*token, {}));
    left.arguments.push_back(ParseLevel(level + 1));
  }
}

Expression Scanner::ParseUnary() {
  if (!Accept("-")) return ParsePostfix();
  Expression negation = Call("-", {{Kind::kNumber}});
  negation.arguments.push_back(ParseUnary());
  return negation;
}

Expression Scanner::ParsePostfix() {
  Expression primary = ParsePrimary();
  if (!Sees("[")) return primary;
  MarkAsList(primary);
  Accept("[");
  Expression index = ParseExpression();
  Expect("]");
  return Call("[]", {std::move(primary), std::move(index)});
}

Expression Scanner::ParseCall(std::string name, size_t position) {
  const auto arity = std::find_if(kFunctions.begin(), kFunctions.end(),
                                  [&](const Arity& a) { return a.function == name; });
  if (arity == kFunctions.end()) {
    Fail(position, absl::StrFormat("there is no function `%s`", name));
    return {};
  }
  std::vector<Expression> arguments;
  if (!Sees(")")) {
    do {
      arguments.push_back(ParseExpression());
    } while (Accept(","));
  }
  if (arguments.size() < arity->least || arguments.size() > arity->most) {
    Fail(position, absl::StrFormat("`%s` does not take %d arguments", name, arguments.size()));
  } else if (name == "numel" || name == "rank") {
    MarkAsList(arguments[0]);
  }
  Expect(")");
  return Call(name, std::move(arguments));
}

Expression Scanner::ParsePrimary() {
  const size_t start = Position();
  Expression result;
  if (Accept("(")) {
    result = ParseExpression();
    Expect(")");
  } else if (Accept("\"")) {
    const size_t close = std::min(text_.find('"', next_), end_);
    result = {Kind::kString, 0, std::string(text_.substr(next_, close - next_))};
    next_ = close;
    Expect("\"");
  } else if (Sees("@") || Sees("$")) {
    if (Accept("@")) {
      result = {Kind::kAttribute, 0, Word()};
      if (result.text.empty()) Fail("expected the name of an attribute");
    } else {
      Accept("$");
      result = {Kind::kOperand, std::min<int64_t>(Number(), kMaxOperands)};
    }
    if (Accept("(")) {
      result.arguments.push_back(ParseExpression());
      Expect(")");
    }
  } else if (SeesDigit()) {
    result = {Kind::kNumber, Number()};
  } else if (std::string name = Word(); name.empty()) {
    Fail("expected an expression");
  } else if (Accept("(")) {
    result = ParseCall(std::move(name), start);
  } else if (name != "_") {
    uses_.push_back({name, start});
    result = {Kind::kName, 0, std::move(name)};
  }
  return result;
}

}  // namespace dimsat::internal
