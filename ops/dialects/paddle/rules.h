// Paddle's ops, by family. Where Paddle's static inference and its CPU kernel differ, a rule
// follows the kernel.
#pragma once

#include <string>
#include <vector>

#include "dialects/paddle/operands.h"
#include "dimsat/dialect.h"

namespace dimsat::paddle {

DialectRules MakeDialect();
std::vector<std::string> KnownOps();
// Says what has become of the operands of an op whose name ends in `_`.
void ApplyInPlace(Op& op, bool has_rule);

void AddControlRules(RuleTable& table);
void AddCreationRules(RuleTable& table);
void AddDetectionRules(RuleTable& table);
void AddElementwiseRules(RuleTable& table);
void AddIndexingRules(RuleTable& table);
void AddLayoutRules(RuleTable& table);
void AddLinearAlgebraRules(RuleTable& table);
void AddLossRules(RuleTable& table);
void AddQuantizationRules(RuleTable& table);
void AddReductionRules(RuleTable& table);
void AddResizeRules(RuleTable& table);
void AddSequenceRules(RuleTable& table);
void AddWindowRules(RuleTable& table);

}  // namespace dimsat::paddle
