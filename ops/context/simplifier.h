// Solver::Simplify, remembered for as long as nothing new is assumed about the symbols involved.
//
// The solver must forget its answers at every assumption. Inference makes many that concern other
// symbols, and an answer that misses an indirect consequence is still equal to the question.
// It also keeps what the inference may spend on Z3.
#pragma once

#include <cstdint>

#include "context/position.h"
#include "dimsat/solver.h"
#include "value/form_map.h"

namespace dimsat::internal {

class Simplifier {
 public:
  Simplifier(const Position& position, Solver& solver) : position_(position), solver_(solver) {}

  // Assumes `fact` in the solver's innermost scope.
  void Assume(const Predicate& fact);
  Dim Simplify(const Dim& dim);
  // For a claim that shows in the result unless it is proved, and so is worth asking Z3 about.
  bool Settles(const Predicate& claim) { return solver_.ProvesWithSmt(claim, smt_); }
  SmtAllowance& smt() { return smt_; }

 private:
  struct Answer {
    Dim simplified;
    int64_t time = 0;
  };

  bool IsUntouchedSince(const Dim& dim, int64_t time) const;

  const Position& position_;
  Solver& solver_;
  SmtAllowance smt_;
  int64_t time_ = 0;
  FormMap<Dim, int64_t> last_assumed_;  // By symbol.
  FormMap<Dim, Answer> answers_;
};

}  // namespace dimsat::internal
