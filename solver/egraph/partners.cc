#include "egraph/partners.h"

#include <algorithm>

#include "terms/kind_info.h"

namespace dimsat::internal {

Partners::Partners(const EGraph& graph, const Premises& premises, const Term& term)
    : Partners(term) {
  constexpr size_t kFewOperands = 4;
  constexpr size_t kPremisesPerOperand = 16;
  if (operands_.size() <= kFewOperands || term.kind <= Kind::kProduct ||
      InfoOf(term.kind).arity != kAnyArity) {
    return;
  }
  Premises::Selection near =
      premises.Near(term.id, Premises::Sort::kDirect, kPremisesPerOperand * operands_.size());
  if (near.cut_short) return;
  near.premises.insert(near.premises.begin(), operands_.begin(), operands_.end());
  group_of_ = premises.Components(near.premises);
  groups_.resize(operands_.size());
  for (size_t i = 0; i < operands_.size(); ++i) groups_[group_of_[i]].push_back(operands_[i]);

  // If bounds alone put an operand above or below another, they do so with one of these two.
  std::vector<ValueSet> values;
  for (const Id operand : operands_) values.push_back(graph.ValuesOf(operand));
  const auto least =
      static_cast<size_t>(std::ranges::min_element(values, {}, &ValueSet::high) - values.begin());
  const auto greatest =
      static_cast<size_t>(std::ranges::max_element(values, {}, &ValueSet::low) - values.begin());
  const auto join = [&](size_t a, size_t b) {
    if (group_of_[a] == group_of_[b]) return;
    groups_[group_of_[a]].push_back(operands_[b]);
    groups_[group_of_[b]].push_back(operands_[a]);
  };
  for (size_t i = 0; i < operands_.size(); ++i) {
    if (values[least].high <= values[i].low) join(i, least);
    if (values[i].high <= values[greatest].low) join(i, greatest);
  }
}

}  // namespace dimsat::internal
