#include "egraph/substitution.h"

#include <algorithm>
#include <tuple>

#include "absl/strings/str_cat.h"

namespace dimsat::internal {
namespace {

// Eliminating a symbol rewrites the values of all that depend on it. Up to this many, that cost
// has no say in the choice.
constexpr int64_t kFewDependents = 32;

}  // namespace

int64_t Substitution::DependentsOf(Id symbol) const {
  const auto index = static_cast<size_t>(terms_[symbol].constant);
  return index < dependents_.size() ? dependents_[index] : 0;
}

void Substitution::CountDependents(const Elimination& elimination, int64_t sign) {
  if (terms_[elimination.value].is_constant()) return;
  const int64_t count = std::min<int64_t>(DependentsOf(elimination.symbol) + 1, INT32_MAX);
  dependents_.resize(std::max(dependents_.size(), terms_.symbols().size()));
  for (const Id symbol : terms_.SymbolsOf({&elimination.value, 1}))
    dependents_[static_cast<size_t>(terms_[symbol].constant)] += sign * count;
}

bool Substitution::IsFresh(Id symbol) const {
  const auto found = by_auxiliary_.find(symbol);
  if (found == by_auxiliary_.end()) return terms_.symbol(symbol).origin == Origin::kFresh;
  return IsFresh(eliminations_[found->second].symbol);
}

std::optional<Elimination> Substitution::Solve(const Polynomial& zero) {
  // A named symbol is never expressed through a fresh one.
  const Ids symbols = terms_.SymbolsOf(std::array{Intern(terms_, zero)});
  const bool has_fresh =
      std::any_of(symbols.begin(), symbols.end(), [&](Id id) { return IsFresh(id); });
  // A running total would make each value longer than the last, so now and then one stays free.
  const auto is_busy = [&](Id symbol) { return DependentsOf(symbol) > kFewDependents; };
  if (std::ranges::count_if(symbols, is_busy) > kFewDependents) return std::nullopt;
  Ids candidates;
  for (const auto& [monomial, coefficient] : zero.summands) {
    if (terms_[monomial].kind == Kind::kSymbol && Magnitude(coefficient) == 1 &&
        IsFresh(monomial) == has_fresh) {
      candidates.push_back(monomial);
    }
  }
  std::optional<Elimination> found = SolveDirectly(zero, candidates);
  for (size_t i = candidates.size(); !found && i > 0; --i) {
    found = SolveDivisibility(zero, candidates[i - 1]);
  }
  if (!found) return std::nullopt;

  by_symbol_[found->symbol] = eliminations_.size();
  eliminated_filter_ |= terms_[found->symbol].symbol_filter;
  if (found->auxiliary != kNoTerm) {
    by_auxiliary_[found->auxiliary] = eliminations_.size();
    auxiliary_filter_ |= terms_[found->auxiliary].symbol_filter;
  }
  CountDependents(*found, 1);
  eliminations_.push_back(*found);
  applied_.clear();
  return found;
}

// Of `total == past + seq`, it is total that goes: the others would need a subtraction. As in a
// union by size, though, one with far more dependents than another stays.
std::optional<Elimination> Substitution::SolveDirectly(const Polynomial& zero,
                                                       const Ids& candidates) {
  int64_t fewest = INT32_MAX;
  for (const Id symbol : candidates) fewest = std::min(fewest, DependentsOf(symbol));
  const auto positive =
      std::ranges::count_if(zero.summands, [](const Summand& s) { return s.coefficient > 0; });
  absl::InlinedVector<std::tuple<bool, bool, Id>, 4> ranked;
  for (const Id symbol : candidates) {
    const auto same_sign =
        zero.CoefficientOf(symbol) > 0 ? positive : std::ssize(zero.summands) - positive;
    ranked.emplace_back(DependentsOf(symbol) <= 2 * fewest + kFewDependents,
                        IsFresh(symbol) || same_sign == 1, symbol);
  }
  std::sort(ranked.rbegin(), ranked.rend());
  for (const auto& [is_light, adds, symbol] : ranked) {
    const Id value = Intern(terms_, Isolate(zero, symbol));
    if (!terms_.Contains(value, symbol)) return Elimination{symbol, value};
  }
  return std::nullopt;
}

std::optional<Elimination> Substitution::SolveDivisibility(const Polynomial& zero, Id symbol) {
  const Id value = Intern(terms_, Isolate(zero, symbol));
  for (const Summand& summand : zero.summands) {
    for (const Id atom : AtomsOf(terms_, summand.monomial)) {
      const Term& quotient = terms_[atom];
      if (quotient.kind != Kind::kDiv || !terms_.Contains(atom, symbol)) continue;
      const Id auxiliary = terms_.Declare(absl::StrCat("_q", by_auxiliary_.size()), Domain::kSigned,
                                          Origin::kAuxiliary);
      const Id solved = Replace(value, atom, auxiliary);
      // The auxiliary symbol is free only if its definition then holds of itself.
      if (terms_.Contains(solved, symbol) || Replace(atom, symbol, solved) != auxiliary) continue;
      const Id multiple = Make(terms_, Kind::kProduct, std::array{quotient.operand(1), auxiliary});
      const bool exact = Replace(quotient.operand(0), symbol, solved) == multiple;
      return Elimination{symbol, solved, auxiliary, atom, exact};
    }
  }
  return std::nullopt;
}

Id Substitution::RemakeCancelling(Id term, const Ids& operands) {
  if (terms_[term].kind != Kind::kDiv || !graph_.IsKnownNonZero(terms_[term].operand(1))) {
    return Remake(terms_, term, operands);
  }
  return Intern(terms_,
                MakeDivByNonZero(terms_, Expand(terms_, operands[0]), Expand(terms_, operands[1])));
}

Id Substitution::Replace(Id term, Id part, Id replacement) {
  TermMap memo = {{part, replacement}};
  return MapTerm(
      terms_, term, memo, [&](const Term& inner) { return inner.id >= part; },
      [&](Id id, const Ids& operands) { return RemakeCancelling(id, operands); });
}

Id Substitution::Apply(Id term) {
  return MapTerm(
      terms_, term, applied_,
      [&](const Term& inner) { return (inner.symbol_filter & eliminated_filter_) != 0; },
      [&](Id id, const Ids& operands) {
        if (terms_[id].kind != Kind::kSymbol) return RemakeCancelling(id, operands);
        const Elimination* elimination = EliminationOf(id);
        if (elimination == nullptr) return id;
        const NestedCall call(depth_);
        return Apply(elimination->value);
      });
}

// With h == 8 * q, 4 * q is h // 2 and not 4 * (h // 8).
Polynomial Substitution::Restore(Id monomial, Int coefficient) {
  const NestedCall call(depth_);
  const auto restored = [&](const Polynomial& polynomial) {
    return Expand(terms_, WithoutAuxiliaries(Intern(terms_, polynomial)));
  };
  const std::span<const Id> atoms = AtomsOf(terms_, monomial);
  const auto found = std::find_if(atoms.rbegin(), atoms.rend(),
                                  [&](Id atom) { return by_auxiliary_.contains(atom); });
  if (found == atoms.rend()) {
    Polynomial product = Polynomial::Number(coefficient);
    for (const Id atom : atoms)
      product = Multiply(terms_, product, restored(Polynomial::Single(atom)));
    return product;
  }
  const Elimination& origin = eliminations_[by_auxiliary_.at(*found)];
  Polynomial rest =
      Divide(terms_, Polynomial::Single(monomial, coefficient), Polynomial::Single(*found))
          .quotient;
  Polynomial value = Polynomial::Single(origin.quotient);
  if (origin.exact) {
    const Polynomial dividend = Expand(terms_, terms_[origin.quotient].operand(0));
    Polynomial divisor = Expand(terms_, terms_[origin.quotient].operand(1));
    const Summand cofactor = rest.is_number() ? Summand{kOneTerm, rest.constant} : rest.summands[0];
    const Polynomial shared =
        Polynomial::Single(MonomialGcd(terms_, cofactor.monomial, CommonMonomial(terms_, divisor)),
                           Gcd(cofactor.coefficient, Gcd(divisor.Content(), divisor.constant)));
    rest = Divide(terms_, rest, shared).quotient;
    value = MakeDiv(terms_, dividend, Divide(terms_, divisor, shared).quotient);
  }
  return restored(Multiply(terms_, rest, value));
}

Id Substitution::WithoutAuxiliaries(Id term) {
  const Term& node = terms_[term];
  if ((node.symbol_filter & auxiliary_filter_) == 0) return term;
  if (node.kind == Kind::kSum || node.kind == Kind::kProduct || by_auxiliary_.contains(term)) {
    const Polynomial sum = Expand(terms_, term);
    Polynomial result = Polynomial::Number(sum.constant);
    for (const Summand& summand : sum.summands) {
      result.Add(Restore(summand.monomial, summand.coefficient));
    }
    return Intern(terms_, result);
  }
  Ids operands;
  for (const Id operand : node.operands()) operands.push_back(WithoutAuxiliaries(operand));
  return Remake(terms_, term, operands);
}

const Elimination* Substitution::EliminationOf(Id symbol) const {
  const auto found = by_symbol_.find(symbol);
  return found == by_symbol_.end() ? nullptr : &eliminations_[found->second];
}

void Substitution::Rewind(size_t count) {
  for (; eliminations_.size() > count; eliminations_.pop_back()) {
    CountDependents(eliminations_.back(), -1);
    by_symbol_.erase(eliminations_.back().symbol);
    by_auxiliary_.erase(eliminations_.back().auxiliary);
  }
  if (count == 0) eliminated_filter_ = auxiliary_filter_ = 0;
  applied_.clear();
}

}  // namespace dimsat::internal
