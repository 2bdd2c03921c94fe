// The grammar of expressions, for notations that embed it, as op signatures do. A notation derives
// from Parser, reads its own marks between expressions, and adds operands by overriding Primary.
//
// It is shared by dimsat's own libraries, and may change from one release to the next.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "dimsat/expr.h"

namespace dimsat::notation {

using dimsat::Operator;

// Not for kCall, whose instruction has it.
size_t Arity(Operator op);
// The operators from numbers to a number, and from two numbers to a condition.
Dim Calculate(Operator op, std::span<const Dim> operands);
Predicate Compare(Operator op, const Dim& a, const Dim& b);

// One step of postfix code.
struct Instruction {
  __extension__ __int128 value = 0;  // Of kNumber, kBoolean and kName; the arity of a kCall.
  std::string_view name;             // Of kName and kCall. Points into the text.
  Operator op = Operator::kNumber;
};

struct Token {
  enum class Kind : uint8_t {
    kEnd,
    kInteger,
    kDecimal,
    kWord,
    kString,  // With its quotes.
    kOperator,
    kMark,  // `->`, `...`, `**`, `<<`, `>>`, `||`, or any other character.
  };

  Kind kind = Kind::kEnd;
  Operator op = Operator::kNumber;  // Of kOperator.
  std::string_view text;
  size_t offset = 0;
};

struct SyntaxError {
  size_t offset;
  std::string cause;
};

enum class Grammar : uint8_t {
  kDim,
  kPredicate,
  kEither,
  kShape,     // A bracketed list of dims: the code leaves one value for each.
  kRule,      // Either; p and q are predicates, and scale32 takes its factor as two integers.
  kEmbedded,  // Either; a number may stand for a condition, and `#` starts a comment.
};

// Precedence climbing into type-checked postfix code. Its methods throw SyntaxError.
class Parser {
 public:
  // Reads `text` from `offset` on, and appends to `code`.
  Parser(std::string_view text, size_t offset, Grammar grammar, std::vector<Instruction>& code);
  virtual ~Parser() = default;

  // All of the text, as the grammar says.
  void ParseAll();

  // The next token, and the one after it.
  const Token& token() const { return token_; }
  Token Peek() const { return After(token_); }
  Token Take() {
    const Token taken = token_;
    SkipTo(taken.offset + taken.text.size());
    return taken;
  }
  bool AtEnd() const { return token_.kind == Token::Kind::kEnd; }
  bool Sees(std::string_view text) const { return token_.text == text; }
  bool Accept(std::string_view text) {
    if (!Sees(text)) return false;
    Take();
    return true;
  }
  // `what` describes what may come here, if more than `text` may.
  void Expect(std::string_view text, std::string_view what = "");
  [[noreturn]] void Unexpected(std::string_view expected) const;
  // From `offset` to the end of the last token taken.
  std::string_view TextSince(size_t offset) const { return text_.substr(offset, end_ - offset); }
  // Whether some code is no longer in the order of its text, as that of `a if c else b` is not.
  bool has_moved_code() const { return has_moved_code_; }

 protected:
  enum class Type : uint8_t { kNumber, kTruth };

  Type Expression();
  // A number, a name, a call, or an expression in parentheses.
  virtual Type Primary();
  // The last two of those.
  virtual Type Grouped();
  // Of the user's function called `name`, if there is one.
  virtual std::optional<size_t> ArityOf(std::string_view /*name*/) const { return std::nullopt; }
  void Emit(const Instruction& step) { Emit(step.op, step.value, step.name); }
  __extension__ void Emit(Operator op, __int128 value = 0, std::string_view name = {});
  // Takes all that comes before `offset`, where a token ends.
  void SkipTo(size_t offset);

 private:
  Token After(const Token& token) const;
  void RejectMisspelling() const;
  void NeedTruth(Type type, size_t offset) const;
  void MakeNumber(Type type);
  void Number(int level);
  void Truth(int level);
  Type Climb(int lowest);
  void Comparisons();
  void Repeat(size_t begin, size_t end);
  void MoveToFront(size_t begin, size_t moved);
  __extension__ std::optional<__int128> ConstantSince(size_t begin) const;
  int SmallConstant(int level, std::string_view what, int most);
  void Power(size_t base, int exponent_level);
  void Shift(int count_level);
  Type Conditional(size_t begin, Type first, int condition_level);
  Type Prefixed(int lowest);
  Type Integer();
  Type Word();
  bool SeesCall() const;
  void Call(const Token& function);
  void CallOfUser(const Token& function);
  void Arguments(Operator op);
  void Factor();
  void PaddleProduct();
  void MoveBeforeDivisor(size_t begin);
  void Shape();

  std::string_view text_;
  Grammar grammar_;
  std::vector<Instruction>& code_;
  size_t end_;
  Token token_;
  int nesting_ = 0;
  bool has_moved_code_ = false;
};

}  // namespace dimsat::notation
