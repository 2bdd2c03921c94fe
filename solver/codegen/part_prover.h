// Asks about the parts of an expression, knowing at each what must hold for it to be evaluated.
#pragma once

#include <optional>

#include "dimsat/expr.h"
#include "ladder/prover.h"

namespace dimsat::internal {

// The symbols and functions of all that it is asked about are declared. It may throw LimitExceeded.
class PartProver {
 public:
  explicit PartProver(Prover& prover);

  // For the rest of its life.
  void AssumeDefined(const Expr& whole);

  // What `work` returns, while that operand of `part` is taken to be evaluated.
  template <typename Work>
  auto AtOperand(const Expr& part, size_t index, const Work& work) {
    const Prover::Supposing reached(prover_, WhenEvaluated(part, index));
    return work();
  }

  // Whether that is proved. These are quick, and never call Z3.
  bool IsAtLeast(const Expr& part, Int low);
  bool IsNonZero(const Expr& part);
  bool FitsInt64(const Expr& part);

  // This one climbs the whole ladder.
  bool AllPartsFitInt32(const Expr& part);

 private:
  Id WhenEvaluated(const Expr& part, size_t index);
  std::optional<Partial> ValueOf(const Expr& part);
  // The claim that `part` lies in the range, as its two ends. False if it has no normal form.
  std::array<Partial, 2> IsWithin(const Expr& part, Int low, Int high);

  Prover& prover_;
  TermStore& terms_;
  Prover::Aside aside_;
  Fold<Operand> lowered_;
};

// The operands that are computed, which leaves out the factor of a scale32.
std::span<const Expr> ComputedOperands(const Expr& part);

}  // namespace dimsat::internal
