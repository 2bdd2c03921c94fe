// ONNX's default domain, by family.
#pragma once

#include <string>
#include <vector>

#include "dimsat/dialect.h"

namespace dimsat::onnx {

DialectRules MakeDialect();
std::vector<std::string> KnownOps();

RuleFamily AddAttentionRules, AddControlRules, AddCreationRules, AddDetectionRules,
    AddElementwiseRules, AddExperimentalRules, AddIndexingRules, AddLayoutRules,
    AddLinearAlgebraRules, AddQuantizationRules, AddReductionRules, AddResizeRules,
    AddSequenceRules, AddWindowRules;

}  // namespace dimsat::onnx
