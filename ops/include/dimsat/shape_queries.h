// The questions that a fusion pass asks about the values of a graph.
//
//   ShapeQueries queries(inference);
//   if (queries.SameElementCount(x, y) && !queries.IntroducesSymbol(node)) Fuse(node);
//
// True means proved for every accepted input. False means not proved, as for an unknown rank or an
// id or axis that does not exist.
#pragma once

#include <cstdint>
#include <span>

#include "dimsat/graph.h"
#include "dimsat/infer.h"

namespace dimsat {

class ShapeQueries {
 public:
  // `inference` must outlive this.
  explicit ShapeQueries(Inference& inference) : inference_(inference) {}

  bool SameShape(ValueId a, ValueId b);
  bool SameElementCount(ValueId a, ValueId b);
  // Whether the extents at `a_axes` and at `b_axes` have one product. Axes may be negative.
  bool SameProduct(ValueId a, std::span<const int64_t> a_axes, ValueId b,
                   std::span<const int64_t> b_axes);
  bool Broadcastable(ValueId a, ValueId b);

  // Whether the operands' shapes and known elements fail to determine the shape of some result:
  // its rank is unknown, or it has a symbol that is neither theirs nor an input's. Here true is
  // the cautious answer.
  bool IntroducesSymbol(const Node& node) const;

 private:
  const Symbolic& At(ValueId value) const;

  Inference& inference_;
};

}  // namespace dimsat
