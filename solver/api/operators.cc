// The operators on Dim and Predicate.
#include <algorithm>
#include <array>
#include <functional>

#include "api/core.h"
#include "terms/tape.h"

namespace dimsat {
namespace {

using internal::Access;
using internal::Core;
using internal::Fault;
using internal::Int;
using internal::LimitExceeded;
using internal::Op;
using internal::Operand;

Operand OperandOf(Core& core, const Dim& dim) {
  if (const std::optional<int64_t> constant = dim.AsConstant()) return Operand(*constant);
  return {core.terms, Access::Unpack(dim)};
}

Operand OperandOf(Core& core, const Predicate& predicate) {
  return {core.terms, Access::Read(core, predicate)};
}

// At least one operand is not a constant.
template <typename Result, typename... Operands>
Result Build(Op op, const Operands&... operands) {
  Core* core = nullptr;
  for (const internal::Handle* handle : {static_cast<const internal::Handle*>(&operands)...}) {
    const Fault fault =
        core != nullptr ? Access::FaultIn(*core, *handle) : Access::FaultOf(*handle);
    if (fault != Fault::kNone) return Access::Failed<Result>(fault);
    if (core == nullptr) core = Access::CoreOf(*handle);
  }
  try {
    std::array values = {OperandOf(*core, operands)...};
    Apply(core->terms, op, values);
    return Access::Wrap<Result>(*core, values[0].Finish(core->terms));
  } catch (const LimitExceeded& limit) {
    return Access::Failed<Result>(limit.fault);
  }
}

Dim Constant(Int value) {
  return internal::Fits64(value) ? Dim(static_cast<int64_t>(value))
                                 : Access::Failed<Dim>(Fault::kOverflow);
}

template <typename Fold>
Dim Arithmetic(Op op, const Dim& a, const Dim& b, const Fold& fold) {
  const std::optional<int64_t> x = a.AsConstant();
  const std::optional<int64_t> y = b.AsConstant();
  if (!x || !y) return Build<Dim>(op, a, b);
  if (*y == 0 && internal::IsDivision(op)) return Access::Failed<Dim>(Fault::kDivisionByZero);
  return Constant(fold(Int{*x}, Int{*y}));
}

template <typename Fold>
Predicate Comparison(Op op, const Dim& a, const Dim& b, const Fold& fold) {
  const std::optional<int64_t> x = a.AsConstant();
  const std::optional<int64_t> y = b.AsConstant();
  return x && y ? Predicate(fold(*x, *y)) : Build<Predicate>(op, a, b);
}

}  // namespace

Dim operator+(const Dim& a, const Dim& b) {
  if (a.AsConstant() == 0) return b;
  return b.AsConstant() == 0 ? a : Arithmetic(Op::kAdd, a, b, std::plus());
}

Dim operator-(const Dim& a, const Dim& b) { return Arithmetic(Op::kSubtract, a, b, std::minus()); }
Dim operator-(const Dim& a) { return 0 - a; }

Dim operator*(const Dim& a, const Dim& b) {
  if (a.AsConstant() == 1) return b;
  return b.AsConstant() == 1 ? a : Arithmetic(Op::kMultiply, a, b, std::multiplies());
}

Dim FloorDiv(const Dim& a, const Dim& b) {
  return Arithmetic(Op::kFloorDiv, a, b, internal::FloorQuotient);
}
Dim CeilDiv(const Dim& a, const Dim& b) {
  return Arithmetic(Op::kCeilDiv, a, b, internal::CeilQuotient);
}
Dim TruncDiv(const Dim& a, const Dim& b) { return Arithmetic(Op::kTruncDiv, a, b, std::divides()); }
Dim Mod(const Dim& a, const Dim& b) { return Arithmetic(Op::kMod, a, b, internal::FloorRemainder); }

Dim Min(const Dim& a, const Dim& b) {
  return Arithmetic(Op::kMin, a, b, [](Int x, Int y) { return std::min(x, y); });
}

Dim Max(const Dim& a, const Dim& b) {
  return Arithmetic(Op::kMax, a, b, [](Int x, Int y) { return std::max(x, y); });
}

Dim Abs(const Dim& a) { return Max(a, -a); }

Dim Broadcast(const Dim& a, const Dim& b) {
  return Arithmetic(Op::kBroadcast, a, b, [](Int x, Int y) {
    return internal::Compute(internal::Kind::kBroadcast, std::array{x, y});
  });
}

Dim Select(const Predicate& condition, const Dim& if_true, const Dim& if_false) {
  if (condition.IsTrue() || condition.IsFalse()) return condition.IsTrue() ? if_true : if_false;
  return Build<Dim>(Op::kSelect, condition, if_true, if_false);
}

Dim Scale32(const Dim& x, float factor) {
  try {
    const auto [numerator, denominator] = internal::FractionOf(factor);
    if (const std::optional<int64_t> constant = x.AsConstant()) {
      return Constant(internal::Compute(internal::Kind::kScale32,
                                        std::array<Int, 3>{*constant, numerator, denominator}));
    }
    return Build<Dim>(Op::kScale32, x, Constant(numerator), Constant(denominator));
  } catch (const LimitExceeded& limit) {
    return Access::Failed<Dim>(limit.fault);
  }
}

Predicate operator==(const Dim& a, const Dim& b) {
  return Comparison(Op::kEqual, a, b, std::equal_to());
}
Predicate operator!=(const Dim& a, const Dim& b) {
  return Comparison(Op::kNotEqual, a, b, std::not_equal_to());
}
Predicate operator<(const Dim& a, const Dim& b) { return Comparison(Op::kLess, a, b, std::less()); }
Predicate operator<=(const Dim& a, const Dim& b) {
  return Comparison(Op::kLessEqual, a, b, std::less_equal());
}
Predicate operator>(const Dim& a, const Dim& b) { return b < a; }
Predicate operator>=(const Dim& a, const Dim& b) { return b <= a; }

Predicate operator&&(const Predicate& a, const Predicate& b) {
  if (a.IsTrue() || a.IsFalse()) return a.IsTrue() ? b : a;
  return Build<Predicate>(Op::kAnd, a, b);
}

Predicate operator||(const Predicate& a, const Predicate& b) {
  if (a.IsTrue() || a.IsFalse()) return a.IsTrue() ? a : b;
  return Build<Predicate>(Op::kOr, a, b);
}

Predicate operator!(const Predicate& a) {
  return a.IsTrue() || a.IsFalse() ? Predicate(a.IsFalse()) : Build<Predicate>(Op::kNot, a);
}

Predicate Implies(const Predicate& a, const Predicate& b) { return !a || b; }

Predicate Broadcastable(const Dim& a, const Dim& b) { return a == b || a == 1 || b == 1; }

}  // namespace dimsat
