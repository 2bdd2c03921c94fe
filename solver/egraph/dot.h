#pragma once

#include <span>
#include <string>

#include "egraph/egraph.h"

namespace dimsat::internal {

// For Graphviz: the classes reachable from `roots`, each a box of its nodes with its bounds.
std::string DrawGraph(const EGraph& graph, std::span<const Id> roots);

}  // namespace dimsat::internal
