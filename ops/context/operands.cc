// What a rule reads: its node's operands and attributes.
#include <algorithm>

#include "absl/strings/str_format.h"
#include "context/context.h"

namespace dimsat {
namespace {

// False if the number of elements is unknown, or too large to follow.
bool AppendElements(Op& op, const Symbolic& value, std::vector<Element>& out) {
  if (value.is_list()) {
    return value.typical() == nullptr &&
           std::all_of(value.items().begin(), value.items().end(),
                       [&](const Symbolic& item) { return AppendElements(op, item, out); });
  }
  if (!value.elements().empty()) {
    out.insert(out.end(), value.elements().begin(), value.elements().end());
    return true;
  }
  if (!value.ranked()) return false;
  const std::optional<int64_t> count = op.Simplify(value.shape().Product()).AsConstant();
  if (!count || *count < 0 || *count > kMaxTrackedElements) return false;
  out.resize(out.size() + static_cast<size_t>(*count));
  return true;
}

template <typename T, typename Read>
std::optional<std::vector<T>> ReadAll(Op& op, const Symbolic& value, Read read) {
  std::vector<Element> gathered;
  if (value.elements().empty() && !AppendElements(op, value, gathered)) return std::nullopt;
  const std::vector<Element>& elements = value.elements().empty() ? gathered : value.elements();
  std::vector<T> all;
  all.reserve(elements.size());
  for (const Element& element : elements) {
    const std::optional<T> one = read(element);
    if (!one) return std::nullopt;
    all.push_back(*one);
  }
  return all;
}

// Gives each element of operand `i` that is not a known integer a symbol, which later nodes share.
template <typename MakeSymbol>
Shape NameElements(Op& op, int i, MakeSymbol make_symbol) {
  const std::vector<Element> elements = op.Elements(i);
  std::vector<Dim> dims;
  dims.reserve(elements.size());
  bool named = false;
  for (const Element& element : elements) {
    const std::optional<Dim> dim = element.dim();
    named |= !dim;
    dims.push_back(dim ? *dim : make_symbol());
  }
  const Symbolic& operand = op.Input(i);
  if (named && op.ok() && operand.is_tensor() && IsInteger(operand.dtype())) {
    op.context().values.Refine(
        op.node().input(static_cast<size_t>(i)),
        Symbolic::Tensor(operand.dtype(), operand.shape(), {dims.begin(), dims.end()}));
  }
  return dims;
}

// The extents of `shape` that are not 1. Requires that there are `rank` of them.
Shape SqueezeToRank(Op& op, const Shape& shape, int64_t rank) {
  std::vector<Dim> kept_before = {0};  // For each axis, and for the end.
  for (const Dim& dim : shape)
    kept_before.push_back(kept_before.back() + op.Choose(dim == 1, 0, 1));
  op.RequireEqual(kept_before.back(), rank, "the squeezed operand has the right rank");
  Shape squeezed;
  while (op.ok() && squeezed.rank() < rank) {
    // It is the last axis that has no more than this many kept ones before it.
    Dim extent = shape[squeezed.rank()];
    for (int64_t axis = squeezed.rank() + 1; axis <= squeezed.rank() + shape.rank() - rank;
         ++axis) {
      extent = op.Choose(kept_before[axis] <= squeezed.rank(), shape[axis], extent);
    }
    squeezed.Append(extent);
  }
  return squeezed;
}

}  // namespace

const Symbolic& Op::Peek(int i) const {
  return context_.values.Read(node_.input(static_cast<size_t>(i)));
}

bool Op::Has(int i) const { return Peek(i).kind() != Symbolic::Kind::kAbsent; }

DType Op::Type(int i) const { return Peek(i).dtype(); }

const Symbolic& Op::Input(int i) {
  const Symbolic& value = Peek(i);
  if (value.kind() == Symbolic::Kind::kAbsent) {
    Stop(State::kMalformed,
         absl::StrFormat("operand %d is missing (it has %d operands)", i, input_count()));
  }
  return value;
}

const Shape& Op::ShapeOf(int i) {
  const Symbolic& value = Input(i);
  if (value.is_list()) Stop(State::kMalformed, absl::StrFormat("operand %d is not a tensor", i));
  if (!value.ranked()) GiveUp();
  return value.shape();
}

Shape Op::ShapeOf(int i, int64_t rank) {
  if (rank < 0 || rank > kMaxRank) GiveUp("the rank is out of range");
  const Symbolic& value = Input(i);
  if (value.ranked() || value.is_list()) {
    const Shape& shape = ShapeOf(i);
    if (shape.rank() == rank) return shape;
    RequireEqual(shape.rank(), rank, absl::StrFormat("operand %d has rank %d", i, rank));
  }
  const ValueId id = node_.input(static_cast<size_t>(i));
  const Shape* unsqueezed = ok() ? context_.values.BeforeSqueeze(id) : nullptr;
  Shape shape = unsqueezed != nullptr ? SqueezeToRank(*this, *unsqueezed, rank) : Shape();
  while (shape.rank() < std::min(rank, kMaxRank)) shape.Append(Unknown());
  if (ok()) context_.values.Refine(id, Symbolic::Tensor(value.dtype(), shape));
  return shape;
}

const Shape& Op::ShapeOfAtLeast(int i, int64_t rank) {
  const Shape& shape = ShapeOf(i);
  if (shape.rank() < rank) {
    RequireAtMost(rank, shape.rank(), absl::StrFormat("operand %d has rank %d or more", i, rank));
  }
  return shape;
}

std::vector<Symbolic> Op::Items(int i) {
  const Symbolic& list = Input(i);
  if (list.is_tensor()) Stop(State::kMalformed, absl::StrFormat("operand %d is not a list", i));
  if (list.is_list() && list.typical() == nullptr)
    return {list.items().begin(), list.items().end()};
  const std::optional<int64_t> length = Simplify(list.length()).AsConstant();
  if (!length || *length > kMaxItems) GiveUp();
  std::vector<Symbolic> items;
  while (ok() && std::ssize(items) < length) items.push_back(Instantiate(*list.typical()));
  return items;
}

std::vector<Element> Op::Elements(int i) {
  std::vector<Element> elements;
  if (AppendElements(*this, Input(i), elements)) return elements;
  GiveUp();
  return {};
}

Shape Op::Integers(int i) {
  return NameElements(*this, i, [&] { return FreshSigned(); });
}

Shape Op::Sizes(int i) {
  Shape sizes = NameElements(*this, i, [&] { return Fresh(); });
  for (const Dim& size : sizes) RequireAtMost(0, size, "no extent is negative");
  return sizes;
}

Dim Op::Integer(int i) {
  if (!Input(i).ranked() && !Input(i).is_list()) return FreshSigned();
  const Shape integers = Integers(i);
  if (integers.rank() == 1) return integers[0];
  RequireEqual(integers.rank(), 1, absl::StrFormat("operand %d has one element", i));
  return 1;
}

std::optional<std::vector<int64_t>> Op::Constants(int i) {
  return ReadAll<int64_t>(*this, Peek(i), [&](const Element& e) { return ConstantOf(*this, e); });
}

std::optional<int64_t> Op::Constant(int i) {
  const std::optional<std::vector<int64_t>> all = Constants(i);
  return all && all->size() == 1 ? std::optional(all->front()) : std::nullopt;
}

std::optional<std::vector<double>> Op::Numbers(int i) {
  return ReadAll<double>(*this, Peek(i), [](const Element& e) { return e.number(); });
}

int64_t Op::Int(std::string_view name) {
  if (const std::optional<int64_t> value = node_.Int(name)) return *value;
  Stop(State::kMalformed, absl::StrFormat("the integer attribute `%s` is missing", name));
  return 1;
}

bool Op::Flag(std::string_view name, bool fallback) const {
  return Int(name, fallback ? 1 : 0) != 0;
}

int64_t Op::Positive(std::string_view name, std::optional<int64_t> fallback) {
  const int64_t value = fallback ? Int(name, *fallback) : Int(name);
  if (value >= 1) return value;
  Stop(State::kMalformed, absl::StrFormat("`%s` is %d, and must be positive", name, value));
  return 1;
}

std::vector<int64_t> Op::Ints(std::string_view name) const {
  const auto values = node_.Ints(name).value_or(std::span<const int64_t>());
  return {values.begin(), values.end()};
}

std::vector<int64_t> Op::Ints(std::string_view name, int64_t count, int64_t fallback) {
  std::vector<int64_t> values = Ints(name);
  if (!values.empty() && std::ssize(values) != count) {
    Stop(State::kMalformed,
         absl::StrFormat("`%s` has %d elements, and must have %d", name, values.size(), count));
  }
  values.resize(static_cast<size_t>(std::max<int64_t>(count, 0)), fallback);
  return values;
}

DType Op::TypeAttribute(std::string_view name, DType fallback) const {
  if (const std::optional<int64_t> number = node_.Int(name)) return DTypeFromOnnx(*number);
  return DTypeNamed(String(name)).value_or(fallback);
}

int64_t Op::Axis(int64_t axis, int64_t rank) {
  if (axis >= -rank && axis < rank) return axis < 0 ? axis + rank : axis;
  Require(false, absl::StrFormat("axis %d exists at rank %d", axis, rank));
  return 0;
}

std::vector<int64_t> Op::Axes(std::span<const int64_t> axes, int64_t rank) {
  std::vector<int64_t> result;
  result.reserve(axes.size());
  for (const int64_t given : axes) {
    const int64_t axis = Axis(given, rank);
    if (!Check(std::find(result.begin(), result.end(), axis) == result.end(), "the axes differ")) {
      return {};
    }
    result.push_back(axis);
  }
  return result;
}

}  // namespace dimsat
