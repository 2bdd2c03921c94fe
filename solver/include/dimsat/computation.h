// A number that floating-point arithmetic makes of integers, with every rounding written out.
//
//   using Step = Computation::Step;
//   const Computation side = Computation(n).Then(Step::kFloat32).Then(Step::kSqrt)
//                                .Then(Step::kFloat32).Then(Step::kFloor);
//   side.ToString();  // floor(f32(sqrt(f32(n))))
//
// Each step is done in float64. Rounding its result to float32 or float16 gives what that type's
// own arithmetic would. The solver does not reason about a computation: a symbol stands for it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "dimsat/dim.h"

namespace dimsat {

class Computation {
 public:
  enum class Step : uint8_t {
    kInteger,
    kNumber,
    // Of one operand.
    kFloat16,
    kFloat32,
    kFloat64,
    kFloor,
    kCeil,
    kTrunc,
    kRound,  // Halves go to the even neighbour.
    kSqrt,
    // Of two.
    kAdd,
    kSubtract,
    kMultiply,
    kDivide,
    kMin,
    kMax,
  };
  struct Instruction {
    Step step;
    double number = 0;  // Of a kNumber.
  };
  // Inclusive, and perhaps infinite.
  struct Interval {
    double low;
    double high;
  };

  static constexpr size_t kMaxSteps = 128;

  explicit Computation(const Dim& integer);
  static Computation Number(double number);

  // The result is not ok() if an operand is not, or if it would have over kMaxSteps.
  Computation Then(Step step) const;
  Computation Then(Step step, const Computation& right) const;
  // With `to`, which takes as many operands, in place of each step `from`.
  Computation Replacing(Step from, Step to) const;

  bool ok() const { return !code_.empty(); }
  // Postfix. Each kInteger takes the next of integers().
  std::span<const Instruction> code() const { return code_; }
  const std::vector<Dim>& integers() const { return integers_; }

  // The value of `code`, given those of its integers. Nothing if a step is not finite, or if the
  // result is not an integer of 64 bits. It allocates nothing.
  static std::optional<int64_t> Evaluate(std::span<const Instruction> code,
                                         std::span<const int64_t> integers);
  // What holds every value while the integers are in these intervals. Nothing if a step may then
  // not be finite.
  std::optional<Interval> Bounds(std::span<const Interval> integers) const;

  // Python syntax, with `/` and the functions f16, f32, f64, floor, ceil, trunc, round and sqrt.
  std::string ToString() const;

  // Calls `integer(dim)`, `number(double)` and `apply(step, operands)`, operands first.
  template <typename T, typename Integer, typename Constant, typename Apply>
  T Fold(const Integer& integer, const Constant& number, const Apply& apply) const {
    std::vector<T> stack;
    auto next = integers_.begin();
    for (const Instruction& instruction : code_) {
      const size_t arity = ArityOf(instruction.step);
      T result = arity > 0 ? apply(instruction.step, std::span<const T>(stack).last(arity))
                 : instruction.step == Step::kInteger ? integer(*next++)
                                                      : number(instruction.number);
      stack.resize(stack.size() - arity);
      stack.push_back(std::move(result));
    }
    return stack.empty() ? T() : std::move(stack.back());
  }

  static constexpr size_t ArityOf(Step step) {
    return step >= Step::kAdd ? 2 : step >= Step::kFloat16 ? 1 : 0;
  }
  // Such as "floor" or "+".
  static std::string_view NameOf(Step step);
  // `b` is ignored by a step of one operand.
  static double Apply(Step step, double a, double b = 0);

 private:
  Computation() = default;

  std::vector<Instruction> code_;
  std::vector<Dim> integers_;
};

// A symbol that stands for a computation.
struct ComputedSymbol {
  Dim symbol;
  Computation value;
};

}  // namespace dimsat
