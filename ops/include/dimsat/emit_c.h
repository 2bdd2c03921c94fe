// Writes what a Binder does for the outputs of a model as C, for a program that links no dimsat.
//
//   int model_shapes(const int64_t *sizes, int64_t *extents);
//
// The file is C99 and C++, and includes only <stdint.h>. Its first comment lists the sizes, the
// extents and the results. No sizes make it overflow or divide by zero.
#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "dimsat/graph.h"
#include "dimsat/infer.h"

namespace dimsat {

inline constexpr std::string_view kDefaultCName = "model_shapes";

// `name` is the function's, and starts those of its constants. `inference` must be of `graph`.
// Fails if it ended in a conflict, or if C does not allow `name`.
absl::StatusOr<std::string> EmitC(const Graph& graph, const Inference& inference,
                                  std::string_view name = kDefaultCName);

}  // namespace dimsat
