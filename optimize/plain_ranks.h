// While it loads a model, onnxruntime 1.32 takes the Shape of a tensor whose rank it does not know
// to be empty, and may then refuse the model. So such a shape gets no uses that it did not have.
#pragma once

#include <vector>

#include "dimsat/graph.h"

namespace dimsat::optimizer {

// By ValueId: whether ONNX's own inference is sure to find the rank.
std::vector<bool> FindPlainRanks(const Graph& graph);

}  // namespace dimsat::optimizer
