// Questions that many rules ask of the solver.
#pragma once

#include <cstdint>
#include <optional>

#include "dimsat/op.h"

namespace dimsat {

std::optional<int64_t> ConstantOf(Op& op, const Element& element);
// Whether `dim >= bound` is proved.
bool AtLeast(Op& op, const Dim& dim, int64_t bound);
// That some extent is 0. It leaves out those that cannot be.
Predicate IsEmpty(Op& op, const Shape& shape);

}  // namespace dimsat
