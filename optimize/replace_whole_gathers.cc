// Exporters index a mask by a grid of all its own coordinates. Each element of such a grid is a
// linear function of its place, so it can be proved that the gather takes everything, in order.
#include <algorithm>

#include "rewrites.h"
#include "views.h"

namespace dimsat::optimizer {
namespace {

// The element at index i is offset + the sum of steps[k] * i[k].
struct Linear {
  Dim offset;
  Shape steps;
};

class GatherReplacer {
 public:
  explicit GatherReplacer(Workspace& work) : work_(work) {}

  void Visit(DraftNode& node) {
    if (!Is(node, node.op) || node.inputs.empty() || !work_[node.outputs[0]].ranked()) return;
    if (IsAnyOf(node, "Gather GatherND") && node.inputs.size() == 2 && TakesAll(node)) {
      const auto source = sources_.find(node.inputs[0]);
      if (source != sources_.end()) ViewDirectly(work_, node, source->second, "made a view");
      if (!IsView(node)) ViewDirectly(work_, node, node.inputs[0], "made a view");
    }
    if (IsView(node))
      sources_[node.outputs[0]] =
          sources_.contains(node.inputs[0]) ? sources_[node.inputs[0]] : node.inputs[0];
    if (work_[node.outputs[0]].dtype() != DType::kInt64) return;
    if (std::optional<Linear> linear = LinearOf(node))
      linears_[node.outputs[0]] = *std::move(linear);
    const int64_t rank = work_[node.outputs[0]].shape().rank();
    if (Is(node, "Concat") && node.original != nullptr &&
        (node.original->Int("axis", 0) + rank) % std::max<int64_t>(rank, 1) == rank - 1)
      columns_[node.outputs[0]] = node.inputs;
  }

 private:
  // That of `id` when it is broadcast to `shape`.
  std::optional<Linear> Broadcast(ValueId id, const Shape& shape) {
    Linear linear = {OnlyElement(work_[id]).AsDim(), std::vector<Dim>(shape.dims().size(), 0)};
    if (linear.offset.ok()) return linear;
    const auto found = linears_.find(id);
    if (found == linears_.end()) return std::nullopt;
    linear.offset = found->second.offset;
    const Shape& own = work_[id].shape();
    for (int64_t axis = -own.rank(); axis < 0; ++axis) {
      if (work_.Equal(own[axis], 1)) continue;
      if (!work_.Equal(own[axis], shape[axis])) return std::nullopt;
      linear.steps.Set(axis, found->second.steps[axis]);
    }
    return linear;
  }

  std::optional<Linear> LinearOf(const DraftNode& node) {
    const Shape& shape = work_[node.outputs[0]].shape();
    const auto scalar = [&](size_t i) { return OnlyElement(work_[node.inputs[i]]).AsDim(); };
    if (Is(node, "Range") && node.inputs.size() == 3) return Linear{scalar(0), {scalar(2)}};
    if (Is(node, "Expand")) return Broadcast(node.inputs[0], shape);
    if (IsView(node) && linears_.contains(node.inputs[0])) {
      const std::optional<std::vector<int64_t>> added =
          AddedAxes(work_, work_[node.inputs[0]], shape);
      Linear linear = linears_[node.inputs[0]];
      for (const int64_t axis : added.value_or(std::vector<int64_t>()))
        linear.steps = linear.steps.Inserting(axis, 0);
      return added ? std::optional(linear) : std::nullopt;
    }
    if (!IsAnyOf(node, "Add Mul") || node.inputs.size() != 2 || work_.opset() < kBroadcastOpset)
      return std::nullopt;
    const std::optional<Linear> a = Broadcast(node.inputs[0], shape);
    const std::optional<Linear> b = Broadcast(node.inputs[1], shape);
    if (!a || !b) return std::nullopt;
    if (Is(node, "Add")) return Combined(*a, *b, 1);
    if (!scalar(0).ok() && !scalar(1).ok()) return std::nullopt;
    return scalar(1).ok() ? Combined(Zero(shape), *a, scalar(1))
                          : Combined(Zero(shape), *b, scalar(0));
  }

  static Linear Zero(const Shape& shape) { return {0, std::vector<Dim>(shape.dims().size(), 0)}; }

  // a + b * scale
  static Linear Combined(Linear a, const Linear& b, const Dim& scale) {
    a.offset += b.offset * scale;
    for (int64_t i = 0; i < a.steps.rank(); ++i) a.steps.Set(i, a.steps[i] + b.steps[i] * scale);
    return a;
  }

  // Whether `linear`, over `shape`, counts from 0 to `count`.
  bool Enumerates(const std::optional<Linear>& linear, const Shape& shape, const Dim& count) {
    if (!linear || !work_.Equal(linear->offset, 0) || !work_.Equal(shape.Product(), count))
      return false;
    for (int64_t axis = 0; axis < shape.rank(); ++axis) {
      if (!work_.Equal(shape[axis], 1) &&
          !work_.Equal(linear->steps[axis], shape.From(axis + 1).Product()))
        return false;
    }
    return true;
  }

  bool TakesAll(const DraftNode& node) {
    const Shape& x = work_[node.inputs[0]].shape();
    const Shape& indices = work_[node.inputs[1]].shape();
    if (node.original->Int("axis", 0) != 0 || node.original->Int("batch_dims", 0) != 0)
      return false;
    if (Is(node, "Gather"))
      return linears_.contains(node.inputs[1]) &&
             Enumerates(Broadcast(node.inputs[1], indices), indices, x[0]);
    const auto columns = columns_.find(node.inputs[1]);
    if (columns == columns_.end() || !work_.Equal(indices[-1], columns->second.size()))
      return false;
    const Shape grid = indices.With(-1, 1);
    const Shape indexed = x.Slice(0, std::ssize(columns->second));
    Linear flat = Zero(grid);
    for (int64_t i = 0; i < std::ssize(columns->second); ++i) {
      const std::optional<Linear> column = Broadcast(columns->second[i], grid);
      // A negative coordinate would count from the end.
      const auto is_natural = [&](const Dim& dim) { return work_.Proves(dim >= 0); };
      if (!column || !is_natural(column->offset) || !std::ranges::all_of(column->steps, is_natural))
        return false;
      flat = Combined(flat, *column, indexed.From(i + 1).Product());
    }
    return Enumerates(flat, grid, indexed.Product());
  }

  static constexpr int kBroadcastOpset = 7;

  Workspace& work_;
  absl::flat_hash_map<ValueId, ValueId> sources_;
  absl::flat_hash_map<ValueId, Linear> linears_;
  absl::flat_hash_map<ValueId, std::vector<ValueId>> columns_;  // Of a Concat along its last axis.
};

}  // namespace

void ReplaceWholeGathers(Workspace& work) {
  GatherReplacer replacer(work);
  work.Filter([&](DraftNode& node) {
    replacer.Visit(node);
    return true;
  });
}

}  // namespace dimsat::optimizer
