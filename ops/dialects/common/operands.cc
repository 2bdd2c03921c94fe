#include "dialects/common/operands.h"

#include <algorithm>

#include "absl/strings/str_format.h"

namespace dimsat {

void RequireRankWithin(Op& op, int i, int64_t least, int64_t most) {
  if (!op.Has(i) || !op.Input(i).ranked()) return;
  const int64_t rank = op.Input(i).shape().rank();
  if (rank >= least && rank <= most) return;
  op.Require(false, absl::StrFormat("operand %d has rank %d%s", i, rank < least ? least : most,
                                    least == most  ? ""
                                    : rank < least ? " or more"
                                                   : " or less"));
}

void RequireOneElement(Op& op, int i, int64_t most_axes) {
  if (!op.Has(i)) return;
  RequireRankWithin(op, i, 0, most_axes);
  for (const Dim& dim : op.Input(i).shape()) op.RequireEqual(dim, 1, "a scalar has one element");
}

std::vector<Symbolic> OperandsFrom(Op& op, int first, bool may_be_absent) {
  std::vector<Symbolic> operands;
  for (int i = first; i < op.input_count(); ++i) {
    operands.push_back(may_be_absent && !op.Has(i) ? Symbolic::Absent() : op.Input(i));
  }
  return operands;
}

Symbolic ShapeVector(Op& op, DType dtype) {
  const Symbolic& x = op.Input(0);
  return x.ranked() ? Symbolic::Vector(dtype, x.shape()) : Symbolic::Tensor(dtype, {op.Unknown()});
}

Shape FreshShape(Op& op, int64_t rank) {
  op.RequireAtMost(0, rank, "there are no more axes than the rank");
  Shape shape;
  while (op.ok() && shape.rank() < rank) shape.Append(op.Fresh());
  return shape;
}

Shape WithOnes(Shape shape, int64_t begin, int64_t end) {
  for (int64_t axis = begin; axis < std::min(end, shape.rank()); ++axis) shape.Set(axis, 1);
  return shape;
}

}  // namespace dimsat
