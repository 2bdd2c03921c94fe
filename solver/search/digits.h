// Constraints with each quotient written out in digits, which leaves only polynomials.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "search/signs.h"

namespace dimsat::internal {

// Makes symbols and terms, so it needs ScratchTerms around it. Throws as Signs does.
class Digits {
 public:
  // Formulas of which one holds at every binding, and in each of which more could be decided.
  struct Split {
    enum class Of : uint8_t { kAtom, kDisjunction, kResidues };
    Of of;
    std::vector<Id> cases;
  };

  // `formulas` are those that will be asserted.
  Digits(const EGraph& graph, std::span<const Id> formulas, int64_t& steps);

  void Assert(Id formula);
  // Looks at all that was asserted again, in the light of what came later.
  void Reconsider();
  bool contradictory() const { return contradictory_; }
  const std::vector<Split>& splits() const { return splits_; }

 private:
  // From terms to polynomials.
  Polynomial ValueOf(Id term);
  Polynomial Resolved(const Polynomial& value);
  void Convert(Id atom);
  std::optional<Polynomial> QuotientValue(const Term& atom);
  std::optional<Polynomial> ExtremumValue(const Term& atom);
  Polynomial Quotient(const Polynomial& dividend, const Polynomial& divisor);
  void OfferResidues(const Term& atom);
  Polynomial NewVariable(const ValueSet& bounds);

  // Reading a polynomial in a radix.
  std::optional<Int> Carry(const Polynomial& rest, const Polynomial& radix);
  std::vector<Polynomial> RadicesOf(const Polynomial& value);

  bool IsFalse(Id formula);
  bool IsNegative(const Polynomial& value);
  void AssertAtLeastZero(Polynomial value);
  void AssertZero(Polynomial value);
  void AssertBound(Id variable, ValueSet bounds);
  void RaiseLowerBound(const Polynomial& fact);
  bool Eliminate(const Polynomial& zero, Id before);
  void Substitute(Id variable, const Polynomial& value);

  TermStore& terms_;
  Signs signs_;
  // How often each symbol is a factor or a divisor, where a sum in its place would do most harm.
  absl::flat_hash_map<Id, int> entanglement_;
  // Of atoms that were converted, and of variables that were eliminated.
  absl::flat_hash_map<Id, Polynomial> values_;
  // Quotients whose dividend had no variable to split, each with its divisor.
  std::vector<std::pair<Id, Polynomial>> unsplit_;
  std::vector<Id> undecided_;  // Disjunctions, and comparisons with `!=`.
  std::vector<Split> splits_;
  bool contradictory_ = false;
  uint32_t depth_ = 0;
};

}  // namespace dimsat::internal
