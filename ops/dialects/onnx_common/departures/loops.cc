#include <algorithm>

#include "dialects/onnx_common/departures.h"
#include "dialects/onnx_common/departures/disputes.h"
#include "dimsat/shapes/lists.h"

namespace dimsat::onnx {
namespace {

// The operands whose ranks tell ONNX's inference that of the result, for ops where that is certain.
std::span<const ValueId> OperandsThatGiveRank(const Node& node) {
  constexpr std::string_view kFirst[] = {"Abs",     "Cast",  "Identity", "Neg",  "Relu",
                                         "Sigmoid", "Slice", "Softmax",  "Tanh", "Transpose"};
  constexpr std::string_view kAll[] = {"Add", "Concat", "Div", "Gather", "MatMul", "Mul", "Sub"};
  if (!node.domain.empty() || node.inputs.empty()) return {};
  if (std::ranges::count(kFirst, node.op) > 0) return node.inputs.first(1);
  return std::ranges::count(kAll, node.op) > 0 ? node.inputs : std::span<const ValueId>();
}

// Whether onnxruntime is sure to know the rank of a value of `body` before it runs.
bool HasStaticRank(const Graph& graph, const Region& body, ValueId id) {
  std::vector<ValueId> known;
  const auto is_known = [&](ValueId value) {
    return value != kAbsent &&
           (graph.values[value].declared.ranked || graph.values[value].constant != nullptr ||
            std::ranges::count(known, value) > 0);
  };
  for (const Node& node : body.nodes) {
    const std::span<const ValueId> sources = OperandsThatGiveRank(node);
    if (node.op == "Constant" || (!sources.empty() && std::ranges::all_of(sources, is_known))) {
      known.push_back(node.output(0));
    }
  }
  return is_known(id);
}

// After no iteration, onnxruntime goes by what it knew of the item before it ran: an extent that it
// did not know is 0, and with no rank the result is a vector. So that has to stay as it is in a
// written model.
Symbolic StackedOrEmpty(Op& op, const Symbolic& item, const Dim& trips, ValueId id) {
  const auto doubt = [&op](const Dim& dim) {
    op.context().NoteDoubt(op.node(), internal::Dispute::Over::kOperands, dim, NoDim());
  };
  const Graph& graph = op.context().graph;
  const Type& declared = graph.values[id].declared;
  const int64_t rank = item.shape().rank();
  const bool same_rank = declared.ranked
                             ? std::ssize(declared.dims) == rank
                             : rank == 0 || HasStaticRank(graph, op.node().regions[0], id);
  if (!item.ranked() || !same_rank) {
    doubt(0);
    return Symbolic::Unranked(item.dtype());
  }
  Shape shape = {trips};
  for (int64_t i = 0; i < rank; ++i) {
    const Dim dim = item.shape()[i];
    const int64_t stated = declared.ranked ? declared.dims[i].size : -1;
    Dim when_empty = 0;
    if (stated >= 0) {
      when_empty = dim.SameAs(stated) ? dim : op.Unknown();
    } else if (dim.AsConstant() || !op.context().symbols.OverInputsAlone(dim) ||
               op.context().stance.sized) {
      when_empty = op.Unknown(0, dim.AsConstant() ? dim : NoDim());
    }
    if (stated < 0) doubt(dim);
    shape.Append(op.Choose(trips == 0, when_empty, dim));
  }
  return Symbolic::Tensor(item.dtype(), std::move(shape));
}

}  // namespace

// With no initial condition, ONNX ignores the body's and onnxruntime does not.
Element LoopCondition(Op& op, const Element& from_body) {
  return op.Has(1) || FollowsOnnxRuntime(op) ? from_body : Predicate(true);
}

Symbolic ScanOutput(Op& op, const Symbolic& emitted, size_t index, int64_t axis) {
  if (AtLeast(op, emitted.length(), 1)) return JoinItems(op, emitted, axis, /*new_axis=*/true);
  const Symbolic item = op.Instantiate(TypicalItem(op, emitted));
  const std::span<const ValueId> results = op.node().regions[0].results;
  if (FollowsOnnxRuntime(op) && index < results.size() && results[index] != kAbsent) {
    return StackedOrEmpty(op, item, emitted.length(), results[index]);
  }
  if (!item.ranked()) return item;
  return Symbolic::Tensor(
      item.dtype(),
      item.shape().Inserting(op.Axis(axis, item.shape().rank() + 1), emitted.length()));
}

}  // namespace dimsat::onnx
