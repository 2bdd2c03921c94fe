#include "onnx/core_rules.h"

namespace dimsat::onnx {

void AddCoreRules(RuleTable& table) {
  AddCoreArithmeticRules(table);
  AddCoreLayoutRules(table);
  AddCoreIndexingRules(table);
  AddCoreWindowRules(table);
  AddCoreControlRules(table);
}

std::vector<Element> ListArgument(Op& op, int operand, std::string_view attribute) {
  if (op.Has(operand)) return op.Elements(operand);
  const Shape integers(op.Ints(attribute));
  return {integers.begin(), integers.end()};
}

std::optional<std::vector<int64_t>> AxesArgument(Op& op, int operand) {
  return op.Has(operand) ? op.Constants(operand) : op.Ints("axes");
}

Shape FreshShape(Op& op, int64_t rank) {
  op.RequireAtMost(0, rank, "there are no more axes than the rank");
  Shape shape;
  while (op.ok() && shape.rank() < rank) shape.Append(op.Fresh());
  return shape;
}

std::vector<Symbolic> OperandsFrom(Op& op, int first) {
  std::vector<Symbolic> operands;
  for (int i = first; i < op.input_count(); ++i) operands.push_back(op.Input(i));
  return operands;
}

}  // namespace dimsat::onnx
