#include "context/provenance.h"

#include <algorithm>

namespace dimsat::internal {

Provenance::Provenance(const Graph& graph, const std::vector<Symbolic>& values,
                       const SymbolTable& symbols)
    : values_(values), symbols_(symbols), flags_(graph.values.size()) {
  for (size_t id = 0; id < flags_.size(); ++id) {
    const Constant* constant = graph.values[id].constant;
    flags_[id].contents = constant != nullptr && constant->source == nullptr;  // A parameter.
  }
}

void Provenance::NoteInput(ValueId id) { Settle(id, {true, !values_[id].ranked()}); }

void Provenance::NoteCallArgument(ValueId argument, ValueId operand) {
  if (argument != kAbsent) flags_[argument] = Of(operand);
}

void Provenance::NoteRegionArgument(ValueId argument, const Node& owner) {
  if (argument != kAbsent) Settle(argument, {true, OfOperands(owner).extents});
}

void Provenance::NoteOverwrite(ValueId id, const Node& node, ContentsFrom source) {
  const FromData replaced = OfOperands(node);
  flags_[id] = {flags_[id].contents || replaced.contents || source == ContentsFrom::kChance,
                flags_[id].extents || replaced.extents};
}

Provenance::FromData Provenance::OfOperands(const Node& node) const {
  FromData all;
  const auto add = [&](std::span<const ValueId> ids) {
    for (const ValueId id : ids) {
      all = {all.contents || Of(id).contents, all.extents || Of(id).extents};
    }
  };
  add(node.inputs);
  for (const Region& region : node.regions) add(region.results);
  return all;
}

void Provenance::NoteResults(const Node& node, ContentsFrom source) {
  FromData suspected = OfOperands(node);
  for (const ValueId id : node.outputs) {
    if (id == kAbsent) continue;
    const Symbolic& value = values_[id];
    if (value.elements().empty() || HasUnknownElements(id)) {
      if (suspected.contents && IsInteger(value.dtype()) && source == ContentsFrom::kExtents) {
        suspected.contents = suspected.extents;
      }
      suspected.contents = suspected.contents || source == ContentsFrom::kChance;
    }
    // Nothing in a list or in a tensor of unknown rank shows what its extents came from.
    const bool hidden = !value.ranked() && OfFreshSize(node) == Origin::kData;
    const bool steered = hidden && (!node.regions.empty() || node.inputs.size() > 1) &&
                         std::ranges::any_of(node.inputs, [this](ValueId operand) {
                           return Of(operand).contents && !IsFloat(values_[operand].dtype());
                         });
    Settle(id, {suspected.contents, suspected.extents || steered});
  }
}

bool Provenance::HasUnknownElements(ValueId id) const {
  const std::vector<Element>& elements = values_[id].elements();
  return elements.empty() || !std::ranges::all_of(elements, &Element::known);
}

bool Provenance::MentionsData(const Dim& dim) const {
  if (!dim.ok() || dim.AsConstant()) return false;
  return std::ranges::any_of(dim.Symbols(), [this](const Dim& symbol) {
    const size_t index = symbols_.IndexOf(symbol);
    return index < symbols_.size() && symbols_[index].origin == Origin::kData;
  });
}

void Provenance::Settle(ValueId id, FromData suspected) {
  const Symbolic& value = values_[id];
  const bool any_data = symbols_.has_data();
  if (value.ranked()) {
    suspected.extents = any_data && std::ranges::any_of(value.shape(), [this](const Dim& dim) {
                          return MentionsData(dim);
                        });
  }
  if (!HasUnknownElements(id)) {
    suspected.contents = any_data && std::ranges::any_of(value.elements(), [&](const Element& e) {
                           return e.dim() ? MentionsData(*e.dim()) : suspected.contents;
                         });
  }
  flags_[id] = {suspected.contents || suspected.extents, suspected.extents};
}

Origin Provenance::OfFreshSize(const Node& node) const {
  const FromData all = OfOperands(node);
  if (all.extents) return Origin::kData;
  if (!all.contents) return node.inputs.empty() ? Origin::kData : Origin::kUnknown;
  // What the operands hold matters to a branch or a loop only through conditions and counts, and
  // to a list only through positions.
  const bool only_steered =
      !node.regions.empty() || (node.input(0) != kAbsent && values_[node.input(0)].is_list());
  bool steered_by_data = false;
  bool steered_by_gap = false;
  const auto weigh = [&](std::span<const ValueId> ids) {
    for (const ValueId id : ids) {
      if (id == kAbsent || (only_steered && IsFloat(values_[id].dtype()))) continue;
      steered_by_data = steered_by_data || Of(id).contents;
      steered_by_gap =
          steered_by_gap ||
          (!Of(id).contents && values_[id].ranked() && values_[id].shape().rank() <= 1 &&
           HasUnknownElements(id) && !values_[id].shape()[0].SameAs(0));
    }
  };
  // The first operand of most ops is the data that the others steer.
  weigh(node.inputs.subspan(node.regions.empty() && !node.inputs.empty() ? 1 : 0));
  for (const Region& region : node.regions) weigh(region.results);
  return steered_by_data || !(only_steered || steered_by_gap) ? Origin::kData : Origin::kUnknown;
}

}  // namespace dimsat::internal
