#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "rewrites.h"

namespace dimsat::optimizer {
namespace {

// A constant that a forward slice of `extent` takes as it takes `bound`.
std::optional<int64_t> ConstantBound(Workspace& work, const Dim& bound, const Dim& extent) {
  if (bound.AsConstant()) return bound.AsConstant();
  if (work.Proves(bound >= extent)) return INT64_MAX;
  const std::optional<int64_t> from_end = work.Simplify(bound - extent).AsConstant();
  return from_end && work.Proves(bound >= 0) ? from_end : std::nullopt;
}

void FixBounds(Workspace& work, DraftNode& node, size_t index) {
  const auto optional_operand = [&](size_t i, size_t count, int64_t first, int64_t step) {
    if (i < node.inputs.size() && node.inputs[i] != kAbsent)
      return work.IntegersOf(node.inputs[i]).value_or(std::vector<Dim>());
    std::vector<Dim> implied;
    for (size_t k = 0; k < count; ++k) implied.emplace_back(first + step * static_cast<int64_t>(k));
    return implied;
  };
  const Symbolic& given = work[node.inputs[index]];
  const std::optional<std::vector<Dim>> bounds = work.IntegersOf(node.inputs[index]);
  if (!bounds || given.dtype() != DType::kInt64 || work.Store(given) != kAbsent) return;
  const std::vector<Dim> axes = optional_operand(3, bounds->size(), 0, 1);
  const std::vector<Dim> steps = optional_operand(4, bounds->size(), 1, 0);
  if (axes.size() != bounds->size() || steps.size() != bounds->size()) return;
  const Shape& shape = work[node.inputs[0]].shape();
  std::vector<int64_t> constants;
  for (size_t i = 0; i < axes.size(); ++i) {
    const Dim extent = shape[axes[i].AsConstant().value_or(shape.rank())];
    const std::optional<int64_t> constant = ConstantBound(work, (*bounds)[i], extent);
    if (!constant || !work.Proves(steps[i] > 0)) return;
    constants.push_back(*constant);
  }
  node.inputs[index] = work.StoreInts(constants);
  work.Note(node,
            absl::StrFormat("given the %s [%s]", index == 1 ? "starts" : "ends",
                            absl::StrJoin(constants, ", ")),
            [&] {
              return absl::StrFormat("they are %s, in %s", Shape(*bounds).ToString(),
                                     shape.ToString());
            });
}

}  // namespace

void FixSliceBounds(Workspace& work) {
  work.Filter([&](DraftNode& node) {
    if (!Is(node, "Slice") || node.inputs.size() < 3) return true;
    for (const size_t index : {1, 2}) FixBounds(work, node, index);
    return true;
  });
}

}  // namespace dimsat::optimizer
