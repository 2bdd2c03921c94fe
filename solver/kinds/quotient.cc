// Floor division and its remainder. Both are total: x // 0 is 0, and x % 0 is x.
#include <z3++.h>

#include <array>

#include "terms/kind_info.h"
#include "terms/normal_form.h"

namespace dimsat::internal {
namespace {

// That `remainder` lies between 0 and a divisor that is not 0, or else that `by_zero` holds.
void DefineRemainder(TermStore& terms, const Polynomial& remainder, Id divisor_term,
                     const Polynomial& by_zero, Definition& definition) {
  const Polynomial divisor = Expand(terms, divisor_term);
  if (definition.ValuesOf(divisor_term).low > 0) {
    definition.AtLeastZero(remainder);
    definition.AtLeastZero(divisor - remainder - 1);
    return;
  }
  const auto with_sign = [&](Int sign) {
    return MakeJunction(terms, Kind::kAnd,
                        std::array{MakeNonNegative(terms, divisor * sign - 1),
                                   MakeNonNegative(terms, remainder * sign),
                                   MakeNonNegative(terms, (divisor - remainder) * sign - 1)});
  };
  const Id is_zero = MakeAnd(terms, MakeZero(terms, divisor), MakeZero(terms, by_zero));
  definition.Holds(
      MakeJunction(terms, Kind::kOr, std::array{with_sign(1), with_sign(-1), is_zero}));
}

// Z3's division is Euclidean, and says nothing about 0.
z3::expr EncodeQuotient(const std::vector<z3::expr>& x, std::span<const ValueSet> values) {
  if (values[1].low > 0) return x[0] / x[1];
  return z3::ite(x[1] > 0, x[0] / x[1],
                 z3::ite(x[1] == 0, x[0].ctx().int_val(0), (-x[0]) / (-x[1])));
}

Int TotalQuotient(std::span<const Int> x) { return x[1] == 0 ? 0 : FloorQuotient(x[0], x[1]); }
Int TotalRemainder(std::span<const Int> x) { return x[0] - x[1] * TotalQuotient(x); }

}  // namespace

constinit const KindInfo kDivKind = {
    .kind = Kind::kDiv,
    .op = Operator::kFloorDiv,
    .name = "div",
    .paddle_name = "Div",
    .arity = 2,
    .make =
        [](TermStore& terms, std::span<const Id> x) {
          return Intern(terms, MakeDiv(terms, Expand(terms, x[0]), Expand(terms, x[1])));
        },
    .evaluate = TotalQuotient,
    .bounds = Pairwise<QuotientOf>,
    .define =
        [](TermStore& terms, const Term& quotient, Definition& definition) {
          const Polynomial self = Polynomial::Single(quotient.id);
          const Polynomial multiple = Multiply(terms, Expand(terms, quotient.operand(1)), self);
          DefineRemainder(terms, Expand(terms, quotient.operand(0)) - multiple, quotient.operand(1),
                          self, definition);
          if (!ConstantDivisor(terms, quotient.id)) definition.Bounded(quotient.id);
        },
    .encode = EncodeQuotient,
};

// The normal form of `x % d` is x - d * (x // d). Only the search for a cheapest form keeps it
// whole, since there the digits of an index must stay apart.
constinit const KindInfo kRemainderKind = {
    .kind = Kind::kRemainder,
    .op = Operator::kMod,
    .name = "remainder",
    .arity = 2,
    .make =
        [](TermStore& terms, std::span<const Id> x) {
          if (x[0] == kZeroTerm || x[1] == kOneTerm) return kZeroTerm;
          if (!terms[x[0]].is_number() || !terms[x[1]].is_number()) {
            return terms.Intern(Kind::kRemainder, x);
          }
          return terms.Number(
              TotalRemainder(std::array{terms[x[0]].constant, terms[x[1]].constant}));
        },
    .evaluate = TotalRemainder,
    .bounds =
        [](const TermStore&, std::span<const ValueSet> x) {
          if (x[1].low <= 0)
            return x[0].low >= 0 && x[1].low == 0 ? ValueSet{0, x[0].high} : ValueSet{};
          const ValueSet below_divisor{0, x[1].has_high() ? x[1].high - 1 : kIntLimit};
          return x[0].low >= 0 ? Intersect(below_divisor, {0, x[0].high}) : below_divisor;
        },
    .define =
        [](TermStore& terms, const Term& remainder, Definition& definition) {
          const Polynomial self = Polynomial::Single(remainder.id);
          const Polynomial dividend = Expand(terms, remainder.operand(0));
          const Polynomial divisor = Expand(terms, remainder.operand(1));
          DefineRemainder(terms, self, remainder.operand(1), dividend - self, definition);
          if (divisor.is_number()) {
            const Polynomial multiple = MakeDiv(terms, dividend, divisor) * divisor.constant;
            definition.Holds(MakeZero(terms, dividend - multiple - self));
          } else if (definition.ValuesOf(remainder.operand(0)).low >= 0) {
            definition.AtLeastZero(dividend - self);
          }
        },
    .encode =
        [](const std::vector<z3::expr>& x, std::span<const ValueSet> values) {
          return x[0] - x[1] * EncodeQuotient(x, values);
        },
};

}  // namespace dimsat::internal
