#include "text/expr_node.h"
#include "text/syntax.h"

size_t dimsat::notation::Arity(Operator op) { return internal::InfoOf(op).arity; }

namespace dimsat::internal {
namespace {

Operand IndexOfFunction(const TermStore& terms, std::string_view name, size_t arity) {
  const std::optional<Int> index = terms.FindFunction(name);
  if (!index || terms.function(*index).arity != arity) throw LimitExceeded{Fault::kBadFunction};
  return Operand(*index);
}

}  // namespace

Operand LowerLeaf(const TermStore& terms, const Instruction& leaf,
                  absl::FunctionRef<Id(std::string_view)> resolve_name) {
  if (leaf.op == Op::kName) return {terms, {resolve_name(leaf.name)}};
  if (leaf.op == Op::kBoolean) return {terms, {leaf.value != 0 ? kTrue : kFalse}};
  return Operand(leaf.value);
}

void LowerOnto(TermStore& terms, std::span<const Instruction> code,
               absl::FunctionRef<Id(std::string_view)> resolve_name, std::vector<Operand>& stack,
               Remainders remainders) {
  for (auto step = code.begin(); step != code.end(); ++step) {
    if (step->op == Op::kNumber) {
      // Most numbers are the second operand of the next step, and need no place on the stack.
      if (step + 1 != code.end() && !stack.empty() &&
          ApplyToNumber(terms, step[1].op, stack.back().number, step->value)) {
        ++step;
      } else {
        stack.emplace_back(step->value);
      }
    } else if (step->op == Op::kName) {
      stack.emplace_back(terms, Partial{resolve_name(step->name)});
    } else if (step->op == Op::kBoolean) {
      stack.emplace_back(terms, Partial{step->value != 0 ? kTrue : kFalse});
    } else {
      size_t arity = OperandCount(*step);
      if (step->op == Op::kCall) {
        stack.insert(stack.end() - static_cast<ptrdiff_t>(arity),
                     IndexOfFunction(terms, step->name, arity));
        ++arity;
      }
      Apply(terms, step->op, std::span(stack).last(arity), remainders);
      for (size_t i = 1; i < arity; ++i) stack.pop_back();
    }
  }
}

void Lower(TermStore& terms, std::span<const Instruction> code,
           absl::FunctionRef<Id(std::string_view)> resolve_name, std::vector<Operand>& stack,
           Remainders remainders) {
  stack.clear();
  LowerOnto(terms, code, resolve_name, stack, remainders);
}

Operand LowerPart(TermStore& terms, const Expr& part, std::vector<Operand> operands,
                  Remainders remainders) {
  const ExprNode& node = ExprNode::Of(part);
  if (!part.ok()) throw LimitExceeded{node.fault};
  if (node.op == Op::kNumber) return Operand(node.value);
  if (node.op == Op::kBoolean) return {terms, {node.value != 0 ? kTrue : kFalse}};
  if (node.op == Op::kName) {
    const std::optional<Id> symbol = terms.FindSymbol(node.name);
    if (!symbol || terms.symbol(*symbol).domain != part.domain()) {
      throw LimitExceeded{Fault::kBadSymbol};
    }
    return {terms, {*symbol}};
  }
  if (node.op == Op::kCall) {
    operands.insert(operands.begin(), IndexOfFunction(terms, node.name, operands.size()));
  }
  Apply(terms, node.op, operands, remainders);
  return std::move(operands[0]);
}

Partial Lower(TermStore& terms, const Expr& expr) {
  Fold<Operand> lower([&](const Expr& part, const std::vector<Operand>& operands) {
    return LowerPart(terms, part, operands);
  });
  return lower(expr).Finish(terms);
}

Expr TreeOf(std::span<const Instruction> code,
            absl::FunctionRef<Domain(std::string_view)> domain_of) {
  std::vector<Expr> stack;
  for (const Instruction& step : code) {
    const auto first = stack.end() - static_cast<ptrdiff_t>(OperandCount(step));
    Int value = step.op == Op::kCall ? 0 : step.value;
    if (step.op == Op::kName) value = domain_of(step.name) == Domain::kSigned ? 1 : 0;
    Expr part = step.op == Op::kNegate && first->op() == Op::kNumber && first->ok()
                    ? ExprNode::Number(-ExprNode::Of(*first).value)
                    : ExprNode::Make(step.op, {first, stack.end()}, value, step.name);
    stack.erase(first, stack.end());
    stack.push_back(std::move(part));
  }
  return stack[0];
}

}  // namespace dimsat::internal
