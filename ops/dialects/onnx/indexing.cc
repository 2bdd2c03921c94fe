// Ops that pick elements by position or by value.
#include "dimsat/shapes/indexing.h"

#include <algorithm>

#include "dialects/common/operands.h"
#include "dialects/onnx/rules.h"
#include "dialects/onnx_common/departures.h"
#include "dialects/onnx_common/operands.h"
#include "dimsat/shapes/layout.h"
#include "dimsat/shapes/small.h"
#include "shapes/masks.h"

namespace dimsat::onnx {
namespace {

void SliceRule(Op& op) {
  op.Check(op.Has(2) || op.node().Ints("ends"), "it has starts and ends");
  RequireRankWithin(op, 0, 1, kMaxRank);
  for (const int i : {1, 2}) RequireVector(op, i);
  const std::vector<Element> starts = ListArgument(op, 1, "starts");
  const std::vector<Element> ends = ListArgument(op, 2, "ends");
  std::vector<Element> steps = ListArgument(op, 4, "steps");
  std::optional<std::vector<int64_t>> axes = AxesArgument(op, 3);
  std::vector<AxisSlice> slices;
  if (!axes || !op.ok()) {
    for (const int64_t axis : AllAxes(op.ShapeOf(0).rank())) slices.push_back({.axis = axis});
    return op.Return(Slice(op, op.Input(0), slices));
  }
  if (axes->empty()) axes = AllAxes(std::ssize(starts));
  if (steps.empty()) steps.resize(starts.size(), Dim(1));
  op.Require(ends.size() == starts.size() && steps.size() == starts.size() &&
                 axes->size() == starts.size(),
             "starts, ends, axes and steps have one length");
  for (size_t i = 0; op.ok() && i < starts.size(); ++i) {
    slices.push_back({(*axes)[i], starts[i], SliceEnd(op, ends[i], steps[i]), steps[i]});
  }
  op.Return(Slice(op, op.Input(0), slices));
}

// For GatherElements and ScatterElements.
void RequireElementIndices(Op& op) {
  if (!op.Input(0).ranked() || !op.Input(1).ranked()) return;
  const Shape& data = op.ShapeOf(0);
  const Shape indices = op.ShapeOf(1, data.rank());
  const int64_t axis = op.Axis(op.Int("axis", 0), data.rank());
  RequireInRange(op, op.Input(1), data[axis]);
  for (int64_t i = 0; i < data.rank(); ++i) {
    if (i == axis || indices[i].SameAs(data[i])) continue;
    op.RequireAtMost(indices[i], data[i], "the indices are no larger than the data");
  }
}

void ReturnScattered(Op& op) {
  const Symbolic& x = op.Input(0);
  if (op.String("reduction", "none") != "none" || x.elements().empty()) return LikeInput(op);
  if (op.node().op == "ScatterND") return op.Return(ScatterAt(op, x, op.Input(1), op.Input(2)));
  op.Return(
      ScatterAlong(op, x, op.Input(1), op.Input(2), op.Axis(op.Int("axis", 0), x.shape().rank())));
}

}  // namespace

void AddIndexingRules(RuleTable& table) {
  table.Add("DynamicSlice Slice", SliceRule);
  table.Add("Gather",
            [](Op& op) { op.Return(Gather(op, op.Input(0), op.Input(1), op.Int("axis", 0))); });
  table.Add("GatherND", [](Op& op) {
    op.Return(GatherNdOf(op, op.Input(0), op.Input(1), op.Int("batch_dims", 0)));
  });
  table.Add("GatherElements", [](Op& op) {
    RequireElementIndices(op);
    const Symbolic& x = op.Input(0);
    if (x.shape().rank() == 1) return op.Return(Gather(op, x, op.Input(1), 0));
    op.Return(GatherAlong(op, x, op.Input(1),
                          x.ranked() ? op.Axis(op.Int("axis", 0), x.shape().rank()) : 0));
  });
  table.Add("Scatter ScatterElements", [](Op& op) {
    RequireElementIndices(op);
    if (op.Input(1).ranked() && op.Input(2).ranked()) {
      op.RequireSame(op.ShapeOf(1), op.ShapeOf(2), "there is one update for each index");
    }
    ReturnScattered(op);
  });
  table.Add("ScatterND", [](Op& op) {
    const Symbolic picked = GatherNd(op, op.Input(0), op.Input(1), 0);
    if (picked.ranked() && op.Input(2).ranked()) {
      op.RequireSame(picked.shape(), op.ShapeOf(2), "there is one update for each index");
    }
    ReturnScattered(op);
  });
  table.Add("TopK", [](Op& op) {
    RequireVector(op, 1);
    RequireOneElement(op, 1);
    const Shape& x = op.ShapeOf(0);
    const int64_t axis = op.Axis(op.Int("axis", -1), x.rank());
    const std::optional<Dim> asked = op.Has(1) ? OnlyElement(op.Input(1)).dim() : op.Int("k");
    const Dim k = asked ? *asked : op.Fresh(0, x[axis]);
    op.RequireAtMost(0, k, "k is not negative");
    op.RequireAtMost(k, x[axis], "the axis has k elements");
    op.Return(x.With(axis, k));
    if (auto sorted = SortedConstants(op.Input(0));
        sorted && x.rank() == 1 && op.ok() && k.AsConstant() && op.Flag("sorted", true)) {
      if (op.Flag("largest", true)) std::ranges::reverse(*sorted);
      op.Return(Symbolic::Vector(op.Type(0), Shape(*sorted).Slice(0, *k.AsConstant())));
    }
    op.Set(1, DType::kInt64, x.With(axis, k));
  });
  table.Add("NonZero", [](Op& op) {
    const Symbolic& x = op.Input(0);
    if (!x.ranked()) return op.Return(DType::kInt64, {op.Unknown(), op.Fresh()});
    const Dim count = CountOperand(op, 0);
    // PyTorch's older exporter spells a range so.
    if (x.shape().rank() == 1 && count.SameAs(x.shape()[0])) {
      return op.Return(Arange(op, DType::kInt64, Dim(0), count, Dim(1)).Reshaped({1, count}));
    }
    op.Return(Coordinates(x, {NonZeroRows(op, x.shape().rank()), count}));
  });
  // The condition may be shorter or longer than the axis.
  table.Add("Compress", [](Op& op) {
    const bool flat = !op.node().Int("axis");
    const Shape x = flat ? Shape{op.ShapeOf(0).Product()} : op.ShapeOf(0);
    const int64_t axis = op.Axis(op.Int("axis", 0), x.rank());
    const Dim tested =
        op.Simplify(Min(x[axis], op.Input(1).ranked() ? op.ShapeOf(1).Product() : x[axis]));
    if (op.Input(1).ranked())
      RequireInSpec(op, op.ShapeOf(1).rank() == 1, "the condition is a vector");
    const std::vector<Element>& condition = op.Input(1).elements();
    Dim count = condition.empty() ? NoDim() : Dim(0);
    for (size_t i = 0; i < condition.size(); ++i) {
      const std::optional<Predicate> kept = condition[i].truth();
      count += kept ? op.Choose(*kept && tested > i, 1, 0) : NoDim();
    }
    if (!count.ok()) {
      const bool is_whole = op.Input(1).ranked() && op.Proves(op.ShapeOf(1).Product() <= x[axis]);
      count = is_whole ? CountOperand(op, 1) : op.Fresh(0, tested);
    }
    std::vector<int64_t> places = PlacesOf(op.Input(1)).value_or(std::vector<int64_t>());
    if (op.Input(0).elements().empty() || !count.SameAs(places.size()))
      return op.Return(x.With(axis, count));
    op.Return(
        Gather(op, op.Input(0).Reshaped(x), Symbolic::Vector(DType::kInt64, Shape(places)), axis));
  });
  table.Add("Unique", [](Op& op) {
    const Shape x = op.node().Int("axis") ? op.ShapeOf(0) : Shape{op.ShapeOf(0).Product()};
    const int64_t axis = op.Axis(op.Int("axis", 0), x.rank());
    std::optional<std::vector<int64_t>> values =
        x.rank() == 1 ? SortedConstants(op.Input(0)) : std::nullopt;
    if (values) values->erase(std::unique(values->begin(), values->end()), values->end());
    const Dim count = values ? values->size() : op.Fresh(op.Simplify(Min(x.Product(), 1)), x[axis]);
    op.Return(x.With(axis, count));
    if (values && op.Flag("sorted", true)) op.Return(Symbolic::Vector(op.Type(0), Shape(*values)));
    op.Set(1, DType::kInt64, {count});
    op.Set(2, DType::kInt64, {x[axis]});
    op.Set(3, DType::kInt64, {count});
  });
}

}  // namespace dimsat::onnx
