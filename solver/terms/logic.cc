// The normal form of predicates.
#include <algorithm>
#include <array>
#include <utility>

#include "terms/normal_form.h"

namespace dimsat::internal {
namespace {

Id Comparison(TermStore& terms, Kind kind, const Polynomial& value) {
  return terms.Intern(kind, std::array{Intern(terms, value)});
}

Id EqualityAtom(TermStore& terms, Kind kind, Polynomial value) {
  const Id if_zero = kind == Kind::kZero ? kTrue : kFalse;
  const Id if_not_zero = kind == Kind::kZero ? kFalse : kTrue;
  if (value.is_number()) return value.constant == 0 ? if_zero : if_not_zero;
  const Int content = value.Content();
  if (!Divides(content, value.constant)) return if_not_zero;
  return Comparison(terms, kind, value.Shrink(value.leads_negative() ? -content : content));
}

}  // namespace

Id MakeNonNegative(TermStore& terms, Polynomial value) {
  if (value.is_number()) return value.constant >= 0 ? kTrue : kFalse;
  value.Shrink(value.Content());
  if (value.summands.size() == 1) {
    const Summand only = value.summands[0];
    // A bound on a quotient is a bound on its dividend.
    if (const std::optional<Int> divisor = ConstantDivisor(terms, only.monomial)) {
      Polynomial bound = Expand(terms, terms[only.monomial].operand(0)) * only.coefficient;
      bound.Add(Times(value.constant, *divisor));
      return MakeNonNegative(terms, bound + (only.coefficient < 0 ? *divisor - 1 : 0));
    }
  }
  return Comparison(terms, Kind::kNonNegative, value);
}

Id MakeZero(TermStore& terms, Polynomial value) {
  return EqualityAtom(terms, Kind::kZero, std::move(value));
}

Id MakeNonZero(TermStore& terms, Polynomial value) {
  return EqualityAtom(terms, Kind::kNonZero, std::move(value));
}

Id MakeNot(TermStore& terms, Id predicate) {
  const Term& term = terms[predicate];
  if (term.kind == Kind::kNonNegative) {
    return Comparison(terms, Kind::kNonNegative, -Expand(terms, term.operand(0)) - 1);
  }
  if (term.kind == Kind::kZero) return terms.Intern(Kind::kNonZero, term.operands());
  if (term.kind == Kind::kNonZero) return terms.Intern(Kind::kZero, term.operands());
  Ids negated;
  for (const Id operand : term.operands()) negated.push_back(MakeNot(terms, operand));
  return MakeJunction(terms, term.kind == Kind::kAnd ? Kind::kOr : Kind::kAnd, negated);
}

Id MakeJunction(TermStore& terms, Kind kind, std::span<const Id> operands) {
  const Id absorbing = kind == Kind::kAnd ? kFalse : kTrue;
  Ids flat;
  for (const Id operand : operands) {
    if (operand == absorbing) return absorbing;
    const Term& term = terms[operand];
    if (term.kind == kind) {
      flat.insert(flat.end(), term.operands().begin(), term.operands().end());
    } else {
      flat.push_back(operand);
    }
  }
  std::sort(flat.begin(), flat.end());
  flat.erase(std::unique(flat.begin(), flat.end()), flat.end());
  return flat.size() == 1 ? flat[0] : terms.Intern(kind, flat);
}

Id MakeAnd(TermStore& terms, Id a, Id b) {
  if (a == kTrue || b == kTrue) return a == kTrue ? b : a;
  return MakeJunction(terms, Kind::kAnd, std::array{a, b});
}

Id MakeOr(TermStore& terms, Id a, Id b) { return MakeJunction(terms, Kind::kOr, std::array{a, b}); }

}  // namespace dimsat::internal
