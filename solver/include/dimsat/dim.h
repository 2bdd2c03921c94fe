// Symbolic integers and conditions on them.
//
//   Dim h = solver.Symbol("h");
//   Dim pooled = FloorDiv(h - 3, 2) + 1;  // prints as (h - 1) // 2
//   Predicate fits = pooled >= 1;         // prints as h >= 3
//
// Operators mean what they mean in Python, on integers of any size. They build a normal form and
// use no assumptions; Solver::Simplify does.
//
// Both types are cheap, immutable values that stay usable after the scope or the solver that made
// them is gone. They share their solver's tables, so they belong to one thread at a time with it.
//
// No operator fails. One that passes a limit, or mixes two solvers, gives a value whose ok() is
// false. That spreads like a NaN, and nothing can be proved about it.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace dimsat {

class Dim;

enum class Domain : uint8_t { kNonNegative, kSigned };

namespace internal {

struct Era;
struct Access;

enum class Fault : uint8_t {
  kNone,
  kOverflow,
  kTooManyTerms,
  kTooLarge,
  kTooDeep,
  kDivisionByZero,
  kMixedSolvers,
  kBadSymbol,
  kInterrupted,
  kUnknown,
  kBadOperands,
  kBadFunction,
  kBadName,
};

template <std::integral T>
constexpr bool FitsInt64(T number) {
  const auto narrowed = static_cast<int64_t>(number);
  return static_cast<T>(narrowed) == number && (narrowed > 0) == (number > 0);
}

// What Dim and Predicate have in common.
class Handle {
 public:
  bool ok() const { return fault_ == Fault::kNone; }
  // Why ok() is false.
  std::string_view problem() const;
  // Whether it comes from Unknown(), and not from a failure.
  bool IsUnknown() const { return fault_ == Fault::kUnknown; }

  // The symbols that occur in it, in the order of their declaration.
  std::vector<Dim> Symbols() const;
  // The nodes of its normal form, written out as a tree; and how many of them differ.
  size_t NodeCount() const;
  size_t DistinctNodeCount() const;

  // Equal for values that are SameAs each other. Differs between solvers.
  size_t Hash() const { return static_cast<size_t>(bits_); }

 protected:
  Handle() = default;
  explicit Handle(Fault fault) : fault_(fault) {}
  explicit Handle(int64_t constant, bool fits = true)
      : bits_(fits ? constant : 0), fault_(fits ? Fault::kNone : Fault::kOverflow) {}

  std::optional<int64_t> Constant() const {
    return era_ == nullptr && ok() ? std::optional(bits_) : std::nullopt;
  }
  bool Equals(const Handle& other) const {
    return bits_ == other.bits_ && ok() && other.ok() && (era_ == other.era_ || SameSolver(other));
  }

 private:
  friend struct Access;
  bool SameSolver(const Handle& other) const;

  std::shared_ptr<Era> era_;  // Null for a constant.
  int64_t bits_ = 0;          // The constant, or the term and the condition for it to be defined.
  Fault fault_ = Fault::kNone;
};

}  // namespace internal

// An integer expression. Constants need no solver and cost no allocation.
class Dim : public internal::Handle {
 public:
  Dim() = default;
  // Not ok() if it does not fit 64 signed bits, as SIZE_MAX does not.
  template <std::integral T>
    requires(!std::same_as<T, bool>)
  Dim(T constant) : Handle(static_cast<int64_t>(constant), internal::FitsInt64(constant)) {}
  // Stands for a value about which nothing is known. It is not ok().
  static Dim Unknown() { return Dim(internal::Fault::kUnknown); }

  // The value, if the normal form is a 64-bit constant.
  std::optional<int64_t> AsConstant() const { return Constant(); }
  // The name, if the normal form is one symbol.
  std::optional<std::string> AsSymbol() const;
  // Whether the normal forms are identical. False says nothing about the values.
  bool SameAs(const Dim& other) const { return Equals(other); }
  // Python syntax, which Solver::ParseDim reads back.
  std::string ToString() const;
  // The same with `signed(x)` for each signed symbol, so that any solver reads it as it was meant.
  std::string ToPortableString() const;

 private:
  explicit Dim(internal::Fault fault) : Handle(fault) {}
};

// A condition on dimensions. It does not convert to bool, so `if (dim > 0)` does not compile:
// ask Solver::Prove.
class Predicate : public internal::Handle {
 public:
  Predicate() : Handle(1) {}
  template <std::same_as<bool> T>
  Predicate(T constant) : Handle(constant ? 1 : 0) {}
  static Predicate Unknown() { return Predicate(internal::Fault::kUnknown); }

  // Whether the normal form is that constant. False says nothing about the value.
  bool IsTrue() const { return Constant() == 1; }
  bool IsFalse() const { return Constant() == 0; }
  bool SameAs(const Predicate& other) const { return Equals(other); }
  std::string ToString() const;
  std::string ToPortableString() const;

  // The operands of a top-level `and` (`or`), or else the predicate alone.
  std::vector<Predicate> Conjuncts() const;
  std::vector<Predicate> Disjuncts() const;

 private:
  explicit Predicate(internal::Fault fault) : Handle(fault) {}
};

Dim operator+(const Dim& a, const Dim& b);
Dim operator-(const Dim& a, const Dim& b);
Dim operator*(const Dim& a, const Dim& b);
Dim operator-(const Dim& a);
inline Dim& operator+=(Dim& a, const Dim& b) { return a = a + b; }
inline Dim& operator-=(Dim& a, const Dim& b) { return a = a - b; }
inline Dim& operator*=(Dim& a, const Dim& b) { return a = a * b; }

// Division has no operator, since C++ and Python round differently. The result is undefined where
// `b` is 0, and such a binding is never a counterexample. Common factors cancel.
Dim FloorDiv(const Dim& a, const Dim& b);
Dim CeilDiv(const Dim& a, const Dim& b);
Dim TruncDiv(const Dim& a, const Dim& b);
// Has the sign of `b`.
Dim Mod(const Dim& a, const Dim& b);

Dim Min(const Dim& a, const Dim& b);
Dim Max(const Dim& a, const Dim& b);
Dim Abs(const Dim& a);
// The greater operand that is not 1, else 1. That the two are compatible is a separate fact.
Dim Broadcast(const Dim& a, const Dim& b);
// Lazy: only the chosen operand has to be defined.
Dim Select(const Predicate& condition, const Dim& if_true, const Dim& if_false);
// The floor of the float32 product of `x` and `factor`.
Dim Scale32(const Dim& x, float factor);

Predicate operator==(const Dim& a, const Dim& b);
Predicate operator!=(const Dim& a, const Dim& b);
Predicate operator<(const Dim& a, const Dim& b);
Predicate operator<=(const Dim& a, const Dim& b);
Predicate operator>(const Dim& a, const Dim& b);
Predicate operator>=(const Dim& a, const Dim& b);

// As in Python, `b` has to be defined only where `a` leaves the answer open.
Predicate operator&&(const Predicate& a, const Predicate& b);
Predicate operator||(const Predicate& a, const Predicate& b);
Predicate operator!(const Predicate& a);
Predicate Implies(const Predicate& a, const Predicate& b);
// a == b or a == 1 or b == 1.
Predicate Broadcastable(const Dim& a, const Dim& b);

struct Replacement {
  Dim symbol;
  Dim value;
};

// Replaces all the symbols at once.
Dim Substitute(const Dim& dim, const std::vector<Replacement>& replacements);
Predicate Substitute(const Predicate& predicate, const std::vector<Replacement>& replacements);

// Paddle's DimExpr spelling, such as `Add(S0, Mul(S1, 2))`, which Solver::ParseDim also reads.
// Empty for what DimExpr cannot say: select, scale32 and users' functions. Div stands for floor
// division.
std::optional<std::string> ToPaddleString(const Dim& dim);

std::ostream& operator<<(std::ostream& out, const Dim& dim);
std::ostream& operator<<(std::ostream& out, const Predicate& predicate);

}  // namespace dimsat
