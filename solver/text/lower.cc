#include "text/syntax.h"

size_t dimsat::notation::Arity(Operator op) {
  using Op = Operator;
  switch (op) {
    case Op::kNumber:
    case Op::kName:
    case Op::kBoolean:
      return 0;
    case Op::kNegate:
    case Op::kAbs:
    case Op::kCount:
    case Op::kNot:
      return 1;
    case Op::kSelect:
    case Op::kScale32:
      return 3;
    default:
      return 2;
  }
}

namespace dimsat::internal {

void Lower(TermStore& terms, std::span<const Instruction> code,
           absl::FunctionRef<Id(std::string_view)> resolve_name, std::vector<Operand>& stack) {
  stack.clear();
  for (const Instruction& instruction : code) {
    if (instruction.op == Op::kNumber) {
      stack.emplace_back().number.constant = instruction.value;
    } else if (instruction.op == Op::kBoolean) {
      stack.emplace_back().truth = instruction.value != 0 ? kTrue : kFalse;
    } else if (instruction.op == Op::kName) {
      stack.push_back(Operand::Of(terms, {resolve_name(instruction.name)}));
    } else {
      const size_t arity = Arity(instruction.op);
      Apply(terms, instruction.op, std::span(stack).last(arity));
      for (size_t i = 1; i < arity; ++i) stack.pop_back();
    }
  }
}

}  // namespace dimsat::internal
