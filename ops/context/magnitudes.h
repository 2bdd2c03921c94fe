// Shows that integers computed from sizes do not wrap around in 64 bits.
//
// The bounds of the input dimensions do that for a product of two. A longer product, such as
// batch * seq * 12, is held against the model's own tensors instead: no memory holds one whose
// extents multiply to 2^48.
#pragma once

#include <vector>

#include "context/position.h"
#include "context/symbol_table.h"
#include "dimsat/solver.h"
#include "dimsat/symbolic.h"

namespace dimsat::internal {

class Magnitudes {
 public:
  // `values` are by ValueId.
  Magnitudes(const Position& position, Solver& solver, const std::vector<Symbolic>& values,
             const SymbolTable& symbols)
      : position_(position), solver_(solver), values_(values), symbols_(symbols) {}

  // The value exists in every run that gets this far.
  void NoteValue(ValueId id) { unmeasured_.push_back(id); }
  bool FitsInt64(const Dim& x);

 private:
  bool IsWithin(const Dim& x, int bits);
  bool FitsOnceSizesDo(const Dim& x);
  bool IsSmallMultipleOfSomeTensor(const Dim& x);

  const Position& position_;
  Solver& solver_;
  const std::vector<Symbolic>& values_;
  const SymbolTable& symbols_;
  std::vector<ValueId> unmeasured_;
  std::vector<Dim> element_counts_;
  FormMap<Dim, bool> counted_;
  FormMap<Dim, bool> answers_;
};

}  // namespace dimsat::internal
