#include "signature/expression_parser.h"

#include <algorithm>
#include <charconv>
#include <utility>

#include "absl/strings/ascii.h"

namespace dimsat::internal {
namespace {

using Kind = Syntax::Kind;
using notation::SyntaxError;

// Trees are walked by recursion, so those of one signature have no more parts than this.
constexpr size_t kMaxParts = 8000;

size_t PartsOf(const Syntax& tree) {
  size_t parts = 1;
  for (const Syntax& argument : tree.arguments) parts += PartsOf(argument);
  return parts;
}

}  // namespace

Syntax ExpressionParser::Parse() {
  const size_t begin = code_.size();
  Expression();
  return Pop(begin);
}

void ExpressionParser::MarkAsList(Syntax& list) const {
  list.is_list = true;
  if (list.kind == Kind::kName || list.kind == Kind::kAttribute || list.kind == Kind::kOperand)
    return;
  throw SyntaxError{token().offset,
                    "expected the name of several axes, '@attribute' or '$operand' before this"};
}

bool ExpressionParser::SeesName() const {
  return !AtEnd() && (absl::ascii_isalnum(token().text[0]) || token().text[0] == '_');
}

std::string ExpressionParser::Name(std::string_view what) {
  if (!SeesName()) Unexpected(what);
  return std::string(Take().text);
}

int ExpressionParser::OperandNumber() {
  if (token().kind != notation::Token::Kind::kInteger) Unexpected("the number of an operand");
  const std::string_view digits = Take().text;
  int number = kMaxOperands;
  std::from_chars(digits.data(), digits.data() + digits.size(), number);
  return std::min(number, kMaxOperands);
}

bool ExpressionParser::SeesOwnFunction() const {
  return (Sees("numel") || Sees("rank") || Sees("has") || Sees("opset")) && Peek().text == "(";
}

ExpressionParser::Type ExpressionParser::Primary() {
  const size_t begin = code_.size();
  // Python's keywords are names too.
  const bool is_name = SeesName() && !absl::ascii_isdigit(token().text[0]) && Peek().text != "(";
  Type type = Type::kNumber;
  if (SeesOwnFunction()) {
    Push(OwnCall());
  } else if (is_name || Sees("@") || Sees("$") || token().kind == notation::Token::Kind::kString) {
    Push(OwnOperand());
  } else {
    type = Parser::Primary();
  }
  if (!Sees("[")) return type;
  Syntax index = {.kind = Kind::kCall, .text = "[]", .arguments = {Pop(begin)}};
  MarkAsList(index.arguments[0]);
  Take();
  index.arguments.push_back(Parse());
  Expect("]");
  Push(std::move(index));
  return Type::kNumber;
}

Syntax ExpressionParser::OwnOperand() {
  const notation::Token first = Take();
  if (first.text == "_") return {};
  if (first.kind == notation::Token::Kind::kString) {
    return {.kind = Kind::kString, .text = std::string(first.text, 1, first.text.size() - 2)};
  }
  if (first.text != "@" && first.text != "$") {
    return {.kind = Kind::kName, .text = std::string(first.text), .offset = first.offset};
  }
  Syntax operand = {.kind = first.text == "@" ? Kind::kAttribute : Kind::kOperand};
  if (operand.kind == Kind::kAttribute) operand.text = Name("the name of an attribute");
  if (operand.kind == Kind::kOperand) operand.number = OperandNumber();
  if (Accept("(")) {
    operand.arguments.push_back(Parse());
    Expect(")");
  }
  return operand;
}

Syntax ExpressionParser::OwnCall() {
  Syntax call = {.kind = Kind::kCall, .text = std::string(Take().text)};
  Expect("(");
  if (!call.Is("opset")) call.arguments.push_back(Parse());
  if (call.Is("numel") || call.Is("rank")) MarkAsList(call.arguments[0]);
  Expect(")");
  return call;
}

void ExpressionParser::Push(Syntax operand) {
  Emit({.value = std::ssize(operands_), .op = Operator::kName});
  operands_.push_back(std::move(operand));
}

Syntax ExpressionParser::Pop(size_t begin) {
  std::vector<Syntax> stack;
  for (const notation::Instruction& step : std::span(code_).subspan(begin)) {
    const auto number = static_cast<int64_t>(step.value);
    if (number != step.value) throw SyntaxError{token().offset, "a number has more than 63 bits"};
    const bool is_own = step.op == Operator::kName;
    parts_ += is_own ? PartsOf(operands_[number]) : 1;
    if (parts_ > kMaxParts) throw SyntaxError{token().offset, "the signature is too long"};
    const auto first = stack.end() - static_cast<ptrdiff_t>(notation::Arity(step.op));
    Syntax tree = {.kind = step.op == Operator::kNumber ? Kind::kNumber : Kind::kOperator,
                   .op = step.op,
                   .number = number,
                   .arguments = {std::move_iterator(first), std::move_iterator(stack.end())}};
    stack.erase(first, stack.end());
    stack.push_back(is_own ? operands_[number] : std::move(tree));
  }
  code_.resize(begin);
  return std::move(stack.back());
}

}  // namespace dimsat::internal
