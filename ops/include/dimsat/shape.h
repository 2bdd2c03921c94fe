// A list of symbolic extents that cannot be read or written out of range.
//
//   Shape x = {n, 3, h, w};
//   x[-1];                               // w
//   x.Slice(0, 2) + Shape{x.From(2).Product()};  // [n, 3, h * w]
//
// An axis may be negative, and then counts from the end. Reading one that does not exist gives a
// Dim that is not ok(); changing one does nothing.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iosfwd>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "dimsat/dim.h"

namespace dimsat {

// A rank or a list of axes beyond this makes an op give up.
inline constexpr int64_t kMaxRank = 64;

// A Dim that is not ok(), for an extent about which nothing is known.
inline Dim NoDim() { return Dim::Unknown(); }

class Shape {
 public:
  Shape() = default;
  Shape(std::initializer_list<Dim> dims) : dims_(dims) {}
  Shape(std::vector<Dim> dims) : dims_(std::move(dims)) {}
  explicit Shape(std::span<const int64_t> sizes) : dims_(sizes.begin(), sizes.end()) {}

  int64_t rank() const { return static_cast<int64_t>(dims_.size()); }
  const std::vector<Dim>& dims() const { return dims_; }
  auto begin() const { return dims_.begin(); }
  auto end() const { return dims_.end(); }

  Dim operator[](int64_t axis) const { return Has(axis) ? dims_[Index(axis)] : NoDim(); }
  // Python's dims[begin:end] and dims[begin:].
  Shape Slice(int64_t begin, int64_t end) const;
  Shape From(int64_t begin) const { return Slice(begin, rank()); }
  Shape With(int64_t axis, const Dim& dim) const;
  Shape Without(int64_t axis) const;
  // `axis` is where `dim` stands in the result, so -1 appends.
  Shape Inserting(int64_t axis, const Dim& dim) const;

  void Set(int64_t axis, Dim dim) {
    if (Has(axis)) dims_[Index(axis)] = std::move(dim);
  }
  void Append(Dim dim) { dims_.push_back(std::move(dim)); }

  // The number of elements.
  Dim Product() const;
  // Whether the normal forms are identical. False says nothing about the values.
  bool SameAs(const Shape& other) const;
  // `[n, 3, h // 2]`, with `?` for a Dim that is not ok().
  std::string ToString() const;

 private:
  bool Has(int64_t axis) const { return axis >= -rank() && axis < rank(); }
  size_t Index(int64_t axis) const { return static_cast<size_t>(axis < 0 ? axis + rank() : axis); }

  std::vector<Dim> dims_;
};

// Concatenates.
Shape operator+(Shape a, const Shape& b);

std::ostream& operator<<(std::ostream& out, const Shape& shape);

}  // namespace dimsat
