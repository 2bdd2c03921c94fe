// The ops that each dialect defines, whether or not dimsat has a rule for them. Names are sorted,
// and spelled as RuleName in op_rules.h gives them.
#pragma once

#include <string>
#include <vector>

namespace dimsat {

// The default domain, ai.onnx.ml, and onnxruntime's com.microsoft, com.microsoft.nchwc and
// com.ms.internal.nhwc.
std::vector<std::string> KnownOnnxOps();
// Those for which Paddle itself has a symbolic shape rule.
std::vector<std::string> KnownPaddleOps();

}  // namespace dimsat
