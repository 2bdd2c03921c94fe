#include "search/relaxation.h"

#include <array>
#include <utility>

#include "terms/normal_form.h"
#include "terms/tape.h"

namespace dimsat::internal {
namespace {

constexpr size_t kMaxVariables = 200;

}  // namespace

void Relaxation::Spend(size_t steps) {
  steps_ -= static_cast<int64_t>(steps);
  if (steps_ < 0) throw OutOfSteps{};
}

void Relaxation::Assert(Id formula, Causes causes) {
  const Term& term = terms_[formula];
  if (formula == kFalse) {
    AddRow({Polynomial::Number(-1), causes});
  } else if (term.kind == Kind::kAnd) {
    for (const Id conjunct : term.operands()) Assert(conjunct, causes);
  } else if (term.kind == Kind::kOr || term.kind == Kind::kNonZero) {
    disjunctions_.push_back({formula, causes});
  } else {
    AddRow({Expand(terms_, term.operand(0)), causes, term.kind == Kind::kZero});
  }
}

void Relaxation::AddRow(Row row) {
  for (const Summand& summand : row.value.summands) Declare(summand.monomial);
  rows_.push_back(std::move(row));
}

void Relaxation::Rewrite(size_t row, const Polynomial& zero) {
  for (const Summand& summand : zero.summands) Declare(summand.monomial);
  rows_[row].value.Add(zero);
}

void Relaxation::Declare(Id monomial) {
  if (!columns_.try_emplace(monomial, variables_.size()).second) return;
  variables_.push_back(monomial);
  if (variables_.size() > kMaxVariables) throw OutOfSteps{};
  Define(terms_[monomial]);
}

// Definitions are true in every case, so they have no causes.
void Relaxation::Define(const Term& monomial) {
  const Polynomial self = Polynomial::Single(monomial.id);
  const auto equals = [&](Id operand) { return MakeZero(terms_, self - Expand(terms_, operand)); };
  if (monomial.kind == Kind::kMin || monomial.kind == Kind::kMax) {
    const Int sign = monomial.kind == Kind::kMin ? 1 : -1;
    Ids attained;
    for (const Id operand : monomial.operands()) {
      const Polynomial gap = (Expand(terms_, operand) - self) * sign;
      attained.push_back(MakeNonNegative(terms_, -gap));
      AddRow({gap, 0});
    }
    if (terms_[monomial.operand(0)].is_number() && monomial.operand_count == 2) {
      // A clamp moves its operand no further than from the operand's own bound to the constant.
      const ValueSet values = graph_.ValuesOf(monomial.operand(1));
      const Int furthest =
          ((sign > 0 ? values.high : values.low) - terms_[monomial.operand(0)].constant) * sign;
      if (furthest > 0 && furthest < INT16_MAX)
        AddRow({(self - Expand(terms_, monomial.operand(1))) * sign + furthest, 0});
    }
    return Assert(MakeJunction(terms_, Kind::kOr, attained), 0);
  }
  if (monomial.kind == Kind::kSelect) {
    const Id condition = monomial.operand(0);
    Assert(MakeOr(terms_, MakeAnd(terms_, condition, equals(monomial.operand(1))),
                  MakeAnd(terms_, MakeNot(terms_, condition), equals(monomial.operand(2)))),
           0);
  }
  if (monomial.kind == Kind::kDiv) DefineQuotient(monomial);
  if (monomial.kind == Kind::kBroadcast) DefineBroadcast(monomial);
  if (monomial.kind == Kind::kScale32) DefineScale32(monomial);
  if (monomial.kind == Kind::kProduct) {
    for (const Id atom : monomial.operands()) Declare(atom);
  }
  if (ConstantDivisor(terms_, monomial.id)) return;
  const ValueSet values = graph_.ValuesOf(monomial.id);
  // The upper bound of a product is rarely of use, and its size invites overflow.
  const bool keeps_high = monomial.kind != Kind::kProduct || values.high < INT32_MAX;
  if (values.has_low()) AddRow({self - values.low, 0});
  if (values.has_high() && keeps_high) AddRow({-self + values.high, 0});
}

void Relaxation::DefineQuotient(const Term& quotient) {
  const Polynomial self = Polynomial::Single(quotient.id);
  const Polynomial divisor = Expand(terms_, quotient.operand(1));
  const Polynomial remainder =
      Expand(terms_, quotient.operand(0)) - Multiply(terms_, divisor, self);
  if (divisor.is_number() || graph_.ValuesOf(quotient.operand(1)).low > 0) {
    AddRow({remainder, 0});
    AddRow({divisor - remainder - 1, 0});
    return;
  }
  const auto with_sign = [&](Int sign) {
    return MakeJunction(terms_, Kind::kAnd,
                        std::array{MakeNonNegative(terms_, divisor * sign - 1),
                                   MakeNonNegative(terms_, remainder * sign),
                                   MakeNonNegative(terms_, (divisor - remainder) * sign - 1)});
  };
  const Id by_zero = MakeAnd(terms_, MakeZero(terms_, divisor), MakeZero(terms_, self));
  Assert(MakeJunction(terms_, Kind::kOr, std::array{with_sign(1), with_sign(-1), by_zero}), 0);
}

void Relaxation::DefineBroadcast(const Term& broadcast) {
  const Polynomial self = Polynomial::Single(broadcast.id);
  Ids is_operand;
  Ids all_one;
  for (const Id id : broadcast.operands()) {
    const Polynomial operand = Expand(terms_, id);
    const Id is_one = MakeZero(terms_, operand - 1);
    const Id covered = MakeNonNegative(terms_, self - operand);
    is_operand.push_back(MakeZero(terms_, self - operand));
    all_one.push_back(is_one);
    Assert(MakeOr(terms_, is_one, covered), 0);
  }
  Assert(MakeJunction(terms_, Kind::kOr, is_operand), 0);
  Assert(MakeOr(terms_, MakeNonZero(terms_, self - 1), MakeJunction(terms_, Kind::kAnd, all_one)),
         0);
}

// Two roundings move the product by less than one part in 2^22, and the floor by less than 1. The
// factor is bracketed by fractions short enough to be multiplied together.
void Relaxation::DefineScale32(const Term& scale) {
  constexpr Int kParts = Int{1} << 22;
  constexpr Int kUnit = Int{1} << 16;
  const Int numerator = terms_[scale.operand(1)].constant;
  const Int denominator = Times(terms_[scale.operand(2)].constant, kParts / kUnit);
  const Int low = FloorQuotient(Times(Magnitude(numerator), kParts - 1), denominator);
  const Int high = CeilQuotient(Times(Magnitude(numerator), kParts + 1), denominator);
  const Polynomial x = Expand(terms_, scale.operand(0)) * (numerator < 0 ? -1 : 1);
  const Polynomial self = Polynomial::Single(scale.id, kUnit);
  const auto between = [&](Int sign, Int least, Int most) {
    return MakeJunction(
        terms_, Kind::kAnd,
        std::array{MakeNonNegative(terms_, x * sign), MakeNonNegative(terms_, x * most - self),
                   MakeNonNegative(terms_, self - x * least + (kUnit - 1))});
  };
  Assert(MakeOr(terms_, between(1, low, high), between(-1, high, low)), 0);
}

void Relaxation::Append(const Row& row, LinearSystem& system) const {
  const std::span<int64_t> cells = system.Append({row.value.constant, row.causes, row.is_equation});
  for (const auto& [monomial, coefficient] : row.value.summands) {
    if (Magnitude(coefficient) > INT64_MAX / 2) throw LimitExceeded{Fault::kOverflow};
    cells[columns_.at(monomial)] = static_cast<int64_t>(coefficient);
  }
}

LinearSystem Relaxation::System() const {
  LinearSystem system(variables_.size(), rows_.size() + 1);
  for (const Row& row : rows_) Append(row, system);
  return system;
}

Feasibility Relaxation::Solve() {
  solution_.resize(variables_.size());
  return SolveOverIntegers(System(), solution_, steps_, terms_.interruption());
}

bool Relaxation::Implies(const Polynomial& value, Causes& causes) {
  LinearSystem system = System();
  Append({-value - 1, 0}, system);
  std::vector<Int> unused(variables_.size());
  const Feasibility opposite =
      SolveOverIntegers(std::move(system), unused, steps_, terms_.interruption());
  if (!opposite.feasible) causes |= opposite.causes;
  return !opposite.feasible;
}

Int Relaxation::ValueOf(const Polynomial& polynomial) const {
  Int value = polynomial.constant;
  for (const auto& [monomial, coefficient] : polynomial.summands) {
    value = Plus(value, Times(coefficient, ValueOf(monomial)));
  }
  return value;
}

Int Relaxation::ValueOf(Id term) const {
  const Term& node = terms_[term];
  if (node.kind == Kind::kSum) return ValueOf(Expand(terms_, term));
  if (!node.is_predicate()) {
    const auto found = columns_.find(term);
    if (found != columns_.end() && found->second < solution_.size())
      return solution_[found->second];
  }
  return node.kind == Kind::kSymbol ? graph_.ValuesOf(term).Snap(0) : ComputedValueOf(term);
}

Int Relaxation::ComputedValueOf(Id monomial) const {
  absl::InlinedVector<Int, 6> operands;
  for (const Id operand : terms_[monomial].operands()) operands.push_back(ValueOf(operand));
  return Checked(Compute(terms_[monomial].kind, operands));
}

void Relaxation::Rewind(const Mark& mark) {
  rows_.resize(mark.rows);
  disjunctions_.resize(mark.disjunctions);
  for (; variables_.size() > mark.variables; variables_.pop_back())
    columns_.erase(variables_.back());
}

}  // namespace dimsat::internal
