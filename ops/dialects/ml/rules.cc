#include "dialects/ml/rules.h"

#include "dialects/common/operands.h"

namespace dimsat::onnx::ml {

RuleTable MakeRules() {
  RuleTable table;
  AddFeatureRules(table);
  AddLearnerRules(table);
  return table;
}

int64_t ListLength(const Op& op, std::string_view attribute) {
  if (const auto strings = op.node().Strings(attribute)) return std::ssize(*strings);
  const auto numbers = op.node().Floats(attribute);
  return numbers ? std::ssize(*numbers) : 0;
}

Shape Samples(Op& op) {
  if (!op.Input(0).ranked()) return {op.Unknown(), NoDim()};
  RequireRankWithin(op, 0, 1, 2);
  const Shape& x = op.ShapeOf(0);
  return {x.rank() == 1 ? 1 : x[0], x[-1]};
}

}  // namespace dimsat::onnx::ml
