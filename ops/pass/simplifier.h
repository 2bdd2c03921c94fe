// Solver::Simplify, remembered for as long as nothing new is assumed about the symbols involved.
//
// The solver must forget its answers at every assumption. Inference makes many that concern other
// symbols, and an answer that misses an indirect consequence is still equal to the question.
#pragma once

#include <cstdint>

#include "dimsat/solver.h"
#include "pass/symbol_table.h"

namespace dimsat::internal {

class Simplifier {
 public:
  explicit Simplifier(Solver& solver) : solver_(solver) {}

  // Assumes `fact` in the solver's innermost scope.
  void Assume(const Predicate& fact);
  // `lasting` says that the present assumptions hold wherever this object will be used.
  Dim Simplify(const Dim& dim, bool lasting);

 private:
  struct Answer {
    Dim simplified;
    int64_t time = 0;
  };

  bool IsUntouchedSince(const Dim& dim, int64_t time) const;

  Solver& solver_;
  int64_t time_ = 0;
  FormMap<Dim, int64_t> last_assumed_;  // By symbol.
  FormMap<Dim, Answer> answers_;
};

}  // namespace dimsat::internal
