// Finds the few assumptions that a proof or a contradiction rests on.
#pragma once

#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "ladder/prover.h"

namespace dimsat::internal {

void AssumeAll(Prover& prover, std::span<const Partial> assumptions);

// Assumptions of `prover`, in their order, of which `suffices` holds and none can be spared.
// `suffices` holds of `prover`, and only where `claim` follows.
std::vector<Partial> Minimize(Prover& prover, Partial claim,
                              absl::FunctionRef<bool(Prover&)> suffices);

}  // namespace dimsat::internal
