#include "dimsat/computation.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>

namespace dimsat {
namespace {

// To the nearest float with that many digits, and with a least exponent as frexp counts it.
double RoundedTo(double x, int digits, int least_exponent, double greatest) {
  int exponent = 0;
  std::frexp(x, &exponent);
  const int shift = digits - std::max(exponent, least_exponent);
  const double rounded = std::ldexp(std::nearbyint(std::ldexp(x, shift)), -shift);
  return std::abs(rounded) > greatest ? std::copysign(HUGE_VAL, x) : rounded;
}

struct StepText {
  enum Binds : uint8_t { kAny, kSum, kProduct, kAtom };

  std::string AtLeast(int needed) const { return binds < needed ? "(" + text + ")" : text; }

  std::string text;
  Binds binds = kAtom;
};

}  // namespace

Computation::Computation(const Dim& integer) {
  if (!integer.ok()) return;
  code_.push_back({Step::kInteger});
  integers_.push_back(integer);
}

Computation Computation::Number(double number) {
  Computation result;
  if (std::isfinite(number)) result.code_.push_back({Step::kNumber, number});
  return result;
}

Computation Computation::Then(Step step) const {
  if (!ok() || ArityOf(step) != 1 || code_.size() >= kMaxSteps) return {};
  Computation result = *this;
  if (step == Step::kSqrt || code_.back().step != step) result.code_.push_back({step});
  return result;
}

Computation Computation::Then(Step step, const Computation& right) const {
  if (!ok() || !right.ok() || ArityOf(step) != 2 || code_.size() + right.code_.size() >= kMaxSteps)
    return {};
  Computation result = *this;
  result.code_.insert(result.code_.end(), right.code_.begin(), right.code_.end());
  result.code_.push_back({step});
  result.integers_.insert(result.integers_.end(), right.integers_.begin(), right.integers_.end());
  return result;
}

Computation Computation::Replacing(Step from, Step to) const {
  if (ArityOf(from) != ArityOf(to) || ArityOf(to) == 0) return {};
  Computation result = *this;
  for (Instruction& instruction : result.code_) {
    if (instruction.step == from) instruction.step = to;
  }
  return result;
}

std::string_view Computation::NameOf(Step step) {
  constexpr std::array<std::string_view, 16> kNames = {
      "",      "",     "f16", "f32", "f64", "floor", "ceil", "trunc",
      "round", "sqrt", "+",   "-",   "*",   "/",     "min",  "max"};
  return kNames[static_cast<size_t>(step)];
}

double Computation::Apply(Step step, double a, double b) {
  switch (step) {
    case Step::kInteger:
    case Step::kNumber:
    case Step::kFloat64:
      break;
    case Step::kFloat16:
      return RoundedTo(a, 11, -13, 65504);
    case Step::kFloat32:
      return RoundedTo(a, 24, -125, std::numeric_limits<float>::max());
    case Step::kFloor:
      return std::floor(a);
    case Step::kCeil:
      return std::ceil(a);
    case Step::kTrunc:
      return std::trunc(a);
    case Step::kRound:
      return std::nearbyint(a);
    case Step::kSqrt:
      return std::sqrt(a);
    case Step::kAdd:
      return a + b;
    case Step::kSubtract:
      return a - b;
    case Step::kMultiply:
      return a * b;
    case Step::kDivide:
      return b != 0 ? a / b : HUGE_VAL;
    case Step::kMin:
      return std::min(a, b);
    case Step::kMax:
      return std::max(a, b);
  }
  return a;
}

std::optional<int64_t> Computation::Evaluate(std::span<const Instruction> code,
                                             std::span<const int64_t> integers) {
  std::array<double, kMaxSteps + 1> stack = {};
  size_t size = 0;
  for (const auto& [step, number] : code) {
    const size_t arity = ArityOf(step);
    if (size < arity || size >= kMaxSteps || (step == Step::kInteger && integers.empty()))
      return std::nullopt;
    double& result = stack[size -= arity];
    if (step == Step::kInteger) {
      result = static_cast<double>(integers.front());
      integers = integers.subspan(1);
    } else {
      result = arity == 0 ? number : Apply(step, result, stack[size + 1]);
    }
    if (!std::isfinite(result)) return std::nullopt;
    ++size;
  }
  if (size != 1 || std::abs(stack[0]) >= 0x1p63 || std::floor(stack[0]) != stack[0])
    return std::nullopt;
  return static_cast<int64_t>(stack[0]);
}

// Each step is monotone in each operand, so its extremes are at the corners.
std::optional<Computation::Interval> Computation::Bounds(std::span<const Interval> integers) const {
  if (!ok() || integers.size() != integers_.size()) return std::nullopt;
  bool is_finite = true;
  auto next = integers.begin();
  const auto checked = [&](Interval x) {
    is_finite &= std::isfinite(x.low) && std::isfinite(x.high);
    return x;
  };
  const auto apply = [&](Step step, std::span<const Interval> x) {
    is_finite &= step != Step::kDivide || x[1].low > 0 || x[1].high < 0;
    Interval result = {HUGE_VAL, -HUGE_VAL};
    for (const double a : {x.front().low, x.front().high}) {
      for (const double b : {x.back().low, x.back().high}) {
        const double corner = Apply(step, a, b);
        is_finite &= std::isfinite(corner);
        result = {std::min(result.low, corner), std::max(result.high, corner)};
      }
    }
    return result;
  };
  const auto whole = Fold<Interval>([&](const Dim&) { return checked(*next++); },
                                    [](double x) { return Interval{x, x}; }, apply);
  return is_finite ? std::optional(whole) : std::nullopt;
}

std::string Computation::ToString() const {
  using enum StepText::Binds;
  const auto integer = [](const Dim& dim) {
    return StepText{dim.ToString(), dim.AsSymbol() || dim.AsConstant() >= 0 ? kAtom : kAny};
  };
  const auto number = [](double x) {
    std::array<char, 32> digits = {};
    char* const end = std::to_chars(digits.data(), digits.data() + digits.size(), x).ptr;
    return StepText{{digits.data(), end}, std::signbit(x) ? kAny : kAtom};
  };
  const auto apply = [](Step step, std::span<const StepText> x) {
    const std::string name(NameOf(step));
    if (step < Step::kAdd) return StepText{name + "(" + x[0].text + ")"};
    if (step >= Step::kMin) return StepText{name + "(" + x[0].text + ", " + x[1].text + ")"};
    const StepText::Binds binds = step >= Step::kMultiply ? kProduct : kSum;
    return StepText{x[0].AtLeast(binds) + " " + name + " " + x[1].AtLeast(binds + 1), binds};
  };
  return ok() ? Fold<StepText>(integer, number, apply).text : "?";
}

}  // namespace dimsat
