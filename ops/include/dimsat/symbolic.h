// What inference knows of one value of a graph: a tensor, a list, an optional, or nothing.
//
//   Symbolic image = Symbolic::Tensor(DType::kFloat32, {n, 3, h, w});
//   Symbolic sizes = Symbolic::Vector(DType::kInt64, {n, 3, h, w});  // What Shape(image) gives.
//   sizes.elements()[2].dim();                                       // h
//
// Every accessor is safe on every kind: what does not apply is empty.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "absl/functional/function_ref.h"
#include "dimsat/dim.h"
#include "dimsat/dtype.h"
#include "dimsat/shape.h"

namespace dimsat {

namespace internal {
struct Real;
struct IndexRange;
}  // namespace internal
struct Type;

// Tensors with more elements than this are known by their shape alone.
inline constexpr int64_t kMaxTrackedElements = 128;
// A list that grows past this is no longer known item by item.
inline constexpr int64_t kMaxItems = 256;

// One element of a small tensor. Each is known, or not, on its own.
class Element {
 public:
  Element() = default;
  // Both are unknown if the argument is not ok().
  Element(const Dim& integer);
  Element(const Predicate& truth);
  static Element Float(double constant);

  bool known() const { return held_.index() != 0; }
  // Its value, if that is known to be exactly an integer. A bool is 0 or 1.
  std::optional<Dim> dim() const;
  // Whether it is other than 0.
  std::optional<Predicate> truth() const;
  // The same two, with Unknown() for nothing.
  Dim AsDim() const { return dim().value_or(Dim::Unknown()); }
  Predicate AsPredicate() const { return truth().value_or(Predicate::Unknown()); }
  // Its value, if that is a constant.
  std::optional<double> number() const;
  // A formula, or `?`.
  std::string ToString() const;

  // A float that was computed from dimensions.
  explicit Element(std::shared_ptr<const internal::Real> real) : held_(std::move(real)) {}
  const internal::Real* real() const;

 private:
  std::variant<std::monostate, Dim, Predicate, double, std::shared_ptr<const internal::Real>> held_;
};

// The least and the greatest element of an integer tensor. Both occur, unless it is empty.
struct Extremes {
  Dim least;
  Dim greatest;
};

class Symbolic {
 public:
  enum class Kind : uint8_t {
    kUnknown,
    kAbsent,  // An omitted operand.
    kTensor,
    kList,      // An ONNX sequence; a Paddle vector or tensor array.
    kOptional,  // As a list of length 0 or 1.
  };

  Symbolic() = default;
  static Symbolic Absent();
  static Symbolic Unranked(DType dtype);
  // `elements` are row-major, and dropped unless there is one for each place of a constant shape.
  static Symbolic Tensor(DType dtype, Shape shape, std::vector<Element> elements = {});
  static Symbolic Scalar(DType dtype, Element element);
  static Symbolic Vector(DType dtype, const Shape& elements);
  // `dtype` is that of the items, for when there are none.
  static Symbolic List(std::vector<Symbolic> items, DType dtype = DType::kUnknown);
  // `typical` describes every item, with NoDim() where they may differ.
  static Symbolic Repeated(Dim length, Symbolic typical);
  // `list` has one item or none.
  static Symbolic Optional(Symbolic list);

  Kind kind() const { return kind_; }
  bool is_tensor() const { return kind_ == Kind::kTensor; }
  bool is_list() const { return kind_ == Kind::kList || kind_ == Kind::kOptional; }
  // For a list, that of its items.
  DType dtype() const { return dtype_; }

  // Whether this is a tensor of known rank.
  bool ranked() const { return ranked_; }
  const Shape& shape() const { return shape_; }
  // All of them, or none.
  const std::vector<Element>& elements() const { return elements_; }
  std::optional<Extremes> extremes() const;

  // NoDim() for what is not a list.
  Dim length() const;
  // The items of a list, if they are known one by one. Else typical() is not null.
  std::span<const Symbolic> items() const;
  const Symbolic* typical() const;

  // The same elements in the same order.
  Symbolic Reshaped(Shape shape) const;
  // The same shape, with other elements.
  Symbolic Like() const { return Like(dtype_); }
  Symbolic Like(DType dtype) const;

  // `float32[n, 3]`, `int64[2] = {n, ?}`, `list(float32[?, 2] x n)`
  std::string ToString() const;

  const std::shared_ptr<const internal::IndexRange>& range() const { return range_; }
  void set_range(std::shared_ptr<const internal::IndexRange> range) { range_ = std::move(range); }

 private:
  struct Items;

  Kind kind_ = Kind::kUnknown;
  DType dtype_ = DType::kUnknown;
  bool ranked_ = false;
  Shape shape_;
  std::vector<Element> elements_;
  std::shared_ptr<const internal::IndexRange> range_;
  std::shared_ptr<const Items> items_;
};

// `list`, made an optional if `model` is one.
Symbolic SameKindAs(const Symbolic& model, Symbolic list);
// `list` with `change` applied to its items, or to its typical one. It then has that `length`.
Symbolic MapItems(const Symbolic& list, const Dim& length,
                  absl::FunctionRef<Symbolic(const Symbolic&)> change);
// Visits `value`, and then the items or the typical item of each list in it.
void ForEachPart(const Symbolic& value, absl::FunctionRef<void(const Symbolic&)> visit);
// What a declaration says of every value of its type. Labels do not count: the tensors in a
// sequence need not agree.
Symbolic TypicalOf(const Type& type);
// Whether it is a tensor with no NoDim().
bool IsComplete(const Symbolic& typical);
// The one element of a tensor.
Element OnlyElement(const Symbolic& tensor);

}  // namespace dimsat
