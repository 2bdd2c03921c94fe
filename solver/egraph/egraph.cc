#include "egraph/egraph.h"

#include <algorithm>
#include <utility>

#include "egraph/analysis.h"
#include "terms/normal_form.h"

namespace dimsat::internal {
namespace {

// Bounds can creep forever around a cycle such as x < y < x.
constexpr size_t kRepairsPerRebuild = 4000;
constexpr size_t kUsersToldOfABound = 64;

bool HasBase(const Term& term) { return term.kind == Kind::kSum && term.operand_count > 1; }

}  // namespace

Affine AffineOf(TermStore& terms, Id term) {
  const Term& sum = terms[term];
  if (sum.kind != Kind::kSum) return {term, 1, 0};
  if (sum.operand_count == 1) return {sum.operand(0), sum.coefficients[0], sum.constant};
  Int scale = 0;
  for (size_t i = 0; i < sum.operand_count && scale != 1; ++i)
    scale = Gcd(scale, sum.coefficients[i]);
  if (sum.coefficients[0] < 0) scale = -scale;
  if (scale == 1) return {sum.constant == 0 ? term : WithConstant(terms, term, 0), 1, sum.constant};
  return {InternSum(terms, Expand(terms, term).Shrink(scale).summands, 0), scale, sum.constant};
}

EGraph::Node& EGraph::Edit(Id term) {
  Node& node = nodes_[term];
  if (node.saved_in != epoch_) {
    trail_.push_back({term, node});
    node.saved_in = epoch_;
  }
  return node;
}

Id EGraph::Find(Id term) const {
  if (!Has(term)) return term;
  while (nodes_[term].parent != term) term = nodes_[term].parent;
  return term;
}

ValueSet EGraph::ValuesOf(Id term) const {
  return Has(term) ? nodes_[Find(term)].values : Analyze(*this, term);
}

bool EGraph::IsKnownNonZero(Id term) const {
  if (!ValuesOf(term).Contains(0)) return true;
  if (Find(MakeNonZero(terms_, Expand(terms_, term))) == kTrue) return true;
  const std::span<const Id> atoms = terms_[term].operands();
  return terms_[term].kind == Kind::kProduct &&
         std::all_of(atoms.begin(), atoms.end(), [&](Id atom) { return IsKnownNonZero(atom); });
}

void EGraph::AddUse(Id used, Id user) {
  if (terms_[used].is_constant()) return;
  uses_.push_back({user, nodes_[used].first_use});
  Edit(used).first_use = static_cast<uint32_t>(uses_.size() - 1);
}

void EGraph::Add(Id term) {
  if (Has(term)) return CatchUp(term, deferrals_, /*depth=*/0);
  const Term& added = terms_[term];
  for (const Id operand : added.operands()) Add(operand);
  // What is known about a - b also bounds 2 * b - 2 * a + 1.
  const Id base = HasBase(added) ? AffineOf(terms_, term).base : term;
  if (base != term) Add(base);
  const ValueSet values = Analyze(*this, term);

  if (nodes_.size() <= term) nodes_.resize(std::max<size_t>(term + 1, 2 * nodes_.size()));
  Node& node = Edit(term);
  node.parent = node.next = term;
  node.values = values;
  node.deferrals = deferrals_;
  for (const Id operand : added.operands()) AddUse(operand, term);
  if (base != term) AddUse(base, term);
  if (!added.is_constant() && (values.low >= values.high || NeedsRemaking(added))) {
    pending_.push_back(term);
  }
}

void EGraph::CatchUp(Id term, uint32_t deferrals, uint32_t depth) {
  if (nodes_[term].deferrals >= deferrals || depth == kMaxTermDepth) return;
  Edit(term).deferrals = deferrals;
  const Id root = Find(term);
  if (terms_[root].is_constant()) return;
  const Term& node = terms_[term];
  for (const Id operand : node.operands()) CatchUp(operand, deferrals, depth + 1);
  if (HasBase(node)) CatchUp(AffineOf(terms_, term).base, deferrals, depth + 1);
  CatchUp(root, deferrals, depth + 1);
  Tighten(root, Analyze(*this, term));
}

bool EGraph::NeedsRemaking(const Term& term) const {
  return std::any_of(term.operands().begin(), term.operands().end(),
                     [&](Id operand) { return nodes_[operand].parent != operand; });
}

// Whether `to_root` should represent the merged class. One that contained the other root would be
// remade without end.
bool EGraph::ShouldLead(Id from, Id from_root, Id to_root) const {
  if (terms_[from_root].is_constant() || terms_[to_root].is_constant()) {
    return terms_[to_root].is_constant();
  }
  if (from == from_root) return !terms_.Contains(to_root, from_root);
  return terms_[to_root].size < terms_[from_root].size;
}

void EGraph::Merge(Id from, Id to, Reason reason) {
  Add(from);
  Add(to);
  if (nodes_[from].asserted) MarkAsserted(to);
  Id lost = Find(from);
  Id kept = Find(to);
  if (lost == kept) return;
  if (!ShouldLead(from, lost, kept)) std::swap(lost, kept);

  ScheduleUsers(lost);
  Tighten(kept, nodes_[lost].values);
  Node& node = Edit(lost);
  node.parent = kept;
  node.merged_by = static_cast<uint32_t>(equalities_.size());
  std::swap(node.next, Edit(kept).next);
  equalities_.push_back({from, to, reason});
}

void EGraph::MarkAsserted(Id term) {
  if (nodes_[term].asserted || terms_[term].is_constant()) return;
  Edit(term).asserted = true;
  asserted_.push_back(term);
}

void EGraph::Assert(Id fact) {
  Merge(fact, kTrue, kByAssumption);
  MarkAsserted(fact);
}

void EGraph::Narrow(Id term, const ValueSet& values) {
  Add(term);
  Tighten(Find(term), values);
}

void EGraph::Tighten(Id root, const ValueSet& values) {
  const ValueSet tighter = Intersect(nodes_[root].values, values);
  if (tighter.empty()) {
    contradictory_ = true;
  } else if (tighter != nodes_[root].values) {
    Edit(root).values = tighter;
    if (!ScheduleUsers(root, kUsersToldOfABound)) ++deferrals_;
    if (tighter.is_point()) pending_.push_back(root);
  }
}

bool EGraph::ScheduleUsers(Id root, size_t limit) {
  Id member = root;
  do {
    for (uint32_t use = nodes_[member].first_use; use != kNone; use = uses_[use].next) {
      if (limit-- == 0) return false;
      if (!nodes_[uses_[use].user].stale) pending_.push_back(uses_[use].user);
    }
    member = nodes_[member].next;
  } while (member != root);
  return true;
}

void EGraph::Repair(Id term) {
  const Term& node = terms_[term];
  if (!nodes_[term].stale) {
    Tighten(Find(term), Analyze(*this, term));
    if (NeedsRemaking(node)) {
      Ids roots;
      for (const Id operand : node.operands()) roots.push_back(Find(operand));
      const Id remade = Remake(terms_, term, roots);
      Edit(term).stale = remade != term;
      Merge(term, remade, kByCongruence);
    }
  }
  const Id root = Find(term);
  const ValueSet values = nodes_[root].values;
  if (values.is_point() && !terms_[root].is_constant()) {
    const Id truth = values.low != 0 ? kTrue : kFalse;
    Merge(term, node.is_predicate() ? truth : terms_.Number(values.low), kByBounds);
  }
}

void EGraph::Rebuild() {
  size_t allowed = kRepairsPerRebuild + 4 * pending_.size();
  std::vector<Id> batch;
  while (!pending_.empty() && !contradictory_ && allowed > 0) {
    batch.swap(pending_);
    pending_.clear();
    // Operands come before their users.
    std::sort(batch.begin(), batch.end());
    batch.erase(std::unique(batch.begin(), batch.end()), batch.end());
    allowed -= std::min(allowed, batch.size() + 16);
    for (const Id term : batch) {
      try {
        Repair(term);
      } catch (const LimitExceeded&) {
        Edit(term).stale = true;
      }
    }
  }
  pending_.clear();
}

void EGraph::Trace(Id term, uint32_t before, std::vector<bool>& used) const {
  for (; Has(term) && nodes_[term].merged_by < before; term = nodes_[term].parent) {
    const uint32_t index = nodes_[term].merged_by;
    if (used[index]) continue;
    used[index] = true;
    const Equality& equality = equalities_[index];
    Trace(equality.from, index, used);
    Trace(equality.to, index, used);
    if (equality.reason != kByCongruence) continue;
    for (const Id operand : terms_[equality.from].operands()) Trace(operand, index, used);
  }
}

std::vector<Equality> EGraph::Derivation(Id term) const {
  std::vector<bool> used(equalities_.size());
  Trace(term, kNone, used);
  std::vector<Equality> steps;
  for (size_t i = 0; i < used.size(); ++i) {
    if (used[i]) steps.push_back(equalities_[i]);
  }
  return steps;
}

EGraph::Mark EGraph::Checkpoint() {
  return {trail_.size(), uses_.size(),  equalities_.size(), std::exchange(epoch_, ++last_epoch_),
          deferrals_,    contradictory_};
}

void EGraph::Rewind(const Mark& mark) {
  for (; trail_.size() > mark.trail; trail_.pop_back())
    nodes_[trail_.back().id] = trail_.back().node;
  uses_.resize(mark.uses);
  equalities_.resize(mark.equalities);
  epoch_ = mark.epoch;
  deferrals_ = mark.deferrals;
  contradictory_ = mark.contradictory;
  pending_.clear();
  asserted_.clear();
}

}  // namespace dimsat::internal
