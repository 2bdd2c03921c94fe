// The greatest operand that is not 1, else 1.
#include <z3++.h>

#include <algorithm>

#include "terms/kind_info.h"
#include "terms/normal_form.h"

namespace dimsat::internal {
namespace {

Id MakeBroadcast(TermStore& terms, std::span<const Id> operands) {
  Ids flat;
  Id greatest_number = kOneTerm;
  const auto add = [&](Id id) {
    if (!terms[id].is_number()) {
      flat.push_back(id);
    } else if (id != kOneTerm && (greatest_number == kOneTerm ||
                                  terms[id].constant > terms[greatest_number].constant)) {
      greatest_number = id;
    }
  };
  for (const Id operand : operands) {
    if (terms[operand].kind == Kind::kBroadcast) {
      for (const Id inner : terms[operand].operands()) add(inner);
    } else {
      add(operand);
    }
  }
  if (greatest_number != kOneTerm || flat.empty()) flat.push_back(greatest_number);
  std::sort(flat.begin(), flat.end());
  flat.erase(std::unique(flat.begin(), flat.end()), flat.end());
  return flat.size() == 1 ? flat[0] : terms.Intern(Kind::kBroadcast, flat);
}

Int BroadcastValue(std::span<const Int> operands) {
  Int result = 1;
  for (const Int operand : operands) {
    if (operand != 1 && (result == 1 || operand > result)) result = operand;
  }
  return result;
}

ValueSet BroadcastOf(const ValueSet& a, const ValueSet& b) {
  ValueSet result = Union(a, b);
  for (const ValueSet* operand : {&a, &b}) {
    if (!operand->Contains(1)) result = Intersect(result, ValueSet::AtLeast(operand->low));
  }
  return result;
}

void DefineBroadcast(TermStore& terms, const Term& broadcast, Definition& definition) {
  const Polynomial self = Polynomial::Single(broadcast.id);
  Ids is_operand;
  Ids all_one;
  for (const Id id : broadcast.operands()) {
    const Polynomial operand = Expand(terms, id);
    const Id is_one = MakeZero(terms, operand - 1);
    const Id covered = MakeNonNegative(terms, self - operand);
    is_operand.push_back(MakeZero(terms, self - operand));
    all_one.push_back(is_one);
    definition.Holds(MakeOr(terms, is_one, covered));
  }
  definition.Holds(MakeJunction(terms, Kind::kOr, is_operand));
  definition.Holds(
      MakeOr(terms, MakeNonZero(terms, self - 1), MakeJunction(terms, Kind::kAnd, all_one)));
  definition.Bounded(broadcast.id);
}

z3::expr EncodeBroadcast(const std::vector<z3::expr>& x, std::span<const ValueSet> /*values*/) {
  const z3::expr greater = z3::ite(x[0] >= x[1], x[0], x[1]);
  return z3::ite(x[0] == 1, x[1], z3::ite(x[1] == 1, x[0], greater));
}

}  // namespace

constinit const KindInfo kBroadcastKind = {
    .kind = Kind::kBroadcast,
    .op = Operator::kBroadcast,
    .name = "broadcast",
    .paddle_name = "Broadcast",
    .arity = kAnyArity,
    .make = MakeBroadcast,
    .evaluate = BroadcastValue,
    .bounds = Pairwise<BroadcastOf>,
    .define = DefineBroadcast,
    .encode = EncodeBroadcast,
    .c_body = "return a == 1 || (b != 1 && b > a) ? b : a;",
};

}  // namespace dimsat::internal
