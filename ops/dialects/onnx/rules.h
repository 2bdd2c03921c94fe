// ONNX's default domain, by family.
#pragma once

#include <string>
#include <vector>

#include "dimsat/dialect.h"

namespace dimsat::onnx {

DialectRules MakeDialect();
std::vector<std::string> KnownOps();

void AddAttentionRules(RuleTable& table);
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

}  // namespace dimsat::onnx
