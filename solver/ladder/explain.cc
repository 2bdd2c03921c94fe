#include "ladder/explain.h"

#include <algorithm>

#include "absl/functional/function_ref.h"
#include "absl/strings/str_cat.h"
#include "ladder/minimize.h"
#include "terms/tape.h"
#include "text/printer.h"
#include "text/syntax.h"

namespace dimsat::internal {
namespace {

std::string Statement(TermStore& terms, const Equality& equality) {
  const std::string from = Print(terms, equality.from);
  if (equality.to == kTrue) return from;
  if (equality.to == kFalse) return absl::StrCat("not (", from, ")");
  return absl::StrCat(
      from, terms[equality.to].is_predicate() ? " exactly if " : " == ", Print(terms, equality.to));
}

std::vector<Explanation::Step> StepsOf(Workspace& workspace, std::span<const Partial> assumptions,
                                       Partial claim) {
  TermStore& terms = workspace.terms;
  const ScratchTerms scratch(terms);
  Prover prover(workspace);
  AssumeAll(prover, assumptions);
  prover.Assume({claim.defined});
  // Before the proof, which could otherwise do without the graph.
  const EGraph& graph = prover.facts().graph();
  const Verdict verdict = prover.Prove({claim.term});

  std::vector<Explanation::Step> steps;
  if (verdict.outcome == Outcome::kInconsistent) {
    return {{"definedness", "the claim divides by zero at every binding"}};
  }
  const auto add = [&](const Equality& equality) {
    steps.push_back({std::string(equality.reason), Statement(terms, equality)});
  };
  for (const Equality& equality : graph.equalities()) {
    if (equality.reason == kByEquation) add(equality);
  }
  for (const Equality& equality : graph.Derivation(claim.term)) {
    // That a sum or a comparison follows its operands goes without saying, until it ends the proof.
    const Term& from = terms[equality.from];
    const bool is_routine = equality.reason == kByCongruence && equality.to != kTrue &&
                            (from.kind == Kind::kSum || from.is_predicate());
    if (equality.reason != kByEquation && equality.reason != kByAssumption && !is_routine)
      add(equality);
  }
  const std::string rest = Print(terms, graph.Find(claim.term));
  if (verdict.by == Rung::kLinear || verdict.by == Rung::kSmt) {
    steps.push_back({std::string(Name(verdict.by)), absl::StrCat("no integers violate ", rest)});
  } else if (verdict.by == Rung::kNormalForm) {
    steps.push_back({std::string(Name(verdict.by)), "the claim reduces to True as it is built"});
  } else if (steps.empty()) {
    steps.push_back({std::string(kByAssumption), Print(terms, claim.term)});
  }
  return steps;
}

// The trusted rules without which `suffices` still holds of these assumptions. A rule may serve
// in a guard or an assumption, so the steps of the proof would not tell.
std::vector<size_t> NeedlessTrust(Workspace& workspace, std::span<const Partial> assumptions,
                                  absl::FunctionRef<bool(Prover&)> suffices) {
  std::vector<size_t> needless;
  for (const size_t rule : workspace.rules.Trusted()) {
    needless.push_back(rule);
    const RulesOff without(workspace.rules, needless);
    const ScratchTerms scratch(workspace.terms);
    Prover trial(workspace);
    AssumeAll(trial, assumptions);
    if (!suffices(trial)) needless.pop_back();
  }
  return needless;
}

bool Conflicts(Prover& prover) { return prover.Contradiction(/*use_smt=*/true).has_value(); }

void AddFailingSides(Prover& prover, Id predicate, Explanation& explanation) {
  TermStore& terms = prover.workspace().terms;
  const auto value_of = [&](Id term) {
    return EvaluateAt(terms, term, explanation.verdict.witness);
  };
  if (value_of(predicate) != 0) return;
  if (terms[predicate].kind >= Kind::kAnd) {
    for (const Id operand : terms[predicate].operands())
      AddFailingSides(prover, operand, explanation);
    return;
  }
  const Expr comparison = PrintedForm(terms, predicate);
  for (const Expr& side : comparison.operands()) {
    const Int value = value_of(Lower(terms, side).term);
    if (Fits64(value)) explanation.values.push_back({side.ToString(), static_cast<int64_t>(value)});
  }
}

}  // namespace

void ShrinkWitness(Prover& prover, Partial claim, Binding& witness) {
  constexpr int64_t kCounted = 32;
  for (int pass = 0; pass < 4; ++pass) {
    for (auto& entry : witness) {
      int64_t& value = entry.second;
      const auto attempt = [&](int64_t smaller) {
        const int64_t old = std::exchange(value, smaller);
        if (Magnitude(smaller) >= Magnitude(old) || !prover.Refutes(witness, claim)) value = old;
        return value != old;
      };
      for (int64_t small = 0; small < kCounted && !attempt(small) && !attempt(-small); ++small) {
      }
      for (int64_t step = value / 2; step != 0; step /= 2) attempt(value - step);
    }
  }
}

std::vector<Partial> ConflictingAssumptions(Prover& prover) {
  return Conflicts(prover) ? Minimize(prover, {kFalse}, Conflicts) : std::vector<Partial>();
}

Explanation ExplainVerdict(Prover& prover, Partial claim, Witnesses witnesses) {
  Explanation explanation{prover.Prove(claim, witnesses)};
  if (!explanation.verdict.wide_witness.empty()) return explanation;
  Workspace& workspace = prover.workspace();
  std::vector<Partial> used;
  std::vector<size_t> needless;
  try {
    if (explanation.verdict.refuted()) {
      ShrinkWitness(prover, claim, explanation.verdict.witness);
      AddFailingSides(prover, claim.term, explanation);
    } else if (explanation.verdict.proved()) {
      const auto proves = [&](Prover& trial) { return trial.Prove(claim).proved(); };
      used = Minimize(prover, claim, proves);
      needless = NeedlessTrust(workspace, used, proves);
      const RulesOff without(workspace.rules, needless);
      explanation.steps = StepsOf(workspace, used, claim);
    } else if (explanation.verdict.outcome == Outcome::kInconsistent) {
      used = ConflictingAssumptions(prover);
      needless = NeedlessTrust(workspace, used, Conflicts);
    }
  } catch (const LimitExceeded&) {
    explanation.values.clear();
  }
  if (explanation.verdict.proved() || explanation.verdict.outcome == Outcome::kInconsistent) {
    for (const size_t rule : workspace.rules.Trusted()) {
      if (std::ranges::count(needless, rule) == 0)
        explanation.trusted.push_back(workspace.rules[rule].text.name);
    }
  }
  for (const Partial& fact : used) {
    if (!IsUnusable(fact)) {
      explanation.assumptions.push_back(
          Print(workspace.terms, fact.term == kTrue ? fact.defined : fact.term));
    }
  }
  return explanation;
}

}  // namespace dimsat::internal
