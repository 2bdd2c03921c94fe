// Views of a tensor's memory. A write to the tensor shows in them, so they have no known elements.
#include <algorithm>

#include "dialects/paddle/rules.h"
#include "dimsat/shapes/layout.h"

namespace dimsat::paddle {
namespace {

// Run eagerly it reshapes, as InferMeta does, but in a program it keeps the operand's shape.
void ViewShape(Op& op) {
  const Symbolic x = op.Input(0).Like();
  const std::vector<int64_t> dims = op.Ints("dims");
  const Symbolic viewed = std::ranges::count(dims, 0) > 0
                              ? Symbolic::Unranked(x.dtype())
                              : Reshape(op, x, IntElements(op, 1, "dims"), /*zero_copies=*/false);
  if (!x.ranked() || !viewed.ranked() || x.shape().rank() != viewed.shape().rank()) {
    return op.Return(Symbolic::Unranked(x.dtype()));
  }
  Shape shape;
  for (const Dim& extent : x.shape()) {
    shape.Append(op.Proves(extent == viewed.shape()[shape.rank()]) ? extent : op.Unknown());
  }
  op.Return(shape);
}

// The last axis keeps its number of bytes.
void ViewType(Op& op) {
  const DType dtype = op.TypeAttribute("dtype");
  const int from = BitWidth(op.Type(0));
  const int to = BitWidth(dtype);
  if (from == 0 || to == 0) return op.Return(Symbolic::Unranked(dtype));
  if (from == to) return op.Return(op.Input(0).Like(dtype));
  const Shape& x = op.ShapeOfAtLeast(0, 1);
  op.Return(dtype, x.With(-1, DivideExactly(op, x[-1] * from, to, "the elements are whole")));
}

}  // namespace

void AddViewRules(RuleTable& table) {
  table.Add("as_strided", "_ -> [...@dims]");
  table.Add("index_select_strided", 1, [](Op& op) {
    const Shape& x = op.ShapeOf(0);
    const int64_t axis = op.Axis(op.Int("axis", 0), x.rank());
    if (!op.ok()) return;
    AssumeNotEmpty(op, {x[axis]});
    op.Return(x.Without(axis));
  });
  table.Add("view_dtype", 1, ViewType);
  table.Add("view_shape", 1, ViewShape);
}

}  // namespace dimsat::paddle
