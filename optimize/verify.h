#pragma once

#include "dimsat/draft.h"
#include "dimsat/infer.h"

namespace dimsat::optimizer {

// Reads what would be written, infers it as `before` was, and compares the outputs. What either
// inference leaves open, or names by a symbol of its own, cannot be compared. `sure` is any
// inference of `graph`, and is asked at which sizes that fails.
absl::Status Verify(const Graph& graph, const Inference& before, Inference& sure,
                    const Draft& draft);

}  // namespace dimsat::optimizer
