// What the parser reads as shorthand for other operators: powers, shifts and `a if c else b`.
#include <algorithm>

#include "absl/strings/str_format.h"
#include "text/syntax.h"

namespace dimsat::notation {

using internal::Int;

std::optional<Int> Parser::ConstantSince(size_t begin) const {
  const auto code = std::span(code_).subspan(begin);
  const auto is_constant = [](const Instruction& step) {
    return step.op == Operator::kNumber ||
           (step.op >= Operator::kNegate && step.op <= Operator::kMod);
  };
  if (!std::ranges::all_of(code, is_constant)) return std::nullopt;
  if (code.size() == 1) return code[0].value;
  try {
    internal::TermStore terms;
    std::vector<internal::Operand> stack;
    Lower(terms, code, [](std::string_view) { return internal::kNoTerm; }, stack);
    if (stack[0].defined == internal::kTrue) return stack[0].number.constant;
  } catch (const internal::LimitExceeded&) {
    throw SyntaxError{token_.offset, "a number has more than 120 bits"};
  }
  return std::nullopt;
}

int Parser::SmallConstant(int level, std::string_view what, int most) {
  const size_t start = token_.offset;
  const size_t begin = code_.size();
  Number(level);
  const std::optional<Int> value = ConstantSince(begin);
  if (!value || *value < 0 || *value > most) {
    throw SyntaxError{start, absl::StrFormat("%s must be a constant from 0 to %d", what, most)};
  }
  code_.resize(begin);
  return static_cast<int>(*value);
}

void Parser::Power(size_t base, int exponent_level) {
  const size_t start = Take().offset;
  const std::optional<Int> constant = ConstantSince(base);
  const int exponent =
      SmallConstant(exponent_level, "an exponent", constant ? 119 : internal::kMaxDegree);
  const size_t end = code_.size();
  if (constant) {
    Int power = 1;
    for (int i = 0; i < exponent; ++i) power = internal::SaturatingProduct(power, *constant);
    if (!internal::InLimit(power)) throw SyntaxError{start, "the power has more than 120 bits"};
    code_.resize(base);
    return Emit(Operator::kNumber, power);
  }
  if (exponent == 0) {
    // The base may still divide by zero.
    for (const Instruction& step :
         {Instruction{0}, {.op = Operator::kMultiply}, {1}, {.op = Operator::kAdd}}) {
      Emit(step);
    }
  }
  for (int factors = 1; factors < exponent; ++factors) {
    Repeat(base, end);
    Emit(Operator::kMultiply);
  }
}

void Parser::Shift(int count_level) {
  const Operator op = Take().text == "<<" ? Operator::kMultiply : Operator::kFloorDiv;
  Emit(Operator::kNumber, Int{1} << SmallConstant(count_level, "a shift", 119));
  Emit(op);
}

Parser::Type Parser::Conditional(size_t begin, Type first, int condition_level) {
  Take();
  const size_t condition = code_.size();
  Truth(condition_level);
  const size_t condition_length = code_.size() - condition;
  Expect("else");
  MoveToFront(begin, condition);
  const size_t second_begin = code_.size();
  const Type second = Expression();
  if (first == Type::kTruth && second == Type::kTruth) {
    // (c and a) or (not c and b).
    const size_t second_end = code_.size();
    Emit(Operator::kAnd);
    Repeat(begin, begin + condition_length);
    Emit(Operator::kNot);
    MoveToFront(second_begin, second_end);
    Emit(Operator::kAnd);
    Emit(Operator::kOr);
    return Type::kTruth;
  }
  MakeNumber(second);
  if (first == Type::kTruth) {
    MakeNumber(first);
    MoveToFront(second_begin, code_.size() - 1);
  }
  Emit(Operator::kSelect);
  return Type::kNumber;
}

}  // namespace dimsat::notation
