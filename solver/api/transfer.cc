// Copying a solver, and moving an expression from one to another.
#include <algorithm>

#include "api/core.h"
#include "terms/kind_info.h"
#include "terms/normal_form.h"

namespace dimsat {
namespace internal {
namespace {

// Makes terms of one solver again in another. Symbols and functions go by name.
class Transfer {
 public:
  Transfer(const Core& from, Core& to) : from_(from.terms), to_(to) {}

  // Older terms come first, so that sums and products keep their order.
  void Add(std::span<const Id> roots) {
    for (const Id id : from_.PartsOf(roots)) {
      if (!made_.contains(id)) made_.emplace(id, Remade(from_[id]));
    }
  }

  Partial operator()(Partial value) const {
    return {made_.at(value.term), made_.at(value.defined)};
  }

 private:
  Id Remade(const Term& term) {
    if (term.kind == Kind::kSymbol) {
      const Symbol& symbol = from_.symbol(term.id);
      const std::optional<Id> found = SymbolNamed(to_, symbol.name, symbol.domain, symbol.origin);
      if (!found) throw LimitExceeded{Fault::kBadSymbol};
      return *found;
    }
    Ids operands;
    for (const Id operand : term.operands()) operands.push_back(made_.at(operand));
    if (term.kind == Kind::kCall) {
      operands[0] = to_.terms.Number(IndexOf(static_cast<size_t>(from_[term.operand(0)].constant)));
    }
    if (term.kind != Kind::kSum) return Make(to_.terms, term.kind, operands);
    return MakeSum(to_.terms, term.constant, operands, {term.coefficients, term.operand_count});
  }

  Int IndexOf(size_t index) {
    const std::shared_ptr<const UserFunction>& function = from_.functions()[index];
    if (!to_.terms.FindFunction(function->name) && !to_.terms.FindSymbol(function->name)) {
      to_.terms.AddFunction(function);
    }
    const std::optional<Int> found = to_.terms.FindFunction(function->name);
    if (!found) throw LimitExceeded{Fault::kBadFunction};
    const UserFunction& own = to_.terms.function(*found);
    if (own.arity != function->arity || own.values() != function->values() ||
        own.is_open() != function->is_open()) {
      throw LimitExceeded{Fault::kBadFunction};
    }
    return *found;
  }

  const TermStore& from_;
  Core& to_;
  TermMap made_;
};

template <typename T>
T Imported(Core& core, const T& value) {
  const Core* source = Access::CoreOf(value);
  if (source == nullptr || source == &core) return value;
  const Partial partial = Access::Unpack(value);
  return WithStackRoom([&] {
    try {
      Transfer transfer(*source, core);
      transfer.Add(std::array{partial.term, partial.defined});
      return Access::Wrap<T>(core, transfer(partial));
    } catch (const LimitExceeded& limit) {
      return Access::Failed<T>(limit.fault);
    }
  });
}

void CopyInto(const Core& from, Core& to) {
  for (const auto& function : from.terms.functions()) to.terms.AddFunction(function);
  to.rules = from.rules;
  to.fresh_counts = from.fresh_counts;
  to.ended_signed = from.ended_signed;
  Transfer transfer(from, to);
  Fault fault = Fault::kNone;
  try {
    transfer.Add(StatedTerms(from));
  } catch (const LimitExceeded& limit) {
    fault = limit.fault;
  }
  for (const Partial& fact : from.prover.assumptions()) {
    to.prover.Assume(IsUnusable(fact)        ? fact
                     : fault != Fault::kNone ? UnusableFact(fault)
                                             : transfer(fact));
  }
}

}  // namespace

std::vector<Id> StatedTerms(const Core& core) {
  std::vector<Id> roots;
  for (const Symbol& symbol : core.terms.symbols()) {
    if (symbol.origin != Origin::kAuxiliary) roots.push_back(symbol.id);
  }
  for (const Partial& fact : core.prover.assumptions()) {
    if (!IsUnusable(fact)) roots.insert(roots.end(), {fact.term, fact.defined});
  }
  return roots;
}

}  // namespace internal

Solver Solver::Copy() const {
  Solver copy(budgets());
  internal::WithStackRoom([&] { internal::CopyInto(*root_->core, *copy.root_->core); });
  return copy;
}

std::optional<Solver> Solver::Of(const internal::Handle& expression) {
  internal::Core* core = internal::Access::CoreOf(expression);
  if (core == nullptr) return std::nullopt;
  return Solver(*core->open_eras[0]);
}

Dim Solver::Import(const Dim& dim) { return internal::Imported(*root_->core, dim); }

Predicate Solver::Import(const Predicate& predicate) {
  return internal::Imported(*root_->core, predicate);
}

}  // namespace dimsat
