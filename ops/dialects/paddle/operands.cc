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

std::vector<Element> IntElements(Op& op, int i, std::string_view name) {
  if (op.node().Find(name) == nullptr || op.Has(i)) return op.Elements(i);
  const Shape listed(op.Ints(name));
  return {listed.begin(), listed.end()};
}

std::optional<int64_t> ConstantInt(Op& op, int i, std::string_view name) {
  if (op.node().Find(name) != nullptr && !op.Has(i)) return op.Int(name);
  op.Input(i);
  return op.Constant(i);
}

Shape OpenShape(Op& op, std::string_view name) {
  Shape shape;
  for (const int64_t size : op.Ints(name)) shape.Append(size >= 0 ? Dim(size) : op.Unknown());
  return shape;
}

std::vector<Symbolic> ItemsLike(Op& op, int i) {
  std::vector<Symbolic> items = op.Items(i);
  for (Symbolic& item : items) item = item.Like();
  return items;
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

DType StatisticsType(const Op& op) {
  return op.Type(0) == DType::kFloat16 || op.Type(0) == DType::kBfloat16 ? DType::kFloat32
                                                                         : op.Type(0);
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
