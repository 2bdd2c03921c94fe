// What a sketch says of the contents of its inputs, for which a Graph has no place.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "dimsat/graph.h"

namespace dimsat::runtime {

// The formulas in `.holding(...)` and `.offsets(...)`, as they were written.
struct Contents {
  std::vector<std::string> holding;
  std::vector<std::string> offsets;
};

struct Sketch {
  Graph graph;
  std::vector<Contents> contents;  // One for each input.
};

absl::StatusOr<Sketch> ParseSketchWithContents(Dialect dialect, std::string_view text);

}  // namespace dimsat::runtime
