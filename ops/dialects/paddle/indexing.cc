// Slices, gathers, scatters and searches.
#include "dimsat/shapes/indexing.h"

#include <algorithm>
#include <map>

#include "dialects/paddle/rules.h"
#include "dimsat/shapes/layout.h"
#include "dimsat/shapes/lists.h"

namespace dimsat::paddle {
namespace {

// From the attribute `axes`, and the starts, ends and perhaps steps from operand `first` on. CINN
// has the starts and ends as attributes.
std::vector<AxisSlice> ReadSlices(Op& op, int first, bool has_steps) {
  const std::vector<int64_t> axes = op.Ints("axes");
  const std::vector<Element> starts = IntElements(op, first, "starts");
  const std::vector<Element> ends = IntElements(op, first + 1, "ends");
  const std::vector<Element> steps =
      has_steps ? op.Elements(first + 2) : std::vector<Element>(axes.size(), Dim(1));
  std::vector<AxisSlice> slices;
  if (!op.Check(
          starts.size() == axes.size() && ends.size() == axes.size() && steps.size() == axes.size(),
          "each axis has one start, one end and one step")) {
    return slices;
  }
  for (size_t i = 0; i < axes.size(); ++i)
    slices.push_back({axes[i], starts[i], ends[i], steps[i]});
  return slices;
}

// The place that a slice of length 1 picks. x[i] is saved as x[i:i + 1], even for i = -1.
Element PickedIndex(Op& op, const AxisSlice& slice) {
  const std::optional<Dim> start = slice.start.dim();
  const std::optional<Dim> end = slice.end.dim();
  if (!start || !end) return {};
  const bool one = op.Proves(*end == *start + 1) || (start->SameAs(-1) && op.Proves(*end > 1));
  return one ? slice.start : Element();
}

// Follows `sizes[i] = value` on a small vector, whose bounds start at operand `first`.
void SetElement(Op& op, int first, const Element& value) {
  const Symbolic& x = op.Input(0);
  std::vector<Element> elements = x.elements();
  const auto starts = op.Constants(first);
  const auto ends = op.Constants(first + 1);
  const auto count = std::ssize(elements);
  if (x.shape().rank() != 1 || !starts || !ends || starts->size() != 1 || ends->size() != 1 ||
      op.Constant(first + 2) != 1 || starts->front() < -count || starts->front() >= count) {
    return op.Return(x.Like());
  }
  const int64_t start = starts->front() + (starts->front() < 0 ? count : 0);
  const int64_t end = ends->front() < 0 ? ends->front() + count : std::min(ends->front(), count);
  if (end <= start) return op.Return(x.Like());
  std::fill(elements.begin() + start, elements.begin() + end, value);
  op.Return(Symbolic::Tensor(x.dtype(), x.shape(), std::move(elements)));
}

// The kernels do not look at the indices if operand 0 is empty.
Symbolic ReadIndices(Op& op) {
  return op.Proves(op.Input(0).shape().Product() > 0) ? op.Input(1) : op.Input(1).Like();
}

// `unique` has one more result than `unique_consecutive`: the first place of each value.
template <bool kWithFirstPlaces>
void Unique(Op& op) {
  const std::vector<int64_t> axes = op.Ints("axis");
  const Shape x = axes.empty() ? Shape{op.ShapeOf(0).Product()} : op.ShapeOf(0);
  const int64_t axis = axes.empty() ? 0 : op.Axis(axes[0], x.rank());
  const Dim count = op.Fresh(op.Simplify(Min(x.Product(), 1)), x[axis]);
  const DType index_type = op.TypeAttribute("dtype", DType::kInt64);
  int next = 0;
  op.Set(next++, x.With(axis, count));
  if (kWithFirstPlaces) op.Set(next++, index_type, {count});
  op.Set(next++, index_type, {x[axis]});
  op.Set(next, index_type, {count});
}

}  // namespace

void AddIndexingRules(RuleTable& table) {
  // Axes in `decrease_axis` are indexed, not sliced.
  table.Add("slice cinn_op.slice", 3, [](Op& op) {
    const std::vector<int64_t> decreased = op.Ints("decrease_axis");
    std::vector<AxisSlice> kept;
    std::vector<AxisSlice> indexed;
    for (const AxisSlice& slice : ReadSlices(op, 1, /*has_steps=*/false)) {
      (std::ranges::count(decreased, slice.axis) > 0 ? indexed : kept).push_back(slice);
    }
    op.Check(indexed.size() == decreased.size(), "each axis in decrease_axis is sliced once");
    Symbolic result = kept.empty() ? op.Input(0) : Slice(op, op.Input(0), kept);
    const int64_t rank = result.shape().rank();
    std::multimap<int64_t, AxisSlice, std::greater<>> from_last;
    for (AxisSlice& slice : indexed) {
      if (result.ranked()) slice.axis = op.Axis(slice.axis, rank);
      from_last.emplace(slice.axis, slice);
    }
    for (const auto& [axis, slice] : from_last) {
      result = Gather(op, result, Symbolic::Scalar(DType::kInt64, PickedIndex(op, slice)), axis);
    }
    op.Return(result);
  });
  table.Add("strided_slice", 4, [](Op& op) {
    const Symbolic& x = op.Input(0);
    std::vector<AxisSlice> slices = ReadSlices(op, 1, /*has_steps=*/true);
    // As in Python, stepping back from before the first element gives nothing.
    for (AxisSlice& slice : slices) {
      const auto dim = [](const Element& element) { return element.AsDim(); };
      const Predicate outside = dim(slice.step) < 0 && dim(slice.start) < -x.shape()[slice.axis];
      if (outside.ok() && slice.end.dim()) slice.end = op.Choose(outside, 0, dim(slice.end));
    }
    op.Return(Slice(op, x, slices));
  });
  table.Add("set_value", 4, [](Op& op) {
    const std::vector<double> values = FloatList(op, "values");
    SetElement(op, 1, values.size() == 1 ? ElementOf(op.Type(0), values[0]) : Element());
  });
  table.Add("set_value_with_tensor", 5, [](Op& op) {
    const std::vector<Element>& values = op.Input(1).elements();
    SetElement(op, 2, values.size() == 1 && op.Type(1) == op.Type(0) ? values[0] : Element());
  });
  // A column of indices counts as a vector.
  table.Add("gather cinn_op.gather", 3, [](Op& op) {
    Symbolic indices = ReadIndices(op);
    if (indices.shape().rank() == 2) indices = Squeeze(op, indices, std::vector<int64_t>{1});
    if (const std::optional<int64_t> axis = ConstantInt(op, 2, "axis")) {
      if (*axis != 0) AssumeNotEmpty(op, op.Input(0).shape() + indices.shape());
      return op.Return(Gather(op, op.Input(0), indices, *axis));
    }
    if (!indices.ranked()) return op.GiveUp();
    op.Return(
        FreshShape(op, std::max<int64_t>(op.ShapeOf(0).rank() - 1 + indices.shape().rank(), 0)));
  });
  table.Add("gather_nd", 2,
            [](Op& op) { op.Return(GatherNd(op, op.Input(0), ReadIndices(op), 0)); });
  table.Add("scatter_nd_add", 3, [](Op& op) {
    LikeInput(op);
    const Symbolic picked = GatherNd(op, op.Input(0), op.Input(1).Like(), 0);
    const Symbolic& updates = op.Input(2);
    // Like many kernels, it may skip its checks for an empty operand.
    if (picked.ranked() && updates.ranked() &&
        op.Proves((op.ShapeOf(0) + picked.shape() + updates.shape()).Product() > 0)) {
      op.RequireSame(picked.shape(), updates.shape(), "each index has one update");
    }
  });
  table.Add("index_select", 2, [](Op& op) {
    Symbolic indices = ReadIndices(op);
    if (indices.ranked()) indices = indices.Reshaped({indices.shape().Product()});
    op.Return(Gather(op, op.Input(0), indices, op.Int("axis", 0)));
  });
  table.Add("embedding", 2, [](Op& op) {
    op.ShapeOf(1, 2);
    // The padding index is never looked up, so it may lie outside the table.
    const Symbolic& ids = op.Input(0);
    op.Return(Gather(op, op.Input(1), op.Int("padding_idx", -1) == -1 ? ids : ids.Like(), 0));
  });
  table.Add("multiplex", 2, [](Op& op) {
    const Symbolic row = TypicalItem(op, op.Input(0));
    if (!row.ranked()) return op.GiveUp();
    op.Return(row.shape().With(0, op.ShapeOf(1, 2)[0]));
  });
  table.Add("topk topk_v1", 2, [](Op& op) {
    Shape x = op.ShapeOf(0);
    AssumeNotEmpty(op, x);
    if (x.rank() > 0) {
      const int64_t axis = op.Axis(op.Int("axis", -1), x.rank());
      const std::vector<Element> k =
          op.Has(1) ? op.Elements(1) : std::vector<Element>{Dim(op.Int("k"))};
      if (!op.Check(k.size() == 1, "k is one number")) return;
      const Dim count = k[0].dim() ? *k[0].dim() : op.Fresh(0, x[axis]);
      op.Require(count >= 0 && count <= x[axis], "the axis has k elements");
      x.Set(axis, count);
    }
    op.Set(0, x);
    op.Set(1, DType::kInt64, x);
  });
  table.Add("unique", 1, Unique<true>);
  table.Add("unique_consecutive", 1, Unique<false>);
  // Each layer of the tree gives its negative samples, and perhaps the positive one.
  table.Add("tdm_sampler", 3, [](Op& op) {
    Dim samples = 0;
    for (const int64_t negatives : op.Ints("neg_samples_num_list")) {
      samples += Dim(negatives) + (op.Flag("output_positive", true) ? 1 : 0);
    }
    // The attribute holds a number from Paddle's old type enumeration.
    const DType dtype = op.Int("dtype", 2) == 2 ? DType::kInt32 : DType::kInt64;
    for (int i = 0; i < 3; ++i) op.Set(i, dtype, {op.ShapeOf(0).Product(), samples});
  });
  table.Add("bincount", 3, [](Op& op) {
    op.ShapeOf(0, 1);
    const DType weighted = op.Type(1) == DType::kFloat32 ? DType::kFloat32 : DType::kFloat64;
    op.Return(op.Has(1) ? weighted : DType::kInt64, {op.Fresh(Max(op.Integer(2), 0))});
  });
  table.Add("index_add index_put put_along_axis scatter", 3, LikeInput);

  table.Add("gather_tree", "[t, n, k], [t, n, k] -> [t, n, k]");
  table.Add("graph_khop_sampler",
            "_, _, [n, ...], _ -> [e, 1], [e, 1], [v], [n], [e] where 0 <= e, 0 <= v <= n + e");
  table.Add("graph_sample_neighbors", "_, _, [n], _, _ -> [e], int32[n], [e] where 0 <= e");
  table.Add("histogram", "_, _ if has(1) or @density(0) -> float32[@bins] | _, _ -> int64[@bins]");
  table.Add("index_sample", "[n, _], [n, k] -> [n, k]");
  table.Add("masked_select", "[~...s], [~...s] -> [r] where 0 <= r <= numel(s)");
  table.Add("nonzero", "[...s] -> int64[r, rank(s)] where 0 <= r <= numel(s)");
  table.Add("reindex_graph", "[n], [e], _, _, _ -> [e], [e], [r] where 0 <= r <= n + e");
  table.Add("searchsorted", "_, _ if @out_int32(0) -> int32 $1 | _, _ -> int64 $1");
  table.Add("segment_pool", "[n, ...s], [n] -> [r, ...s], [r, 1] where 0 <= r");
  table.Add("take_along_axis", "_, _ -> type(0) $1");
  table.Add("tdm_child",
            "[...s], _ -> type(@dtype)[...s, @child_nums], type(@dtype)[...s, @child_nums]");
  table.Add("top_p_sampling", "[n, _], _, _, _ -> [n, 1], int64[n, 1], [n, @k], int64[n, @k]");
  table.Add("weighted_sample_neighbors", "_, _, _, [n], _ -> [e], int32[n], [e] where 0 <= e");
}

}  // namespace dimsat::paddle
