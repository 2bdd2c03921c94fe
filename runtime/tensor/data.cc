#include <utility>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "dimsat/executor.h"
#include "tensor/tensor.h"

namespace dimsat {
namespace {

template <typename T>
Data Encode(DType dtype, std::vector<int64_t> dims, const std::vector<T>& elements) {
  Data data{.kind = Data::Kind::kTensor, .dtype = dtype, .dims = std::move(dims)};
  data.bytes.resize(elements.size() * runtime::BytesPerElement(dtype));
  const runtime::View view{data.bytes.data(), dtype};
  for (int64_t i = 0; !data.bytes.empty() && i < std::ssize(elements); ++i) {
    view.Store(i, elements[i]);
  }
  return data;
}

template <typename T>
std::vector<T> Decode(const Data& data) {
  const int64_t width = runtime::BytesPerElement(data.dtype);
  std::vector<T> elements(width == 0 ? 0 : data.bytes.size() / width);
  const runtime::View view{const_cast<std::byte*>(data.bytes.data()), data.dtype};
  for (int64_t i = 0; i < std::ssize(elements); ++i) elements[i] = runtime::Load<T>(view, i);
  return elements;
}

}  // namespace

Data Data::FromFloats(DType dtype, std::vector<int64_t> dims, const std::vector<double>& elements) {
  return Encode(dtype, std::move(dims), elements);
}

Data Data::FromInts(DType dtype, std::vector<int64_t> dims, const std::vector<int64_t>& elements) {
  return Encode(dtype, std::move(dims), elements);
}

std::vector<double> Data::Floats() const { return Decode<double>(*this); }

std::vector<int64_t> Data::Ints() const { return Decode<int64_t>(*this); }

std::string Data::ToString() const {
  if (kind == Kind::kAbsent) return "absent";
  if (kind == Kind::kTensor)
    return absl::StrFormat("%s[%s]", Name(dtype), absl::StrJoin(dims, ", "));
  std::vector<std::string> items;
  for (const Data& member : members) items.push_back(member.ToString());
  return absl::StrFormat("list(%s)", absl::StrJoin(items, ", "));
}

}  // namespace dimsat
