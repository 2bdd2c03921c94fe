// Symbols that equations have eliminated.
//
// `a == 3 * b` eliminates a. `h % 8 == 0` eliminates h in favour of 8 * q, where the auxiliary
// symbol q stands for h // 8; the normal form then does the rest, even inside products.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "egraph/egraph.h"
#include "terms/term_map.h"

namespace dimsat::internal {

struct Elimination {
  Id symbol;
  Id value;
  Id auxiliary = kNoTerm;  // Introduced by this elimination, and equal to `quotient`.
  Id quotient = kNoTerm;
  bool exact = false;  // The quotient leaves no remainder.
};

class Substitution {
 public:
  explicit Substitution(EGraph& graph) : graph_(graph), terms_(graph.terms()) {}

  // Eliminates a symbol from `zero == 0`, which has no eliminated symbol, if that is possible.
  std::optional<Elimination> Solve(const Polynomial& zero);

  // `term` without eliminated symbols.
  Id Apply(Id term);
  // An equal term without auxiliary symbols.
  Id WithoutAuxiliaries(Id term);

  const Elimination* EliminationOf(Id symbol) const;
  std::span<const Elimination> eliminations() const { return eliminations_; }
  // Keeps the first `count` eliminations.
  void Rewind(size_t count);

 private:
  bool IsFresh(Id symbol) const;
  int64_t DependentsOf(Id symbol) const;
  void CountDependents(const Elimination& elimination, int64_t sign);
  std::optional<Elimination> SolveDirectly(const Polynomial& zero, const Ids& candidates);
  std::optional<Elimination> SolveDivisibility(const Polynomial& zero, Id symbol);
  Id RemakeCancelling(Id term, const Ids& operands);
  Id Replace(Id term, Id part, Id replacement);
  Polynomial Restore(Id monomial, Int coefficient);

  EGraph& graph_;
  TermStore& terms_;
  std::vector<Elimination> eliminations_;
  absl::flat_hash_map<Id, size_t> by_symbol_;
  absl::flat_hash_map<Id, size_t> by_auxiliary_;
  // By a symbol's index: about how many eliminated symbols have it in their values.
  std::vector<int64_t> dependents_;
  uint64_t eliminated_filter_ = 0;
  uint64_t auxiliary_filter_ = 0;
  TermMap applied_;
  uint32_t depth_ = 0;
};

}  // namespace dimsat::internal
