// Turns assumptions into merges, bounds and eliminated symbols, and keeps what is left of them as
// premises for the rungs that search.
#pragma once

#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "egraph/egraph.h"
#include "egraph/substitution.h"

namespace dimsat::internal {

class Facts {
 public:
  struct Mark {
    EGraph::Mark graph;
    size_t premises;
    size_t replaced;
    size_t eliminations;
    size_t enforced;
  };

  explicit Facts(TermStore& terms) : terms_(terms), graph_(terms), substitution_(graph_) {}

  EGraph& graph() { return graph_; }
  Substitution& substitution() { return substitution_; }

  void Assume(Id fact);
  // Rebuilds the graph, and acts on what that reveals about the assumptions.
  void Settle();

  // Every form that an assumption has taken, oldest first.
  std::span<const Id> enforced() const { return enforced_; }

  // Up to `limit` premises that are linked to `goal` by shared symbols, nearest first. Together
  // with the graph's bounds on symbols, all the premises say as much as the assumptions, and they
  // have no eliminated symbol.
  std::vector<Id> PremisesFor(Id goal, size_t limit, bool with_nonlinear) const;
  std::vector<Id> AllPremises() const;

  Mark Checkpoint();
  void Rewind(const Mark& mark);

 private:
  bool BoundsASymbol(const Term& fact);
  void Enforce(Id fact);
  void AddPremise(Id premise);
  void SetPremise(size_t index, Id premise);
  void SolvePremise(size_t index);
  void Eliminate(const Elimination& elimination);
  void MergeLargestMonomial(const Polynomial& zero);
  void Narrow(Id term, const ValueSet& values, int depth);
  void NarrowOperands(const Term& term, const ValueSet& values, int depth);

  TermStore& terms_;
  EGraph graph_;
  Substitution substitution_;
  std::vector<Id> premises_;
  std::vector<std::pair<size_t, Id>> replaced_;  // The trail of premises_.
  std::vector<Id> enforced_;
  std::vector<size_t> unsolved_;
};

}  // namespace dimsat::internal
