// One description of a value that may be either of two.
#pragma once

#include <optional>

#include "absl/functional/function_ref.h"
#include "dimsat/op.h"

namespace dimsat {

// How to describe two extents, or two elements, that may differ.
struct Joiner {
  absl::FunctionRef<Dim(const Dim&, const Dim&)> extents;
  absl::FunctionRef<Element(const Element&, const Element&, DType)> elements;
};

// Ranks that differ give an unknown rank, and kinds that differ an unknown value.
Symbolic Join(Op& op, const Symbolic& a, const Symbolic& b, const Joiner& joiner);
// Join with NoDim() for each difference, as in the typical item of a list.
Symbolic Common(Op& op, const Symbolic& a, const Symbolic& b);
// What the items of two lists have in common. Nothing if both are empty.
std::optional<Symbolic> CommonItem(Op& op, const Symbolic& a, const Symbolic& b);

}  // namespace dimsat
