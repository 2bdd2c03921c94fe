// Exporters often give unrelated axes one name, such as `length`, which makes them one symbol.
#pragma once

#include <string>

#include "dimsat/infer.h"

namespace dimsat::internal {

// If separating such axes is enough to end the conflict of `inference`, a sentence that says how.
// Else empty.
std::string BlameSharedNames(const Graph& graph, const Inference& inference);

}  // namespace dimsat::internal
