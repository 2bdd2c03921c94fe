// The values whose shapes a written model must not declare any better than the original did.
#pragma once

#include <vector>

#include "dimsat/infer.h"
#include "infer/recipe.h"

namespace dimsat::internal {

// By ValueId. ONNX's inference passes on what it is told, so that is all that comes before a
// disputed node. If it gets the node's results wrong, it is also all that comes after them, and all
// that comes before that.
std::vector<bool> WithheldValues(const Graph& graph, const Inference& inference,
                                 const std::vector<Dispute>& disputes);

}  // namespace dimsat::internal
