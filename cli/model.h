// The steps that `infer` and `validate` share.
#pragma once

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "commands.h"
#include "dimsat/graph.h"
#include "dimsat/infer.h"

namespace dimsat::cli {

struct InferredModel {
  const Graph& graph;
  const Inference& symbolic;
  const Binding& sizes;        // From --bind.
  const Inference& at_sizes;   // `symbolic` if there are none.
  bool formulas_apply = true;  // Whether the sizes are within its assumptions.
};

// Reads the model, infers its shapes, prints the warnings, and returns what `use` does. A model
// that cannot run, at any size or at those given, is reported instead.
absl::StatusOr<ExitCode> WithModel(
    const ModelArguments& arguments,
    absl::FunctionRef<absl::StatusOr<ExitCode>(const InferredModel&)> use);

void PrintInference(const ModelArguments& arguments, const Graph& graph,
                    const Inference& inference);

}  // namespace dimsat::cli
