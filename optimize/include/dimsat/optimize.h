// Removes an ONNX model's shape arithmetic, by proof.
//
//   DIMSAT_ASSIGN_OR_RETURN(const Inference inference, Infer(graph));
//   DIMSAT_ASSIGN_OR_RETURN(const Optimization result, Optimize(graph, inference));
//   DIMSAT_RETURN_IF_ERROR(WriteDraft(graph, result.draft, "small.onnx"));
//
// The result computes what the original does at every size at which that runs, empty ones included.
// Only what the options of the inference state narrows that, and the draft's metadata records it.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "dimsat/draft.h"
#include "dimsat/infer.h"

namespace dimsat {

struct OptimizeOptions {
  bool explain = false;  // Fills Optimization::rewrites.
};

struct Rewrite {
  std::string node;
  std::string op;
  std::string action;  // "removed"
  std::string fact;    // "its operand is float32[n, 4] already"
};

// Nodes by op, with those in subgraphs.
using OpCounts = std::map<std::string, int64_t>;

// It refers to the graph.
struct Optimization {
  Draft draft;
  OpCounts before;
  OpCounts after;
  // What the result holds under, each as an option of the command, such as "--assume n <= 8".
  std::vector<std::string> conditions;
  std::vector<Rewrite> rewrites;
};

// `inference` is of `graph`, and may come from InferAt. FailedPrecondition if it ended in a
// conflict. The result is inferred again, and is Internal if its outputs then have other shapes.
absl::StatusOr<Optimization> Optimize(const Graph& graph, const Inference& inference,
                                      const OptimizeOptions& options = {});

}  // namespace dimsat
