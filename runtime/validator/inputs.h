// Makes up the inputs of a model, and the weights that it comes without.
#pragma once

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "dimsat/executor.h"
#include "dimsat/infer.h"
#include "validator/random.h"

namespace dimsat::validator {

// What integer and bool inputs hold. 0 and 1 are safe as masks, token ids and counts, and the two
// uniform fillings drive data-dependent sizes to their bounds. Floats are always random.
enum class Filling : uint8_t { kMixed, kOnes, kZeros };

// An input with a default of the right shape is left absent, so that the default applies.
absl::StatusOr<std::vector<Data>> MakeInputs(const Graph& graph, const Inference& inference,
                                             const Binding& binding, Filling filling,
                                             int64_t memory_limit, Random& random);

// Scaled so that activations neither vanish nor overflow. Vectors are positive, as variances are.
Data MakeWeight(const Constant& constant, Random& random);

}  // namespace dimsat::validator
