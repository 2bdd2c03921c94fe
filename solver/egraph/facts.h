// Turns assumptions into merges, bounds and eliminated symbols, and keeps what is left of them as
// premises for the rungs that search.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "egraph/egraph.h"
#include "egraph/premises.h"
#include "egraph/substitution.h"

namespace dimsat::internal {

class Facts {
 public:
  struct Mark {
    EGraph::Mark graph;
    Premises::Mark premises;
    size_t eliminations;
    size_t enforced;
  };

  explicit Facts(TermStore& terms)
      : terms_(terms), graph_(terms), substitution_(graph_), premises_(terms) {}

  EGraph& graph() { return graph_; }
  Substitution& substitution() { return substitution_; }

  void Assume(Id fact);
  // Rebuilds the graph, and acts on what that reveals about the assumptions.
  void Settle();

  // Every form that an assumption has taken, oldest first.
  std::span<const Id> enforced() const { return enforced_; }

  // With the graph's bounds on symbols, they say as much as the assumptions. They have no
  // eliminated symbol.
  const Premises& premises() const { return premises_; }

  Mark Checkpoint();
  void Rewind(const Mark& mark);

 private:
  bool BoundsASymbol(const Term& fact);
  void Enforce(Id fact);
  void AddPremise(Id premise);
  void BoundSymbol(const Term& bound, int depth);
  void SolvePremise(size_t index);
  void Eliminate(const Elimination& elimination);
  void MergeLargestMonomial(const Polynomial& zero);
  void Narrow(Id term, const ValueSet& values, int depth);
  void NarrowOperands(const Term& term, const ValueSet& values, int depth);

  TermStore& terms_;
  EGraph graph_;
  Substitution substitution_;
  Premises premises_;
  std::vector<Id> enforced_;
  std::vector<size_t> unsolved_;
};

}  // namespace dimsat::internal
