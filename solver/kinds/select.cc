// A condition, the value where it holds, and the value where it does not.
#include <z3++.h>

#include <array>

#include "terms/kind_info.h"
#include "terms/normal_form.h"

namespace dimsat::internal {

Id MakeSelect(TermStore& terms, Id condition, Id if_true, Id if_false) {
  if (condition == kTrue || if_true == if_false) return if_true;
  if (condition == kFalse) return if_false;
  const Term& test = terms[condition];
  if (test.kind == Kind::kNonZero ||
      (test.kind == Kind::kNonNegative && Expand(terms, test.operand(0)).leads_negative())) {
    return terms.Intern(Kind::kSelect, std::array{MakeNot(terms, condition), if_false, if_true});
  }
  return terms.Intern(Kind::kSelect, std::array{condition, if_true, if_false});
}

constinit const KindInfo kSelectKind = {
    .kind = Kind::kSelect,
    .op = Operator::kSelect,
    .name = "select",
    .arity = 3,
    .make = [](TermStore& terms,
               std::span<const Id> x) { return MakeSelect(terms, x[0], x[1], x[2]); },
    .evaluate =
        [](std::span<const Int> x) { return x[0] == kOverflowed ? x[0] : x[x[0] != 0 ? 1 : 2]; },
    .is_lazy = true,
    .bounds = [](const TermStore&, std::span<const ValueSet> x) { return Union(x[1], x[2]); },
    .define =
        [](TermStore& terms, const Term& select, Definition& definition) {
          const auto equals = [&](Id operand) {
            return MakeZero(terms, Polynomial::Single(select.id) - Expand(terms, operand));
          };
          const Id condition = select.operand(0);
          definition.Holds(
              MakeOr(terms, MakeAnd(terms, condition, equals(select.operand(1))),
                     MakeAnd(terms, MakeNot(terms, condition), equals(select.operand(2)))));
          definition.Bounded(select.id);
        },
    .encode = [](const std::vector<z3::expr>& x,
                 std::span<const ValueSet>) { return z3::ite(x[0], x[1], x[2]); },
};

}  // namespace dimsat::internal
