// min and max.
#include <z3++.h>

#include <algorithm>

#include "terms/kind_info.h"
#include "terms/normal_form.h"

namespace dimsat::internal {
namespace {

// Collects the operands of a min or max. A common offset is kept outside, so min(a + 2, b) and
// min(a, b - 2) + 2 share their atom.
class Extremum {
 public:
  Extremum(TermStore& terms, Kind kind) : terms_(terms), kind_(kind) {}

  void Add(const Polynomial& operand) {
    Add(InternSum(terms_, operand.summands, 0), operand.constant);
  }
  void Add(Id term, Int offset = 0) {
    const Term& operand = terms_[term];
    if (operand.kind == Kind::kSum && operand.constant != 0) {
      Add(WithConstant(terms_, term, 0), Plus(offset, operand.constant));
    } else if (operand.kind == kind_) {
      for (const Id inner : operand.operands()) Add(inner, offset);
    } else {
      Keep(term, offset);
    }
  }

  void Finish(Polynomial& result) {
    const Int common = parts_[parts_.size() > 1 && parts_[0].base == kZeroTerm ? 1 : 0].offset;
    Ids shifted;
    for (const auto& [base, offset] : parts_) {
      shifted.push_back(offset == common ? base
                                         : WithConstant(terms_, base, Checked(offset - common)));
    }
    result.Assign(terms_[shifted.size() == 1 ? shifted[0] : terms_.Intern(kind_, shifted)]);
    result.constant = common;
  }

 private:
  struct Part {
    Id base;  // Has no constant.
    Int offset;
  };

  void Keep(Id base, Int offset) {
    Part* const place = std::ranges::lower_bound(parts_, base, {}, &Part::base);
    if (place == parts_.end()) {
      parts_.push_back({base, offset});
    } else if (place->base != base) {
      parts_.insert(place, {base, offset});
    } else if ((offset < place->offset) == (kind_ == Kind::kMin)) {
      place->offset = offset;
    }
  }

  TermStore& terms_;
  Kind kind_;
  absl::InlinedVector<Part, 6> parts_;  // Sorted by base.
};

template <Kind kKind>
void ExtremumOfSums(TermStore& terms, Polynomial& first, const Polynomial& second) {
  Extremum extremum(terms, kKind);
  extremum.Add(first);
  extremum.Add(second);
  extremum.Finish(first);
}

template <Kind kKind>
Id ExtremumOfTerms(TermStore& terms, std::span<const Id> operands) {
  Extremum extremum(terms, kKind);
  for (const Id operand : operands) extremum.Add(operand);
  Polynomial result;
  extremum.Finish(result);
  return Intern(terms, result);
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
