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

RuleFamily AddAttentionRules, AddControlRules, AddCreationRules, AddDetectionRules,
    AddDistributedRules, AddElementwiseRules, AddIndexingRules, AddLayoutRules,
    AddLinearAlgebraRules, AddLossRules, AddQuantizationRules, AddReductionRules, AddResizeRules,
    AddSelectedRowsRules, AddSequenceRules, AddViewRules, AddWindowRules;

}  // namespace dimsat::paddle
