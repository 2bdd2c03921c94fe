#include "dimsat/infer.h"

#include <algorithm>
#include <set>
#include <utility>

#include "absl/strings/str_format.h"
#include "dimsat/stack_room.h"
#include "dimsat/status_macros.h"
#include "infer/accepted_sizes.h"
#include "infer/declarations.h"
#include "infer/inputs.h"
#include "infer/projection.h"
#include "infer/shared_names.h"
#include "infer/walk.h"

namespace dimsat {
namespace {

using internal::Context;
using internal::Findings;
using internal::FormMap;
using internal::Walker;

constexpr size_t kMaxWarnings = 100;

// How many of the first `count` checks it takes, with all of `needed`, to refute `claim`.
size_t ChecksToRefute(Solver& solver, const Findings& findings, const Predicate& claim,
                      const std::vector<size_t>& needed, size_t count, SmtAllowance& smt) {
  const Solver::Scope scope(solver);
  for (const Predicate& bound : findings.bounds) solver.Assume(bound);
  for (const size_t i : needed) solver.Assume(findings.checks[i].claim);
  for (size_t i = 0; i < count; ++i) {
    if (solver.ProvesWithSmt(!claim, smt)) return i;
    solver.Assume(findings.checks[i].claim);
  }
  return count;
}

Conflict ExplainFailure(Solver& solver, const Findings& findings, const Requirement& failure) {
  constexpr size_t kMaxNamed = 8;
  Conflict conflict = {{failure.node}, internal::DescribeFailure(failure), failure.what};
  // The last check that it takes is needed. So is the last that it takes besides, and so on.
  std::vector<size_t> needed;
  SmtAllowance smt;
  size_t count = findings.checks.size();
  while (needed.size() < kMaxNamed &&
         (count = ChecksToRefute(solver, findings, failure.claim, needed, count, smt)) > 0) {
    needed.push_back(--count);
    const Requirement& check = findings.checks[count];
    conflict.nodes.push_back(check.node);
    absl::StrAppendFormat(&conflict.message, "; node %s (%s) needs %s", check.node, check.op,
                          check.claim.ToString());
  }
  return conflict;
}

// Puts `change` of each extent in its place, in the items of a list too.
void MapExtents(Symbolic& value, absl::FunctionRef<Dim(const Dim&)> change) {
  const auto stays = [&](const Dim& dim) { return dim.AsConstant() || change(dim).SameAs(dim); };
  if (value.is_list()) {
    value = MapItems(value, change(value.length()), [&](Symbolic item) {
      MapExtents(item, change);
      return item;
    });
  } else if (!std::ranges::all_of(value.shape(), stays)) {
    Shape changed;
    for (const Dim& dim : value.shape()) changed.Append(change(dim));
    value = value.Reshaped(std::move(changed));
  }
}

// The symbols that the result mentions. The rest belong to rounds of inference that were discarded,
// or have been replaced.
std::vector<SymbolInfo> MentionedSymbols(const internal::SymbolTable& symbols,
                                         const Inference& inference) {
  std::vector<bool> mentioned(symbols.size() + 1);
  const auto note_symbols = [&](const internal::Handle& x) {
    for (const Dim& symbol : x.Symbols()) mentioned[symbols.IndexOf(symbol)] = true;
  };
  FormMap<Dim, bool> seen;
  const auto note = [&](const Dim& dim) {
    if (dim.ok() && !dim.AsConstant() && seen.try_emplace(dim).second) note_symbols(dim);
  };
  if (symbols.size() > symbols.input_count()) {
    for (const Symbolic& value : inference.values) {
      ForEachPart(value, [&](const Symbolic& part) {
        for (const Dim& dim : part.shape()) note(dim);
        for (const Element& element : part.elements()) note(element.AsDim());
        note(part.length());
        if (const auto extremes = part.range() != nullptr ? part.extremes() : std::nullopt) {
          for (const Dim& end : {extremes->least, extremes->greatest}) note(end);
        }
      });
    }
    for (const Requirement& check : inference.checks) note_symbols(check.claim);
    for (const Requirement& need : inference.requirements) note_symbols(need.claim);
    for (const Predicate& fact : inference.assumes) note_symbols(fact);
  }
  std::vector<SymbolInfo> kept;
  for (size_t i = symbols.size(); i-- > 0;) {
    if (i >= symbols.input_count() && !mentioned[i]) continue;
    for (const auto& bound : {symbols[i].min, symbols[i].max}) note(bound.value_or(0));
    for (const Dim& integer : symbols[i].value ? symbols[i].value->integers() : std::vector<Dim>())
      note(integer);
    kept.push_back(symbols[i]);
  }
  std::reverse(kept.begin(), kept.end());
  return kept;
}

std::vector<std::string> DistinctWarnings(const Walker& walker,
                                          const std::vector<std::string>& all) {
  std::vector<std::string> distinct;
  for (const std::string& op : walker.unsupported()) {
    distinct.push_back(
        absl::StrFormat("there is no rule for %s, so its results %s", op,
                        walker.dialect().declarations == DialectRules::Declarations::kComputed
                            ? "have their declared shapes"
                            : "have unknown sizes"));
  }
  std::set<std::string_view> seen;
  for (const std::string& warning : all) {
    if (seen.insert(warning).second && seen.size() <= kMaxWarnings) distinct.push_back(warning);
  }
  if (seen.size() > kMaxWarnings) {
    distinct.push_back(absl::StrFormat("%d more warnings", seen.size() - kMaxWarnings));
  }
  return distinct;
}

// What the rules have assumed, with nothing redundant.
std::vector<Predicate> DistinctAssumptions(Solver& solver, const std::vector<Predicate>& all) {
  FormMap<Predicate, bool> seen;
  std::vector<Requirement> facts;
  for (const Predicate& fact : all) {
    if (seen.try_emplace(fact).second) facts.push_back({fact});
  }
  internal::DropImplied(solver, facts);
  std::vector<Predicate> distinct;
  distinct.reserve(facts.size());
  for (const Requirement& fact : facts) distinct.push_back(fact.claim);
  return distinct;
}

// Runs the rules. What they assume ends here, so that the requirements can be reduced afterwards.
absl::Status RunRules(Walker& walker) {
  Context& context = walker.context();
  const Solver::Scope scope(context.solver);
  walker.Run(context.graph.main);
  Findings& findings = context.ledger.findings();
  if (context.ledger.running() && !findings.checks.empty() && context.solver.Proves(false)) {
    findings.failure = findings.checks.back();
    findings.checks.pop_back();
  }
  if (context.ledger.running() && context.ledger.has_checks_on_data()) {
    for (Requirement& need : ProjectOntoInputs(context.solver, context.symbols, findings.checks)) {
      findings.implied.push_back(std::move(need));
    }
  }
  return findings.status;
}

// Other engines may refuse what only the specification rules out.
void WarnOfWaivedNeeds(Context& context, Inference& inference) {
  constexpr size_t kMaxShown = 3;
  std::vector<Requirement> on_inputs;
  std::vector<Requirement> others;
  for (Requirement& need : context.ledger.findings().waived) {
    if (!need.claim.ok() || context.solver.Proves(need.claim)) continue;
    const bool reducible =
        context.symbols.OverInputs(need.claim) && !context.solver.Proves(!need.claim);
    const auto same_node = [&need](const Requirement& other) { return other.node == need.node; };
    if (!reducible && std::ranges::any_of(others, same_node)) continue;
    (reducible ? on_inputs : others).push_back(std::move(need));
  }
  std::vector<Requirement> shown = internal::ReduceChecks(context.solver, on_inputs);
  shown.insert(shown.end(), others.begin(), others.end());
  for (const Requirement& need : std::span(shown).first(std::min(shown.size(), kMaxShown))) {
    const bool telling = !need.claim.IsFalse() && context.symbols.OverInputs(need.claim);
    const std::string claim = telling ? " (" + need.claim.ToString() + ")" : "";
    inference.warnings.push_back(absl::StrFormat(
        "%s (%s): the specification needs that %s%s; onnxruntime does not, but other engines may",
        need.node, need.op, need.what, claim));
  }
}

std::vector<internal::Dispute> DisputesOf(Context& context) {
  std::vector<internal::Dispute> disputes;
  for (const auto& [dispute, theirs, ours] : context.ledger.findings().doubts) {
    const Dim number = context.simplifier.Simplify(theirs);
    if (number.AsConstant() && !context.solver.Proves(number == ours)) disputes.push_back(dispute);
  }
  return disputes;
}

void Report(Walker& walker, Inference& inference) {
  Context& context = walker.context();
  Solver& solver = context.solver;
  Findings& findings = context.ledger.findings();
  if (findings.failure) inference.conflict = ExplainFailure(solver, findings, *findings.failure);
  inference.unsupported.assign(walker.unsupported().begin(), walker.unsupported().end());
  inference.warnings = DistinctWarnings(walker, findings.warnings);

  // They come first, since of claims that imply each other the later one stays.
  std::vector<Requirement> on_inputs = std::move(findings.implied);
  std::vector<Predicate> on_data = std::move(findings.bounds);
  for (const Requirement& check : findings.checks) {
    for (const Predicate& part : check.claim.Conjuncts()) {
      if (context.symbols.OverInputs(part)) {
        on_inputs.push_back({part, check.node, check.op, check.what});
      } else {
        on_data.push_back(part);
      }
    }
  }
  inference.checks = std::move(findings.checks);
  inference.requirements = internal::ReduceChecks(solver, on_inputs, &context.simplifier.smt());
  for (const Requirement& need : findings.granted) {
    const auto is_it = [&need](const Predicate& fact) { return fact.SameAs(need.claim); };
    if (std::ranges::any_of(inference.assumes, is_it) &&
        std::ranges::none_of(inference.assumed_requirements, is_it, &Requirement::claim)) {
      inference.assumed_requirements.push_back(need);
    }
  }
  const std::vector<Predicate> rested_on = DistinctAssumptions(solver, findings.assumes);
  const size_t first_unassumed = inference.assumes.size();
  const std::vector<Replacement> labels = internal::AdoptLabelFormulas(context, inference);
  inference.assumes.insert(inference.assumes.end(), rested_on.begin(), rested_on.end());
  for (const Requirement& requirement : inference.requirements)
    context.simplifier.Assume(requirement.claim);
  // Unlike the reduced requirements, these are not news to the Simplifier.
  for (const Predicate& fact : on_data) solver.Assume(fact);

  // The inputs keep the names that the model gives them.
  std::vector<Symbolic> inputs;
  const std::span<const ValueId> ids = context.graph.main.arguments;
  inference.values = walker.TakeValues();
  for (const ValueId id : ids) inputs.push_back(inference.values[static_cast<size_t>(id)]);
  const auto simplify_again = [&](const Dim& dim) {
    const Dim replaced = labels.empty() ? dim : Substitute(dim, labels);
    return context.simplifier.Simplify(replaced.ok() ? replaced : dim);
  };
  if (!walker.recipe().as_computed) {
    for (Symbolic& value : inference.values) MapExtents(value, simplify_again);
  }
  for (size_t i = 0; i < ids.size(); ++i) inference.values[static_cast<size_t>(ids[i])] = inputs[i];

  for (const Predicate& fact : std::span(inference.assumes).subspan(first_unassumed)) {
    solver.Assume(fact);
  }
  if (!context.stance.unconditional) {
    if (!inference.conflict) WarnOfWaivedNeeds(context, inference);
    // A framework that computes its declarations gets many wrong, which is no fault of the model.
    if (walker.dialect().declarations == DialectRules::Declarations::kHints) {
      internal::WarnOfStaleDeclarations(context, inference);
    }
  }
  inference.has_gaps = findings.has_gaps;
  inference.symbols = MentionedSymbols(context.symbols, inference);
}

struct Attempt {
  Inference inference;
  std::vector<internal::Dispute> disputes;
  std::vector<const Node*> forks;
};

absl::StatusOr<Attempt> InferOnce(const Graph& graph,
                                  const std::shared_ptr<const internal::Recipe>& recipe,
                                  const std::map<const Node*, bool>& branches) {
  Attempt attempt;
  Inference& inference = attempt.inference;
  inference.runtime = recipe->options.runtime;
  inference.recipe = recipe;
  if (!recipe->options.use_smt) inference.solver.set_budgets({.smt_rlimit = 0});
  const std::function<bool()>& interrupt = recipe->options.interrupt;
  inference.solver.set_interrupt(interrupt);
  Walker walker(graph, *recipe, inference.solver, branches);
  DIMSAT_ASSIGN_OR_RETURN(inference.assumes, DeclareInputs(walker));
  DIMSAT_RETURN_IF_ERROR(RunRules(walker));
  Report(walker, inference);
  attempt.disputes = DisputesOf(walker.context());
  attempt.forks = std::move(walker.context().ledger.findings().forks);
  if (interrupt && interrupt()) return absl::CancelledError("inference was interrupted");
  return attempt;
}

// Where branches give different ranks, each is tried. If the rest of the model cannot run after
// one, the other is required.
absl::StatusOr<Attempt> InferThroughForks(const Graph& graph, internal::Recipe given) {
  constexpr size_t kMaxForksTried = 12;
  const auto recipe = std::make_shared<const internal::Recipe>(std::move(given));
  std::map<const Node*, bool> branches;
  DIMSAT_ASSIGN_OR_RETURN(Attempt best, InferOnce(graph, recipe, branches));
  std::set<const Node*> tried;
  while (!best.inference.conflict && tried.size() < kMaxForksTried) {
    const auto next =
        std::ranges::find_if(best.forks, [&](const Node* n) { return !tried.contains(n); });
    if (next == best.forks.end()) break;
    const Node* fork = *tried.insert(*next).first;
    std::vector<std::pair<bool, Attempt>> live;
    for (const bool first : {true, false}) {
      branches[fork] = first;
      absl::StatusOr<Attempt> attempt = InferOnce(graph, recipe, branches);
      if (!attempt.ok() && !absl::IsInvalidArgument(attempt.status())) return attempt.status();
      if (attempt.ok() && !attempt->inference.conflict)
        live.emplace_back(first, *std::move(attempt));
    }
    branches.erase(fork);
    if (live.size() != 1) continue;
    branches[fork] = live[0].first;
    best = std::move(live[0].second);
  }
  return best;
}

}  // namespace

absl::StatusOr<Inference> internal::InferBy(const Graph& graph, Recipe recipe,
                                            std::vector<Dispute>* disputes) {
  return WithStackRoom([&]() -> absl::StatusOr<Inference> {
    DIMSAT_ASSIGN_OR_RETURN(Attempt attempt, InferThroughForks(graph, std::move(recipe)));
    if (disputes != nullptr) *disputes = std::move(attempt.disputes);
    return std::move(attempt.inference);
  });
}

std::vector<ComputedSymbol> ComputedSymbols(const Inference& inference) {
  std::vector<ComputedSymbol> computed;
  for (const SymbolInfo& info : inference.symbols) {
    if (info.value) computed.push_back({info.symbol, *info.value});
  }
  return computed;
}

Binding WithComputed(const Inference& inference, Binding sizes) {
  for (const SymbolInfo& info : inference.symbols) {
    if (!info.value) continue;
    std::vector<int64_t> integers;
    for (const Dim& integer : info.value->integers()) {
      const absl::StatusOr<int64_t> size = Solver::Evaluate(integer, sizes);
      if (size.ok()) integers.push_back(*size);
    }
    if (const auto size = Computation::Evaluate(info.value->code(), integers))
      sizes[info.name] = *size;
  }
  return sizes;
}

absl::StatusOr<Inference> Infer(const Graph& graph, const InferOptions& options) {
  internal::Recipe recipe = {options, options.rules != nullptr ? *options.rules : OpRules()};
  recipe.options.rules = nullptr;
  DIMSAT_ASSIGN_OR_RETURN(Inference inference, internal::InferBy(graph, std::move(recipe)));
  if (inference.conflict)
    inference.conflict->message += internal::BlameSharedNames(graph, inference);
  return inference;
}

}  // namespace dimsat
