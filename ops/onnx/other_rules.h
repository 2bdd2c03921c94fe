// The families that AddOtherRules is made of. Each has both the standard ops and onnxruntime's.
#pragma once

#include <initializer_list>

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

// Each of `operands` that is a vector has one scale or zero point for all channels, or one for
// each.
void RequirePerChannel(Op& op, std::initializer_list<int> operands, const Dim& channels);

}  // namespace dimsat::onnx
