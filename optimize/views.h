// Ops that give the elements of their operand, in order, under another shape.
#pragma once

#include <optional>
#include <vector>

#include "workspace.h"

namespace dimsat::optimizer {

inline bool IsView(const DraftNode& node) {
  return !node.inputs.empty() && IsAnyOf(node, "Reshape Flatten Squeeze Unsqueeze");
}

// A target for a Reshape that needs no other value. A 0 copies the extent at its own axis, and a -1
// takes what is left, if the others are not empty.
std::optional<std::vector<int64_t>> ConstantTarget(Workspace& work, const Symbolic& from,
                                                   const Shape& to);
// The axes at which `to` has an extent of 1 more than `from`, if that is all their difference.
std::optional<std::vector<int64_t>> AddedAxes(Workspace& work, const Symbolic& from,
                                              const Shape& to);
// `node` gives the elements of `source` in order. Makes it one view of that, if constants can say
// so.
void ViewDirectly(Workspace& work, DraftNode& node, ValueId source, std::string_view action);

}  // namespace dimsat::optimizer
