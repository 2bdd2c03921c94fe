#include "executor/call.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_format.h"

namespace dimsat::runtime {

Datum Call::Operand(size_t i) const {
  return Require(Has(i), "every required operand is given") ? operands_[i] : Datum();
}

Tensor Call::operator[](size_t i) const {
  const Datum operand = Operand(i);
  const Tensor* tensor = std::get_if<Tensor>(&operand);
  return Require(tensor != nullptr, "the operand is a tensor") ? *tensor : Tensor();
}

std::vector<Tensor> Call::All() const {
  std::vector<Tensor> tensors = {(*this)[0]};
  for (size_t i = 1; i < operands_.size(); ++i) tensors.push_back((*this)[i]);
  return tensors;
}

std::vector<Tensor> Call::Parts(size_t i) const {
  std::vector<Tensor> parts = Items(i).items;
  if (!Require(!parts.empty(), "the list is not empty")) parts.assign(1, Tensor());
  return parts;
}

List Call::Items(size_t i) const {
  const Datum operand = Operand(i);
  const List* list = std::get_if<List>(&operand);
  return Require(list != nullptr, "the operand is a list") ? *list : List();
}

std::vector<Tensor> Call::Pieces(size_t i) const {
  if (!Has(i)) return {};
  return std::holds_alternative<List>(operands_[i]) ? Items(i).items : std::vector{(*this)[i]};
}

std::vector<int64_t> Call::Ints(size_t i) const {
  std::vector<int64_t> elements;
  for (const Tensor& piece : Pieces(i)) elements = Join(std::move(elements), piece.Ints());
  return elements;
}

std::vector<double> Call::Floats(size_t i) const {
  std::vector<double> elements;
  for (const Tensor& piece : Pieces(i)) {
    for (const double element : piece.Floats()) elements.push_back(element);
  }
  return elements;
}

std::vector<int64_t> Call::Vector(size_t i) const {
  Require(!Has(i) || (*this)[i].rank() == 1, "a list of numbers is a vector");
  return Ints(i);
}

Tensor Call::Scalar(size_t i) const {
  const Tensor x = (*this)[i];
  return Require(x.rank() <= 1 && x.size() == 1, "a scalar has one element") ? x.As({}) : Tensor();
}

int64_t Call::Int(size_t i) const {
  const std::vector<int64_t> elements = Ints(i);
  return Require(elements.size() == 1, "a scalar has one element") ? elements[0] : 0;
}

double Call::Float(size_t i) const {
  const std::vector<double> elements = Floats(i);
  return Require(elements.size() == 1, "a scalar has one element") ? elements[0] : 0;
}

bool Call::Flag(std::string_view name, bool fallback) const {
  return Int(name, fallback ? 1 : 0) != 0;
}

std::vector<int64_t> Call::Ints(std::string_view name) const {
  return Join({}, node_.Ints(name).value_or(std::span<const int64_t>()));
}

DType Call::Type(std::string_view name, DType fallback) const {
  if (const auto number = node_.Int(name)) return DTypeFromOnnx(*number);
  return DTypeNamed(node_.String(name, "")).value_or(fallback);
}

void Call::ReturnAll(const std::vector<Tensor>& results) {
  for (const Tensor& result : results) Return(result);
}

void Call::Unknown(std::string_view attribute, std::string_view value) const {
  machine_.Check(
      absl::UnimplementedError(absl::StrFormat("no kernel has %s '%s'", attribute, value)));
}

Tensor Load(Machine& machine, const Constant& constant) {
  const Dims dims = Join({}, constant.dims);
  if (BytesPerElement(constant.dtype) == 0) return machine.New(constant.dtype, dims);
  if (BitWidth(constant.dtype) == 4) {
    const auto unpacked = constant.Ints();
    return machine.Check(unpacked.status()) ? machine.Ints(*unpacked, constant.dtype).As(dims)
                                            : Tensor();
  }
  const auto bytes = constant.Bytes();
  return machine.Check(bytes.status()) ? machine.Upload(constant.dtype, dims, *bytes) : Tensor();
}

void Activate(Call& c, Fn fn, double b, double c_value) {
  const Tensor x = c[0];
  c.Return(Map(fn, {x, x.Scalar(b), x.Scalar(c_value)}));
}

void Where(Call& c) {
  c.Require(c[0].dtype() == DType::kBool, "the condition is bool");
  c.Return(Map(Fn::kWhere, {c[0], c[1], c[2]}));
}

void IsInfinite(Call& c) {
  const auto sign = [&c](std::string_view wanted, double infinity) {
    return Map(Fn::kEqual, {c[0], c[0].Scalar(c.Flag(wanted, true) ? infinity : std::nan(""))});
  };
  c.Return(Map(Fn::kOr, {sign("detect_negative", -kInfinity), sign("detect_positive", kInfinity)}));
}

GridSampling::Outside GridPadding(const Call& c) {
  using Outside = GridSampling::Outside;
  return c.Choose<Outside>("padding_mode", {{"zeros", Outside::kZeros},
                                            {"border", Outside::kBorder},
                                            {"reflection", Outside::kReflection}});
}

Tensor Arange(Call& c, DType dtype) {
  const double step = c.Float(2);
  if (!c.Require(step != 0, "the step is not 0")) return {};
  // An integer span is taken exactly, since the ends may be large when it is not.
  const double span = IsFloat(c[0].dtype())
                          ? c.Float(1) - c.Float(0)
                          : static_cast<double>(Apply(Fn::kSub, c.Int(1), c.Int(0), int64_t{0}));
  const int64_t count = ToInteger(std::fmin(std::fmax(std::ceil(span / step), 0), 0x1p62));
  const DType exact = IsFloat(c[0].dtype()) ? DType::kFloat64 : DType::kInt64;
  return Cast(Cast(Iota(c[0], count), exact) * Cast(c[2], exact).As({}) + Cast(c[0], exact).As({}),
              dtype);
}

}  // namespace dimsat::runtime
