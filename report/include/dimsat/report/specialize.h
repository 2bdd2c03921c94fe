// An inference as it stands when some or all of the input sizes are given.
#pragma once

#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "dimsat/binder.h"
#include "dimsat/infer.h"

namespace dimsat::report {

// The input symbols that `sizes` names, by symbol or label. Fails on any other name.
absl::StatusOr<std::vector<Replacement>> ResolveSizes(const Inference& inference,
                                                      const Binding& sizes);

// Why the model fails at `sizes`, if it is shown to, whatever the other input sizes are.
absl::StatusOr<std::optional<Rejection>> FindRejection(Inference& inference,
                                                       const std::vector<Replacement>& sizes);

// Puts `sizes` into the values, bounds, assumptions and requirements, and drops those of the last
// two that become true.
void Specialize(Inference& inference, const std::vector<Replacement>& sizes);

}  // namespace dimsat::report
