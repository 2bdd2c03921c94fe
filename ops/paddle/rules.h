// The families of Paddle rules, and what they share. Where Paddle's static inference and its CPU
// kernel differ, a rule follows the kernel.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "dimsat/op.h"
#include "rule_table.h"

namespace dimsat::paddle {

void AddControlFlowRules(RuleTable& table);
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

// The op is malformed if it has more than `count` operands. Returns op.ok().
bool CheckOperandCount(Op& op, int count);

// `Rule`, for an op of at most `kCount` operands. A missing one is found when it is read.
template <int kCount, void (*Rule)(Op&)>
void Takes(Op& op) {
  if (CheckOperandCount(op, kCount)) Rule(op);
}

// Paddle saves a list of integers as operand `i` for some ops and versions, and as the attribute
// `name` for others. These read whichever is there.
Shape IntArray(Op& op, int i, std::string_view name);
std::optional<std::vector<int64_t>> ConstantIntArray(Op& op, int i, std::string_view name);

// Empty if the attribute is missing.
std::vector<double> FloatList(const Op& op, std::string_view name);

// Whether `data_format` is NHWC or NDHWC.
bool IsChannelLast(const Op& op);

// The type of a complex number's parts, and the reverse. Each keeps a type that is already so.
DType RealType(DType dtype);
DType ComplexType(DType dtype);

// For a kernel that gives a senseless shape, such as one with a -1 in it, for an empty operand.
void AssumeNotEmpty(Op& op, const Shape& shape);

// For an op whose axes depend on data: `rank` fresh extents, none above `max`.
Shape FreshShape(Op& op, int64_t rank, const Dim& max = NoDim());

// The length of the diagonal of a matrix, `offset` places above the main one.
Dim DiagonalLength(const Dim& rows, const Dim& columns, const Dim& offset);

}  // namespace dimsat::paddle
