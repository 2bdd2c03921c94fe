// Puts nodes in dependency order.
#pragma once

#include <cstddef>
#include <cstdint>
#include <variant>
#include <vector>

namespace dimsat::internal {

// Both are positions in a list of nodes.
struct Dependency {
  uint32_t user;
  uint32_t producer;
};

struct Cycle {
  uint32_t member;
};

// The positions of `count` nodes, each after its producers and otherwise as they were.
// `dependencies` is sorted by user.
std::variant<std::vector<uint32_t>, Cycle> OrderNodes(size_t count,
                                                      const std::vector<Dependency>& dependencies);

}  // namespace dimsat::internal
