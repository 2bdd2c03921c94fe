// Adds the nodes that compute a small integer tensor from the shapes of the tensors in scope. It
// adds freely, and leaves what turns out to be unused to RemoveDeadCode.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "workspace.h"

namespace dimsat::optimizer {

class ShapeBuilder {
 public:
  // Appends to `nodes`. `outer` is the builder of the region around, or null.
  ShapeBuilder(Workspace& work, std::vector<DraftNode>& nodes, const ShapeBuilder* outer)
      : work_(work), nodes_(nodes), outer_(outer) {}

  // The shape of `tensor` may be read from here on. Earlier ones are preferred.
  void OfferShape(ValueId tensor);
  // `id` holds its known elements from here on.
  void OfferValue(ValueId id);

  // The value in scope that has these elements, or kAbsent.
  ValueId Find(const Symbolic& tensor) const;
  // kAbsent if the shapes in scope and the ops of the model's opset do not give it.
  ValueId Build(const Symbolic& tensor);

 private:
  // Consecutive extents of a tensor.
  struct Run {
    ValueId tensor = kAbsent;
    int64_t axis = 0;
    int64_t length = 0;
  };

  ValueId Emit(std::string_view op, std::vector<ValueId> operands, const Symbolic& result,
               std::map<std::string_view, int64_t> integers = {});
  Run LongestRun(std::span<const Dim> dims) const;
  ValueId Read(const Run& run, const Symbolic& result);
  ValueId Vector(const Symbolic& result, std::span<const Dim> dims);
  Dim BaseOf(const Dim& dim, const std::vector<Dim>& bases) const;
  ValueId Table(const Symbolic& result, const std::vector<Dim>& dims);
  ValueId Rearranged(const Symbolic& result, std::span<const Dim> dims);
  ValueId Scalar(const Dim& dim);
  ValueId Single(const Dim& dim);
  ValueId Compute(const Expr& formula);
  ValueId Apply(const Expr& formula, const Symbolic& result);

  Workspace& work_;
  std::vector<DraftNode>& nodes_;
  const ShapeBuilder* outer_;
  absl::flat_hash_map<int64_t, std::vector<Run>> extents_;  // By Workspace::NumberOf.
  std::vector<Dim> offered_extents_;                        // Each once, in order.
  absl::flat_hash_set<std::string> offered_shapes_;
  absl::flat_hash_map<int64_t, ValueId> holders_;  // The first vector of int64 with each element.
  absl::flat_hash_map<std::string, ValueId> values_;
  absl::flat_hash_set<std::string> hopeless_;
};

}  // namespace dimsat::optimizer
