#include "context/context.h"

#include <algorithm>
#include <utility>

namespace dimsat::internal {

Dim Context::NewSymbol(const Node& node, Origin origin, const Dim& min, const Dim& max) {
  SymbolInfo info = {
      .origin = origin, .node = position.NameOf(node), .per_iteration = position.in_loop()};
  if (min.ok()) info.min = simplifier.Simplify(min);
  if (max.ok()) info.max = simplifier.Simplify(max);
  if (info.min && info.max && info.min->SameAs(*info.max)) return *info.min;

  if (origin == Origin::kUnknown) ledger.NoteGap();
  const bool natural = info.min && solver.Proves(*info.min >= 0);
  info.symbol = solver.FreshSymbol("u", natural ? Domain::kNonNegative : Domain::kSigned);
  info.name = info.symbol.ToString();
  if (info.min) ledger.AssumeBound(info.symbol >= *info.min);
  if (info.max) ledger.AssumeBound(info.symbol <= *info.max);
  symbols.Add(std::move(info));
  return symbols[symbols.size() - 1].symbol;
}

void Context::NoteDoubt(const Node& node, Dispute::Over over, const Dim& theirs, const Dim& ours) {
  if (!stance.unconditional || !theirs.ok() || theirs.SameAs(ours)) return;
  // Nothing is declared inside a function, so it is the call that matters.
  const Node& visible = position.calls.calls().empty() ? node : *position.calls.calls()[0].node;
  const auto result =
      std::ranges::find_if(visible.outputs, [](ValueId id) { return id != kAbsent; });
  if (result != visible.outputs.end())
    ledger.findings().doubts.push_back({{*result, over}, simplifier.Simplify(theirs), ours});
}

}  // namespace dimsat::internal
