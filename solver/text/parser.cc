#include <algorithm>
#include <charconv>
#include <string>
#include <utility>

#include "absl/strings/str_format.h"
#include "text/lexer.h"
#include "text/syntax.h"

namespace dimsat::notation {
namespace {

using internal::Op;
using TokenKind = Token::Kind;

enum Level : uint8_t {
  kNoLevel,
  kOrLevel,
  kAndLevel,
  kNotLevel,
  kCompareLevel,
  kSumLevel,
  kProductLevel,
  kSignLevel
};

Level LevelOf(const Token& token) {
  if (token.kind != TokenKind::kOperator || token.op == Op::kNot) return kNoLevel;
  if (token.op == Op::kOr) return kOrLevel;
  if (token.op == Op::kAnd) return kAndLevel;
  if (token.op >= Op::kEqual) return kCompareLevel;
  return token.op == Op::kAdd || token.op == Op::kSubtract ? kSumLevel : kProductLevel;
}

}  // namespace

Parser::Parser(std::string_view text, size_t offset, Grammar grammar,
               std::vector<Instruction>& code)
    : text_(text),
      grammar_(grammar),
      code_(code),
      end_(offset),
      token_(After({.offset = offset})) {}

void Parser::ParseAll() {
  const size_t start = token_.offset;
  if (grammar_ == Grammar::kShape) {
    Shape();
  } else if (const Type type = Expression(); AtEnd()) {
    if (grammar_ == Grammar::kPredicate) NeedTruth(type, start);
    if (grammar_ == Grammar::kDim && type == Type::kTruth) {
      throw SyntaxError{start, "expected a number, but this is a condition"};
    }
  }
  if (!AtEnd()) Unexpected("an operator or the end");
}

Token Parser::After(const Token& token) const {
  Token next = internal::NextToken(text_, token.offset + token.text.size());
  while (grammar_ == Grammar::kEmbedded && next.text == "#") {
    next = internal::NextToken(text_, std::min(text_.find('\n', next.offset), text_.size()));
  }
  return next;
}

Token Parser::Take() {
  end_ = token_.offset + token_.text.size();
  return std::exchange(token_, After(token_));
}

bool Parser::Accept(std::string_view text) {
  if (!Sees(text)) return false;
  Take();
  return true;
}

void Parser::Expect(std::string_view text, std::string_view what) {
  if (!Accept(text)) Unexpected(what.empty() ? "'" + std::string(text) + "'" : std::string(what));
}

void Parser::RejectMisspelling() const {
  if (token_.kind != TokenKind::kMark) return;
  if (std::optional<std::string> advice = internal::Respelling(text_.substr(token_.offset))) {
    throw SyntaxError{token_.offset, *std::move(advice)};
  }
}

void Parser::Unexpected(std::string_view expected) const {
  RejectMisspelling();
  if (Sees("if")) throw SyntaxError{token_.offset, "write 'select(c, a, b)' for 'a if c else b'"};
  const std::string found = AtEnd() ? "the end" : absl::StrFormat("'%s'", token_.text);
  throw SyntaxError{AtEnd() ? end_ : token_.offset,
                    absl::StrFormat("expected %s, found %s", expected, found)};
}

void Parser::Emit(const Instruction& instruction) {
  if (code_.size() == internal::kMaxInstructions) {
    throw SyntaxError{token_.offset, absl::StrFormat("the expression has more than %d parts",
                                                     internal::kMaxInstructions)};
  }
  code_.push_back(instruction);
}

void Parser::NeedTruth(Type type, size_t offset) const {
  if (type == Type::kTruth || grammar_ == Grammar::kEmbedded) return;
  RejectMisspelling();
  throw SyntaxError{offset, "expected a condition such as 'n > 0', but this is a number"};
}

// As in Python, a condition counts as 1 or 0.
void Parser::MakeNumber(Type type) {
  if (type == Type::kTruth) Emit({.op = Op::kCount});
}

void Parser::Number(int level) { MakeNumber(Climb(level)); }

void Parser::Truth(int level) {
  const size_t start = token_.offset;
  NeedTruth(Climb(level), start);
}

Parser::Type Parser::Expression() { return Climb(kOrLevel); }

Parser::Type Parser::Climb(int lowest) {
  if (++nesting_ > internal::kMaxNesting) {
    throw SyntaxError{token_.offset, absl::StrFormat("the expression nests more than %d deep",
                                                     internal::kMaxNesting)};
  }
  const size_t start = token_.offset;
  Type type = Prefixed(lowest);
  for (Level level = LevelOf(token_); level >= lowest; level = LevelOf(token_)) {
    if (level <= kAndLevel) {
      NeedTruth(type, start);
      type = Type::kTruth;
      const Op op = Take().op;
      Truth(level + 1);
      Emit({.op = op});
      continue;
    }
    MakeNumber(type);
    type = level == kCompareLevel ? Type::kTruth : Type::kNumber;
    if (level == kCompareLevel) {
      Comparisons();
    } else {
      const Op op = Take().op;
      Number(level + 1);
      Emit({.op = op});
    }
  }
  --nesting_;
  return type;
}

// a < b < c is a < b and b < c.
void Parser::Comparisons() {
  for (bool first = true;; first = false) {
    const Op op = Take().op;
    const size_t begin = code_.size();
    Number(kSumLevel);
    const size_t end = code_.size();
    Emit({.op = op});
    if (!first) Emit({.op = Op::kAnd});
    if (LevelOf(token_) != kCompareLevel) return;
    for (size_t i = begin; i < end; ++i) Emit(code_[i]);
  }
}

Parser::Type Parser::Prefixed(int lowest) {
  if (token_.kind != TokenKind::kOperator) return Primary();
  if (token_.op == Op::kNot && lowest <= kNotLevel) {
    Take();
    Truth(kNotLevel);
    Emit({.op = Op::kNot});
    return Type::kTruth;
  }
  if (LevelOf(token_) != kSumLevel) return Primary();
  const Op sign = Take().op;
  Number(kSignLevel);
  if (sign == Op::kSubtract) Emit({.op = Op::kNegate});
  return Type::kNumber;
}

Parser::Type Parser::Primary() {
  if (token_.kind == TokenKind::kWord) return Word();
  if (Accept("(")) {
    const Type type = Expression();
    Expect(")");
    return type;
  }
  if (token_.kind == TokenKind::kDecimal) {
    throw SyntaxError{token_.offset,
                      absl::StrFormat("'%s' is not an integer; a product needs '*', and a "
                                      "fraction '//' or scale32",
                                      token_.text)};
  }
  if (token_.kind != TokenKind::kInteger) Unexpected("a number, a name or '('");
  internal::Int value = 0;
  for (const char digit : token_.text) {
    if (digit != '_') value = value * 10 + (digit - '0');
    if (!internal::InLimit(value)) {
      throw SyntaxError{token_.offset, "the number has more than 120 bits"};
    }
  }
  Take();
  Emit({value});
  return Type::kNumber;
}

Parser::Type Parser::Word() {
  const Token word = Take();
  if (Accept("(")) {
    Call(word);
    Expect(")");
    return Type::kNumber;
  }
  if (word.text == "True" || word.text == "False") {
    Emit({.value = word.text == "True" ? 1 : 0, .op = Op::kBoolean});
    return Type::kTruth;
  }
  if (!IsSymbolName(word.text)) {
    throw SyntaxError{word.offset,
                      absl::StrFormat("'%s' is reserved and cannot name a symbol", word.text)};
  }
  Emit({0, word.text, Op::kName});
  const bool is_condition = grammar_ == Grammar::kRule && (word.text == "p" || word.text == "q");
  return is_condition ? Type::kTruth : Type::kNumber;
}

void Parser::Call(const Token& function) {
  if (function.text == "signed" && grammar_ != Grammar::kEmbedded) {
    if (token_.kind != TokenKind::kWord || !IsSymbolName(token_.text)) Unexpected("a name");
    return Emit({internal::kSignedName, Take().text, Op::kName});
  }
  const std::optional<Op> op = internal::FunctionNamed(function.text);
  if (!op) {
    throw SyntaxError{function.offset,
                      absl::StrFormat("unknown function '%s'; there are min, max, abs, ceildiv, "
                                      "truncdiv, broadcast, select and scale32",
                                      function.text)};
  }
  if (op == Op::kMultiply) {
    PaddleProduct();
  } else if (op == Op::kAdd || op == Op::kMin || op == Op::kMax || op == Op::kBroadcast) {
    Number(kOrLevel);
    while (Accept(",") && !Sees(")")) {
      Number(kOrLevel);
      Emit({.op = *op});
    }
  } else {
    Arguments(*op);
    Emit({.op = *op});
  }
}

void Parser::Arguments(Op op) {
  if (op == Op::kSelect) {
    Truth(kOrLevel);
  } else {
    Number(kOrLevel);
  }
  for (size_t i = 1; i < Arity(op); ++i) {
    Expect(",", "',' and another argument");
    if (op == Op::kScale32 && grammar_ != Grammar::kRule) return Factor();
    Number(kOrLevel);
  }
}

void Parser::Factor() {
  const bool negative = LevelOf(token_) == kSumLevel && Take().op == Op::kSubtract;
  const char* const end = token_.text.data() + token_.text.size();
  double factor = 0;
  const auto [stop, error] = std::from_chars(token_.text.data(), end, factor);
  if (error != std::errc() || stop != end) Unexpected("a factor such as 0.5");
  try {
    const auto fraction = internal::FractionOf(static_cast<float>(negative ? -factor : factor));
    Emit({fraction.numerator});
    Emit({fraction.denominator});
  } catch (const internal::LimitExceeded&) {
    throw SyntaxError{token_.offset, "the factor is too large or too small"};
  }
  Take();
}

// Older Paddle divides by multiplying with `1 / (d)`. Those factors come last, and round once.
void Parser::PaddleProduct() {
  Emit({1});
  bool divides = false;
  do {
    const bool reciprocal = Sees("1") && Peek().text == "/";
    if (reciprocal) {
      Take();
      Take();
      if (!std::exchange(divides, true)) Emit({1});
    }
    const size_t begin = code_.size();
    Number(kOrLevel);
    Emit({.op = Op::kMultiply});
    if (divides && !reciprocal) MoveBeforeDivisor(begin);
  } while (Accept(","));
  if (divides) Emit({.op = Op::kFloorDiv});
}

// The code from `begin` on multiplies the dividend, which lies under the divisor on the stack.
void Parser::MoveBeforeDivisor(size_t begin) {
  size_t divisor = begin;
  for (size_t missing = 1; missing > 0; --missing) missing += Arity(code_[--divisor].op);
  const auto at = [&](size_t index) { return code_.begin() + static_cast<ptrdiff_t>(index); };
  std::rotate(at(divisor), at(begin), code_.end());
}

void Parser::Shape() {
  Expect("[");
  while (!Sees("]")) {
    Number(kOrLevel);
    if (!Accept(",")) break;
  }
  Expect("]", "',' or ']'");
}

}  // namespace dimsat::notation

namespace dimsat::internal {

absl::Status ParseText(std::string_view text, Grammar grammar, std::vector<Instruction>& code) {
  code.clear();
  try {
    notation::Parser(text, 0, grammar, code).ParseAll();
    return absl::OkStatus();
  } catch (const notation::SyntaxError& error) {
    // Everything before an error is ASCII, so bytes are columns.
    return absl::InvalidArgumentError(
        absl::StrFormat("column %d: %s", error.offset + 1, error.cause));
  }
}

}  // namespace dimsat::internal
