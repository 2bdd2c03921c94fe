#include "context/queries.h"

#include "context/context.h"

namespace dimsat {

std::optional<int64_t> ConstantOf(Op& op, const Element& element) {
  const std::optional<Dim> dim = element.dim();
  return dim ? op.Simplify(*dim).AsConstant() : std::nullopt;
}

bool AtLeast(Op& op, const Dim& dim, int64_t bound) {
  if (const std::optional<int64_t> constant = dim.AsConstant()) return *constant >= bound;
  if (!dim.ok()) return false;
  const Range range = op.context().solver.Bounds(dim);
  if (range.min && *range.min >= bound) return true;
  return range.max.value_or(bound) >= bound && op.Proves(dim >= bound);
}

Predicate IsEmpty(Op& op, const Shape& shape) {
  Predicate empty = false;
  for (const Dim& dim : shape) {
    if (!AtLeast(op, dim, 1)) empty = empty || dim == 0;
  }
  return empty;
}

}  // namespace dimsat
