// Refusals for the limits that model_io.h states.
#pragma once

#include <cstddef>
#include <string_view>

#include "absl/status/status.h"
#include "dimsat/graph.h"

namespace dimsat::internal {

// `what` is in the plural: "nodes", "regions".
absl::Status CheckCount(size_t count, std::string_view what);
absl::Status CheckNesting(int depth, std::string_view what);

// Fails on a recursive function, and on calls that nest or multiply past the limits.
absl::Status CheckCalls(const Graph& graph);

}  // namespace dimsat::internal
