// min and max.
#include <z3++.h>

#include <algorithm>
#include <utility>

#include "terms/kind_info.h"
#include "terms/normal_form.h"

namespace dimsat::internal {
namespace {

// An operand of min or max: `base` has no constant.
struct OffsetOperand {
  Id base;
  Int offset;
};

void Flatten(TermStore& terms, Kind kind, Polynomial operand,
             absl::InlinedVector<OffsetOperand, 6>& flat) {
  const Int offset = std::exchange(operand.constant, 0);
  const Id base = Intern(terms, operand);
  if (terms[base].kind != kind) {
    flat.push_back({base, offset});
    return;
  }
  for (const Id inner : terms[base].operands()) {
    Flatten(terms, kind, Expand(terms, inner) + offset, flat);
  }
}

template <Kind kKind>
Polynomial ExtremumOfSums(TermStore& terms, std::span<const Polynomial> operands) {
  return MakeExtremum(terms, kKind, operands);
}

template <Kind kKind>
Id ExtremumOfTerms(TermStore& terms, std::span<const Id> operands) {
  absl::InlinedVector<Polynomial, 2> expanded;
  for (const Id operand : operands) expanded.push_back(Expand(terms, operand));
  return Intern(terms, MakeExtremum(terms, kKind, expanded));
}

void DefineExtremum(TermStore& terms, const Term& extremum, Definition& definition) {
  const Polynomial self = Polynomial::Single(extremum.id);
  const Int sign = extremum.kind == Kind::kMin ? 1 : -1;
  Ids attained;
  for (const Id operand : extremum.operands()) {
    const Polynomial gap = (Expand(terms, operand) - self) * sign;
    attained.push_back(MakeNonNegative(terms, -gap));
    definition.AtLeastZero(gap);
  }
  if (terms[extremum.operand(0)].is_number() && extremum.operand_count == 2) {
    // A clamp moves its operand no further than from the operand's own bound to the constant.
    const ValueSet values = definition.ValuesOf(extremum.operand(1));
    const Int furthest =
        ((sign > 0 ? values.high : values.low) - terms[extremum.operand(0)].constant) * sign;
    if (furthest > 0 && furthest < INT16_MAX) {
      definition.AtLeastZero((self - Expand(terms, extremum.operand(1))) * sign + furthest);
    }
  }
  definition.Holds(MakeJunction(terms, Kind::kOr, attained));
}

}  // namespace

// A common offset is kept outside, so min(a + 2, b) and min(a, b - 2) + 2 share their atom.
Polynomial MakeExtremum(TermStore& terms, Kind kind, std::span<const Polynomial> operands) {
  absl::InlinedVector<OffsetOperand, 6> flat;
  for (const Polynomial& operand : operands) Flatten(terms, kind, operand, flat);
  std::sort(flat.begin(), flat.end(), [&](const OffsetOperand& a, const OffsetOperand& b) {
    if (a.base != b.base) return a.base < b.base;
    return kind == Kind::kMin ? a.offset < b.offset : a.offset > b.offset;
  });
  flat.erase(
      std::unique(flat.begin(), flat.end(),
                  [](const OffsetOperand& a, const OffsetOperand& b) { return a.base == b.base; }),
      flat.end());
  if (flat.size() == 1) return Expand(terms, flat[0].base) + flat[0].offset;

  const Int common = flat[flat[0].base == kZeroTerm ? 1 : 0].offset;
  Ids shifted;
  for (const auto& [base, offset] : flat) {
    shifted.push_back(offset == common ? base
                                       : Intern(terms, Expand(terms, base) + (offset - common)));
  }
  return Polynomial::Single(terms.Intern(kind, shifted)) + common;
}

constinit const KindInfo kMinKind = {
    .kind = Kind::kMin,
    .op = Operator::kMin,
    .name = "min",
    .paddle_name = "Min",
    .arity = kAnyArity,
    .make = ExtremumOfTerms<Kind::kMin>,
    .make_from_sums = ExtremumOfSums<Kind::kMin>,
    .evaluate = [](std::span<const Int> x) { return *std::min_element(x.begin(), x.end()); },
    .bounds = Pairwise<MinOf>,
    .define = DefineExtremum,
    .encode = [](const std::vector<z3::expr>& x,
                 std::span<const ValueSet>) { return z3::ite(x[0] <= x[1], x[0], x[1]); },
    .c_body = "return a < b ? a : b;",
};

constinit const KindInfo kMaxKind = {
    .kind = Kind::kMax,
    .op = Operator::kMax,
    .name = "max",
    .paddle_name = "Max",
    .arity = kAnyArity,
    .make = ExtremumOfTerms<Kind::kMax>,
    .make_from_sums = ExtremumOfSums<Kind::kMax>,
    .evaluate = [](std::span<const Int> x) { return *std::max_element(x.begin(), x.end()); },
    .bounds = Pairwise<MaxOf>,
    .define = DefineExtremum,
    .encode = [](const std::vector<z3::expr>& x,
                 std::span<const ValueSet>) { return z3::ite(x[0] >= x[1], x[0], x[1]); },
    .c_body = "return a > b ? a : b;",
};

}  // namespace dimsat::internal
