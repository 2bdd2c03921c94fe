// Follows each float twice: as a fraction, which may give an integer formula, and as the steps that
// were taken, which give a computed symbol where there is no such formula.
#include "shapes/real.h"

#include <cmath>
#include <memory>
#include <utility>

#include "context/context.h"
#include "shapes/computed.h"
#include "shapes/fraction.h"

namespace dimsat {
namespace {

using internal::Real;
using Step = Computation::Step;
using Trace = Real::Trace;

// Every integer up to this is a float16.
constexpr int64_t kExactHalves = 2048;

std::optional<Step> RoundingOf(DType dtype) {
  if (dtype == DType::kFloat16) return Step::kFloat16;
  if (dtype == DType::kFloat32) return Step::kFloat32;
  return dtype == DType::kFloat64 ? std::optional(Step::kFloat64) : std::nullopt;
}

std::optional<Step> StepOf(BinaryOp kind) {
  using enum BinaryOp;
  constexpr std::pair<BinaryOp, Step> kSteps[] = {{kAdd, Step::kAdd},      {kSub, Step::kSubtract},
                                                  {kMul, Step::kMultiply}, {kDiv, Step::kDivide},
                                                  {kMin, Step::kMin},      {kMax, Step::kMax}};
  for (const auto& [own, step] : kSteps) {
    if (own == kind) return step;
  }
  return std::nullopt;
}

Trace TraceOf(const Element& x) {
  if (x.real() != nullptr) return x.real()->trace;
  const std::optional<double> number = x.number();
  return {number ? Computation::Number(*number) : Computation(x.AsDim())};
}

// A power that is not exact may differ in its last bit, so no further step can be followed.
Trace Combined(const Trace& a, Step step, const Trace& b) {
  return {a.is_power || b.is_power ? Computation(NoDim()) : a.steps.Then(step, b.steps),
          a.premise && b.premise, a.half_roundings + b.half_roundings, a.in_halves || b.in_halves};
}

Trace Rounded(Trace trace, Step rounding) {
  if (rounding == Step::kFloat16) {
    ++trace.half_roundings;
    trace.in_halves = true;
    if (trace.is_power) trace.steps = Computation(NoDim());
  }
  // Every step is in float64 already.
  if (rounding != Step::kFloat64 || trace.steps.code().size() == 1)
    trace.steps = trace.steps.Then(rounding);
  return trace;
}

// `fraction` is what fraction.h made of the same steps.
Element Traced(const Element& fraction, Trace trace) {
  if (fraction.known() && fraction.real() == nullptr) return fraction;
  if (!fraction.known() && !trace.steps.ok()) return {};
  Real real = fraction.known() ? *fraction.real() : Real{.numerator = NoDim()};
  real.trace = std::move(trace);
  return Element(std::make_shared<const Real>(std::move(real)));
}

// onnxruntime's CPU kernels widen float16, and may then skip any rounding to it.
bool MaySkipHalves(Op& op, const Trace& trace) {
  return trace.in_halves && op.runtime() == Runtime::kOnnxRuntime;
}

Dim ComputedRounding(Op& op, const Trace& trace, RoundTo direction, const Dim& near) {
  const Step last = direction == RoundTo::kFloor  ? Step::kFloor
                    : direction == RoundTo::kCeil ? Step::kCeil
                    : direction == RoundTo::kZero ? Step::kTrunc
                                                  : Step::kRound;
  const Computation value = trace.steps.Then(last);
  const bool may_skip = MaySkipHalves(op, trace);
  if (!value.ok() || (may_skip && trace.half_roundings > 1) ||
      (trace.is_power && direction == RoundTo::kEven) ||
      ((may_skip || trace.is_power) && !AssumeIfPlausible(op, trace.premise, trace.in_halves))) {
    return NoDim();
  }
  const Dim size = ComputedSize(op, value, near);
  if (!may_skip || trace.half_roundings == 0) return size;
  const Predicate either_way =
      size == ComputedSize(op, value.Replacing(Step::kFloat16, Step::kFloat32));
  return either_way.ok() && !either_way.IsFalse() && op.TryAssume(either_way) ? size : NoDim();
}

// A symbol for an integer that rounding has moved from `ideal`.
Dim SymbolNear(Op& op, const Dim& ideal) {
  const bool natural = AtLeast(op, ideal, 0);
  internal::Context& context = op.context();
  Dim symbol = context.NewSymbol(op.node(), Origin::kUnknown, natural ? 0 : NoDim(), NoDim());
  // These are reported but not assumed: a quotient of products slows every later query.
  SymbolInfo& info = context.symbols[context.symbols.IndexOf(symbol)];
  if ((ideal - 1).ok() && (ideal + 1).ok()) {
    info.min = ideal - 1;
    info.max = ideal + 1;
  }
  return symbol;
}

// Libraries differ in the last bit of a power. Up to the limit, that changes no floor or ceiling of
// a square root.
Element RootByPower(const Element& x, DType dtype) {
  const Real* real = x.real();
  const bool is_whole = real != nullptr && real->IsWhole();
  const Dim integer = is_whole ? real->numerator : x.AsDim();
  if (!integer.ok() || dtype == DType::kFloat16) return {};
  const int64_t limit = int64_t{1} << (dtype == DType::kFloat32 ? 20 : 48);
  Trace trace = TraceOf(x);
  trace.steps = trace.steps.Then(Step::kSqrt);
  trace = Rounded(std::move(trace), RoundingOf(dtype).value_or(Step::kFloat64));
  trace.premise = trace.premise && integer <= limit && (is_whole ? real->premise : true);
  trace.is_power = true;
  return Traced({}, std::move(trace));
}

// The sign of a difference is exact, and its floor and ceiling tell it.
Element CompareTraces(Op& op, BinaryOp kind, const Element& a, const Element& b) {
  const Trace gap = Combined(TraceOf(a), Step::kSubtract, TraceOf(b));
  const auto is_less = [&] { return ComputedRounding(op, gap, RoundTo::kFloor, NoDim()) < 0; };
  const auto is_greater = [&] { return ComputedRounding(op, gap, RoundTo::kCeil, NoDim()) > 0; };
  if (kind == BinaryOp::kLess) return is_less();
  if (kind == BinaryOp::kGreaterEqual) return !is_less();
  if (kind == BinaryOp::kGreater) return is_greater();
  if (kind == BinaryOp::kLessEqual) return !is_greater();
  const Predicate less = is_less();
  const Predicate differ = less || is_greater();
  return kind == BinaryOp::kEqual ? !differ : differ;
}

}  // namespace

Element ToFloat(const Element& x, DType dtype) {
  const std::optional<Step> rounding = RoundingOf(dtype);
  if (!rounding) {
    // These are the same in every float type of 16 bits.
    const std::optional<int64_t> small = x.AsDim().AsConstant();
    return BitWidth(dtype) == 16 && small >= -256 && small <= 256 ? x : Element();
  }
  const Element fraction = FractionAsFloat(x, dtype);
  if (!x.known() || fraction.number()) return fraction;
  Trace trace = Rounded(TraceOf(x), *rounding);
  const bool is_whole = x.real() != nullptr && x.real()->IsWhole();
  const Dim integer = is_whole ? x.real()->numerator : x.AsDim();
  if (dtype == DType::kFloat16 && integer.ok()) {
    --trace.half_roundings;
    trace.premise = trace.premise && integer <= kExactHalves && integer >= -kExactHalves &&
                    (is_whole ? x.real()->premise : true);
  }
  return Traced(fraction, std::move(trace));
}

Element FloatBinary(Op& op, BinaryOp kind, const Element& a, const Element& b, DType dtype) {
  const std::optional<Step> rounding = RoundingOf(dtype);
  if (!rounding || !a.known() || !b.known()) return {};
  if (kind == BinaryOp::kPow && b.number() == 2.0 && !a.number())
    return FloatBinary(op, BinaryOp::kMul, a, a, dtype);
  Element fraction = FractionBinary(op, kind, a, b, dtype);
  if (fraction.known() && fraction.real() == nullptr) return fraction;
  if (kind == BinaryOp::kPow) return b.number() == 0.5 ? RootByPower(a, dtype) : Element();
  if (kind >= BinaryOp::kEqual) return CompareTraces(op, kind, a, b);
  const std::optional<Step> step = StepOf(kind);
  if (!step) return {};
  Trace trace = Combined(TraceOf(a), *step, TraceOf(b));
  return Traced(fraction, *step >= Step::kMin ? std::move(trace) : Rounded(trace, *rounding));
}

Element FloatSqrt(const Element& x, DType dtype) {
  const std::optional<Step> rounding = RoundingOf(dtype);
  if (const std::optional<double> number = x.number()) {
    return *number >= 0 ? ToFloat(Element::Float(std::sqrt(*number)), dtype) : Element();
  }
  Trace trace = TraceOf(x);
  if (!rounding || trace.is_power) return {};
  trace.steps = trace.steps.Then(Step::kSqrt);
  return Traced({}, Rounded(std::move(trace), *rounding));
}

Element RoundFloat(Op& op, const Element& x, RoundTo direction) {
  if (const std::optional<Dim> integer = x.dim()) return *integer;
  if (x.number()) return ComputedRounding(op, TraceOf(x), direction, NoDim());
  const Real* real = x.real();
  if (real == nullptr) return {};
  // Where every rounding to float16 is sure to happen, the computation holds at more sizes.
  const bool prefers_steps = real->trace.in_halves && !MaySkipHalves(op, real->trace);
  if (!prefers_steps || op.Proves(real->premise)) {
    if (const Dim formula = RoundingFormula(op, *real, direction); formula.ok()) return formula;
  }
  const Dim ideal = IdealRounding(op, *real, direction);
  // A quotient by a symbol would slow every later query.
  const bool is_plain = real->denominator.AsConstant() && IsWithinOne(op, *real, ideal);
  const Dim size = ComputedRounding(op, real->trace, direction, is_plain ? ideal : NoDim());
  // The relative error is small, so a float that should be 2 or more is not below 1.
  if (!real->cancelled && size.ok() && AtLeast(op, ideal, 2) && !AtLeast(op, size, 1))
    op.context().ledger.AssumeBound(size >= 1);
  if (size.ok()) return size;
  return IsWithinOne(op, *real, ideal) ? SymbolNear(op, ideal) : NoDim();
}

}  // namespace dimsat
