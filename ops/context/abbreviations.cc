#include "context/abbreviations.h"

#include <algorithm>

#include "context/context.h"

namespace dimsat::internal {

Dim Abbreviations::Of(Op& op, const Dim& extent) {
  constexpr size_t kLongFormula = 1024;
  constexpr size_t kMaxRepetition = 8;
  constexpr size_t kMaxKeptNodes = 16384;
  Context& context = op.context();
  if (!MayConcern(extent, context.stance.unconditional) || !context.position.lasting() || !op.ok())
    return extent;
  const auto [entry, is_new] = known_.try_emplace(extent, extent);
  if (!is_new) return entry->second;

  size_t data_symbols = 0;
  bool has_gap = false;
  for (const Dim& symbol : extent.Symbols()) {
    const size_t index = context.symbols.IndexOf(symbol);
    if (index == context.symbols.size() || context.symbols.OverInputs(symbol)) continue;
    ++data_symbols;
    has_gap = has_gap || context.symbols[index].origin != Origin::kData;
  }
  const size_t nodes = extent.NodeCount();
  const bool is_unwieldy =
      data_symbols > kFewDataSymbols ||
      (nodes > kLongFormula && nodes > kMaxRepetition * extent.DistinctNodeCount());
  const bool is_useless = has_gap && context.stance.unconditional;
  if (!is_useless && (!is_unwieldy || (kept_nodes_ += nodes) <= kMaxKeptNodes)) return extent;

  const Origin origin = data_symbols > 0 && !has_gap ? Origin::kData : Origin::kUnknown;
  op.Warn("an extent gets a symbol of its own, since its formula has grown too long");
  context.ledger.NoteGap();
  const Range range = context.solver.Bounds(extent);
  return entry->second =
             context.NewSymbol(op.node(), origin, std::max<int64_t>(range.min.value_or(0), 0),
                               range.max ? Dim(*range.max) : NoDim());
}

}  // namespace dimsat::internal
