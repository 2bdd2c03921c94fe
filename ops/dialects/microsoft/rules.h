// onnxruntime's com.microsoft domain, by family. Names go without the domain.
#pragma once

#include <string>
#include <vector>

#include "dimsat/dialect.h"

namespace dimsat::onnx::microsoft {

// Some ops are those of the `standard` domain under another name.
RuleTable MakeRules(const RuleTable& standard);
std::vector<std::string> KnownOps();

RuleFamily AddAttentionRules, AddElementwiseRules, AddIndexingRules, AddLinearAlgebraRules,
    AddQuantizationRules, AddReductionRules, AddSequenceRules, AddWindowRules;

}  // namespace dimsat::onnx::microsoft
