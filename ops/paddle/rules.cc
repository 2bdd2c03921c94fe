#include "paddle/rules.h"

#include <algorithm>
#include <string>

#include "pass/pass.h"

namespace dimsat::paddle {
namespace {

bool IsDeclaredAlike(const Type& a, const Type& b) {
  return a.dtype == b.dtype && std::ranges::equal(a.dims, b.dims, {}, &Extent::size, &Extent::size);
}

Symbolic WithoutElements(const Symbolic& value) {
  if (value.is_tensor()) return value.Like();
  if (value.typical() != nullptr)
    return Symbolic::Repeated(value.length(), value.typical()->Like());
  std::vector<Symbolic> items;
  for (const Symbolic& item : value.items()) items.push_back(WithoutElements(item));
  return value.is_list() ? Symbolic::List(std::move(items), value.dtype()) : value;
}

}  // namespace

void AddRules(RuleTable& table) {
  AddControlFlowRules(table);
  AddCreationRules(table);
  AddDetectionRules(table);
  AddElementwiseRules(table);
  AddIndexingRules(table);
  AddLayoutRules(table);
  AddLinearAlgebraRules(table);
  AddLossRules(table);
  AddQuantizationRules(table);
  AddReductionRules(table);
  AddResizeRules(table);
  AddSequenceRules(table);
  AddWindowRules(table);
}

void ApplyInPlace(Op& op, bool has_rule) {
  const std::string_view name = op.node().op;
  // These write to their running state, which is not result 0, and keep its shape.
  if (name.starts_with("fake_") || name.ends_with("quantize_linear_") || name == "batch_norm_" ||
      name == "rnn_" || name == "moving_average_abs_max_scale_") {
    return;
  }
  if (has_rule || name == "set_") {
    const int changed = name == "where_" || name == "assign_out_" ? 1 : 0;
    if (op.node().output(0) == kAbsent || !op.Has(changed)) return;
    return op.pass().Overwrite(op.node().input(changed), op.node().output(0), op.Output(0));
  }
  // Any operand may have been written to. Only operand 0 is ever given another shape, and then the
  // declaration of result 0 shows it.
  for (int i = 0; i < op.input_count(); ++i) {
    if (!op.Has(i)) continue;
    const ValueId id = op.node().input(i);
    const Symbolic& before = op.Input(i);
    const bool reshaped = i == 0 && op.node().output(0) != kAbsent &&
                          !IsDeclaredAlike(op.pass().graph().values[id].declared, op.Declared(0));
    op.pass().Overwrite(id, kAbsent, reshaped ? op.Output(0) : WithoutElements(before));
  }
}

bool CheckOperandCount(Op& op, int count) {
  if (op.input_count() <= count) return op.ok();
  return op.Check(false, "it has at most " + std::to_string(count) + " operands, not " +
                             std::to_string(op.input_count()));
}

Shape IntArray(Op& op, int i, std::string_view name) {
  return op.node().Find(name) != nullptr && !op.Has(i) ? Shape(op.Ints(name)) : op.Integers(i);
}

std::optional<std::vector<int64_t>> ConstantIntArray(Op& op, int i, std::string_view name) {
  if (op.node().Find(name) != nullptr && !op.Has(i)) return op.Ints(name);
  op.Input(i);
  return op.Constants(i);
}

std::vector<double> FloatList(const Op& op, std::string_view name) {
  return op.node().Floats(name).value_or(std::vector<double>());
}

bool IsChannelLast(const Op& op) { return op.String("data_format").ends_with("HWC"); }

DType RealType(DType dtype) {
  if (dtype == DType::kComplex64) return DType::kFloat32;
  return dtype == DType::kComplex128 ? DType::kFloat64 : dtype;
}

DType ComplexType(DType dtype) {
  if (dtype == DType::kFloat32) return DType::kComplex64;
  return dtype == DType::kFloat64 ? DType::kComplex128 : dtype;
}

void AssumeNotEmpty(Op& op, const Shape& shape) {
  for (const Dim& extent : shape) {
    if (!op.Decide(extent >= 1).has_value()) op.Assume(extent >= 1);
  }
}

Shape FreshShape(Op& op, int64_t rank, const Dim& max) {
  Shape shape;
  for (int64_t axis = 0; axis < rank; ++axis) shape.Append(op.Fresh(0, max));
  return shape;
}

Dim DiagonalLength(const Dim& rows, const Dim& columns, const Dim& offset) {
  return Max(Min(rows + Min(offset, 0), columns - Max(offset, 0)), 0);
}

}  // namespace dimsat::paddle
