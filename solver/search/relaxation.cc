#include "search/relaxation.h"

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

void Relaxation::Define(const Term& monomial) {
  if (const auto define = InfoOf(monomial.kind).define) return define(terms_, monomial, *this);
  if (monomial.kind == Kind::kProduct) {
    for (const Id atom : monomial.operands()) Declare(atom);
  }
  Bounded(monomial.id);
}

void Relaxation::Bounded(Id monomial) {
  const Polynomial self = Polynomial::Single(monomial);
  const ValueSet values = graph_.ValuesOf(monomial);
  // The upper bound of a product is rarely of use, and its size invites overflow.
  const bool keeps_high = terms_[monomial].kind != Kind::kProduct || values.high < INT32_MAX;
  if (values.has_low()) AtLeastZero(self - values.low);
  if (values.has_high() && keeps_high) AtLeastZero(-self + values.high);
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
  return node.kind == Kind::kSymbol || node.kind == Kind::kCall ? graph_.ValuesOf(term).Snap(0)
                                                                : ComputedValueOf(term);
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
