#include "onnx/core_rules.h"

#include "absl/strings/str_format.h"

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

void RequireRankWithin(Op& op, int i, int64_t least, int64_t most) {
  if (!op.Has(i) || !op.Input(i).ranked()) return;
  const int64_t rank = op.Input(i).shape().rank();
  if (rank >= least && rank <= most) return;
  op.Require(false, absl::StrFormat("operand %d has rank %d%s", i, rank < least ? least : most,
                                    least == most  ? ""
                                    : rank < least ? " or more"
                                                   : " or less"));
}

void RequireOneElement(Op& op, int i, int64_t most_axes) {
  if (!op.Has(i)) return;
  RequireRankWithin(op, i, 0, most_axes);
  for (const Dim& dim : op.Input(i).shape()) op.RequireEqual(dim, 1, "a scalar has one element");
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
