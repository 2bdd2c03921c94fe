#include <algorithm>
#include <charconv>
#include <string>
#include <utility>

#include "absl/strings/str_format.h"
#include "text/lexer.h"
#include "text/syntax.h"

namespace dimsat::internal {
namespace {

enum class Type : uint8_t { kNumber, kTruth };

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

// Precedence climbing. Throws SyntaxError.
class Parser {
 public:
  Parser(std::string_view text, Grammar grammar, std::vector<Instruction>& code)
      : text_(text), grammar_(grammar), code_(code), token_(NextToken(text, 0)) {}

  void ParseAll() {
    const size_t start = token_.offset;
    if (grammar_ == Grammar::kShape) {
      Shape();
    } else if (const Type type = Expression(kOrLevel); token_.kind == TokenKind::kEnd) {
      if (grammar_ == Grammar::kPredicate) NeedTruth(type, start);
      if (grammar_ == Grammar::kDim && type == Type::kTruth) {
        throw SyntaxError{start, "expected a number, but this is a condition"};
      }
    }
    if (token_.kind != TokenKind::kEnd) Unexpected("an operator or the end");
  }

 private:
  Token Take() {
    return std::exchange(token_, NextToken(text_, token_.offset + token_.text.size()));
  }

  bool Accept(TokenKind kind) {
    if (token_.kind != kind) return false;
    Take();
    return true;
  }

  void Expect(TokenKind kind, std::string_view what) {
    if (!Accept(kind)) Unexpected(what);
  }

  [[noreturn]] void Unexpected(std::string_view expected) const {
    if (token_.kind == TokenKind::kSlash) {
      throw SyntaxError{token_.offset,
                        "'/' does not say how to round; write 'a // b' or 'ceildiv(a, b)'"};
    }
    if (token_.text == "if")
      throw SyntaxError{token_.offset, "write 'select(c, a, b)' for 'a if c else b'"};
    const std::string found =
        token_.kind == TokenKind::kEnd ? "the end" : absl::StrFormat("'%s'", token_.text);
    throw SyntaxError{token_.offset, absl::StrFormat("expected %s, found %s", expected, found)};
  }

  void Emit(Op op, Int value = 0, std::string_view name = {}) {
    if (code_.size() == kMaxInstructions) {
      throw SyntaxError{token_.offset,
                        absl::StrFormat("the expression has more than %d parts", kMaxInstructions)};
    }
    code_.push_back({value, name, op});
  }

  static void NeedTruth(Type type, size_t offset) {
    if (type != Type::kTruth) {
      throw SyntaxError{offset, "expected a condition such as 'n > 0', but this is a number"};
    }
  }

  // As in Python, a condition counts as 1 or 0.
  void MakeNumber(Type type) {
    if (type == Type::kTruth) Emit(Op::kCount);
  }

  void Number(int level) { MakeNumber(Expression(level)); }

  void Truth(int level) {
    const size_t start = token_.offset;
    NeedTruth(Expression(level), start);
  }

  Type Expression(int lowest) {
    if (++nesting_ > kMaxNesting) {
      throw SyntaxError{token_.offset,
                        absl::StrFormat("the expression nests more than %d deep", kMaxNesting)};
    }
    const size_t start = token_.offset;
    Type type = Prefixed(lowest);
    for (Level level = LevelOf(token_); level >= lowest; level = LevelOf(token_)) {
      if (level <= kAndLevel) {
        NeedTruth(type, start);
        const Op op = Take().op;
        Truth(level + 1);
        Emit(op);
        continue;
      }
      MakeNumber(type);
      type = level == kCompareLevel ? Type::kTruth : Type::kNumber;
      if (level == kCompareLevel) {
        Comparisons();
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
  void Comparisons() {
    for (bool first = true;; first = false) {
      const Op op = Take().op;
      const size_t begin = code_.size();
      Number(kSumLevel);
      const size_t end = code_.size();
      Emit(op);
      if (!first) Emit(Op::kAnd);
      if (LevelOf(token_) != kCompareLevel) return;
      for (size_t i = begin; i < end; ++i) Emit(code_[i].op, code_[i].value, code_[i].name);
    }
  }

  Type Prefixed(int lowest) {
    if (token_.kind != TokenKind::kOperator) return Primary();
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

  Type Primary() {
    if (Accept(TokenKind::kOpen)) {
      const Type type = Expression(kOrLevel);
      Expect(TokenKind::kClose, "')'");
      return type;
    }
    if (token_.kind == TokenKind::kWord) return Word();
    if (token_.kind == TokenKind::kDecimal) {
      throw SyntaxError{token_.offset,
                        absl::StrFormat("'%s' is not an integer; a product needs '*', and a "
                                        "fraction '//' or scale32",
                                        token_.text)};
    }
    if (token_.kind != TokenKind::kInteger) Unexpected("a number, a name or '('");
    Int value = 0;
    for (const char digit : token_.text) {
      if (digit != '_') value = value * 10 + (digit - '0');
      if (!InLimit(value)) throw SyntaxError{token_.offset, "the number has more than 120 bits"};
    }
    Take();
    Emit(Op::kNumber, value);
    return Type::kNumber;
  }

  Type Word() {
    const Token word = Take();
    if (Accept(TokenKind::kOpen)) {
      Call(word);
      return Type::kNumber;
    }
    if (word.text == "True" || word.text == "False") {
      Emit(Op::kBoolean, word.text == "True" ? 1 : 0);
      return Type::kTruth;
    }
    if (!IsSymbolName(word.text)) {
      throw SyntaxError{word.offset,
                        absl::StrFormat("'%s' is reserved and cannot name a symbol", word.text)};
    }
    Emit(Op::kName, 0, word.text);
    const bool is_condition = grammar_ == Grammar::kRule && (word.text == "p" || word.text == "q");
    return is_condition ? Type::kTruth : Type::kNumber;
  }

  void SignedName() {
    if (token_.kind != TokenKind::kWord || !IsSymbolName(token_.text)) Unexpected("a name");
    Emit(Op::kName, kSignedName, Take().text);
    Expect(TokenKind::kClose, "')'");
  }

  void Call(const Token& function) {
    if (function.text == "signed") return SignedName();
    const std::optional<Op> op = FunctionNamed(function.text);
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
      while (Accept(TokenKind::kComma) && token_.kind != TokenKind::kClose) {
        Number(kOrLevel);
        Emit(*op);
      }
    } else {
      Arguments(*op);
      Emit(*op);
    }
    Expect(TokenKind::kClose, "')'");
  }

  void Arguments(Op op) {
    if (op == Op::kSelect) {
      Truth(kOrLevel);
    } else {
      Number(kOrLevel);
    }
    for (size_t i = 1; i < Arity(op); ++i) {
      Expect(TokenKind::kComma, "',' and another argument");
      if (op == Op::kScale32 && grammar_ != Grammar::kRule) return Factor();
      Number(kOrLevel);
    }
  }

  void Factor() {
    const bool negative = LevelOf(token_) == kSumLevel && Take().op == Op::kSubtract;
    const char* const end = token_.text.data() + token_.text.size();
    double factor = 0;
    const auto [stop, error] = std::from_chars(token_.text.data(), end, factor);
    if (error != std::errc() || stop != end) Unexpected("a factor such as 0.5");
    try {
      const Fraction fraction = FractionOf(static_cast<float>(negative ? -factor : factor));
      Emit(Op::kNumber, fraction.numerator);
      Emit(Op::kNumber, fraction.denominator);
    } catch (const LimitExceeded&) {
      throw SyntaxError{token_.offset, "the factor is too large or too small"};
    }
    Take();
  }

  // Older Paddle divides by multiplying with `1 / (d)`. Those factors come last, and round once.
  void PaddleProduct() {
    Emit(Op::kNumber, 1);
    bool divides = false;
    do {
      const bool reciprocal =
          token_.text == "1" && NextToken(text_, token_.offset + 1).kind == TokenKind::kSlash;
      if (reciprocal) {
        Take();
        Take();
        if (!std::exchange(divides, true)) Emit(Op::kNumber, 1);
      }
      const size_t begin = code_.size();
      Number(kOrLevel);
      Emit(Op::kMultiply);
      if (divides && !reciprocal) MoveBeforeDivisor(begin);
    } while (Accept(TokenKind::kComma));
    if (divides) Emit(Op::kFloorDiv);
  }

  // The code from `begin` on multiplies the dividend, which lies under the divisor on the stack.
  void MoveBeforeDivisor(size_t begin) {
    size_t divisor = begin;
    for (size_t missing = 1; missing > 0; --missing) missing += Arity(code_[--divisor].op);
    const auto at = [&](size_t index) { return code_.begin() + static_cast<ptrdiff_t>(index); };
    std::rotate(at(divisor), at(begin), code_.end());
  }

  void Shape() {
    Expect(TokenKind::kOpenBracket, "'['");
    while (token_.kind != TokenKind::kCloseBracket) {
      Number(kOrLevel);
      if (!Accept(TokenKind::kComma)) break;
    }
    Expect(TokenKind::kCloseBracket, "',' or ']'");
  }

  std::string_view text_;
  Grammar grammar_;
  std::vector<Instruction>& code_;
  Token token_;
  int nesting_ = 0;
};

}  // namespace

absl::Status ParseText(std::string_view text, Grammar grammar, std::vector<Instruction>& code) {
  code.clear();
  try {
    Parser(text, grammar, code).ParseAll();
    return absl::OkStatus();
  } catch (const SyntaxError& error) {
    // Everything before an error is ASCII, so bytes are columns.
    return absl::InvalidArgumentError(
        absl::StrFormat("column %d: %s", error.offset + 1, error.cause));
  }
}

}  // namespace dimsat::internal
