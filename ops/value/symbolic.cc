#include "dimsat/symbolic.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "dimsat/graph.h"
#include "value/index_range.h"
#include "value/real.h"

namespace dimsat {
namespace {

bool HasElementCount(const Shape& shape, size_t count) {
  int64_t product = 1;
  for (const Dim& dim : shape) {
    const std::optional<int64_t> size = dim.AsConstant();
    if (!size || *size < 0 || *size > kMaxTrackedElements) return false;
    product *= *size;
    if (product > kMaxTrackedElements) return false;
  }
  return static_cast<size_t>(product) == count;
}

template <typename Range>
std::string JoinTexts(const Range& range) {
  return absl::StrJoin(range, ", ", [](std::string* out, const auto& x) { *out += x.ToString(); });
}

}  // namespace

Element::Element(const Dim& integer) {
  if (integer.ok()) held_ = integer;
}

Element::Element(const Predicate& truth) {
  if (truth.ok()) held_ = truth;
}

Element Element::Float(double constant) {
  Element element;
  element.held_.emplace<double>(constant);
  return element;
}

std::optional<Dim> Element::dim() const {
  if (const auto* integer = std::get_if<Dim>(&held_)) return *integer;
  if (const auto* truth = std::get_if<Predicate>(&held_)) return Select(*truth, 1, 0);
  const auto* number = std::get_if<double>(&held_);
  if (number != nullptr && std::abs(*number) < 0x1p63 && std::floor(*number) == *number) {
    return Dim(static_cast<int64_t>(*number));
  }
  return std::nullopt;
}

std::optional<Predicate> Element::truth() const {
  if (const auto* truth = std::get_if<Predicate>(&held_)) return *truth;
  if (const auto* integer = std::get_if<Dim>(&held_)) return *integer != 0;
  if (const auto* number = std::get_if<double>(&held_)) return Predicate(*number != 0);
  return std::nullopt;
}

std::optional<double> Element::number() const {
  if (const auto* number = std::get_if<double>(&held_)) return *number;
  const std::optional<int64_t> integer = dim().value_or(NoDim()).AsConstant();
  return integer ? std::optional(static_cast<double>(*integer)) : std::nullopt;
}

const internal::Real* Element::real() const {
  const auto* real = std::get_if<std::shared_ptr<const internal::Real>>(&held_);
  return real != nullptr ? real->get() : nullptr;
}

std::string Element::ToString() const {
  if (const auto* integer = std::get_if<Dim>(&held_)) return integer->ToString();
  if (const auto* truth = std::get_if<Predicate>(&held_)) return truth->ToString();
  if (const auto* number = std::get_if<double>(&held_)) return absl::StrCat(*number);
  return "?";
}

struct Symbolic::Items {
  Dim length;
  std::vector<Symbolic> each;
  std::optional<Symbolic> typical;
  // The number of items, those of inner lists included.
  size_t weight = 0;

  // Lists share their inner lists, so a few nodes could otherwise describe an exponential tree.
  static std::shared_ptr<const Items> Limited(Items items) {
    constexpr size_t kMaxInnerWeight = 1024;
    for (Symbolic& item : items.typical ? std::span(&*items.typical, 1) : std::span(items.each)) {
      const size_t inner = item.items_ != nullptr ? item.items_->weight : 0;
      const bool fits = inner == 0 || items.weight + inner <= kMaxInnerWeight;
      if (!fits) item = Symbolic();
      items.weight += 1 + (fits ? inner : 0);
    }
    return std::make_shared<const Items>(std::move(items));
  }
};

Symbolic Symbolic::Absent() {
  Symbolic value;
  value.kind_ = Kind::kAbsent;
  return value;
}

Symbolic Symbolic::Unranked(DType dtype) {
  Symbolic value;
  value.kind_ = Kind::kTensor;
  value.dtype_ = dtype;
  return value;
}

Symbolic Symbolic::Tensor(DType dtype, Shape shape, std::vector<Element> elements) {
  Symbolic value = Unranked(dtype);
  value.ranked_ = true;
  if (!elements.empty() && HasElementCount(shape, elements.size())) {
    value.elements_ = std::move(elements);
  }
  value.shape_ = std::move(shape);
  return value;
}

Symbolic Symbolic::Scalar(DType dtype, Element element) {
  Symbolic value = Tensor(dtype, {});
  if (element.known()) value.elements_.push_back(std::move(element));
  return value;
}

Symbolic Symbolic::Vector(DType dtype, const Shape& elements) {
  return Tensor(dtype, {elements.rank()}, {elements.begin(), elements.end()});
}

Symbolic Symbolic::List(std::vector<Symbolic> items, DType dtype) {
  Symbolic value;
  value.kind_ = Kind::kList;
  value.dtype_ = items.empty() || items[0].dtype_ == DType::kUnknown ? dtype : items[0].dtype_;
  value.items_ = Items::Limited({items.size(), std::move(items), std::nullopt});
  return value;
}

Symbolic Symbolic::Repeated(Dim length, Symbolic typical) {
  Symbolic value;
  value.kind_ = Kind::kList;
  value.dtype_ = typical.dtype_;
  value.items_ = Items::Limited({std::move(length), {}, std::move(typical)});
  return value;
}

Symbolic Symbolic::Optional(Symbolic list) {
  if (list.is_list()) list.kind_ = Kind::kOptional;
  return list;
}

std::optional<Extremes> Symbolic::extremes() const {
  if (elements_.empty()) return range_ != nullptr ? range_->whole : std::nullopt;
  if (IsFloat(dtype_)) return std::nullopt;
  const Dim first = elements_[0].AsDim();
  Extremes extremes = {first, first};
  for (const Element& element : std::span(elements_).subspan(1)) {
    const Dim next = element.AsDim();
    extremes = {Min(extremes.least, next), Max(extremes.greatest, next)};
  }
  return extremes.least.ok() && extremes.greatest.ok() ? std::optional(extremes) : std::nullopt;
}

Dim Symbolic::length() const { return items_ != nullptr ? items_->length : NoDim(); }

std::span<const Symbolic> Symbolic::items() const {
  if (items_ == nullptr) return {};
  return items_->each;
}

const Symbolic* Symbolic::typical() const {
  return items_ != nullptr && items_->typical ? &*items_->typical : nullptr;
}

Symbolic Symbolic::Reshaped(Shape shape) const {
  const bool same_columns = range_ == nullptr || range_->columns.empty() ||
                            (shape.rank() > 0 && shape[-1].SameAs(shape_[-1]));
  Symbolic value = Tensor(dtype_, std::move(shape), elements_);
  if (!same_columns) return internal::WithExtremes(std::move(value), range_->whole);
  value.range_ = range_;
  return value;
}

Symbolic Symbolic::Like(DType dtype) const {
  return ranked_ ? Tensor(dtype, shape_) : Unranked(dtype);
}

std::string Symbolic::ToString() const {
  if (kind_ == Kind::kUnknown) return "unknown";
  if (kind_ == Kind::kAbsent) return "absent";
  if (is_tensor()) {
    return absl::StrCat(std::string(Name(dtype_)), ranked_ ? shape_.ToString() : "[...]",
                        elements_.empty() ? "" : " = {" + JoinTexts(elements_) + "}");
  }
  const std::string content = typical() != nullptr ? absl::StrCat(typical()->ToString(), " x ",
                                                                  Element(length()).ToString())
                                                   : JoinTexts(items());
  return absl::StrCat(kind_ == Kind::kList ? "list(" : "optional(", content, ")");
}

Symbolic TypicalOf(const Type& type) {
  if (type.kind == Type::Kind::kTensor) {
    Shape shape;
    for (const Extent& extent : type.dims) shape.Append(extent.size >= 0 ? extent.size : NoDim());
    return type.ranked ? Symbolic::Tensor(type.dtype, shape) : Symbolic::Unranked(type.dtype);
  }
  if (type.members.size() != 1 || type.kind == Type::Kind::kTuple) return {};
  Symbolic list = Symbolic::Repeated(NoDim(), TypicalOf(type.members[0]));
  return type.kind == Type::Kind::kOptional ? Symbolic::Optional(std::move(list)) : list;
}

bool IsComplete(const Symbolic& typical) {
  const auto ok = [](const Dim& dim) { return dim.ok(); };
  return typical.ranked() && std::all_of(typical.shape().begin(), typical.shape().end(), ok);
}

Symbolic SameKindAs(const Symbolic& model, Symbolic list) {
  if (model.kind() != Symbolic::Kind::kOptional) return list;
  return Symbolic::Optional(std::move(list));
}

Symbolic MapItems(const Symbolic& list, const Dim& length,
                  absl::FunctionRef<Symbolic(const Symbolic&)> change) {
  if (list.typical() != nullptr)
    return SameKindAs(list, Symbolic::Repeated(length, change(*list.typical())));
  std::vector<Symbolic> items;
  for (const Symbolic& item : list.items()) items.push_back(change(item));
  return SameKindAs(list, Symbolic::List(std::move(items), list.dtype()));
}

void ForEachPart(const Symbolic& value, absl::FunctionRef<void(const Symbolic&)> visit) {
  visit(value);
  for (const Symbolic& item : value.items()) ForEachPart(item, visit);
  if (value.typical() != nullptr) ForEachPart(*value.typical(), visit);
}

Element OnlyElement(const Symbolic& tensor) {
  return tensor.elements().size() == 1 ? tensor.elements()[0] : Element();
}

}  // namespace dimsat
