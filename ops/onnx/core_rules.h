// The parts of AddCoreRules, and what they share.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "dimsat/op.h"
#include "rule_table.h"

namespace dimsat::onnx {

void AddCoreArithmeticRules(RuleTable& table);
void AddCoreLayoutRules(RuleTable& table);
void AddCoreIndexingRules(RuleTable& table);
void AddCoreWindowRules(RuleTable& table);
void AddCoreControlRules(RuleTable& table);

// Many ops moved a list from an attribute to an operand in some opset. These read whichever is
// there, and give an empty list for neither.
std::vector<Element> ListArgument(Op& op, int operand, std::string_view attribute);
// Nothing if an element is not a constant.
std::optional<std::vector<int64_t>> AxesArgument(Op& op, int operand);

// Each requires something of operand `i`, if it is there and its rank is known.
void RequireRankWithin(Op& op, int i, int64_t least, int64_t most);
inline void RequireVector(Op& op, int i) { RequireRankWithin(op, i, 1, 1); }
void RequireOneElement(Op& op, int i, int64_t most_axes = 1);

// A tensor of that rank whose extents depend on data.
Shape FreshShape(Op& op, int64_t rank);
// All operands, which must be there.
std::vector<Symbolic> OperandsFrom(Op& op, int first);

}  // namespace dimsat::onnx
