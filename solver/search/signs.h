// Proves that polynomials are at least 0, from others that are.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "search/probes.h"

namespace dimsat::internal {

// Each atom is a variable of its own, which starts with the bounds that `graph` has for it.
class Signs {
 public:
  // Takes one from `steps` for each summand that it handles. Throws OutOfSteps or LimitExceeded.
  Signs(const EGraph& graph, int64_t& steps)
      : terms_(graph.terms()), steps_(steps), probes_(graph) {}

  // False says nothing.
  bool AtLeastZero(const Polynomial& value);
  // What the bounds of the variables say of it.
  ValueSet Interval(const Polynomial& value);
  ValueSet BoundsOf(Id variable) { return probes_.BoundsOf(variable); }
  void SetBounds(Id variable, const ValueSet& bounds) { probes_.SetBounds(variable, bounds); }

  // Each is at least 0.
  std::span<const Polynomial> facts() const { return facts_; }
  void Add(Polynomial fact);
  std::vector<Polynomial> TakeFacts(absl::FunctionRef<bool(const Polynomial&)> wanted);

  void Spend(size_t steps);

 private:
  using FactSet = uint64_t;
  // A fact, read as an upper bound on one of its monomials.
  struct Step {
    size_t fact;
    Id head;
    int rank = 0;
  };

  bool Search(Polynomial value, FactSet used);
  std::vector<Step> StepsFor(const Polynomial& value, FactSet used);
  bool AtConstantBounds(const Polynomial& value, FactSet used);
  LongDivision Reduce(Polynomial value, const Polynomial& fact, Id head);
  bool HoldsAt(const Polynomial& value, Id variable, Int end, FactSet used);

  TermStore& terms_;
  int64_t& steps_;
  int64_t floor_ = 0;  // The present search ends when the steps fall to this.
  std::vector<Polynomial> facts_;
  Probes probes_;
};

}  // namespace dimsat::internal
