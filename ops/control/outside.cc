#include "control/outside.h"

#include <utility>
#include <vector>

#include "context/context.h"

namespace dimsat {

Symbolic Generalize(Op& op, const Symbolic& value, size_t symbol_count) {
  const auto keep = [&](const Dim& x) {
    return op.context().symbols.Within(x, symbol_count) ? x : NoDim();
  };
  const auto general = [&](const Symbolic& item) { return Generalize(op, item, symbol_count); };
  if (value.is_list()) return MapItems(value, keep(value.length()), general);
  if (!value.ranked()) return value;
  Shape shape;
  for (const Dim& dim : value.shape()) shape.Append(keep(dim));
  std::vector<Element> elements;
  for (const Element& e : value.elements()) elements.emplace_back(keep(e.AsDim()));
  return Symbolic::Tensor(value.dtype(), std::move(shape), std::move(elements));
}

bool IsTotal(Op& op, const Dim& dim) { return op.Simplify(dim * 0).AsConstant() == 0; }

void Restate(Op& op, Requirement check, const Predicate& guard) {
  check.claim = Implies(guard, check.claim);
  if (op.ok() && op.context().ledger.running()) op.context().ledger.Admit(std::move(check));
}

void RuleOut(Op& op, const Requirement& failure, const std::optional<Predicate>& guard) {
  op.context().NoteDoubt(op.node(), internal::Dispute::Over::kOperands);
  if (guard) {
    Requirement never = failure;
    never.claim = false;
    Restate(op, std::move(never), *guard);
  } else {
    op.Warn("a region fails whenever it runs: " + internal::DescribeFailure(failure));
  }
}

}  // namespace dimsat
