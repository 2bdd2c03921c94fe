#include "dimsat/op.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_format.h"
#include "pass/pass.h"
#include "shapes/layout.h"
#include "shapes/lists.h"
#include "shapes/view.h"

namespace dimsat {
namespace {

// How many operands a message shows.
constexpr int kShownOperands = 8;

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
    op.pass().Refine(
        op.node().input(static_cast<size_t>(i)),
        Symbolic::Tensor(operand.dtype(), operand.shape(), {dims.begin(), dims.end()}));
  }
  return dims;
}

}  // namespace

Op::Op(internal::Pass& pass, const Node& node) : pass_(pass), node_(node) {}

Runtime Op::runtime() const { return pass_.recipe().options.runtime; }

const Symbolic& Op::Peek(int i) const { return pass_.Read(node_.input(static_cast<size_t>(i))); }

void Op::Stop(State state, std::string problem) {
  if (!ok()) return;
  state_ = state;
  problem_ = std::move(problem);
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
  const Shape* unsqueezed = ok() ? pass_.BeforeSqueeze(id) : nullptr;
  Shape shape = unsqueezed != nullptr ? SqueezeToRank(*this, *unsqueezed, rank) : Shape();
  while (shape.rank() < std::min(rank, kMaxRank)) shape.Append(Unknown());
  if (ok()) pass_.Refine(id, Symbolic::Tensor(value.dtype(), shape));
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
  while (ok() && std::ssize(items) < length) items.push_back(Instantiate(*this, *list.typical()));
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

void Op::RequireRelation(const Predicate& claim, const Dim& left, const Dim& right,
                         std::string_view what) {
  if (!ok() || !claim.ok() || !pass_.running()) return;
  if (Proves(claim) && !pass_.MayRestOnData(claim)) return;
  Requirement check = {claim, pass_.NameOf(node_), std::string(node_.op), std::string(what)};
  if (left.ok() && right.ok()) check.sides = {left, right};
  for (int i = 0; i < std::min(input_count(), kShownOperands); ++i) {
    if (Peek(i).ranked()) check.operands.push_back(Peek(i).shape());
  }
  if (!pass_.Admit(std::move(check))) Stop(State::kConflict, "");
}

void Op::Require(const Predicate& claim, std::string_view what) {
  if (!claim.IsTrue()) RequireRelation(claim, NoDim(), NoDim(), what);
}

Dim Op::RequireEqual(const Dim& a, const Dim& b, std::string_view what) {
  if (a.SameAs(b) || !b.ok()) return a;
  if (!a.ok()) return b;
  RequireRelation(a == b, a, b, what);
  if (a.AsConstant() || !ok()) return a;
  if (b.AsConstant()) return b;
  const internal::SymbolTable& symbols = pass_.symbols();
  return Simplify(!symbols.OverInputs(a) && symbols.OverInputs(b) ? b : a);
}

Shape Op::RequireSame(const Shape& a, const Shape& b, std::string_view what) {
  RequireEqual(a.rank(), b.rank(), what);
  Shape result = a;
  for (int64_t i = 0; i < a.rank(); ++i) result.Set(i, RequireEqual(a[i], b[i], what));
  return result;
}

void Op::RequireAtMost(const Dim& low, const Dim& high, std::string_view what) {
  const std::optional<int64_t> constant = low.AsConstant();
  if (constant && AtLeast(*this, high, *constant) && !pass_.has_checks_on_data()) return;
  RequireRelation(low <= high, low, high, what);
}

bool Op::Check(bool holds, std::string_view what) {
  if (!holds) Stop(State::kMalformed, absl::StrFormat("expected that %s", what));
  return ok();
}

void Op::GiveUp(std::string_view reason) {
  if (!reason.empty()) Warn(reason);
  Stop(State::kGaveUp, "");
}

void Op::Warn(std::string_view text) {
  if (ok()) pass_.Warn(node_, text);
}

void Op::Assume(const Predicate& fact) {
  if (!TryAssume(fact)) GiveUp();
}

bool Op::TryAssume(const Predicate& fact) {
  if (!ok()) return true;
  for (const Predicate& part : fact.Conjuncts()) {
    if (!part.ok() || Proves(part)) continue;
    if (pass_.recipe().unconditional) return false;
    pass_.findings().assumes.push_back(part);
  }
  return true;
}

bool Op::Proves(const Predicate& claim) {
  return claim.IsTrue() || (claim.ok() && !claim.IsFalse() && pass_.solver().Proves(claim));
}

std::optional<bool> Op::Decide(const Predicate& claim) {
  if (Proves(claim)) return true;
  if (Proves(!claim)) return false;
  return std::nullopt;
}

Dim Op::Simplify(const Dim& dim) { return dim.AsConstant() ? dim : pass_.Simplify(dim); }

Dim Op::Choose(const Predicate& condition, const Dim& if_true, const Dim& if_false) {
  if (const std::optional<bool> decided = Decide(condition)) return *decided ? if_true : if_false;
  return Simplify(Select(condition, if_true, if_false));
}

Dim Op::Fresh(const Dim& min, const Dim& max) {
  return ok() ? pass_.NewSymbol(node_, pass_.OriginOfFresh(node_), min.ok() ? min : 0, max) : 1;
}

Dim Op::FreshSigned() {
  return ok() ? pass_.NewSymbol(node_, pass_.OriginOfFresh(node_), NoDim(), NoDim()) : 1;
}

Dim Op::Unknown(const Dim& min, const Dim& max) {
  return ok() ? pass_.NewSymbol(node_, Origin::kUnknown, min.ok() ? min : 0, max) : 1;
}

void Op::Set(int i, Symbolic value) {
  const ValueId id = node_.output(static_cast<size_t>(i));
  if (id == kAbsent) return;
  if (value.shape().rank() > kMaxRank) GiveUp("the rank is too large to follow");
  bool complete = true;
  for (const Dim& dim : value.shape()) {
    complete &= dim.ok();
    if (dim.AsConstant().value_or(0) < 0) RequireAtMost(0, dim, "no extent is negative");
  }
  if (!complete) {
    Shape shape;
    for (const Dim& dim : value.shape()) {
      if (!dim.ok() && !dim.IsUnknown()) {
        Warn(absl::StrFormat("an extent is left unknown: %s", dim.problem()));
      }
      shape.Append(dim.ok() ? dim : Unknown());
    }
    value = Symbolic::Tensor(value.dtype(), std::move(shape));
  }
  if (!ok()) value = value.is_tensor() ? Symbolic::Unranked(value.dtype()) : Symbolic();
  pass_.Define(id, std::move(value));
}

const Symbolic& Op::Output(int i) const { return pass_.Read(node_.output(static_cast<size_t>(i))); }

const Type& Op::Declared(int i) const {
  static constexpr dimsat::Type kNone;
  const ValueId id = node_.output(static_cast<size_t>(i));
  return id != kAbsent ? pass_.graph().values[static_cast<size_t>(id)].declared : kNone;
}

void Op::Overwrite(int i, Symbolic value) {
  if (!Has(i)) return;
  pass_.Overwrite(node_.input(static_cast<size_t>(i)), node_.output(0),
                  ok() ? std::move(value) : Symbolic());
}

void Op::Apply(std::string_view signature) {
  if (const internal::Signature* parsed = pass_.ParsedSignature(*this, signature)) {
    internal::ApplySignature(*this, *parsed);
  }
}

}  // namespace dimsat
