#include "context/value_table.h"

#include <utility>

namespace dimsat::internal {

const Symbolic& ValueTable::ReadOverwritten(ValueId id) const {
  const auto alias = aliases_.find(id);
  const auto found = overwrites_.find(alias != aliases_.end() ? alias->second : id);
  return found != overwrites_.end() ? found->second : values_[id];
}

void ValueTable::Define(ValueId id, Symbolic value) {
  if (id == kAbsent) return;
  if (value.shape().rank() > kMaxRank) value = Symbolic::Unranked(value.dtype());
  values_[id] = std::move(value);
  depths_[id] = static_cast<uint8_t>(position_.depth);
  if (!overwrites_.empty()) overwrites_.erase(id);
  if (!aliases_.empty()) aliases_.erase(id);
}

void ValueTable::Refine(ValueId id, Symbolic value) {
  if (depths_[id] == position_.depth && !IsOverwritten(id)) values_[id] = std::move(value);
}

void ValueTable::Overwrite(ValueId id, ValueId alias, Symbolic value) {
  if (const auto found = aliases_.find(id); found != aliases_.end()) id = found->second;
  if (alias != kAbsent) aliases_[alias] = id;
  overwrites_[id] = std::move(value);
  overwrite_log_.push_back(id);
}

void ValueTable::Forget(const Region& region) {
  for (const ValueId id : region.arguments) Define(id, {});
  for (const ValueId id : region.constants) Define(id, {});
  for (const Node& node : region.nodes) {
    for (const ValueId id : node.outputs) Define(id, {});
    for (const Region& inner : node.regions) Forget(inner);
  }
}

const Shape* ValueTable::BeforeSqueeze(ValueId id) const {
  const auto found = squeezed_.find(id);
  return found != squeezed_.end() && found->second ? &*found->second : nullptr;
}

}  // namespace dimsat::internal
