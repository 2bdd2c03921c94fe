// The multiply-accumulates of one node.
#pragma once

#include "dimsat/infer.h"

namespace dimsat::analysis {

// 0 for an op that is no product. NoDim() if the shapes that it takes are unknown.
Dim MacsOf(const Node& node, const Inference& inference);

}  // namespace dimsat::analysis
