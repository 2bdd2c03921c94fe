// Reasons for a verdict, found by proving the claim again from fewer assumptions.
#pragma once

#include <vector>

#include "ladder/prover.h"

namespace dimsat::internal {

Explanation ExplainVerdict(Prover& prover, Partial claim, Witnesses witnesses);

// Moves each value toward 0 while the binding stays a counterexample.
void ShrinkWitness(Prover& prover, Partial claim, Binding& witness);

// Empty if no contradiction is found.
std::vector<Partial> ConflictingAssumptions(Prover& prover);

}  // namespace dimsat::internal
