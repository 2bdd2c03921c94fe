#include "terms/normal_form.h"

#include <algorithm>
#include <array>
#include <utility>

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

Id MakeScale32(TermStore& terms, Id x, Id numerator, Id denominator) {
  if (numerator == kZeroTerm) return kZeroTerm;
  if (!terms[x].is_number()) {
    return terms.Intern(Kind::kScale32, std::array{x, numerator, denominator});
  }
  return terms.Number(
      Scale32Value(terms[x].constant, terms[numerator].constant, terms[denominator].constant));
}

Id Make(TermStore& terms, Kind kind, std::span<const Id> operands) {
  switch (kind) {
    case Kind::kProduct: {
      Polynomial product = Polynomial::Number(1);
      for (const Id operand : operands) product = Multiply(terms, product, Expand(terms, operand));
      return Intern(terms, product);
    }
    case Kind::kDiv:
      return Intern(terms, MakeDiv(terms, Expand(terms, operands[0]), Expand(terms, operands[1])));
    case Kind::kMin:
    case Kind::kMax: {
      absl::InlinedVector<Polynomial, 2> expanded;
      for (const Id operand : operands) expanded.push_back(Expand(terms, operand));
      return Intern(terms, MakeExtremum(terms, kind, expanded));
    }
    case Kind::kBroadcast:
      return MakeBroadcast(terms, operands);
    case Kind::kSelect:
      return MakeSelect(terms, operands[0], operands[1], operands[2]);
    case Kind::kScale32:
      return MakeScale32(terms, operands[0], operands[1], operands[2]);
    case Kind::kNonNegative:
      return MakeNonNegative(terms, Expand(terms, operands[0]));
    case Kind::kZero:
      return MakeZero(terms, Expand(terms, operands[0]));
    case Kind::kNonZero:
      return MakeNonZero(terms, Expand(terms, operands[0]));
    default:
      return MakeJunction(terms, kind, operands);
  }
}

Id Remake(TermStore& terms, Id term, std::span<const Id> operands) {
  const Term& old = terms[term];
  if (std::equal(operands.begin(), operands.end(), old.operand_data)) return term;
  if (old.kind != Kind::kSum) return Make(terms, old.kind, operands);
  Polynomial sum = Polynomial::Number(old.constant);
  for (size_t i = 0; i < operands.size(); ++i) {
    sum.Add(Expand(terms, operands[i]), old.coefficients[i]);
  }
  return Intern(terms, sum);
}

}  // namespace dimsat::internal
