#include "dimsat/shape.h"

#include <algorithm>
#include <ostream>

namespace dimsat {

Shape Shape::Slice(int64_t begin, int64_t end) const {
  const auto clamp = [&](int64_t i) {
    return std::clamp<int64_t>(i < 0 ? i + rank() : i, 0, rank());
  };
  begin = clamp(begin);
  return std::vector<Dim>(dims_.begin() + begin, dims_.begin() + std::max(begin, clamp(end)));
}

Shape Shape::With(int64_t axis, const Dim& dim) const {
  Shape result = *this;
  result.Set(axis, dim);
  return result;
}

Shape Shape::Without(int64_t axis) const {
  Shape result = *this;
  if (Has(axis)) result.dims_.erase(result.dims_.begin() + static_cast<ptrdiff_t>(Index(axis)));
  return result;
}

Shape Shape::Inserting(int64_t axis, const Dim& dim) const {
  if (axis < 0) axis += rank() + 1;
  if (axis < 0 || axis > rank()) return *this;
  std::vector<Dim> dims;
  dims.reserve(dims_.size() + 1);
  dims.assign(begin(), end());
  dims.insert(dims.begin() + axis, dim);
  return dims;
}

Dim Shape::Product() const {
  Dim product = 1;
  for (const Dim& dim : dims_) product *= dim;
  return product;
}

bool Shape::SameAs(const Shape& other) const {
  return std::equal(begin(), end(), other.begin(), other.end(),
                    [](const Dim& a, const Dim& b) { return a.SameAs(b); });
}

std::string Shape::ToString() const {
  std::string text = "[";
  for (const Dim& dim : dims_) {
    if (text.size() > 1) text += ", ";
    text += dim.ok() ? dim.ToString() : "?";
  }
  return text + "]";
}

Shape operator+(Shape a, const Shape& b) {
  for (const Dim& dim : b) a.Append(dim);
  return a;
}

std::ostream& operator<<(std::ostream& out, const Shape& shape) { return out << shape.ToString(); }

}  // namespace dimsat
