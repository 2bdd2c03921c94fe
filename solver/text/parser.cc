#include <algorithm>
#include <charconv>
#include <new>
#include <string>
#include <utility>

#include "absl/strings/str_format.h"
#include "dimsat/solver.h"
#include "text/lexer.h"
#include "text/syntax.h"

namespace dimsat::notation {
namespace {

using internal::Op;
using TokenKind = Token::Kind;

enum Level : uint8_t {
  kNoLevel,
  kIfLevel,
  kOrLevel,
  kAndLevel,
  kNotLevel,
  kCompareLevel,
  kShiftLevel,
  kSumLevel,
  kProductLevel,
  kSignLevel
};

Level LevelOfOperator(Op op) {
  if (op == Op::kAdd || op == Op::kSubtract) return kSumLevel;
  if (op < Op::kEqual) return kProductLevel;
  if (op < Op::kNot) return kCompareLevel;
  return op == Op::kNot ? kNoLevel : op == Op::kAnd ? kAndLevel : kOrLevel;
}

[[gnu::always_inline]] inline Level LevelOf(const Token& token) {
  if (token.kind == TokenKind::kOperator) return LevelOfOperator(token.op);
  if (token.text.size() != 2) return kNoLevel;
  if (token.text == "if") return kIfLevel;
  return token.text == "<<" || token.text == ">>" ? kShiftLevel : kNoLevel;
}

// Out of line, which keeps the parser's frames small.
template <typename... Arguments>
[[noreturn, gnu::noinline, gnu::cold]] void Refuse(size_t offset,
                                                   const absl::FormatSpec<Arguments...>& cause,
                                                   const Arguments&... arguments) {
  throw SyntaxError{offset, absl::StrFormat(cause, arguments...)};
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

void Parser::SkipTo(size_t offset) {
  end_ = offset;
  // Made in place: copying a token whose fields were just written stalls the processor.
  ::new (&token_) Token(grammar_ == Grammar::kEmbedded ? After({.offset = offset})
                                                       : internal::NextToken(text_, offset));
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
  const std::string found = AtEnd() ? "the end" : absl::StrFormat("'%s'", token_.text);
  throw SyntaxError{AtEnd() ? end_ : token_.offset,
                    absl::StrFormat("expected %s, found %s", expected, found)};
}

void Parser::Emit(Op op, internal::Int value, std::string_view name) {
  if (code_.size() == internal::kMaxInstructions)
    Refuse(token_.offset, "the expression has more than %d parts", internal::kMaxInstructions);
  code_.push_back({value, name, op});
}

void Parser::NeedTruth(Type type, size_t offset) const {
  if (type == Type::kTruth || grammar_ == Grammar::kEmbedded) return;
  RejectMisspelling();
  Refuse(offset, "expected a condition such as 'n > 0', but this is a number");
}

// As in Python, a condition counts as 1 or 0.
void Parser::MakeNumber(Type type) {
  if (type == Type::kTruth) Emit(Op::kCount);
}

void Parser::Number(int level) { MakeNumber(Climb(level)); }

void Parser::Truth(int level) {
  const size_t start = token_.offset;
  NeedTruth(Climb(level), start);
}

Parser::Type Parser::Expression() { return Climb(kIfLevel); }

Parser::Type Parser::Climb(int lowest) {
  if (++nesting_ > internal::kMaxNesting) {
    Refuse(token_.offset, "the expression nests more than %d deep", internal::kMaxNesting);
  }
  const size_t start = token_.offset;
  const size_t begin = code_.size();
  Type type = Prefixed(lowest);
  for (Level level = LevelOf(token_); level >= lowest; level = LevelOf(token_)) {
    if (level == kIfLevel) {
      type = Conditional(begin, type, kOrLevel);
      continue;
    }
    if (level <= kAndLevel) {
      NeedTruth(type, start);
      type = Type::kTruth;
      const Op op = Take().op;
      Truth(level + 1);
      Emit(op);
      continue;
    }
    MakeNumber(type);
    type = level == kCompareLevel ? Type::kTruth : Type::kNumber;
    if (level == kCompareLevel) {
      Comparisons();
    } else if (level == kShiftLevel) {
      Shift(kSumLevel);
    } else {
      const Op op = Take().op;
      Number(level + 1);
      Emit(op);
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
    Number(kShiftLevel);
    const size_t end = code_.size();
    Emit(op);
    if (!first) Emit(Op::kAnd);
    if (LevelOf(token_) != kCompareLevel) return;
    Repeat(begin, end);
  }
}

void Parser::Repeat(size_t begin, size_t end) {
  for (size_t i = begin; i < end; ++i) Emit(code_[i]);
}

// Puts the code from `moved` on before that from `begin` on.
void Parser::MoveToFront(size_t begin, size_t moved) {
  const auto at = [&](size_t index) { return code_.begin() + static_cast<ptrdiff_t>(index); };
  std::rotate(at(begin), at(moved), code_.end());
  has_moved_code_ = true;
}

[[gnu::always_inline]] inline Parser::Type Parser::Prefixed(int lowest) {
  if (token_.kind != TokenKind::kOperator) {
    const size_t begin = code_.size();
    const Type type = Primary();
    if (!Sees("**")) return type;
    MakeNumber(type);
    Power(begin, kSignLevel);
    return Type::kNumber;
  }
  if (token_.op == Op::kNot && lowest <= kNotLevel) {
    Take();
    Truth(kNotLevel);
    Emit(Op::kNot);
    return Type::kTruth;
  }
  if (LevelOf(token_) != kSumLevel) return Primary();
  const Op sign = Take().op;
  Number(kSignLevel);
  if (sign == Op::kSubtract) Emit(Op::kNegate);
  return Type::kNumber;
}

Parser::Type Parser::Primary() {
  if (token_.kind == TokenKind::kWord) return SeesCall() ? Grouped() : Word();
  return Sees("(") ? Grouped() : Integer();
}

bool Parser::SeesCall() const {
  const size_t after = token_.offset + token_.text.size();
  return after < text_.size() && text_[after] == '(';
}

Parser::Type Parser::Grouped() {
  if (!Accept("(")) return Word();
  const Type type = Expression();
  if (!Accept(")")) Unexpected("')'");
  return type;
}

Parser::Type Parser::Integer() {
  if (token_.kind == TokenKind::kDecimal) {
    Refuse(token_.offset,
           "'%s' is not an integer; a product needs '*', and a fraction '//' or scale32",
           token_.text);
  }
  if (token_.kind != TokenKind::kInteger) Unexpected("a number, a name or '('");
  internal::Int value = 0;
  for (const char digit : token_.text) {
    if (digit != '_') value = value * 10 + (digit - '0');
    if (value >= internal::kIntLimit) Refuse(token_.offset, "the number has more than 120 bits");
  }
  Take();
  Emit(Op::kNumber, value);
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
    Emit(Op::kBoolean, word.text == "True" ? 1 : 0);
    return Type::kTruth;
  }
  if (internal::IsReserved(word.text))
    Refuse(word.offset, "'%s' is reserved and cannot name a symbol", word.text);
  if (ArityOf(word.text)) Refuse(word.offset, "'%s' is a function, and needs arguments", word.text);
  Emit(Op::kName, 0, word.text);
  const bool is_condition = grammar_ == Grammar::kRule && (word.text == "p" || word.text == "q");
  return is_condition ? Type::kTruth : Type::kNumber;
}

void Parser::Call(const Token& function) {
  if (function.text == "signed" && grammar_ != Grammar::kEmbedded) {
    if (token_.kind != TokenKind::kWord || !IsSymbolName(token_.text)) Unexpected("a name");
    if (ArityOf(token_.text)) Unexpected("the name of a symbol");
    return Emit(Op::kName, internal::kSignedName, Take().text);
  }
  const std::optional<Op> op = internal::FunctionNamed(function.text);
  if (!op) return CallOfUser(function);
  const internal::KindInfo* kind = internal::InfoOf(*op).kind;
  if (op == Op::kMultiply) {
    PaddleProduct();
  } else if (op == Op::kAdd || (kind != nullptr && kind->arity == internal::kAnyArity)) {
    Number(kIfLevel);
    while (Accept(",") && !Sees(")")) {
      Number(kIfLevel);
      Emit(*op);
    }
  } else {
    Arguments(*op);
    Emit(*op);
  }
}

void Parser::CallOfUser(const Token& function) {
  const std::optional<size_t> arity = ArityOf(function.text);
  if (!arity) {
    std::string known;
    for (const internal::OperatorInfo& info : internal::AllOperators()) {
      if (info.is_function()) known.append(known.empty() ? "" : ", ").append(info.name);
    }
    throw SyntaxError{function.offset,
                      absl::StrFormat("unknown function '%s'; there are %s", function.text, known)};
  }
  for (size_t i = 0; i < *arity; ++i) {
    if (i > 0) Expect(",", "',' and another argument");
    Number(kIfLevel);
  }
  Emit(Op::kCall, *arity, function.text);
}

void Parser::Arguments(Op op) {
  const internal::OperatorInfo& info = internal::InfoOf(op);
  const bool has_factor =
      info.kind != nullptr && info.kind->has_factor && grammar_ != Grammar::kRule;
  if (info.conditions > 0) {
    Truth(kIfLevel);
  } else {
    Number(kIfLevel);
  }
  for (size_t i = 1; i < Arity(op); ++i) {
    Expect(",", "',' and another argument");
    if (has_factor && i + 2 == info.arity) return Factor();
    Number(kIfLevel);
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
    Emit(Op::kNumber, fraction.numerator);
    Emit(Op::kNumber, fraction.denominator);
  } catch (const internal::LimitExceeded&) {
    throw SyntaxError{token_.offset, "the factor is too large or too small"};
  }
  Take();
}

// Older Paddle divides by multiplying with `1 / (d)`. Those factors come last, and round once.
void Parser::PaddleProduct() {
  Emit(Op::kNumber, 1);
  bool divides = false;
  do {
    const bool reciprocal = Sees("1") && Peek().text == "/";
    if (reciprocal) {
      Take();
      Take();
      if (!std::exchange(divides, true)) Emit(Op::kNumber, 1);
    }
    const size_t begin = code_.size();
    Number(kIfLevel);
    Emit(Op::kMultiply);
    if (divides && !reciprocal) MoveBeforeDivisor(begin);
  } while (Accept(","));
  if (divides) Emit(Op::kFloorDiv);
}

// The code from `begin` on multiplies the dividend, which lies under the divisor on the stack.
void Parser::MoveBeforeDivisor(size_t begin) {
  size_t divisor = begin;
  for (size_t missing = 1; missing > 0; --missing)
    missing += internal::OperandCount(code_[--divisor]);
  MoveToFront(divisor, begin);
}

void Parser::Shape() {
  Expect("[");
  while (!Sees("]")) {
    Number(kIfLevel);
    if (!Accept(",")) break;
  }
  Expect("]", "',' or ']'");
}

}  // namespace dimsat::notation

namespace dimsat::internal {

std::optional<size_t> SolverParser::ArityOf(std::string_view name) const {
  const std::optional<Int> index = terms_ != nullptr ? terms_->FindFunction(name) : std::nullopt;
  return index ? std::optional(terms_->function(*index).arity) : std::nullopt;
}

absl::Status SolverParser::Run() {
  try {
    ParseAll();
    return absl::OkStatus();
  } catch (const notation::SyntaxError& error) {
    // Everything before an error is ASCII, so bytes are columns.
    return absl::InvalidArgumentError(
        absl::StrFormat("column %d: %s", error.offset + 1, error.cause));
  }
}

absl::Status ParseText(std::string_view text, Grammar grammar, std::vector<Instruction>& code,
                       const TermStore* terms) {
  code.clear();
  return SolverParser(text, grammar, code, terms).Run();
}

}  // namespace dimsat::internal
