#include <algorithm>
#include <optional>
#include <utility>

#include "absl/strings/str_format.h"
#include "context/trial.h"
#include "control/outside.h"
#include "dimsat/control_flow.h"
#include "shapes/join.h"

namespace dimsat {
namespace {

using internal::Trial;

struct Branch {
  std::vector<Symbolic> results;
  Trial::Outcome found;
};

std::optional<bool> Taken(Op& op, const std::optional<Predicate>& truth) {
  const std::map<const Node*, bool>& forced = op.context().stance.branches;
  if (const auto branch = forced.find(&op.node()); branch != forced.end()) {
    if (!truth) op.context().ledger.NoteGap();
    if (truth)
      op.Require(branch->second ? *truth : !*truth, "later nodes get the rank that they need");
    return branch->second;
  }
  if (!truth) return std::nullopt;
  const Predicate& condition = *truth;
  if (const std::optional<bool> decided = op.Decide(condition)) return decided;
  internal::Simplifier& simplifier = op.context().simplifier;
  if (simplifier.Settles(condition)) return true;
  return simplifier.Settles(!condition) ? std::optional(false) : std::nullopt;
}

Branch TryBranch(Op& op, int index, const Predicate& guard) {
  Trial trial(op.context(), Trial::Of::kBranch, guard);
  std::vector<Symbolic> results = RunRegion(op, index, {}, op.node().outputs.size());
  trial.KeepNotes();
  return {std::move(results), trial.Found()};
}

// A bound on `dim` over the first `count` symbols, from the bounds of the later ones.
Dim OuterBound(Op& op, Dim dim, size_t count, bool upper) {
  const internal::SymbolTable& symbols = op.context().symbols;
  while (dim.ok() && !symbols.Within(dim, count)) {
    const size_t latest = symbols.IndexOf(dim.Symbols().back());
    if (latest < count || latest == symbols.size()) return NoDim();
    const SymbolInfo& info = symbols[latest];
    const std::optional<bool> rises =
        op.Decide(Substitute(dim, {{info.symbol, info.symbol + 1}}) >= dim);
    const std::optional<Dim>& end = rises == upper ? info.max : info.min;
    if (!rises || !end) return NoDim();
    dim = Substitute(dim, {{info.symbol, *end}});
  }
  return IsTotal(op, dim) ? dim : NoDim();
}

class BranchJoin {
 public:
  BranchJoin(Op& op, std::optional<Predicate> condition, size_t outer_symbols)
      : op_(op), condition_(std::move(condition)), outer_symbols_(outer_symbols) {}

  Symbolic operator()(const Symbolic& a, const Symbolic& b) {
    const auto extents = [&](const Dim& x, const Dim& y) { return Extent(x, y); };
    const auto elements = [&](const Element& x, const Element& y, DType dtype) {
      return dtype == DType::kBool ? Truth(x, y) : Integer(x, y);
    };
    return Join(op_, a, b, {extents, elements});
  }

 private:
  // NoDim() if it takes a new symbol.
  Dim Either(const Dim& a, const Dim& b) {
    if (a.SameAs(b)) return a;
    if (!condition_) return IsTotal(op_, a) && op_.Proves(a == b) ? a : NoDim();
    if (IsTotal(op_, b) && op_.Proves(Implies(*condition_, a == b))) return b;
    if (IsTotal(op_, a) && op_.Proves(*condition_ || a == b)) return a;
    const Dim selected = Select(*condition_, a, b);
    // Branches mostly change a size that came before them, and a chain of them would double it.
    constexpr size_t kShort = 32;
    if (a.NodeCount() > kShort && IsTotal(op_, a) && IsTotal(op_, b)) {
      const Dim changed = b + Select(*condition_, a - b, 0);
      if (changed.ok() && changed.NodeCount() < selected.NodeCount()) return op_.Simplify(changed);
    }
    return op_.Simplify(selected);
  }

  Dim Extent(const Dim& a, const Dim& b) {
    Dim either = Either(a, b);
    if (either.ok() || !a.ok() || !b.ok()) return either;
    // Extents that agree within each branch still do afterwards.
    const auto [entry, is_new] = fresh_[a].try_emplace(b);
    if (is_new) {
      const auto bound = [&](const Dim& x, bool upper) {
        return OuterBound(op_, x, outer_symbols_, upper);
      };
      entry->second = op_.Fresh(Max(Min(bound(a, false), bound(b, false)), 0),
                                Max(bound(a, true), bound(b, true)));
    }
    return entry->second;
  }

  Element Integer(const Element& a, const Element& b) { return Either(a.AsDim(), b.AsDim()); }

  // In a loop, what is known of `a and b` can still bound the trip count.
  Element Truth(const Element& a, const Element& b) {
    if (!op_.context().position.in_loop()) return Integer(a, b);
    const auto or_fresh = [&](const std::optional<Predicate>& known) {
      return known ? *known : op_.Fresh(0, 1) != 0;
    };
    const Predicate taken = or_fresh(condition_);
    const Predicate if_true = or_fresh(a.truth());
    const Predicate if_false = or_fresh(b.truth());
    return if_true.SameAs(if_false) ? if_true : (taken && if_true) || (!taken && if_false);
  }

  Op& op_;
  const std::optional<Predicate> condition_;
  const size_t outer_symbols_;
  internal::FormMap<Dim, internal::FormMap<Dim, Dim>> fresh_;
};

void RestateBranch(Op& op, const Branch& branch, const Predicate& guard) {
  for (const Predicate& bound : branch.found.bounds)
    op.context().ledger.AssumeBound(Implies(guard, bound));
  for (const Requirement& check : branch.found.checks) Restate(op, check, guard);
}

Predicate OuterNeeds(Op& op, const Branch& branch, size_t outer_symbols) {
  Predicate all = true;
  for (const Requirement& check : branch.found.checks) {
    if (op.context().symbols.Within(check.claim, outer_symbols)) all = all && check.claim;
  }
  return all;
}

// ONNX's inference looks into a branch that is never taken, and refuses a model if it sees it fail.
void DoubtDeadBranch(Op& op, size_t index) {
  internal::Context& context = op.context();
  const std::span<const Region> regions = op.node().regions;
  if (!context.stance.unconditional || !context.ledger.running() || index >= regions.size()) return;
  const Trial trial(context, Trial::Of::kBranch, true);
  context.regions.Enter(op.node(), regions[index], {});
  if (!context.ledger.running()) context.NoteDoubt(op.node(), internal::Dispute::Over::kOperands);
  absl::Status& status = context.ledger.findings().status;
  if (absl::IsInvalidArgument(status)) status = absl::OkStatus();
  context.values.Forget(regions[index]);
}

}  // namespace

std::vector<Symbolic> RunRegion(Op& op, int index, const std::vector<Symbolic>& arguments,
                                size_t result_count) {
  const std::span<const Region> regions = op.node().regions;
  if (op.Check(index < std::ssize(regions), absl::StrFormat("it has %d regions", index + 1))) {
    const Region& region = regions[static_cast<size_t>(index)];
    if (op.Check(
            region.arguments.size() == arguments.size() && region.results.size() == result_count,
            absl::StrFormat("region %d has %d arguments and %d results", index, arguments.size(),
                            result_count))) {
      return op.context().regions.Enter(op.node(), region, arguments);
    }
  }
  return std::vector<Symbolic>(result_count);
}

void InferIf(Op& op, const Element& condition) {
  const std::optional<Predicate> truth = condition.truth();
  if (const std::optional<bool> taken = Taken(op, truth)) {
    op.SetAll(RunRegion(op, *taken ? 0 : 1, {}, op.node().outputs.size()));
    return DoubtDeadBranch(op, *taken ? 1 : 0);
  }
  internal::Context& context = op.context();
  const size_t outer_symbols = context.symbols.size();
  const std::optional<Predicate> falsehood = truth ? std::optional(!*truth) : std::nullopt;
  Branch yes = TryBranch(op, 0, truth.value_or(true));
  Branch no = TryBranch(op, 1, falsehood.value_or(true));

  if (yes.found.failure || no.found.failure) {
    Branch& live = yes.found.failure ? no : yes;
    if (yes.found.failure) RuleOut(op, *yes.found.failure, truth);
    if (no.found.failure) RuleOut(op, *no.found.failure, yes.found.failure ? true : falsehood);
    RestateBranch(op, live, true);
    for (auto& [id, value] : live.found.overwrites)
      context.values.Overwrite(id, kAbsent, std::move(value));
    return op.SetAll(std::move(live.results));
  }
  if (!truth) context.ledger.NoteGap();
  if (truth) {
    RestateBranch(op, yes, *truth);
    RestateBranch(op, no, !*truth);
  } else {
    op.Require(OuterNeeds(op, yes, outer_symbols) || OuterNeeds(op, no, outer_symbols),
               "one of the branches can run");
  }

  BranchJoin join(op, truth, outer_symbols);
  for (size_t i = 0; i < yes.results.size(); ++i) {
    op.Set(static_cast<int>(i), join(yes.results[i], no.results[i]));
  }
  const auto ranks_agree = [](const Symbolic& a, const Symbolic& b) {
    return !a.ranked() || !b.ranked() || a.shape().rank() == b.shape().rank();
  };
  if (context.position.depth == 0 && !std::ranges::equal(yes.results, no.results, ranks_agree)) {
    context.ledger.findings().forks.push_back(&op.node());
  }
  for (const auto& [id, value] : no.found.overwrites) {
    yes.found.overwrites.try_emplace(id, context.values.Read(id));
  }
  for (const auto& [id, value] : yes.found.overwrites) {
    const Symbolic& other =
        no.found.overwrites.try_emplace(id, context.values.Read(id)).first->second;
    context.values.Overwrite(id, kAbsent, join(value, other));
  }
}

}  // namespace dimsat
