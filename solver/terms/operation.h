// The operators of the language, with Python's meaning. A term is total, so each value comes with
// the condition under which Python would not have divided by zero on the way to it.
#pragma once

#include <array>
#include <span>

#include "terms/kind_info.h"

namespace dimsat::internal {

using Op = Operator;

// `term` has the expression's value wherever `defined` holds.
struct Partial {
  Id term;
  Id defined = kTrue;
};

// A Partial under construction. Intermediate sums are never interned.
struct Operand {
  explicit Operand(Int value = 0) { number.constant = value; }
  Operand(const TermStore& terms, Partial partial);

  Partial Finish(TermStore& terms) const;

  Polynomial number;
  Id truth = kNoTerm;  // Set instead of `number` for a predicate.
  Id defined = kTrue;
};

// How tightly a piece of text holds together.
enum class Binds : uint8_t { kOr, kAnd, kNot, kComparison, kSum, kQuotient, kProduct, kAtom };

struct OperatorInfo {
  Op op = Op::kNumber;
  std::string_view name;
  size_t arity = 0;
  // Null if all that it does is to make its kind of atom.
  void (*apply)(TermStore& terms, std::span<Operand> operands) = nullptr;
  std::string_view sign;  // With its blanks.
  Binds binds = Binds::kAtom;
  size_t conditions = 0;           // This many of the first operands are conditions.
  const KindInfo* kind = nullptr;  // The kind of term that it stands for, if there is one.

  // Whether text has it as `name(...)`.
  bool is_function() const { return arity > 0 && sign.empty() && op != Op::kCount; }
};

// In the order of Operator.
using OperatorTable = std::array<OperatorInfo, static_cast<size_t>(Op::kOr) + 1>;
OperatorTable DescribeOperators();

inline const OperatorTable& AllOperators() {
  static const OperatorTable kAll = DescribeOperators();
  return kAll;
}
inline const OperatorInfo& InfoOf(Op op) { return AllOperators()[static_cast<size_t>(op)]; }

inline bool IsDivision(Op op) { return op >= Op::kFloorDiv && op <= Op::kMod; }

// What `x % d` becomes: x - d * (x // d), or an atom of its own.
enum class Remainders : uint8_t { kExpanded, kWhole };

// Leaves the result in operands[0]. `op` is not a leaf, and the operands have its types. Those
// of a kCall start with the function's index.
void Apply(TermStore& terms, Op op, std::span<Operand> operands,
           Remainders remainders = Remainders::kExpanded);
// A quicker Apply for the commonest operators, whose second operand is the number `b`. False, and
// nothing done, for the others.
bool ApplyToNumber(TermStore& terms, Op op, Polynomial& a, Int b);

}  // namespace dimsat::internal
