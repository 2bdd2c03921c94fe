#include "rule_table.h"

#include <algorithm>

namespace dimsat {

const RuleTable& RuleTable::Of(Dialect dialect) {
  const auto build = [dialect](std::initializer_list<void (*)(RuleTable&)> parts) {
    RuleTable table;
    table.dialect_ = dialect;
    table.entries_.reserve(512);
    for (const auto add : parts) add(table);
    return table;
  };
  if (dialect == Dialect::kPaddle) {
    static const RuleTable kPaddle = build({paddle::AddRules});
    return kPaddle;
  }
  static const RuleTable kOnnx = build({onnx::AddCoreRules, onnx::AddOtherRules});
  return kOnnx;
}

void RuleTable::Add(std::string_view names, const Entry& entry) {
  while (!names.empty()) {
    const size_t end = std::min(names.find(' '), names.size());
    if (end > 0) entries_.emplace(names.substr(0, end), entry);
    names.remove_prefix(std::min(end + 1, names.size()));
  }
}

const RuleTable::Entry* RuleTable::Find(std::string_view name) const {
  auto found = entries_.find(name);
  if (found == entries_.end() && dialect_ == Dialect::kPaddle && name.ends_with('_')) {
    found = entries_.find(name.substr(0, name.size() - 1));
  }
  return found != entries_.end() ? &found->second : nullptr;
}

std::vector<std::string> RuleTable::Names() const {
  std::vector<std::string> names;
  names.reserve(entries_.size());
  for (const auto& [name, entry] : entries_) names.emplace_back(name);
  std::sort(names.begin(), names.end());
  return names;
}

void LikeInput(Op& op) { op.Return(op.Input(0).Like()); }

void PassThrough(Op& op) { op.Return(op.Input(0)); }

}  // namespace dimsat
