#include "ladder/prover.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "egraph/extraction.h"
#include "egraph/saturation.h"
#include "ladder/definedness.h"
#include "terms/tape.h"

namespace dimsat::internal {
namespace {

// Shares of the budgets, for the attempts that come before the full one.
constexpr int64_t kQuickRewriteShare = 32;
constexpr size_t kSampledConstraints = 256;
// Once this many guards of one saturation have run out of steps, the e-graph alone decides the
// rest.
constexpr int64_t kMaxGiveUps = 16;

// The rungs after sampling take time that grows with the square of the goal, so a long goal is
// worth more samples, unless its premises make each one dear.
int64_t FirstSamplesFor(const TermStore& terms, std::span<const Id> constraints) {
  const Term& goal = terms[constraints[0]];
  if (goal.is_nonlinear) return kFirstSamples;
  int64_t size_of_all = 0;
  for (const Id constraint : constraints) size_of_all += terms[constraint].size;
  return std::max(kFirstSamples, int64_t{3} * goal.size * goal.size / size_of_all);
}

}  // namespace

Prover::Prover(Workspace& workspace)
    : workspace_(workspace),
      terms_(workspace.terms),
      budgets_(workspace.budgets),
      facts_(terms_),
      graph_(facts_.graph()),
      assumed_(facts_.Checkpoint()) {
  // A level that is never left, so that AssumeAgain can undo every assumption.
  Push();
}

void Prover::ForgetAnswers() {
  version_ = last_version_ += Saturation::kStampsPerVersion;
  unproved_.clear();
  unproved_claims_.clear();
  simplified_.clear();
  simplified_with_smt_.clear();
  model_.reset();
}

void Prover::Push() {
  Absorb();
  levels_.push_back({facts_.Checkpoint(), assumed_, assumptions_.size(), absorbed_, version_});
  assumed_ = facts_.Checkpoint();
}

void Prover::Pop() {
  ForgetAnswers();
  facts_.Rewind(levels_.back().facts);
  assumed_ = levels_.back().assumed;
  assumptions_.resize(levels_.back().assumptions);
  absorbed_ = levels_.back().absorbed;
  glanced_ = false;
  version_ = levels_.back().version;
  levels_.pop_back();
}

void Prover::PopBelow(size_t above) { Replay(above, /*dropped=*/1); }

void Prover::AssumeAgain() { Replay(levels_.size(), /*dropped=*/0); }

// Pops `levels` and then `dropped` more, and makes the former again.
void Prover::Replay(size_t levels, size_t dropped) {
  std::vector<std::vector<Partial>> kept(levels);
  for (auto level = kept.rbegin(); level != kept.rend(); ++level) {
    level->assign(assumptions_.begin() + static_cast<ptrdiff_t>(levels_.back().assumptions),
                  assumptions_.end());
    Pop();
  }
  for (; dropped > 0; --dropped) Pop();
  for (const std::vector<Partial>& level : kept) {
    Push();
    ForgetAnswers();
    for (const Partial& fact : level) Assume(fact);
  }
}

void Prover::Assume(Partial fact) {
  assumptions_.push_back(fact);
  ForgetAnswers();
}

void Prover::Absorb() {
  const bool& interrupted = terms_.interruption().fired;
  while (absorbed_ < assumptions_.size() && !interrupted) {
    Enforce(assumptions_[absorbed_]);
    if (!interrupted) ++absorbed_;  // One that was cut short is left for the next call.
  }
  glanced_ = false;
}

void Prover::Enforce(Partial fact) {
  if (IsUnusable(fact)) return;
  ForgetAnswers();
  facts_.Rewind(assumed_);
  try {
    for (const Id part : {fact.defined, fact.term}) {
      if (part == kTrue) continue;
      const size_t known = facts_.enforced().size();
      facts_.Assume(part);
      SaturateAssumptions(known);
    }
  } catch (const LimitExceeded&) {
    facts_.Settle();
  }
  assumed_ = facts_.Checkpoint();
  ForgetAnswers();
}

void Prover::SaturateAssumptions(size_t first) {
  const auto proves = [&](Id guard, Kind) { return Canonical(guard) == kTrue; };
  Saturation saturation(facts_, {version_, Share(budgets_.rewrites, 8), workspace_.rules, firings_},
                        proves);
  for (size_t i = first; i < facts_.enforced().size() && !saturation.exhausted(); ++i) {
    if (terms_[facts_.enforced()[i]].size > 3) saturation.SaturateNode(facts_.enforced()[i]);
  }
}

Id Prover::Canonical(Id term) {
  if (terms_[term].is_constant()) return term;
  if (!graph_.IsCurrent(term)) {
    graph_.Add(term);
    facts_.Settle();
  }
  return graph_.Find(term);
}

// False if the budget ran out.
bool Prover::Saturate(Id term, Effort effort, int64_t matches, Remainders remainders,
                      SmtAllowance* smt) {
  const int64_t last_give_up = give_ups_ + kMaxGiveUps;
  const auto proves = [&](Id guard, Kind kind) {
    if (effort == Effort::kShallow || give_ups_ >= last_give_up) return Canonical(guard) == kTrue;
    const bool chooses = kind == Kind::kMin || kind == Kind::kMax || kind == Kind::kSelect;
    return Holds(guard, chooses ? smt : nullptr);
  };
  const uint64_t stamp = version_ + static_cast<uint64_t>(effort) + (smt != nullptr ? 1 : 0);
  Canonical(term);
  Saturation saturation(facts_, {stamp, matches, workspace_.rules, firings_, remainders}, proves);
  saturation.SaturateClass(term);
  return !saturation.exhausted();
}

Id Prover::SaturateIndex(Id term) {
  Absorb();
  Saturate(term, Effort::kDeep, budgets_.rewrites, Remainders::kWhole);
  return graph_.Find(term);
}

Id Prover::GoalAgainst(Id claim) {
  // A claim that is false everywhere still needs a binding that meets the assumptions.
  const Id current = Canonical(claim) == kFalse ? claim : graph_.Find(claim);
  return facts_.substitution().Apply(MakeNot(terms_, current));
}

// The goal, and every premise that is connected to it.
std::vector<Id> Prover::ConstraintsAgainst(Id claim) {
  const Id goal = GoalAgainst(claim);
  return std::move(facts_.premises().Near(goal, Premises::Sort::kAny).After(goal));
}

bool Prover::Holds(Id predicate, SmtAllowance* smt) {
  Absorb();
  const Id canonical = Canonical(predicate);
  if (canonical == kTrue || graph_.contradictory()) return true;
  if (canonical == kFalse) return false;
  const QuickSearch search(graph_, facts_.premises(), budgets_);
  const auto known = unproved_.find(canonical);
  Impression impression =
      known != unproved_.end() ? known->second : search.At(GoalAgainst(canonical));
  if (impression == Impression::kOutOfSteps && known == unproved_.end()) ++give_ups_;
  const bool goes_on = smt != nullptr && smt->points > 0 && impression > Impression::kLikelyFalse;
  if (goes_on) {
    const bool proved = search.RulesOutWithSmt(GoalAgainst(canonical), workspace_.smt, *smt);
    impression = proved ? Impression::kProved : Impression::kLikelyFalse;
  }
  if (impression != Impression::kProved) {
    unproved_[canonical] = impression;
    return false;
  }
  graph_.Merge(canonical, kTrue, goes_on ? kBySmt : kByLinearReasoning);
  facts_.Settle();
  return true;
}

bool Prover::Proves(Partial claim, SmtAllowance* smt) {
  if (claim.term == kTrue) return true;
  Absorb();
  try {
    const Id implication = MakeOr(terms_, MakeNot(terms_, claim.defined), claim.term);
    if (Canonical(implication) == kTrue || graph_.contradictory()) return true;
    if (smt == nullptr && unproved_claims_.contains(implication)) return false;
    bool proved = false;
    {
      const Supposing defined(*this, claim.defined);
      Saturate(claim.term, Effort::kShallow, Share(budgets_.rewrites, kQuickRewriteShare));
      proved = Holds(claim.term, smt);
    }
    if (proved) {
      graph_.Merge(implication, kTrue, kByLinearReasoning);
      facts_.Settle();
    } else {
      unproved_claims_.insert(implication);
    }
    return proved;
  } catch (const LimitExceeded&) {
    return false;
  }
}

Verdict Prover::Prove(Partial claim, Witnesses witnesses) {
  witnesses_ = witnesses;
  if (std::optional<Verdict> quick = Glance(claim)) return *std::move(quick);
  Absorb();
  Verdict verdict;
  try {
    const Supposing defined(*this, claim.defined);
    verdict = Climb(claim);
  } catch (const LimitExceeded& limit) {
    verdict.reason = Describe(limit.fault);
  }
  if (verdict.outcome == Outcome::kUnknown) {
    if (const CompiledRule* rule = RuleAgainstWitness(claim)) {
      absl::StrAppend(&verdict.reason,
                      "; no counterexample can be checked against the trusted rule ",
                      rule->text.name);
    }
  }
  if (verdict.refuted() || assumptions_.empty()) return verdict;
  // Contradictory assumptions prove anything, which the caller should hear about.
  if (const std::optional<Rung> by = Contradiction(verdict.by == Rung::kSmt)) {
    return {Outcome::kInconsistent, *by};
  }
  const auto unusable = std::ranges::find_if(assumptions_, IsUnusable);
  if (!verdict.proved() && unusable != assumptions_.end()) {
    verdict.reason = absl::StrCat("an assumption cannot be used: ",
                                  std::string(Describe(static_cast<Fault>(unusable->defined))));
  }
  return verdict;
}

std::optional<Verdict> Prover::TrySamples(std::span<const Id> constraints, int64_t first,
                                          int64_t last, Partial claim) {
  const std::span<const Id> nearest =
      constraints.first(std::min(constraints.size(), kSampledConstraints));
  return Conclude(Sample({graph_, nearest}, first, last), Rung::kSampling, claim);
}

std::optional<Verdict> Prover::TryDeduction(std::span<const Id> constraints, int64_t share,
                                            Partial claim) {
  return Conclude(Deduce({graph_, constraints}, budgets_.linear_steps, share), Rung::kLinear,
                  claim);
}

std::optional<Verdict> Prover::FirstPass(Partial claim) {
  if (claim.term == kTrue) return Verdict{Outcome::kProved, Rung::kNormalForm};
  if (IsProved(claim.term)) return Verdict{Outcome::kProved, Rung::kEGraph};
  std::vector<Id> constraints = ConstraintsAgainst(claim.term);
  const int64_t samples = std::min(FirstSamplesFor(terms_, constraints), budgets_.samples);
  if (auto verdict = TrySamples(constraints, 0, samples, claim)) return verdict;
  // A long goal has many matches, whose guards cost more than to decide it if it is linear.
  constexpr uint32_t kShortGoal = 10;
  const Id goal = constraints[0];
  const bool deduces_first = !terms_[goal].is_nonlinear && terms_[goal].size > kShortGoal;
  if (deduces_first) {
    if (auto verdict = TryDeduction(constraints, kQuickLinearShare, claim)) return verdict;
  }
  Saturate(claim.term, Effort::kShallow, Share(budgets_.rewrites, kQuickRewriteShare));
  if (IsProved(claim.term)) return Verdict{Outcome::kProved, Rung::kEGraph};
  constraints = ConstraintsAgainst(claim.term);
  if (deduces_first && constraints[0] == goal) return std::nullopt;
  // A false claim about products often fails only in a corner, which is cheaper to find by trying.
  const int64_t more = terms_[constraints[0]].is_nonlinear ? Share(budgets_.samples, 4) : 0;
  if (auto verdict = TrySamples(constraints, samples, more, claim)) return verdict;
  return TryDeduction(constraints, kQuickLinearShare, claim);
}

Verdict Prover::Climb(Partial claim) {
  if (auto verdict = FirstPass(claim)) return *std::move(verdict);
  std::vector<Id> constraints = ConstraintsAgainst(claim.term);
  if (auto verdict = TrySamples(constraints, kFirstSamples, budgets_.samples, claim)) {
    return *std::move(verdict);
  }

  // Each guard in a long claim is nearly as hard as the claim.
  constexpr size_t kLongClaim = 200;
  if (terms_[claim.term].size > kLongClaim) {
    if (auto verdict = TryDeduction(constraints, /*share=*/2, claim)) return *std::move(verdict);
  }
  const bool saturated = Saturate(claim.term, Effort::kDeep, budgets_.rewrites);
  if (IsProved(claim.term)) return {Outcome::kProved, Rung::kEGraph};
  constraints = ConstraintsAgainst(claim.term);
  if (auto verdict = TryDeduction(constraints, /*share=*/1, claim)) return *std::move(verdict);

  Smt& smt = workspace_.smt;
  if (auto verdict = Conclude(smt.Solve({graph_, constraints}, budgets_), Rung::kSmt, claim)) {
    return *std::move(verdict);
  }
  return {.reason = absl::StrCat("out of ", saturated ? "" : "rewrites, ",
                                 "samples, linear_steps and ", std::string(smt.exhausted()))};
}

std::optional<Verdict> Prover::Conclude(SearchResult result, Rung rung, Partial claim) {
  if (result.finding == Finding::kNoSolution) return Verdict{Outcome::kProved, rung};
  if (result.finding == Finding::kGaveUp) return std::nullopt;
  if (auto verdict = Counterexample(result.solution, rung, claim)) return verdict;
  // The search saw only the premises near the claim. The rest need values too.
  const Point& others = ModelOfAssumptions(/*use_smt=*/true).point();
  result.solution.insert(result.solution.end(), others.begin(), others.end());
  return Counterexample(result.solution, rung, claim);
}

std::optional<Verdict> Prover::Counterexample(const Point& point, Rung rung, Partial claim) {
  Point wide;
  Verdict verdict{Outcome::kRefuted, rung, Complete(point, claim, wide)};
  for (const auto& [symbol, value] : wide) {
    if (witnesses_ == Witnesses::k64Bits || !InLimit(value)) return std::nullopt;
    verdict.wide_witness.emplace(terms_.symbol(symbol).name, ToDecimal(value));
  }
  if (!Refutes(verdict.witness, claim, wide)) return std::nullopt;
  return verdict;
}

// Values for every symbol, and for the calls in the claim and the assumptions. Of two in `point`
// for one symbol, the first counts. Those that pass 64 bits go into `wide`.
Binding Prover::Complete(const Point& point, Partial claim, Point& wide) {
  const absl::flat_hash_map<Id, Int> given(point.begin(), point.end());
  const auto free_value = [&](Id symbol) {
    const auto found = given.find(symbol);
    return found != given.end() ? found->second : graph_.ValuesOf(symbol).Snap(0);
  };
  Binding binding;
  for (const auto& [unknown, value] : point) {
    if (terms_[unknown].kind == Kind::kCall) EvaluateTerm(terms_, unknown, free_value, &binding);
  }
  for (const Symbol& symbol : terms_.symbols()) {
    if (symbol.origin == Origin::kAuxiliary) continue;
    const Id value = given.contains(symbol.id) ? symbol.id : facts_.substitution().Apply(symbol.id);
    const Int number =
        value == symbol.id ? free_value(value) : EvaluateTerm(terms_, value, free_value, &binding);
    if (Fits64(number)) {
      binding.emplace(symbol.name, static_cast<int64_t>(number));
    } else {
      wide.emplace_back(symbol.id, number);
    }
  }
  if (terms_.functions().empty() || !wide.empty()) return binding;
  Tape tape(terms_, RootsOf(claim));
  absl::InlinedVector<Int, 8> values;
  for (const Id id : tape.unknowns()) {
    values.push_back(terms_[id].kind == Kind::kCall ? free_value(id)
                                                    : binding.at(terms_.symbol(id).name));
  }
  tape.Run(values, &binding);
  return binding;
}

// The claim, and then all that must hold at a counterexample.
std::vector<Id> Prover::RootsOf(Partial claim) const {
  std::vector<Id> roots = {claim.term, claim.defined};
  for (const Partial& fact : assumptions_) {
    roots.push_back(IsUnusable(fact) ? kFalse : fact.term);
    roots.push_back(IsUnusable(fact) ? kFalse : fact.defined);
  }
  return roots;
}

const CompiledRule* Prover::RuleAgainstWitness(Partial claim) const {
  if (terms_.functions().empty()) return nullptr;
  for (const Id id : terms_.PartsOf(RootsOf(claim))) {
    if (terms_[id].kind != Kind::kCall) continue;
    const Int function = terms_[terms_[id].operand(0)].constant;
    if (const CompiledRule* rule = workspace_.rules.RuleConstraining(function)) return rule;
  }
  return nullptr;
}

bool Prover::Refutes(const Binding& binding, Partial claim, const Point& wide) {
  if (RuleAgainstWitness(claim) != nullptr) return false;
  const auto value_of = [&](Id symbol) -> Int {
    const auto found = std::ranges::find(wide, symbol, &Point::value_type::first);
    return found != wide.end() ? found->second : binding.at(terms_.symbol(symbol).name);
  };
  for (const Symbol& symbol : terms_.symbols()) {
    if (symbol.domain == Domain::kNonNegative && value_of(symbol.id) < 0) return false;
  }
  const std::vector<Id> roots = RootsOf(claim);
  Tape tape(terms_, roots);
  absl::InlinedVector<Int, 8> values;
  for (const Id id : tape.unknowns()) {
    values.push_back(terms_[id].kind == Kind::kCall ? kOverflowed : value_of(id));
  }
  Binding calls = terms_.functions().empty() ? Binding() : binding;
  tape.Run(values, &calls);
  for (size_t i = 0; i < roots.size(); ++i) {
    if (tape.result(i) != (i == 0 ? 0 : 1)) return false;
  }
  return true;
}

const Model& Prover::ModelOfAssumptions(bool use_smt) {
  if (!model_) model_.emplace(graph_, facts_.premises(), budgets_);
  if (use_smt) model_->Finish(graph_, workspace_.smt, budgets_);
  return *model_;
}

std::optional<Rung> Prover::Contradiction(bool use_smt) try {
  Absorb();
  if (graph_.contradictory()) return Rung::kEGraph;
  return ModelOfAssumptions(use_smt).ruled_out_by();
} catch (const LimitExceeded&) {
  return std::nullopt;
}

Id Prover::SimplifyTotal(Id term, SmtAllowance* smt) {
  if (terms_[term].is_constant() || graph_.contradictory()) return term;
  TermMap& simplified = smt != nullptr ? simplified_with_smt_ : simplified_;
  if (const auto found = simplified.find(term); found != simplified.end()) return found->second;
  Saturate(term, Effort::kDeep, budgets_.rewrites, Remainders::kExpanded, smt);
  Id result = kFalse;
  if (!terms_[term].is_predicate() || Holds(term) || !Holds(MakeNot(terms_, term))) {
    result = Extract(facts_, term);
  }
  return simplified[term] = graph_.contradictory() ? term : result;
}

Partial Prover::Simplify(Partial expression, SmtAllowance* smt) {
  Absorb();
  try {
    if (expression.defined == kTrue && !terms_[expression.term].may_be_undefined) {
      const Id result = SimplifyTotal(expression.term, smt);
      if (!terms_[result].may_be_undefined) return {result};
    }
    const bool always_defined = Holds(expression.defined);
    const Supposing defined(*this, expression.defined);
    const Id simplest = SimplifyTotal(expression.term, smt);
    // Total division may have made a guard look redundant.
    for (const Id result : {simplest, expression.term}) {
      const Id needed = DefinedAsPrinted(terms_, result);
      if (Holds(needed)) return {result, always_defined ? kTrue : needed};
    }
    return {GuardDivisions(terms_, simplest)};
  } catch (const LimitExceeded&) {
    return expression;
  }
}

ValueSet Prover::Bounds(Id term) {
  Absorb();
  try {
    return graph_.ValuesOf(Canonical(term));
  } catch (const LimitExceeded&) {
    return {};
  }
}

}  // namespace dimsat::internal
