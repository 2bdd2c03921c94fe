#include "views.h"

#include <utility>

namespace dimsat::optimizer {

std::optional<std::vector<int64_t>> ConstantTarget(Workspace& work, const Symbolic& from,
                                                   const Shape& to) {
  std::vector<int64_t> target;
  std::optional<int64_t> rest;
  for (int64_t axis = 0; axis < to.rank(); ++axis) {
    const int64_t size = work.Simplify(to[axis]).AsConstant().value_or(0);
    if (size > 0 || work.Equal(from.shape()[axis], to[axis])) {
      target.push_back(size);
    } else if (!std::exchange(rest, axis)) {
      target.push_back(-1);
    } else {
      return std::nullopt;
    }
  }
  for (const Dim& other : rest ? to.Without(*rest) : Shape()) {
    if (!work.Proves(other >= 1)) return std::nullopt;
  }
  return target;
}

std::optional<std::vector<int64_t>> AddedAxes(Workspace& work, const Symbolic& from,
                                              const Shape& to) {
  if (!from.ranked()) return std::nullopt;
  std::vector<int64_t> added;
  int64_t left = from.shape().rank();
  for (int64_t axis = to.rank(); axis-- > 0;) {
    if (left > 0 && work.Equal(from.shape()[left - 1], to[axis])) {
      --left;
    } else if (work.Equal(to[axis], 1)) {
      added.insert(added.begin(), axis);
    } else {
      return std::nullopt;
    }
  }
  return left == 0 ? std::optional(added) : std::nullopt;
}

void ViewDirectly(Workspace& work, DraftNode& node, ValueId source, std::string_view action) {
  // From these opsets on, the target and the axes are operands.
  constexpr int kReshapeOpset = 5;
  constexpr int kUnsqueezeOpset = 13;
  const Shape& shape = work[node.outputs[0]].shape();
  std::string_view op = "Unsqueeze";
  std::optional<std::vector<int64_t>> operand = AddedAxes(work, work[source], shape);
  if (!operand || operand->empty() || work.opset() < kUnsqueezeOpset) {
    op = "Reshape";
    operand = ConstantTarget(work, work[source], shape);
  }
  if (!operand || operand->empty() || work.opset() < kReshapeOpset) return;
  work.Note(node, action, [&] {
    return "it makes " + shape.ToString() + " of " + work.NameOf(source) + ", which is " +
           work[source].Like().ToString();
  });
  node = {.op = op,
          .name = node.name,
          .inputs = {source, work.StoreInts(*operand)},
          .outputs = node.outputs};
}

}  // namespace dimsat::optimizer
