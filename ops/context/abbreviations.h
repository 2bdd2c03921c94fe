// Keeps formulas from growing with the graph. An extent that gathers one more data-dependent size
// at each step, or that repeats its operand, would cost ever more to reason about and to print. A
// few such extents are kept; after those, each becomes a symbol.
#pragma once

#include <cstddef>

#include "dimsat/op.h"
#include "value/form_map.h"

namespace dimsat::internal {

class Abbreviations {
 public:
  static bool MayConcern(const Dim& extent, bool unconditional) {
    return !extent.AsConstant() &&
           extent.NodeCount() > (unconditional ? kShortGap : kFewDataSymbols);
  }

  // The same for the same formula, so that extents which agree still do.
  Dim Of(Op& op, const Dim& extent);

 private:
  static constexpr size_t kFewDataSymbols = 128;
  // Nobody reads what is inferred for a written model, so there a longer formula of unknown sizes
  // is not worth keeping.
  static constexpr size_t kShortGap = 16;

  size_t kept_nodes_ = 0;
  FormMap<Dim, Dim> known_;
};

}  // namespace dimsat::internal
