// Puts nodes in dependency order.
#pragma once

#include <cstdint>
#include <span>
#include <variant>
#include <vector>

#include "dimsat/graph.h"

namespace dimsat::internal {

struct Cycle {
  uint32_t member;
};

// The positions of `nodes`, each after those whose results it or its regions use, and otherwise as
// they were.
std::variant<std::vector<uint32_t>, Cycle> OrderNodes(std::span<const Node> nodes);

}  // namespace dimsat::internal
