#include "dialects/paddle/operands.h"

namespace dimsat::paddle {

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

Dim DiagonalLength(const Dim& rows, const Dim& columns, const Dim& offset) {
  return Max(Min(rows + Min(offset, 0), columns - Max(offset, 0)), 0);
}

}  // namespace dimsat::paddle
