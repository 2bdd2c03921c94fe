// All that the solver knows of one kind of term. kinds/broadcast.cc is a short example.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "dimsat/expr.h"
#include "terms/polynomial.h"
#include "terms/value_set.h"

namespace z3 {
class expr;
}

namespace dimsat::internal {

// Where an atom tells linear reasoning what it means. All that it says must hold at every binding.
class Definition {
 public:
  virtual void AtLeastZero(Polynomial value) = 0;
  virtual void Holds(Id formula) = 0;
  // States the bounds that the e-graph has for `atom`.
  virtual void Bounded(Id atom) = 0;

  virtual ValueSet ValuesOf(Id term) const = 0;
  // The monomials of the problem so far. Saying anything may add more.
  virtual std::span<const Id> variables() const = 0;

 protected:
  ~Definition() = default;
};

// The arity of a kind that is associative and commutative, and so has two operands or more.
inline constexpr size_t kAnyArity = SIZE_MAX;

struct KindInfo {
  Kind kind;
  // What stands for it in an Expr and in a rule.
  Operator op;
  // In saved solvers. An atom whose operator has no sign is also read and printed as `name(...)`.
  std::string_view name;
  std::string_view paddle_name;  // Empty if Paddle's DimExpr has none.
  size_t arity = 0;
  // The last two operands are a constant fraction, which text gives as one float.
  bool has_factor = false;
  // What Simplify counts for it, beside its operands. A symbol counts 2.
  int length = 3;

  // The normal form.
  Id (*make)(TermStore& terms, std::span<const Id> operands) = nullptr;
  // Optional: the same, for two operands that need not become terms. It replaces the first.
  void (*make_from_sums)(TermStore& terms, Polynomial& first, const Polynomial& second) = nullptr;

  // The meaning, which is total. A predicate is 0 or 1.
  Int (*evaluate)(std::span<const Int> operands) = nullptr;
  // Whether `evaluate` takes operands that are kOverflowed.
  bool is_lazy = false;
  // A superset of its values, from supersets of its operands'.
  ValueSet (*bounds)(const TermStore& terms, std::span<const ValueSet> operands) = nullptr;

  // Optional: without it, linear reasoning has only the bounds.
  void (*define)(TermStore& terms, const Term& atom, Definition& definition) = nullptr;
  // Optional: without it, Z3 has only the bounds. For kAnyArity it gets two operands at a time,
  // and no values.
  z3::expr (*encode)(const std::vector<z3::expr>& operands,
                     std::span<const ValueSet> values) = nullptr;
  // For an atom that is printed by name: the body of a C function of the int64_t a, b and c.
  std::string_view c_body;
  // If that can leave 64 bits: the condition in C under which it might.
  std::string_view c_fails;
};

// `bounds` for a kind of any arity, from the rule for two operands.
template <ValueSet (*kCombine)(const ValueSet&, const ValueSet&)>
ValueSet Pairwise(const TermStore& /*terms*/, std::span<const ValueSet> operands) {
  ValueSet values = operands[0];
  for (const ValueSet& operand : operands.subspan(1)) values = kCombine(values, operand);
  return values;
}

}  // namespace dimsat::internal
