// Tells a size that depends on tensor contents from one that the rules have only lost track of.
#pragma once

#include <vector>

#include "context/symbol_table.h"
#include "dimsat/graph.h"
#include "dimsat/symbolic.h"

namespace dimsat::internal {

class Provenance {
 public:
  // `values` are by ValueId.
  Provenance(const Graph& graph, const std::vector<Symbolic>& values, const SymbolTable& symbols);

  // Each is called once the values that it names are defined.
  void NoteInput(ValueId id);
  void NoteCallArgument(ValueId argument, ValueId operand);
  void NoteRegionArgument(ValueId argument, const Node& owner);
  void NoteResults(const Node& node, ContentsFrom source);
  // The contents of `id` were replaced, by a result of `node`.
  void NoteOverwrite(ValueId id, const Node& node, ContentsFrom source);

  // That of a fresh symbol for a size that `node` takes from what its operands hold.
  Origin OfFreshSize(const Node& node) const;

 private:
  struct FromData {
    bool contents = false;
    bool extents = false;  // Or the rank, or the length of a list.
  };

  FromData Of(ValueId id) const { return id == kAbsent ? FromData() : flags_[id]; }
  FromData OfOperands(const Node& node) const;
  bool HasUnknownElements(ValueId id) const;
  bool MentionsData(const Dim& dim) const;
  // What is known of the value itself overrules where it came from.
  void Settle(ValueId id, FromData suspected);

  const std::vector<Symbolic>& values_;
  const SymbolTable& symbols_;
  std::vector<FromData> flags_;
};

}  // namespace dimsat::internal
