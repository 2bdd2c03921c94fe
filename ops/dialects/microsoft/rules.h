// onnxruntime's com.microsoft domain, by family. Names go without the domain.
#pragma once

#include <string>
#include <vector>

#include "dimsat/dialect.h"

namespace dimsat::onnx::microsoft {

// Some ops are those of the `standard` domain under another name.
RuleTable MakeRules(const RuleTable& standard);
std::vector<std::string> KnownOps();

void AddAttentionRules(RuleTable& table);
void AddElementwiseRules(RuleTable& table);
void AddIndexingRules(RuleTable& table);
void AddLinearAlgebraRules(RuleTable& table);
void AddQuantizationRules(RuleTable& table);
void AddReductionRules(RuleTable& table);
void AddSequenceRules(RuleTable& table);
void AddWindowRules(RuleTable& table);

}  // namespace dimsat::onnx::microsoft
