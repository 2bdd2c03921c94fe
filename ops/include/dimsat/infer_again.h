// Infers a model again, in another way, with the options of an inference that there already is.
#pragma once

#include <vector>

#include "absl/status/statusor.h"
#include "dimsat/infer.h"

namespace dimsat {

// What `inference` was made with. The `rules` of these options belong to it.
InferOptions OptionsOf(const Inference& inference);
// The sizes that InferAt gave it, by symbol.
Binding SizesOf(const Inference& inference);

// In the same way, and at the same sizes. Here and below, `graph` is that of `like`, or has the
// same inputs.
absl::StatusOr<Inference> InferLike(const Graph& graph, const Inference& like);

// What a model that is to be written may rest on.
struct Unconditional {
  // It holds in every run that meets what the options stated: input dimensions may be 0, and
  // whatever would rest on an assumption of a rule is unknown.
  Inference inference;
  // By ValueId: told more of these, ONNX's own inference would get a node wrong or refuse it.
  std::vector<bool> withheld;
};
absl::StatusOr<Unconditional> InferUnconditionally(const Graph& graph, const Inference& like);

// Each shape stays as its rule gave it, and is not simplified under what later nodes require.
absl::StatusOr<Inference> InferAsComputed(const Graph& graph, const Inference& like);

}  // namespace dimsat
