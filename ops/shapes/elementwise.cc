#include "dimsat/shapes/elementwise.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "context/context.h"
#include "dimsat/notation.h"
#include "shapes/masks.h"
#include "shapes/real.h"
#include "value/index_range.h"
#include "value/strides.h"

namespace dimsat {
namespace {

using internal::WithExtremes;

// Floats that matter to shapes come in short lists, such as scales. Longer ones are weights.
constexpr int64_t kMaxTrackedFloats = 8;

// Indices up to this many are read, to find the least and the greatest.
constexpr int64_t kMaxScannedIndices = int64_t{1} << 22;
constexpr int64_t kMaxCoordinates = 8;

// `x`, if it needs no more than `bits` besides its sign. That is assumed where it is not proved,
// unless small sizes come near the limit, as they do with a sentinel such as INT64_MAX.
Element IfWithin(Op& op, const Dim& x, int bits) {
  const int64_t most = INT64_MAX >> (63 - bits);
  const Predicate fits = x >= -most - 1 && x <= most;
  if (op.Proves(fits)) return x;
  std::vector<Replacement> small;
  for (const Dim& symbol : x.Symbols()) small.push_back({symbol, 2});
  const bool plausible = Substitute(Abs(x) <= most / 2, small).IsTrue() && !op.Proves(!fits);
  return plausible && op.TryAssume(fits) ? x : Element();
}

// What `integer` becomes in a tensor of `dtype`, which wraps what it cannot hold.
Element Stored(Op& op, const Element& integer, DType dtype) {
  if (dtype == DType::kBool || !integer.known()) return integer;
  const Dim x = integer.AsDim();
  if (dtype == DType::kInt64)
    return op.context().magnitudes.FitsInt64(x) ? integer : IfWithin(op, x, 63);
  if (dtype == DType::kInt32) return IfWithin(op, x, 31);
  if (!IsInteger(dtype)) return {};
  const int64_t end = int64_t{1} << std::min(BitWidth(dtype) - (IsUnsigned(dtype) ? 0 : 1), 62);
  return op.Proves(x >= (IsUnsigned(dtype) ? 0 : -end) && x < end) ? x : Element();
}

// A sum, a difference or a product of numbers, as a signed type of 32 or 64 bits computes it.
Element Wrapped(BinaryOp kind, uint64_t a, uint64_t b, DType dtype) {
  const uint64_t bits = kind == BinaryOp::kAdd ? a + b : kind == BinaryOp::kSub ? a - b : a * b;
  return Dim(dtype == DType::kInt32 ? static_cast<int32_t>(bits) : static_cast<int64_t>(bits));
}

// The extremes of stored indices, and of each coordinate if they may be coordinates.
void NoteExtremes(const std::vector<int64_t>& indices, int64_t last_extent,
                  internal::IndexRange& range) {
  const auto of_every = [&indices](size_t first, size_t step) {
    int64_t least = indices[first];
    int64_t greatest = least;
    for (size_t i = first; i < indices.size(); i += step) {
      least = std::min(least, indices[i]);
      greatest = std::max(greatest, indices[i]);
    }
    return Extremes{least, greatest};
  };
  range.whole = of_every(0, 1);
  for (int64_t column = 0; last_extent <= kMaxCoordinates && column < last_extent; ++column) {
    range.columns.emplace_back(of_every(column, last_extent));
  }
}

bool IsHuge(const Dim& x) {
  const int64_t constant = x.AsConstant().value_or(0);
  return constant > int64_t{1} << 61 || constant < -(int64_t{1} << 61);
}

Element Logical(Op& op, BinaryOp kind, const Element& a, const Element& b) {
  const auto truth = [&](const Element& x, const Element& other) {
    if (const std::optional<Predicate> known = x.truth()) return *known;
    // A loop's trip count can be bounded by the known half of its condition.
    return (op.context().position.in_loop() && other.known() ? op.Fresh(0, 1) : NoDim()) != 0;
  };
  for (const Element* side : {&a, &b}) {
    const std::optional<Predicate> known = side->truth();
    if (known && kind == BinaryOp::kAnd && known->IsFalse()) return *known;
    if (known && kind == BinaryOp::kOr && known->IsTrue()) return *known;
  }
  const Predicate p = truth(a, b);
  const Predicate q = truth(b, a);
  if (!p.ok() || !q.ok()) return {};
  if (kind == BinaryOp::kXor) return (p && !q) || (!p && q);
  return kind == BinaryOp::kAnd ? p && q : p || q;
}

Element BinaryElement(Op& op, BinaryOp kind, const Element& a, const Element& b, DType dtype) {
  if (kind >= BinaryOp::kAnd) return Logical(op, kind, a, b);
  if (IsFloat(dtype)) return FloatBinary(op, kind, a, b, dtype);
  const std::optional<Dim> x = a.dim();
  const std::optional<Dim> y = b.dim();
  if (x && !y && kind == BinaryOp::kPow) {
    return FloatBinary(op, kind, a, b, DType::kFloat64).AsDim();
  }
  if (!x || !y) return {};
  if (kind >= BinaryOp::kEqual) {
    if (op.context().position.in_loop()) op.context().position.comparisons.push_back(*x - *y);
    const Predicate claim = IntegerBinary(kind, *x, *y).AsPredicate();
    const std::optional<bool> decided = op.Decide(claim);
    return decided ? Predicate(*decided) : claim;
  }
  const bool constant = x->AsConstant() && y->AsConstant();
  if (!constant && kind <= BinaryOp::kMul && (IsHuge(*x) || IsHuge(*y))) return {};
  if (constant && kind <= BinaryOp::kMul && (dtype == DType::kInt64 || dtype == DType::kInt32)) {
    return Wrapped(kind, *x->AsConstant(), *y->AsConstant(), dtype);
  }
  if (kind >= BinaryOp::kDiv && kind <= BinaryOp::kTruncMod) {
    // Some runtimes give a number for a division by zero, so it is not a requirement.
    if (!op.Proves(*y != 0) && (y->AsConstant() || !op.TryAssume(*y != 0))) return {};
    if (AtLeast(op, *x, 0) && AtLeast(op, *y, 0)) {
      kind = kind <= BinaryOp::kFloorDiv ? BinaryOp::kFloorDiv : BinaryOp::kMod;
    }
  }
  const Element formula = IntegerBinary(kind, *x, *y);
  const Dim result = op.Simplify(formula.AsDim());
  if (constant && !result.AsConstant()) return {};
  if (!formula.known() && kind != BinaryOp::kPow)
    op.Warn("an element is left unknown: its formula is too large");
  // Runtimes raise to a power in float64.
  if (kind == BinaryOp::kPow) return Stored(op, IfWithin(op, result, 53), dtype);
  const bool may_grow = kind <= BinaryOp::kMul || dtype != DType::kInt64;
  return may_grow ? Stored(op, result, dtype) : result;
}

// Whether every element of `a` meets every element of `b`.
bool AreIndependent(const Shape& a, const Shape& b) {
  for (int64_t i = std::min(a.rank(), b.rank()); i > 0; --i) {
    if (!IsOne(a[-i]) && !IsOne(b[-i])) return false;
  }
  return true;
}

bool IsUniform(const Extremes& x) { return x.least.SameAs(x.greatest); }

std::optional<Extremes> OrderExtremes(Op& op, BinaryOp kind, const Extremes& a, const Extremes& b) {
  const auto at = [&](const Dim& x, const Dim& y) {
    return op.Decide(IntegerBinary(kind, x, y).AsPredicate());
  };
  if (kind < BinaryOp::kLess && !(IsUniform(a) && IsUniform(b))) return std::nullopt;
  // It holds of all pairs if it does of the least favourable, and of none unless of the most.
  const bool wants_less = kind == BinaryOp::kLess || kind == BinaryOp::kLessEqual;
  const std::optional<bool> low = at(a.least, b.greatest);
  const std::optional<bool> high = at(a.greatest, b.least);
  const std::optional<bool> verdict = (wants_less ? high : low) == true    ? std::optional(true)
                                      : (wants_less ? low : high) == false ? std::optional(false)
                                                                           : std::nullopt;
  if (!verdict) return std::nullopt;
  return Extremes{*verdict ? 1 : 0, *verdict ? 1 : 0};
}

std::optional<Extremes> BinaryExtremes(Op& op, BinaryOp kind, const Symbolic& a,
                                       const Symbolic& b) {
  if (!IsInteger(a.dtype()) || kind >= BinaryOp::kAnd) return std::nullopt;
  const std::optional<Extremes> x = a.extremes();
  const std::optional<Extremes> y = b.extremes();
  if (!x || !y) return std::nullopt;
  const bool uniform = IsUniform(*x) || IsUniform(*y);
  if (kind >= BinaryOp::kEqual) return uniform ? OrderExtremes(op, kind, *x, *y) : std::nullopt;
  if (!uniform && !AreIndependent(a.shape(), b.shape())) return std::nullopt;

  const auto corner = [&](const Dim& left, const Dim& right) {
    return BinaryElement(op, kind, left, right, a.dtype()).AsDim();
  };
  switch (kind) {
    case BinaryOp::kMul:
      if (!AtLeast(op, x->least, 0) || !AtLeast(op, y->least, 0)) return std::nullopt;
      [[fallthrough]];
    case BinaryOp::kAdd:
    case BinaryOp::kMin:
    case BinaryOp::kMax:
      return Extremes{corner(x->least, y->least), corner(x->greatest, y->greatest)};
    case BinaryOp::kDiv:
    case BinaryOp::kFloorDiv:
      if (!IsUniform(*y) || !AtLeast(op, y->least, 1)) return std::nullopt;
      [[fallthrough]];
    case BinaryOp::kSub:
      return Extremes{corner(x->least, y->greatest), corner(x->greatest, y->least)};
    default:
      return std::nullopt;
  }
}

Element UnaryElement(Op& op, UnaryOp kind, const Element& x, DType dtype) {
  const auto binary = [&](BinaryOp how, const Element& a, const Element& b) {
    return BinaryElement(op, how, a, b, dtype);
  };
  switch (kind) {
    case UnaryOp::kNeg:
      return binary(BinaryOp::kMul, x, Dim(-1));
    case UnaryOp::kAbs:
      return binary(BinaryOp::kMax, x, binary(BinaryOp::kMul, x, Dim(-1)));
    case UnaryOp::kSign:
      return x.dim() ? binary(BinaryOp::kMin, binary(BinaryOp::kMax, x, Dim(-1)), Dim(1))
                     : Element();
    case UnaryOp::kRelu:
      return binary(BinaryOp::kMax, x, Dim(0));
    case UnaryOp::kNot:
      return !x.AsPredicate();
    case UnaryOp::kFloor:
    case UnaryOp::kCeil:
      return RoundFloat(op, x, kind == UnaryOp::kFloor ? RoundTo::kFloor : RoundTo::kCeil);
    case UnaryOp::kReciprocal:
      return IsFloat(dtype) ? binary(BinaryOp::kDiv, Dim(1), x) : Element();
    case UnaryOp::kSqrt:
      return IsFloat(dtype) ? FloatSqrt(x, dtype) : Element();
    case UnaryOp::kRound:
      return RoundFloat(op, x, RoundTo::kEven);
  }
  return {};
}

Element ChooseElement(Op& op, const Element& condition, const Element& a, const Element& b) {
  const std::optional<Predicate> truth = condition.truth();
  if (const std::optional<bool> decided = truth ? op.Decide(*truth) : std::nullopt) {
    return *decided ? a : b;
  }
  const std::optional<Dim> x = a.dim();
  const std::optional<Dim> y = b.dim();
  if (!x || !y) return {};
  if (x->SameAs(*y)) return a;
  return truth ? op.Simplify(Select(*truth, *x, *y)) : NoDim();
}

template <typename Function>
Symbolic MapElements(const Symbolic& x, DType dtype, Function function) {
  if (x.elements().empty()) return x.Like(dtype);
  std::vector<Element> elements;
  elements.reserve(x.elements().size());
  for (const Element& element : x.elements()) elements.push_back(function(element));
  return Symbolic::Tensor(dtype, x.shape(), std::move(elements));
}

}  // namespace

Element IntegerBinary(BinaryOp kind, const Dim& a, const Dim& b) {
  using Operator = notation::Operator;
  using enum BinaryOp;
  static constexpr std::pair<BinaryOp, Operator> kOperators[] = {
      {kAdd, Operator::kAdd},           {kSub, Operator::kSubtract},
      {kMul, Operator::kMultiply},      {kDiv, Operator::kTruncDiv},
      {kFloorDiv, Operator::kFloorDiv}, {kMod, Operator::kMod},
      {kMin, Operator::kMin},           {kMax, Operator::kMax},
      {kEqual, Operator::kEqual},       {kNotEqual, Operator::kNotEqual},
      {kLess, Operator::kLess},         {kLessEqual, Operator::kLessEqual},
      {kGreater, Operator::kGreater},   {kGreaterEqual, Operator::kGreaterEqual}};
  for (const auto& [own, solvers] : kOperators) {
    if (own == kind)
      return kind >= kEqual ? Element(notation::Compare(solvers, a, b))
                            : notation::Calculate(solvers, {{a, b}});
  }
  if (kind == kTruncMod) return a - TruncDiv(a, b) * b;
  const int64_t exponent = b.AsConstant().value_or(-1);
  if (kind != kPow || exponent < 0 || exponent > 62) return {};
  return Shape(std::vector<Dim>(static_cast<size_t>(exponent), a)).Product();
}

Symbolic Binary(Op& op, BinaryOp kind, const Symbolic& a, const Symbolic& b) {
  const DType operands =
      a.dtype() != DType::kUnknown || kind == BinaryOp::kPow ? a.dtype() : b.dtype();
  const DType dtype = kind >= BinaryOp::kEqual ? DType::kBool : operands;
  if (!a.ranked() || !b.ranked()) return Symbolic::Unranked(dtype);
  Shape shape = BroadcastShapes(op, a.shape(), b.shape());
  if (kind == BinaryOp::kOpaque || !op.ok()) return Symbolic::Tensor(dtype, std::move(shape));

  const int known = (a.elements().empty() ? 0 : 1) + (b.elements().empty() ? 0 : 1);
  if (known < (kind >= BinaryOp::kAnd ? 1 : 2) || !TrackedCount(shape)) {
    const bool compares = kind >= BinaryOp::kEqual && kind < BinaryOp::kAnd;
    const Dim count = compares ? ComparisonCount(op, kind, a, b, shape) : NoDim();
    return WithNonZeroCount(
        WithExtremes(Symbolic::Tensor(dtype, std::move(shape)), BinaryExtremes(op, kind, a, b)),
        count);
  }
  std::vector<Element> elements = BroadcastElements(a, shape);
  const std::vector<Element> others = BroadcastElements(b, shape);
  for (size_t i = 0; i < elements.size(); ++i) {
    elements[i] = BinaryElement(op, kind, elements[i], others[i], operands);
  }
  return Symbolic::Tensor(dtype, std::move(shape), std::move(elements));
}

Symbolic Unary(Op& op, UnaryOp kind, const Symbolic& x) {
  if (kind == UnaryOp::kNot && x.elements().empty() && x.range() != nullptr) {
    return WithNonZeroCount(x.Like(), x.shape().Product() - NonZeroCount(x));
  }
  if (kind == UnaryOp::kNeg && x.elements().empty() && x.extremes()) {
    return Binary(op, BinaryOp::kSub, Symbolic::Scalar(x.dtype(), Dim(0)), x);
  }
  return MapElements(x, x.dtype(),
                     [&](const Element& e) { return UnaryElement(op, kind, e, x.dtype()); });
}

Symbolic Where(Op& op, const Symbolic& condition, const Symbolic& a, const Symbolic& b) {
  const DType dtype = a.dtype() != DType::kUnknown ? a.dtype() : b.dtype();
  if (!condition.ranked() || !a.ranked() || !b.ranked()) return Symbolic::Unranked(dtype);
  Shape shape = BroadcastShapes(op, BroadcastShapes(op, condition.shape(), a.shape()), b.shape());
  if (!op.ok() || !TrackedCount(shape) || (a.elements().empty() && b.elements().empty())) {
    const std::optional<Extremes> flags = IsInteger(dtype) ? condition.extremes() : std::nullopt;
    const std::optional<int64_t> flag =
        flags && IsUniform(*flags) ? flags->least.AsConstant() : std::nullopt;
    return WithExtremes(Symbolic::Tensor(dtype, std::move(shape)),
                        flag ? (*flag != 0 ? a : b).extremes() : std::nullopt);
  }
  std::vector<Element> elements = BroadcastElements(condition, shape);
  const std::vector<Element> if_true = BroadcastElements(a, shape);
  const std::vector<Element> if_false = BroadcastElements(b, shape);
  for (size_t i = 0; i < elements.size(); ++i) {
    elements[i] = ChooseElement(op, elements[i], if_true[i], if_false[i]);
  }
  return Symbolic::Tensor(dtype, std::move(shape), std::move(elements));
}

Symbolic CastTo(Op& op, const Symbolic& x, DType dtype) {
  if (x.is_tensor() && x.dtype() == dtype) return x;
  const auto cast = [&](const Element& e) -> Element {
    if (dtype == DType::kBool) {
      if (e.real() == nullptr) return e.AsPredicate();
      return FloatBinary(op, BinaryOp::kNotEqual, e, Dim(0), x.dtype());
    }
    if (x.dtype() == DType::kBool && IsFloat(dtype) && BitWidth(dtype) >= 16) return e;
    if (IsFloat(dtype)) return ToFloat(e, dtype);
    // Types of under 8 bits round, each runtime in its own way.
    if (IsFloat(x.dtype()) && BitWidth(dtype) < 8 && !e.dim()) return {};
    return Stored(op, RoundFloat(op, e, RoundTo::kZero), dtype);
  };
  Symbolic result = MapElements(x, dtype, cast);
  const std::optional<Extremes> ends = x.range() != nullptr ? x.extremes() : std::nullopt;
  if (ends && IsInteger(dtype) && cast(ends->least).known() && cast(ends->greatest).known()) {
    result.set_range(x.range());
  }
  const bool keeps_zeros = dtype == DType::kBool ||
                           (x.dtype() == DType::kBool && BitWidth(dtype) >= 16) ||
                           (x.dtype() == DType::kBool && IsInteger(dtype));
  return keeps_zeros && x.range() != nullptr
             ? WithNonZeroCount(std::move(result), NonZeroCount(x), /*is_mask=*/true)
             : result;
}

Symbolic Filled(DType dtype, const Shape& shape, const Element& element) {
  const std::optional<int64_t> count = TrackedCount(shape);
  if (count && element.known() && (!IsFloat(dtype) || *count <= kMaxTrackedFloats)) {
    return Symbolic::Tensor(dtype, shape, std::vector(static_cast<size_t>(*count), element));
  }
  const Dim value = IsInteger(dtype) ? element.AsDim() : NoDim();
  return WithNonZeroCount(WithExtremes(Symbolic::Tensor(dtype, shape), Extremes{value, value}),
                          Select(element.AsPredicate(), shape.Product(), 0));
}

Element ElementOf(DType dtype, double number) {
  if (IsFloat(dtype)) return ToFloat(Element::Float(number), dtype);
  if (dtype == DType::kBool) return Predicate(number != 0);
  if (!IsInteger(dtype)) return {};
  const double end = std::ldexp(1, BitWidth(dtype) - (IsUnsigned(dtype) ? 0 : 1));
  if (!(number < end && number >= (IsUnsigned(dtype) ? 0 : -end))) return {};
  return Element::Float(std::trunc(number)).AsDim();
}

Symbolic FromConstant(const Constant& constant, std::string* problem) {
  const DType dtype = constant.dtype;
  const int64_t count = constant.element_count();
  std::vector<Element> elements;
  const auto read = [&](const auto& numbers, auto convert) {
    if (numbers.ok()) {
      elements.reserve(numbers->size());
      for (const auto number : *numbers) elements.emplace_back(convert(number));
    } else if (problem != nullptr && !absl::IsNotFound(numbers.status())) {
      *problem = std::string(numbers.status().message());
    }
  };
  if (IsFloat(dtype) && BitWidth(dtype) >= 16 && count <= kMaxTrackedFloats) {
    read(constant.Floats(), Element::Float);
  } else if ((IsInteger(dtype) || dtype == DType::kBool) && count <= kMaxTrackedElements) {
    read(constant.Ints(), [](int64_t integer) { return Dim(integer); });
  }
  Symbolic tensor = Symbolic::Tensor(dtype, Shape(constant.dims), std::move(elements));
  if (!tensor.elements().empty() || count > kMaxScannedIndices) return tensor;
  internal::IndexRange range = {.stored = &constant};
  if ((dtype == DType::kInt64 || dtype == DType::kInt32) && count > kMaxTrackedElements) {
    if (const auto indices = constant.Ints(); indices.ok())
      NoteExtremes(*indices, constant.dims.back(), range);
  }
  tensor.set_range(std::make_shared<const internal::IndexRange>(std::move(range)));
  return tensor;
}

}  // namespace dimsat
