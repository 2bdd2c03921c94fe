// Comparisons with 0, `and` and `or`. True is an `and`, and False an `or`, of no operands.
#include <z3++.h>

#include <algorithm>

#include "terms/kind_info.h"
#include "terms/normal_form.h"

namespace dimsat::internal {
namespace {

ValueSet Truth(bool may_be_false, bool may_be_true) {
  return {may_be_false ? 0 : 1, may_be_true ? 1 : 0};
}

template <Id (*kMake)(TermStore&, Polynomial)>
Id MakeComparison(TermStore& terms, std::span<const Id> operands) {
  return kMake(terms, Expand(terms, operands[0]));
}

// One operand that is `kDeciding` settles it, even if another has no value.
template <int kDeciding>
Int JunctionValue(std::span<const Int> x) {
  const auto has = [&](Int value) { return std::find(x.begin(), x.end(), value) != x.end(); };
  if (has(kDeciding)) return kDeciding;
  return has(kOverflowed) ? kOverflowed : 1 - kDeciding;
}

}  // namespace

constinit const KindInfo kNonNegativeKind = {
    .kind = Kind::kNonNegative,
    .op = Operator::kGreaterEqual,
    .name = "non-negative",
    .arity = 1,
    .make = MakeComparison<MakeNonNegative>,
    .evaluate = [](std::span<const Int> x) -> Int { return x[0] >= 0 ? 1 : 0; },
    .bounds = [](const TermStore&,
                 std::span<const ValueSet> x) { return Truth(x[0].low < 0, x[0].high >= 0); },
    .encode = [](const std::vector<z3::expr>& x, std::span<const ValueSet>) { return x[0] >= 0; },
};

constinit const KindInfo kZeroKind = {
    .kind = Kind::kZero,
    .op = Operator::kEqual,
    .name = "zero",
    .arity = 1,
    .make = MakeComparison<MakeZero>,
    .evaluate = [](std::span<const Int> x) -> Int { return x[0] == 0 ? 1 : 0; },
    .bounds = [](const TermStore&,
                 std::span<const ValueSet> x) { return Truth(true, x[0].Contains(0)); },
    .encode = [](const std::vector<z3::expr>& x, std::span<const ValueSet>) { return x[0] == 0; },
};

constinit const KindInfo kNonZeroKind = {
    .kind = Kind::kNonZero,
    .op = Operator::kNotEqual,
    .name = "non-zero",
    .arity = 1,
    .make = MakeComparison<MakeNonZero>,
    .evaluate = [](std::span<const Int> x) -> Int { return x[0] != 0 ? 1 : 0; },
    .bounds = [](const TermStore&,
                 std::span<const ValueSet> x) { return Truth(x[0].Contains(0), true); },
    .encode = [](const std::vector<z3::expr>& x, std::span<const ValueSet>) { return x[0] != 0; },
};

constinit const KindInfo kAndKind = {
    .kind = Kind::kAnd,
    .op = Operator::kAnd,
    .name = "and",
    .arity = kAnyArity,
    .make = [](TermStore& terms,
               std::span<const Id> x) { return MakeJunction(terms, Kind::kAnd, x); },
    .evaluate = JunctionValue<0>,
    .is_lazy = true,
    .bounds =
        [](const TermStore& terms, std::span<const ValueSet> x) {
          return x.empty() ? ValueSet::Exactly(1) : Pairwise<MinOf>(terms, x);
        },
    .encode = [](const std::vector<z3::expr>& x,
                 std::span<const ValueSet>) { return x[0] && x[1]; },
};

constinit const KindInfo kOrKind = {
    .kind = Kind::kOr,
    .op = Operator::kOr,
    .name = "or",
    .arity = kAnyArity,
    .make = [](TermStore& terms,
               std::span<const Id> x) { return MakeJunction(terms, Kind::kOr, x); },
    .evaluate = JunctionValue<1>,
    .is_lazy = true,
    .bounds =
        [](const TermStore& terms, std::span<const ValueSet> x) {
          return x.empty() ? ValueSet::Exactly(0) : Pairwise<MaxOf>(terms, x);
        },
    .encode = [](const std::vector<z3::expr>& x,
                 std::span<const ValueSet>) { return x[0] || x[1]; },
};

}  // namespace dimsat::internal
