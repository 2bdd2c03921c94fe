// Linear reasoning takes each product for a variable of its own, so its solutions may give i * w a
// value other than i times w. What brings products back is that two facts which are at least 0 have
// a product which is too. Of the endless such products, only those are added that the present
// solution violates, and that mention no product but those which are there already.
//
//   h - i - 1 >= 0,  w - j - 1 >= 0,  and against the claim  i*w + j - h*w >= 0
//
// With i*w and h*w free this has a solution. The first row times w >= 0 is h*w - i*w - w >= 0,
// which that solution violates. Added to the other two it gives -1 >= 0.
#include "search/products.h"

#include <algorithm>
#include <map>
#include <utility>

#include "terms/normal_form.h"

namespace dimsat::internal {
namespace {

using Row = Relaxation::Row;

// Larger bounds make coefficients that overflow, and seldom prove anything.
constexpr Int kMaxBoundUsed = 1 << 20;
constexpr size_t kLemmasPerRound = 4;

struct KnownBounds {
  ValueSet values;
  Causes low_causes = 0;
  Causes high_causes = 0;
};

// From the rows about this variable alone.
KnownBounds BoundsOf(const Relaxation& relaxation, Id variable) {
  KnownBounds bounds{relaxation.graph().ValuesOf(variable)};
  for (const Row& row : relaxation.rows()) {
    if (row.value.summands.size() != 1 || row.value.summands[0].monomial != variable) continue;
    const Int least = -row.value.constant;
    const ValueSet values =
        Unscale(row.is_equation ? ValueSet::Exactly(least) : ValueSet::AtLeast(least),
                row.value.summands[0].coefficient);
    if (values.low > bounds.values.low) {
      bounds.values.low = values.low;
      bounds.low_causes = row.causes;
    }
    if (values.high < bounds.values.high) {
      bounds.values.high = values.high;
      bounds.high_causes = row.causes;
    }
  }
  return bounds;
}

// Rows that say cofactor >= low and cofactor <= high.
std::vector<Row> BoundingRows(const Relaxation& relaxation, Id cofactor) {
  const Term& term = relaxation.graph().terms()[cofactor];
  KnownBounds bounds = BoundsOf(relaxation, cofactor);
  if (term.kind == Kind::kProduct) {
    ValueSet product = ValueSet::Exactly(1);
    for (const Id atom : term.operands()) {
      const KnownBounds factor = BoundsOf(relaxation, atom);
      product = ProductOf(product, {factor.values.low, factor.values.high});
      bounds.low_causes |= factor.low_causes | factor.high_causes;
    }
    bounds.values = Intersect({bounds.values.low, bounds.values.high}, product);
    bounds.high_causes |= bounds.low_causes;
  }
  const Polynomial self = Polynomial::Single(cofactor);
  std::vector<Row> rows;
  if (bounds.values.low >= -kMaxBoundUsed) {
    rows.push_back({self - std::min(bounds.values.low, kMaxBoundUsed), bounds.low_causes});
  }
  if (bounds.values.high <= kMaxBoundUsed) {
    rows.push_back({-self + std::max(bounds.values.high, -kMaxBoundUsed), bounds.high_causes});
  }
  return rows;
}

Ids ProductsOf(const Relaxation& relaxation) {
  Ids products;
  for (const Id variable : relaxation.variables()) {
    if (relaxation.graph().terms()[variable].kind == Kind::kProduct) products.push_back(variable);
  }
  return products;
}

// The monomials that take a summand of `row` to a product that is already a variable.
Ids CofactorsFor(TermStore& terms, const Row& row, const Ids& products) {
  Ids cofactors;
  for (const Summand& summand : row.value.summands) {
    for (const Id product : products) {
      const std::optional<Id> cofactor = MonomialQuotient(terms, product, summand.monomial);
      if (cofactor && *cofactor != kOneTerm) cofactors.push_back(*cofactor);
    }
  }
  std::sort(cofactors.begin(), cofactors.end());
  cofactors.erase(std::unique(cofactors.begin(), cofactors.end()), cofactors.end());
  return cofactors;
}

Ids NewMonomials(const Relaxation& relaxation, const Polynomial& value) {
  Ids fresh;
  for (const Summand& summand : value.summands) {
    if (!relaxation.IsVariable(summand.monomial)) fresh.push_back(summand.monomial);
  }
  return fresh;
}

bool HasLargeNumbers(const Row& row) {
  return Magnitude(row.value.constant) > kMaxBoundUsed * kMaxBoundUsed / 1024;
}

// Products of what is known, each of which mentions a product that is already a variable.
std::vector<Row> CandidateLemmas(Relaxation& relaxation, bool from_lemmas) {
  TermStore& terms = relaxation.graph().terms();
  const Ids products = ProductsOf(relaxation);
  std::map<Id, std::vector<Row>> multipliers;
  std::vector<Row> lemmas;
  const auto multiply = [&](const Row& a, const Row& b) {
    relaxation.Spend(a.value.length() * b.value.length());
    lemmas.push_back({Multiply(terms, a.value, b.value), a.causes | b.causes,
                      a.is_equation || b.is_equation, /*is_lemma=*/true});
  };
  const std::span<const Row> rows = relaxation.rows();
  std::vector<std::pair<const Row*, Ids>> relations;
  for (const Row& row : rows) {
    if ((row.is_lemma && !from_lemmas) || HasLargeNumbers(row)) continue;
    const Ids cofactors = CofactorsFor(terms, row, products);
    for (const Id cofactor : cofactors) {
      if (row.is_equation) {
        multiply(row, {Polynomial::Single(cofactor), 0});
        continue;
      }
      const auto [known, is_new] = multipliers.try_emplace(cofactor);
      if (is_new) known->second = BoundingRows(relaxation, cofactor);
      for (const Row& bound : known->second) multiply(row, bound);
    }
    if (row.is_lemma || row.value.summands.size() != 2 || cofactors.empty()) continue;
    relations.emplace_back(&row, cofactors);
    for (const auto& [other, unused] : relations) {
      const auto fits = [&](const Summand& summand) {
        return std::binary_search(cofactors.begin(), cofactors.end(), summand.monomial);
      };
      if (std::all_of(other->value.summands.begin(), other->value.summands.end(), fits)) {
        multiply(row, *other);
      }
    }
  }
  // No integer lies between t and t + 1, so (x - t) * (x - t - 1) >= 0.
  const auto add_square = [&](Polynomial x) {
    x.Add(-relaxation.ValueOf(x));
    multiply({x, 0}, {x - 1, 0});
  };
  for (const Id product : products) {
    const std::span<const Id> atoms = terms[product].operands();
    if (atoms.size() != 2) continue;
    const Polynomial first = Polynomial::Single(atoms[0]);
    const Polynomial second = Polynomial::Single(atoms[1]);
    if (first == second) {
      add_square(first);
    } else if (relaxation.IsVariable(MonomialProduct(terms, atoms[0], atoms[0]))) {
      add_square(first - second);
      add_square(first + second);
    }
  }
  return lemmas;
}

bool IsViolated(const Relaxation& relaxation, const Row& lemma) {
  const Int value = relaxation.ValueOf(lemma.value);
  return lemma.is_equation ? value != 0 : value < 0;
}

bool AddDistinct(Relaxation& relaxation, std::vector<Row> lemmas, size_t limit) {
  std::stable_sort(lemmas.begin(), lemmas.end(),
                   [](const Row& a, const Row& b) { return a.is_equation && !b.is_equation; });
  size_t added = 0;
  for (Row& lemma : lemmas) {
    const auto is_same = [&](const Row& row) {
      return row.value == lemma.value && row.is_equation == lemma.is_equation;
    };
    if (std::any_of(relaxation.rows().begin(), relaxation.rows().end(), is_same)) continue;
    relaxation.AddRow(std::move(lemma));
    if (++added == limit) break;
  }
  return added > 0;
}

// Pairs each atom of `small` with its own atom of `large` that is at least as great.
bool PairOff(Relaxation& relaxation, std::span<const Id> small, Ids large, Causes& causes) {
  const auto implies = [&](const Polynomial& value) {
    return relaxation.ValueOf(value) >= 0 && (value.is_zero() || relaxation.Implies(value, causes));
  };
  if (small.empty()) {
    return std::all_of(large.begin(), large.end(),
                       [&](Id atom) { return implies(Polynomial::Single(atom) - 1); });
  }
  const Polynomial factor = Polynomial::Single(small[0]);
  if (!implies(factor)) return false;
  for (size_t i = 0; i < large.size(); ++i) {
    if (!implies(Polynomial::Single(large[i]) - factor)) continue;
    Ids rest = large;
    rest.erase(rest.begin() + static_cast<ptrdiff_t>(i));
    if (PairOff(relaxation, small.subspan(1), rest, causes)) return true;
  }
  return false;
}

std::vector<Id> Trichotomy(TermStore& terms, const Polynomial& value) {
  return {MakeZero(terms, value), MakeNonNegative(terms, value - 1),
          MakeNonNegative(terms, -value - 1)};
}

// Splits off the summands that are linked to the first by shared atoms.
Polynomial TakeLinkedSummands(const TermStore& terms, Polynomial& rest) {
  Polynomial linked;
  Ids atoms;
  const auto is_linked = [&](const Summand& summand) {
    const std::span<const Id> own = AtomsOf(terms, summand.monomial);
    return atoms.empty() ||
           std::find_first_of(own.begin(), own.end(), atoms.begin(), atoms.end()) != own.end();
  };
  while (true) {
    const auto* found = std::find_if(rest.summands.begin(), rest.summands.end(), is_linked);
    if (found == rest.summands.end()) return linked;
    for (const Id atom : AtomsOf(terms, found->monomial)) atoms.push_back(atom);
    linked.Add(Polynomial::Single(found->monomial, found->coefficient));
    rest.summands.erase(found);
  }
}

// The constant that was lost among the row's other summands when a product became `sum`.
Int MissingConstant(TermStore& terms, const Polynomial& sum) {
  const Id atom = AtomsOf(terms, sum.summands.back().monomial)[0];
  const Polynomial cofactor = Divide(terms, sum, Polynomial::Single(atom)).quotient;
  const Polynomial remainder = Divide(terms, sum, cofactor).remainder;
  return remainder.is_number() ? -remainder.constant : 0;
}

}  // namespace

void AddFactoredForms(Relaxation& relaxation) {
  TermStore& terms = relaxation.graph().terms();
  if (ProductsOf(relaxation).size() < 3) return;
  for (size_t row = relaxation.rows().size(); row > 0; --row) {
    Polynomial rest{relaxation.rows()[row - 1].value.summands};
    const Polynomial common = Polynomial::Single(CommonMonomial(terms, rest));
    for (rest = Divide(terms, rest, common).quotient; rest.summands.size() > 3;) {
      Polynomial product = TakeLinkedSummands(terms, rest);
      if (product.summands.size() < 4) continue;
      const Factors factors = Factorize(terms, product.Add(MissingConstant(terms, product)));
      if (factors.factors.size() < 3) continue;
      Id monomial = kOneTerm;
      for (const Polynomial& factor : factors.factors) {
        // The maximum of one operand, which the normal form never builds, is an atom equal to it.
        const Id id = Intern(terms, factor);
        monomial =
            MonomialProduct(terms, monomial,
                            terms[id].kind == Kind::kSum ? terms.Intern(Kind::kMax, {&id, 1}) : id);
      }
      relaxation.Rewrite(
          row - 1,
          Multiply(terms, common, Polynomial::Single(monomial, factors.coefficient) - product));
    }
  }
}

bool AddProductLemmas(Relaxation& relaxation) {
  for (const bool from_lemmas : {false, true}) {
    std::vector<Row> lemmas = CandidateLemmas(relaxation, from_lemmas);
    std::erase_if(lemmas, [&](const Row& lemma) {
      return !NewMonomials(relaxation, lemma.value).empty() || !IsViolated(relaxation, lemma);
    });
    if (AddDistinct(relaxation, std::move(lemmas), kLemmasPerRound)) return true;
  }
  return false;
}

bool AddMonotonicity(Relaxation& relaxation) {
  const TermStore& terms = relaxation.graph().terms();
  const Ids products = ProductsOf(relaxation);
  for (const Id small : products) {
    for (const Id large : products) {
      const std::span<const Id> greater = terms[large].operands();
      Causes causes = 0;
      if (relaxation.ValueOf(small) > relaxation.ValueOf(large) &&
          relaxation.ComputedValueOf(small) <= relaxation.ComputedValueOf(large) &&
          terms[small].operand_count <= greater.size() &&
          PairOff(relaxation, terms[small].operands(), Ids(greater.begin(), greater.end()),
                  causes)) {
        relaxation.AddRow({Polynomial::Single(large) - Polynomial::Single(small), causes,
                           /*is_equation=*/false, /*is_lemma=*/true});
        return true;
      }
    }
  }
  return false;
}

bool AddBridgingLemmas(Relaxation& relaxation) {
  const TermStore& terms = relaxation.graph().terms();
  size_t degree = 0;
  for (const Id product : ProductsOf(relaxation))
    degree = std::max<size_t>(degree, terms[product].operand_count);
  std::map<Id, std::vector<Row>> bridges;
  for (Row& lemma : CandidateLemmas(relaxation, /*from_lemmas=*/false)) {
    const Ids fresh = NewMonomials(relaxation, lemma.value);
    if (fresh.size() != 1 || terms[fresh[0]].operand_count > degree) continue;
    bridges[fresh[0]].push_back(std::move(lemma));
  }
  std::vector<Row> lemmas;
  for (auto& [monomial, bridge] : bridges) {
    // It helps if no value of the new monomial suits all its lemmas at the solution.
    ValueSet fitting;
    for (const Row& lemma : bridge) {
      const Int coefficient = lemma.value.CoefficientOf(monomial);
      const Int least =
          -relaxation.ValueOf(lemma.value - Polynomial::Single(monomial, coefficient));
      fitting = Intersect(
          fitting, Unscale(lemma.is_equation ? ValueSet::Exactly(least) : ValueSet::AtLeast(least),
                           coefficient));
    }
    if (fitting.empty()) std::move(bridge.begin(), bridge.end(), std::back_inserter(lemmas));
  }
  return AddDistinct(relaxation, std::move(lemmas), 6 * kLemmasPerRound);
}

std::vector<Id> CasesFor(Relaxation& relaxation, Id product) {
  TermStore& terms = relaxation.graph().terms();
  const std::span<const Id> atoms = terms[product].operands();
  for (const Id atom : atoms) {
    const ValueSet values = BoundsOf(relaxation, atom).values;
    if (values.low < 0 && values.high > 0) return Trichotomy(terms, Polynomial::Single(atom));
  }
  // Where x is close to y and d * x - d * y is wrong, as with two quotients by d, fix x - y.
  const Ids products = ProductsOf(relaxation);
  for (const Id a : products) {
    for (const Id b : products) {
      const Id common = a < b ? MonomialGcd(terms, a, b) : kOneTerm;
      if (common == kOneTerm) continue;
      const Polynomial gap = Polynomial::Single(a) - Polynomial::Single(b);
      const Polynomial inner = Divide(terms, gap, Polynomial::Single(common)).quotient;
      const Int distance = relaxation.ValueOf(inner);
      const auto fixes_it = [&](const Row& row) {
        return row.is_equation &&
               (row.value.summands == inner.summands || row.value.summands == (-inner).summands);
      };
      if (Magnitude(distance) <= 2 &&
          relaxation.ValueOf(gap) != SaturatingProduct(distance, relaxation.ValueOf(common)) &&
          std::none_of(relaxation.rows().begin(), relaxation.rows().end(), fixes_it)) {
        return Trichotomy(terms, inner - distance);
      }
    }
  }
  // Otherwise fix the factor that has the least room.
  Id narrowest = kNoTerm;
  Int least_room = 0;
  for (const Id atom : atoms) {
    const ValueSet values = BoundsOf(relaxation, atom).values;
    const Int room = values.high - values.low;
    if (room > 0 && (narrowest == kNoTerm || room < least_room)) {
      narrowest = atom;
      least_room = room;
    }
  }
  if (narrowest == kNoTerm) return {};
  return Trichotomy(terms, Polynomial::Single(narrowest) - relaxation.ValueOf(narrowest));
}

}  // namespace dimsat::internal
