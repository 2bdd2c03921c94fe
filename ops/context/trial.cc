#include "context/trial.h"

#include <utility>

namespace dimsat::internal {
namespace {

template <typename T>
std::vector<T> Tail(const std::vector<T>& all, size_t first) {
  return {all.begin() + static_cast<ptrdiff_t>(first), all.end()};
}

}  // namespace

Trial::Trial(Context& context, Of what, const Predicate& condition)
    : context_(context),
      scope_(context.solver),
      what_(what),
      condition_(condition),
      first_check_(context.ledger.findings().checks.size()),
      first_bound_(context.ledger.findings().bounds.size()),
      first_overwrite_(context.values.overwrite_log_.size()),
      first_assume_(context.ledger.findings().assumes.size()),
      first_warning_(context.ledger.findings().warnings.size()),
      first_waived_(context.ledger.findings().waived.size()),
      overwrites_(context.values.overwrites_) {
  if (condition.ok() && !condition.IsTrue()) context.simplifier.Assume(condition);
  ++context.position.trials;
  if (what == Of::kLoopBody) ++context.position.loops;
}

Trial::~Trial() {
  Findings& findings = context_.ledger.findings();
  findings.checks.resize(first_check_);
  findings.bounds.resize(first_bound_);
  findings.assumes.resize(first_assume_);
  findings.warnings.resize(first_warning_);
  findings.waived.resize(first_waived_);
  findings.failure.reset();
  context_.values.overwrite_log_.resize(first_overwrite_);
  context_.values.overwrites_ = std::move(overwrites_);
  --context_.position.trials;
  if (what_ == Of::kLoopBody) --context_.position.loops;
}

Trial::Outcome Trial::Found() const {
  const Findings& findings = context_.ledger.findings();
  Outcome outcome = {Tail(findings.checks, first_check_), Tail(findings.bounds, first_bound_),
                     findings.failure};
  for (const ValueId id : Tail(context_.values.overwrite_log_, first_overwrite_)) {
    if (context_.values.depths_[id] <= context_.position.depth) {
      outcome.overwrites[id] = context_.values.Read(id);
    }
  }
  return outcome;
}

void Trial::KeepNotes() {
  Findings& findings = context_.ledger.findings();
  std::vector<Predicate>& assumes = findings.assumes;
  for (; first_assume_ < assumes.size(); ++first_assume_) {
    // Where the region does not run, the assumption may not even be defined.
    const Predicate guarded = Implies(condition_, assumes[first_assume_]);
    if (guarded.ok()) assumes[first_assume_] = guarded;
  }
  for (; first_waived_ < findings.waived.size(); ++first_waived_) {
    Predicate& claim = findings.waived[first_waived_].claim;
    claim = Implies(condition_, claim);
  }
  first_warning_ = findings.warnings.size();
}

}  // namespace dimsat::internal
