// The ladder: one set of scoped assumptions, and the queries about it.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "dimsat/verdict.h"
#include "egraph/facts.h"
#include "egraph/rule_book.h"
#include "ladder/model.h"
#include "ladder/quick_search.h"
#include "search/problem.h"
#include "search/smt.h"
#include "terms/operation.h"

namespace dimsat::internal {

// What the provers of one solver share.
struct Workspace {
  TermStore terms;
  Budgets budgets;
  RuleBook rules;
  Smt smt;
};

// Stands for an assumption that is not ok(), and remembers why.
constexpr Partial UnusableFact(Fault fault) { return {kNoTerm, static_cast<Id>(fault)}; }
constexpr bool IsUnusable(Partial fact) { return fact.term == kNoTerm; }

class Prover {
 public:
  class Supposing;
  class Aside;

  explicit Prover(Workspace& workspace);

  void Push();
  void Pop();
  // Pops the level that has `above` others over it, and keeps those.
  void PopBelow(size_t above);
  // Only notes it. The next query or Push takes it into the e-graph.
  void Assume(Partial fact);
  // Call after a change of rules.
  void AssumeAgain();
  // Call after a change of budgets.
  void ForgetAnswers();

  Verdict Prove(Partial claim, Witnesses witnesses = Witnesses::k64Bits);
  // This, Simplify and Holds call Z3 only if they are given an allowance.
  bool Proves(Partial claim, SmtAllowance* smt = nullptr);
  // The result is defined wherever `expression` is.
  Partial Simplify(Partial expression, SmtAllowance* smt = nullptr);
  ValueSet Bounds(Id term);
  // Decides a guard: quickly, and without saturating. This and the next throw LimitExceeded.
  bool Holds(Id predicate, SmtAllowance* smt = nullptr);
  // Saturates `term` with the rules for indices too, and gives its representative.
  Id SaturateIndex(Id term);
  // The rung that shows the assumptions to contradict each other, if one does.
  std::optional<Rung> Contradiction(bool use_smt);

  // Whether `binding`, which has every symbol but the `wide` ones, is a counterexample to `claim`.
  bool Refutes(const Binding& binding, Partial claim, const Point& wide = {});

  Workspace& workspace() { return workspace_; }
  Facts& facts() {
    Absorb();
    return facts_;
  }
  std::span<const Partial> assumptions() const { return assumptions_; }
  int64_t FiringsOf(size_t rule) const { return rule < firings_.size() ? firings_[rule] : 0; }

 private:
  // Deep saturation proves guards by linear reasoning too.
  enum class Effort : uint8_t { kShallow, kDeep };

  struct Level {
    Facts::Mark facts;
    Facts::Mark assumed;
    size_t assumptions;
    size_t absorbed;
    uint64_t version;
  };

  void Replay(size_t levels, size_t dropped);
  void Absorb();
  void Enforce(Partial fact);
  std::optional<Verdict> Glance(Partial claim);
  std::optional<Verdict> DecideAtAGlance(Partial claim, std::span<const Partial> short_ones);
  std::optional<Verdict> FirstPass(Partial claim);
  const CompiledRule* RuleAgainstWitness(Partial claim) const;
  Verdict Climb(Partial claim);
  std::optional<Verdict> TrySamples(std::span<const Id> constraints, int64_t first, int64_t last,
                                    Partial claim);
  std::optional<Verdict> TryDeduction(std::span<const Id> constraints, int64_t share,
                                      Partial claim);
  std::optional<Verdict> Conclude(SearchResult result, Rung rung, Partial claim);
  std::optional<Verdict> Counterexample(const Point& point, Rung rung, Partial claim);
  Binding Complete(const Point& point, Partial claim, Point& wide);
  std::vector<Id> RootsOf(Partial claim) const;
  const Model& ModelOfAssumptions(bool use_smt);

  Id Canonical(Id term);
  bool IsProved(Id claim) { return Canonical(claim) == kTrue || graph_.contradictory(); }
  bool Saturate(Id term, Effort effort, int64_t matches,
                Remainders remainders = Remainders::kExpanded, SmtAllowance* smt = nullptr);
  void SaturateAssumptions(size_t first);
  Id GoalAgainst(Id claim);
  std::vector<Id> ConstraintsAgainst(Id claim);
  Id SimplifyTotal(Id term, SmtAllowance* smt);

  Workspace& workspace_;
  TermStore& terms_;
  const Budgets& budgets_;
  Facts facts_;
  EGraph& graph_;
  // The state after the latest assumption. What queries add later is dropped at the next one,
  // which would otherwise have to repair it all.
  Facts::Mark assumed_;
  std::vector<Partial> assumptions_;
  size_t absorbed_ = 0;   // This many of them are in the e-graph.
  bool glanced_ = false;  // At the others.
  Witnesses witnesses_ = Witnesses::k64Bits;
  std::vector<Level> levels_;
  std::vector<int64_t> firings_;
  int64_t give_ups_ = 0;  // Quick searches that ran out of steps.

  // Differs for each set of assumptions and budgets, in steps that leave room for an Effort.
  uint64_t version_ = 4;
  uint64_t last_version_ = 4;

  // Answers that hold only for this version. Proofs are kept in the e-graph.
  absl::flat_hash_map<Id, Impression> unproved_;
  absl::flat_hash_set<Id> unproved_claims_;
  TermMap simplified_;
  TermMap simplified_with_smt_;
  std::optional<Model> model_;
};

// Assumes a condition for the length of a query, such as that its expression is defined.
class Prover::Supposing {
 public:
  // With `always`, what is learnt meanwhile is dropped even if the condition was known.
  Supposing(Prover& prover, Id condition, bool always = false)
      : prover_(prover), active_(always || prover.Canonical(condition) != kTrue) {
    if (!active_) return;
    prover_.Push();
    prover_.Assume({condition});
    prover_.Absorb();
  }
  ~Supposing() {
    if (active_) prover_.Pop();
  }
  Supposing(const Supposing&) = delete;
  Supposing& operator=(const Supposing&) = delete;

 private:
  Prover& prover_;
  bool active_;
};

// A level that takes its terms with it, so nothing may keep their ids.
class Prover::Aside {
 public:
  explicit Aside(Prover& prover) : prover_(prover) {
    // First, since it may make terms for assumptions that were waiting.
    prover_.Push();
    prover_.ForgetAnswers();
    mark_ = prover_.terms_.mark();
  }
  ~Aside() {
    prover_.Pop();
    prover_.terms_.Rewind(mark_);
  }
  Aside(const Aside&) = delete;
  Aside& operator=(const Aside&) = delete;

 private:
  Prover& prover_;
  TermStore::Mark mark_;
};

}  // namespace dimsat::internal
