// When each value of a graph can be freed.
#pragma once

#include <cstddef>
#include <vector>

#include "dimsat/graph.h"

namespace dimsat::runtime {

// For each value, the node of the value's own region after which nothing needs it, or null if it
// lasts until that region ends. A use inside a region counts as one by the node that holds the
// region, so a loop keeps what its body reads.
std::vector<const Node*> FindLastUses(const Graph& graph);

}  // namespace dimsat::runtime
