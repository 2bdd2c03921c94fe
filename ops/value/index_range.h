// What is known of integer tensors that are too large to follow element by element.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "dimsat/symbolic.h"

namespace dimsat::internal {

struct IndexRange {
  // start, start + step, ... in row-major order.
  struct Progression {
    Dim start;
    Dim step;
  };

  std::optional<Extremes> whole;
  std::optional<Progression> progression;
  // For a tensor of coordinates: the extremes at each position of its last axis. Else empty.
  std::vector<std::optional<Extremes>> columns;
};

// `tensor`, known to have these extremes and no more.
inline Symbolic WithExtremes(Symbolic tensor, const std::optional<Extremes>& extremes) {
  if (extremes && extremes->least.ok() && extremes->greatest.ok() && tensor.elements().empty()) {
    tensor.set_range(std::make_shared<const IndexRange>(IndexRange{.whole = extremes}));
  }
  return tensor;
}

}  // namespace dimsat::internal
