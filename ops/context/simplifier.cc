#include "context/simplifier.h"

namespace dimsat::internal {

void Simplifier::Assume(const Predicate& fact) {
  solver_.Assume(fact);
  ++time_;
  for (const Dim& symbol : fact.Symbols()) last_assumed_[symbol] = time_;
}

bool Simplifier::IsUntouchedSince(const Dim& dim, int64_t time) const {
  if (time == time_) return true;
  for (const Dim& symbol : dim.Symbols()) {
    const auto last = last_assumed_.find(symbol);
    if (last != last_assumed_.end() && last->second > time) return false;
  }
  return true;
}

Dim Simplifier::Simplify(const Dim& dim) {
  if (dim.AsConstant() || !dim.ok()) return dim;
  if (const auto known = answers_.find(dim); known != answers_.end()) {
    Answer& answer = known->second;
    if (IsUntouchedSince(dim, answer.time) && IsUntouchedSince(answer.simplified, answer.time)) {
      answer.time = time_;
      return answer.simplified;
    }
  }
  Dim simplified = solver_.SimplifyWithSmt(dim, smt_);
  if (!simplified.ok()) return dim;
  if (position_.lasting()) {
    answers_[dim] = {simplified, time_};
    if (!simplified.AsConstant()) answers_[simplified] = {simplified, time_};
  }
  return simplified;
}

}  // namespace dimsat::internal
