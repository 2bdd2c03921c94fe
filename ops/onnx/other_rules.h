// The families that AddOtherRules is made of. Each has both the standard ops and onnxruntime's.
#pragma once

#include "dimsat/op.h"
#include "rule_table.h"

namespace dimsat::onnx {

void AddAttentionRules(RuleTable& table);
void AddFusedRules(RuleTable& table);
void AddQuantizedRules(RuleTable& table);
void AddSignalRules(RuleTable& table);
void AddSpatialRules(RuleTable& table);

// The product of matrices `a` and `b` under the attributes transA and transB. Operand `addend`, if
// it is there, must broadcast to it.
Shape FusedGemmShape(Op& op, int a, int b, int addend);

}  // namespace dimsat::onnx
