// A few points that are kept within some bounds and inequalities. Most attempts to prove a sign are
// hopeless, and a polynomial that is negative at one of the points is known to be so at once.
// Nothing is concluded from them, so floating point will do.
#pragma once

#include <array>
#include <cstddef>
#include <span>

#include "absl/container/flat_hash_map.h"
#include "egraph/egraph.h"

namespace dimsat::internal {

class Probes {
 public:
  static constexpr size_t kCount = 4;
  using Values = std::array<double, kCount>;

  // A variable starts with the bounds that `graph` has for it.
  explicit Probes(const EGraph& graph) : graph_(graph), terms_(graph.terms()) {}

  ValueSet BoundsOf(Id variable) { return Get(variable).bounds; }
  void SetBounds(Id variable, const ValueSet& bounds);
  // Call when there is a new fact.
  void Unsettle() { settled_ = false; }

  // Whether `value` is negative at a point at which each of `facts` is at least 0.
  bool Refute(const Polynomial& value, std::span<const Polynomial> facts);

 private:
  struct Variable {
    ValueSet bounds;
    Values at;
  };

  Variable& Get(Id variable);
  Values Evaluate(const Polynomial& value);
  void Settle(std::span<const Polynomial> facts);
  void Mend(size_t point, const Polynomial& fact, double value);

  const EGraph& graph_;
  const TermStore& terms_;
  absl::flat_hash_map<Id, Variable> variables_;
  std::array<bool, kCount> valid_ = {};
  bool settled_ = false;
};

}  // namespace dimsat::internal
