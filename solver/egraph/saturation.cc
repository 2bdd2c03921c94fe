#include "egraph/saturation.h"

#include <algorithm>

#include "terms/normal_form.h"

namespace dimsat::internal {

void Saturation::SaturateClass(Id term) {
  constexpr int kMaxMembersVisited = 8;
  while (!exhausted() && !graph_.contradictory()) {
    const Id root = graph_.Find(term);
    if (terms_[root].is_constant()) return;
    Id member = root;
    for (int seen = 1; IsDone(member) || (member != root && graph_.IsStale(member)); ++seen) {
      member = graph_.NextMember(member);
      if (member == root || seen == kMaxMembersVisited) return;
    }
    SaturateNode(member);
  }
}

void Saturation::SaturateNode(Id term) {
  const Term& node = terms_[term];
  graph_.Stamp(term, options_.stamp);
  try {
    const NestedCall call(depth_);
    for (const Id operand : node.operands()) SaturateClass(operand);
    if (graph_.IsStale(term) || (node.kind == Kind::kDiv && Cancel(node))) return;
    const Partners partners(graph_, facts_.premises(), node);
    for (const size_t index : options_.rules.For(node.kind)) {
      const CompiledRule& rule = options_.rules[index];
      if (rule.origin == RuleOrigin::kIndices && options_.remainders != Remainders::kWhole)
        continue;
      const auto attempt = [&](const Match& match, const Site& site) {
        return exhausted() || Try(index, term, match, site);
      };
      if (ForEachMatch(graph_, rule, term, options_.remainders, partners, attempt)) return;
    }
  } catch (const LimitExceeded&) {
    facts_.Settle();
  }
}

// The normal form cancels factors only once the divisor is known not to be 0.
bool Saturation::Cancel(const Term& quotient) {
  const Polynomial divisor = Expand(terms_, quotient.operand(1));
  if (divisor.is_number()) return false;
  const Id cancelled =
      Intern(terms_, MakeDivByNonZero(terms_, Expand(terms_, quotient.operand(0)), divisor));
  if (cancelled == quotient.id) return false;
  if (!graph_.IsKnownNonZero(quotient.operand(1)) &&
      !proves_(MakeNonZero(terms_, divisor), Kind::kDiv)) {
    return false;
  }
  graph_.Merge(quotient.id, cancelled, kByCancelling);
  facts_.Settle();
  return true;
}

Id Saturation::Side(std::span<const Instruction> code, const Match& match) {
  return Instantiate(terms_, code, match, stack_, options_.remainders).term;
}

// The multiple of `left` that lies inside the sum `subject`, if all its summands are there.
std::optional<Polynomial> Saturation::Cofactor(const Polynomial& left, Id subject,
                                               const Site& site) {
  const Term& sum = terms_[subject];
  const auto is_in_sum = [&](const Summand& part) {
    if (sum.kind != Kind::kSum) return part == Summand{subject, 1};
    const std::span<const Id> monomials = sum.operands();
    const auto place = std::ranges::lower_bound(monomials, part.monomial);
    return place != monomials.end() &&
           part == Summand{*place, sum.coefficients[place - monomials.begin()]};
  };
  for (const auto& [monomial, coefficient] : left.summands) {
    const std::span<const Id> atoms = AtomsOf(terms_, monomial);
    if (std::find(atoms.begin(), atoms.end(), site.atom) == atoms.end()) continue;
    const std::optional<Id> rest = MonomialQuotient(terms_, site.summand.monomial, monomial);
    if (!rest || !Divides(coefficient, site.summand.coefficient)) continue;
    Polynomial cofactor = Polynomial::Single(*rest, site.summand.coefficient / coefficient);
    const Polynomial found = Multiply(terms_, cofactor, left);
    if (std::ranges::all_of(found.summands, is_in_sum)) return cofactor;
  }
  return std::nullopt;
}

// True if `subject` now has a smaller form, which makes further rules on it pointless.
bool Saturation::Try(size_t index, Id subject, const Match& match, const Site& site) {
  const CompiledRule& rule = options_.rules[index];
  std::optional<Polynomial> cofactor;
  if (site.atom != kNoTerm) {
    cofactor = Cofactor(Expand(terms_, Side(rule.left, match)), subject, site);
    if (!cofactor) return false;
  }
  graph_.terms().interruption().Poll();
  // Work on a guard grows with the term, so a long one counts as many matches.
  constexpr uint32_t kNodesPerMatch = 128;
  options_.matches -= 1 + terms_[subject].size / kNodesPerMatch;
  const Partial guard = Instantiate(terms_, rule.guard, match, stack_);
  if (!proves_(MakeAnd(terms_, guard.defined, guard.term), terms_[subject].kind)) return false;

  Id before = Side(rule.left, match);
  Id after = Side(rule.right, match);
  if (cofactor) {
    const Polynomial change = Expand(terms_, after) - Expand(terms_, before);
    before = subject;
    after = Intern(terms_, Expand(terms_, subject) + Multiply(terms_, *cofactor, change));
    const auto length = [&](Id sum) {
      return std::pair(Expand(terms_, sum).summands.size(), terms_[sum].size);
    };
    if (!rule.is_thorough() && length(after) >= length(before)) return false;
  } else if (!site.others.empty()) {
    for (Id* side : {&before, &after}) {
      Ids operands = site.others;
      operands.push_back(*side);
      *side = Make(terms_, terms_[subject].kind, operands);
    }
  }
  const bool is_new = graph_.Find(before) != graph_.Find(after);
  graph_.Merge(before, after, rule.text.name);
  facts_.Settle();
  if (is_new) ++options_.firings[index];
  return graph_.Find(subject) == graph_.Find(after) && terms_[after].size < terms_[subject].size;
}

}  // namespace dimsat::internal
