#include "egraph/analysis.h"

#include <algorithm>

#include "terms/kind_info.h"
#include "terms/normal_form.h"

namespace dimsat::internal {
namespace {

bool HasCorrelatedQuotient(const TermStore& terms, const Term& sum) {
  uint64_t seen = 0;
  uint64_t shared = 0;
  uint64_t in_quotients = 0;
  for (const Id operand : sum.operands()) {
    shared |= seen & terms[operand].symbol_filter;
    seen |= terms[operand].symbol_filter;
    if (ConstantDivisor(terms, operand)) in_quotients |= terms[operand].symbol_filter;
  }
  return (shared & in_quotients) != 0;
}

// The quotients in `sum` that are also summands of the dividend of its last one.
Ids InnerQuotients(const TermStore& terms, const Polynomial& sum) {
  Ids inner;
  const Id last = sum.summands.back().monomial;
  if (!ConstantDivisor(terms, last) || terms[terms[last].operand(0)].kind != Kind::kSum)
    return inner;
  for (const Id monomial : terms[terms[last].operand(0)].operands()) {
    if (ConstantDivisor(terms, monomial) && sum.CoefficientOf(monomial) != 0)
      inner.push_back(monomial);
  }
  return inner;
}

// Writes each x // d but those `kept` as (x - r) / d, so that x can cancel. This is what bounds a
// remainder.
ValueSet WithRemainders(const EGraph& graph, const Polynomial& sum, const Ids& kept = {}) {
  const TermStore& terms = graph.terms();
  Int scale = 1;
  for (const Summand& summand : sum.summands) {
    const Int divisor = ConstantDivisor(terms, summand.monomial).value_or(1);
    scale = Times(scale, divisor / Gcd(divisor, Times(scale, summand.coefficient)));
  }
  Polynomial linear = Polynomial::Number(Times(sum.constant, scale));
  ValueSet remainders = ValueSet::Exactly(0);
  for (const auto& [monomial, coefficient] : sum.summands) {
    const std::optional<Int> divisor = ConstantDivisor(terms, monomial);
    if (!divisor || std::ranges::count(kept, monomial) > 0) {
      linear.Add(Polynomial::Single(monomial, coefficient), scale);
      continue;
    }
    const Id dividend = terms[monomial].operand(0);
    const Int weight = Times(coefficient, scale) / *divisor;
    const ValueSet known = graph.ValuesOf(dividend);
    const auto modulus = static_cast<int64_t>(Gcd(known.modulus, *divisor));
    const ValueSet remainder =
        Intersect({0, *divisor - 1}, {.modulus = modulus, .remainder = known.remainder % modulus});
    linear.Add(Expand(terms, dividend), weight);
    remainders = SumOf(remainders, Multiple(remainder, -weight));
  }
  return Unscale(SumOf(ValuesOfSum(graph, linear), remainders), scale);
}

ValueSet AnalyzeSum(const EGraph& graph, const Term& term) {
  TermStore& terms = graph.terms();
  if (term.is_number()) return ValueSet::Exactly(term.constant);
  const auto [base, scale, offset] = AffineOf(terms, term.id);
  if (base != term.id) return Shifted(Multiple(graph.ValuesOf(base), scale), offset);
  const Polynomial sum = Expand(terms, term.id);
  const ValueSet values = ValuesOfSum(graph, sum);
  if (!HasCorrelatedQuotient(terms, term)) return values;
  try {
    const ValueSet tighter = Intersect(values, WithRemainders(graph, sum));
    const Ids inner = InnerQuotients(terms, sum);
    return inner.empty() ? tighter : Intersect(tighter, WithRemainders(graph, sum, inner));
  } catch (const LimitExceeded&) {
    return values;
  }
}

ValueSet AnalyzeProduct(const EGraph& graph, std::span<const Id> atoms) {
  ValueSet product = ValueSet::Exactly(1);
  for (size_t i = 0; i < atoms.size(); ++i) {
    const bool squared = i + 1 < atoms.size() && atoms[i + 1] == atoms[i];
    const ValueSet factor = graph.ValuesOf(atoms[i]);
    product = ProductOf(squared ? SquareOf(factor) : factor, product);
    if (squared) ++i;
  }
  return product;
}

}  // namespace

ValueSet ValuesOfSum(const EGraph& graph, const Polynomial& sum) {
  ValueSet values = ValueSet::Exactly(sum.constant);
  for (const auto& [monomial, coefficient] : sum.summands) {
    values = SumOf(values, Multiple(graph.ValuesOf(monomial), coefficient));
  }
  return values;
}

ValueSet Analyze(const EGraph& graph, Id term) {
  const TermStore& terms = graph.terms();
  const Term& node = terms[term];
  if (node.kind == Kind::kSum) return AnalyzeSum(graph, node);
  if (node.kind == Kind::kProduct) return AnalyzeProduct(graph, node.operands());
  if (node.kind == Kind::kSymbol) {
    return terms.symbol(term).domain == Domain::kSigned ? ValueSet{} : ValueSet::AtLeast(0);
  }
  absl::InlinedVector<ValueSet, 3> operands;
  for (const Id operand : node.operands()) operands.push_back(graph.ValuesOf(operand));
  return InfoOf(node.kind).bounds(terms, operands);
}

}  // namespace dimsat::internal
