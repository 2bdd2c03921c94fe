// What is known of values that are too large to follow element by element, or item by item.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "dimsat/graph.h"
#include "dimsat/symbolic.h"

namespace dimsat::internal {

struct IndexRange {
  // start, start + step, ... in row-major order.
  struct Progression {
    Dim start;
    Dim step;
  };
  // A list that cuts an axis of `total` into pieces of `size`, of which the last may be shorter.
  struct Chunks {
    int64_t axis;
    Dim size;
    Dim total;
  };

  std::optional<Extremes> whole;
  std::optional<Progression> progression;
  // For a tensor of coordinates: the extremes at each position of its last axis. Else empty.
  std::vector<std::optional<Extremes>> columns;
  Dim nonzero = NoDim();  // How many elements are not 0.
  bool is_mask = false;   // Those are all 1.
  // The elements, in order. It belongs to the graph, so only a rule may read it.
  const Constant* stored = nullptr;
  std::optional<Chunks> chunks;
};

// `tensor`, known to have these extremes and no more.
inline Symbolic WithExtremes(Symbolic tensor, const std::optional<Extremes>& extremes) {
  if (extremes && extremes->least.ok() && extremes->greatest.ok() && tensor.elements().empty()) {
    tensor.set_range(std::make_shared<const IndexRange>(IndexRange{.whole = extremes}));
  }
  return tensor;
}

}  // namespace dimsat::internal
