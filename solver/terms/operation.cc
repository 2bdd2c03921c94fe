#include "terms/operation.h"

#include <array>
#include <utility>

#include "terms/normal_form.h"

namespace dimsat::internal {
namespace {

Id WhenDefined(TermStore& terms, Op op, std::span<const Operand> operands) {
  const Operand& first = operands[0];
  Id defined = first.defined;
  for (size_t i = 1; i < operands.size(); ++i) {
    Id needed = operands[i].defined;
    if (needed == kTrue) continue;
    if (op == Op::kAnd || (op == Op::kSelect && i == 1)) {
      needed = MakeOr(terms, MakeNot(terms, first.truth), needed);
    } else if (op == Op::kOr || op == Op::kSelect) {
      needed = MakeOr(terms, first.truth, needed);
    }
    defined = MakeAnd(terms, defined, needed);
  }
  if (op >= Op::kFloorDiv && op <= Op::kMod) {
    const Polynomial& divisor = operands[1].number;
    if (!divisor.is_number() || divisor.is_zero()) {
      defined = MakeAnd(terms, defined, MakeNonZero(terms, divisor));
    }
  }
  return defined;
}

Polynomial Truncated(TermStore& terms, Polynomial a, Polynomial b) {
  CancelFactors(terms, a, b);
  const auto both_non_negative = [&](const Polynomial& x, const Polynomial& y) {
    return MakeAnd(terms, MakeNonNegative(terms, x), MakeNonNegative(terms, y));
  };
  const Id rounds_down = MakeOr(terms, both_non_negative(a, b), both_non_negative(-a, -b));
  return Expand(terms, MakeSelect(terms, rounds_down, Intern(terms, MakeDivByNonZero(terms, a, b)),
                                  Intern(terms, -MakeDivByNonZero(terms, -a, b))));
}

Id Compare(TermStore& terms, Op op, Polynomial& difference) {
  if (op == Op::kEqual) return MakeZero(terms, std::move(difference));
  if (op == Op::kNotEqual) return MakeNonZero(terms, std::move(difference));
  if (op == Op::kLess || op == Op::kLessEqual) difference.Scale(-1);
  if (op == Op::kLess || op == Op::kGreater) difference.Add(-1);
  return MakeNonNegative(terms, std::move(difference));
}

}  // namespace

Operand Operand::Of(const TermStore& terms, Partial partial) {
  if (terms[partial.term].is_predicate()) return {{}, partial.term, partial.defined};
  return {Expand(terms, partial.term), kNoTerm, partial.defined};
}

Partial Operand::Finish(TermStore& terms) const {
  return {truth != kNoTerm ? truth : Intern(terms, number), defined};
}

void Apply(TermStore& terms, Op op, std::span<Operand> operands) {
  Operand& result = operands[0];
  Polynomial& a = result.number;
  Polynomial& b = operands.back().number;
  const auto term = [&](size_t index) { return Intern(terms, operands[index].number); };
  result.defined = WhenDefined(terms, op, operands);
  switch (op) {
    case Op::kNegate:
      a.Scale(-1);
      break;
    case Op::kAdd:
      a.Add(b);
      break;
    case Op::kSubtract:
      a.Add(b, -1);
      break;
    case Op::kMultiply:
      if (b.is_number()) {
        a.Scale(b.constant);
      } else {
        a = Multiply(terms, a, b);
      }
      break;
    case Op::kFloorDiv:
      a = MakeDivByNonZero(terms, std::move(a), std::move(b));
      break;
    case Op::kCeilDiv:
      a = -MakeDivByNonZero(terms, -std::move(a), std::move(b));
      break;
    case Op::kTruncDiv:
      a = Truncated(terms, std::move(a), std::move(b));
      break;
    case Op::kMod:
      a.Add(Multiply(terms, b, MakeDivByNonZero(terms, a, b)), -1);
      break;
    case Op::kMin:
    case Op::kMax:
      a = MakeExtremum(terms, op == Op::kMin ? Kind::kMin : Kind::kMax,
                       std::array{std::move(a), std::move(b)});
      break;
    case Op::kAbs:
      a = MakeExtremum(terms, Kind::kMax, std::array{a, -a});
      break;
    case Op::kBroadcast:
      a = Expand(terms, MakeBroadcast(terms, std::array{term(0), term(1)}));
      break;
    case Op::kSelect:
      a = Expand(terms, MakeSelect(terms, std::exchange(result.truth, kNoTerm), term(1), term(2)));
      break;
    case Op::kScale32:
      a = Expand(terms, MakeScale32(terms, term(0), term(1), term(2)));
      break;
    case Op::kCount:
      a = Expand(terms,
                 MakeSelect(terms, std::exchange(result.truth, kNoTerm), kOneTerm, kZeroTerm));
      break;
    case Op::kNot:
      result.truth = MakeNot(terms, result.truth);
      break;
    case Op::kAnd:
      result.truth = MakeAnd(terms, result.truth, operands[1].truth);
      break;
    case Op::kOr:
      result.truth = MakeOr(terms, result.truth, operands[1].truth);
      break;
    default:
      result.truth = Compare(terms, op, a.Add(b, -1));
  }
}

}  // namespace dimsat::internal
