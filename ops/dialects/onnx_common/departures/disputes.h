// Tells the writer of a model where ONNX's own shape inference differs from the result of a rule.
#pragma once

#include "context/context.h"
#include "dimsat/op.h"

namespace dimsat::onnx {

// It gets the results of the node wrong, or refuses the node.
inline void Dispute(Op& op) {
  op.context().NoteDoubt(op.node(), internal::Dispute::Over::kResults);
}

// The same, if it can work out `theirs` as a number and that is not `ours`.
inline void Dispute(Op& op, const Dim& theirs, const Dim& ours) {
  op.context().NoteDoubt(op.node(), internal::Dispute::Over::kResults, theirs, ours);
}

inline void Dispute(Op& op, const Shape& theirs, const Shape& ours) {
  if (theirs.rank() != ours.rank()) return Dispute(op);
  for (int64_t i = 0; i < ours.rank(); ++i) Dispute(op, theirs[i], ours[i]);
}

}  // namespace dimsat::onnx
