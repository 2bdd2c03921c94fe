// The steps that the commands on a model share.
#pragma once

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "commands.h"
#include "dimsat/graph.h"
#include "dimsat/infer.h"

namespace dimsat::cli {

struct InferredModel {
  const Graph& graph;
  Inference& symbolic;
  const Binding& sizes;        // From --bind.
  Inference& at_sizes;         // `symbolic` if there are none.
  bool formulas_apply = true;  // Whether the sizes are within its assumptions.
};

// Reads the model, infers its shapes, prints the warnings, and returns what `use` does. A model
// that cannot run, at any size or at those given, is reported instead.
absl::StatusOr<ExitCode> WithModel(
    const ModelArguments& arguments,
    absl::FunctionRef<absl::StatusOr<ExitCode>(const InferredModel&)> use);

// To standard output, unless that takes a file.
void Report(const ModelArguments& arguments, std::string_view text);
void PrintInference(const ModelArguments& arguments, const Graph& graph,
                    const Inference& inference);

}  // namespace dimsat::cli
