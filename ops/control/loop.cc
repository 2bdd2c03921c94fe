// Infers a loop for all its iterations at once, by guessing and then proving by induction.
//
// The body is inferred once on the initial values. How each carried extent moved suggests its value
// in iteration i. The body is then inferred on those guesses for a symbolic i, and each must come
// out as the guess for i + 1. One that does not is weakened, down to a fresh symbol, and the round
// is repeated. The trip count is guessed from the comparisons in the body, and proved likewise.
//
//   cache = [1, p];  for (i = 0; i < n; ++i) cache = Concat(cache, [1, 2], axis=1);
//
// Iteration 0 turns p into p + 2, which suggests p + 2*i. On [1, p + 2*i] the body gives
// [1, p + 2*i + 2], which is the guess at i + 1. So the loop gives [1, p + 2*n].
#include <algorithm>
#include <optional>
#include <utility>

#include "context/trial.h"
#include "control/carried.h"
#include "control/outside.h"
#include "dimsat/control_flow.h"

namespace dimsat {
namespace {

using internal::Trial;

// After this many rounds, nothing more is guessed.
constexpr int kMaxRounds = 24;
// A short loop with no closed form is inferred one iteration at a time, within these limits.
constexpr int64_t kMaxUnrolledTrips = 32;
constexpr int64_t kMaxUnrolledVisits = 10'000;
// Exporters write "no limit" as the greatest integer.
constexpr int64_t kEndlessTrips = int64_t{1} << 61;

Dim LesserOf(const Dim& a, const Dim& b) { return !a.ok() ? b : !b.ok() ? a : Min(a, b); }

Requirement Substituted(Requirement check, const std::vector<Replacement>& replacements) {
  check.claim = Substitute(check.claim, replacements);
  for (Dim& side : check.sides) side = Substitute(side, replacements);
  for (Shape& shape : check.operands) {
    for (int64_t i = 0; i < shape.rank(); ++i) shape.Set(i, Substitute(shape[i], replacements));
  }
  return check;
}

class LoopAnalysis {
 public:
  LoopAnalysis(Op& op, const Loop& loop)
      : op_(op),
        context_(op.context()),
        loop_(loop),
        outer_symbols_(context_.symbols.size()),
        max_trips_(loop.max_trips.AsConstant() >= kEndlessTrips ? NoDim() : loop.max_trips),
        may_start_(loop.condition.truth().value_or(true) &&
                   (max_trips_.ok() ? max_trips_ >= 1 : true)) {
    if (loop.condition.truth()) starts_ = may_start_;
  }

  LoopResult Run() {
    if (op_.Proves(!may_start_) || !Guess()) {
      // ONNX's inference looks into the body all the same.
      context_.NoteDoubt(op_.node(), internal::Dispute::Over::kOperands);
      return {0, loop_.initial, {}};
    }
    Round round = InferRound();
    for (int count = 1; !round.stable && op_.ok() && context_.ledger.running(); ++count) {
      if (count >= kMaxRounds) {
        for (Carried& carried : carried_) carried.Abandon();
      }
      round = InferRound();
    }
    if (round.found.failure) {
      RuleOut(op_, *round.found.failure, starts_);
      return {0, loop_.initial, {}};
    }
    LoopResult result = {.trips = Trips(round.runs_to_the_end)};
    RestateChecks(round, result.trips);
    // With the sizes given, each iteration is checked, not just the first and the last.
    const bool checks_each = context_.stance.sized && !round.found.checks.empty();
    if ((IsExact(round) && !checks_each) || !Unroll(result)) {
      if (!round.found.checks.empty()) context_.ledger.NoteGap();
      for (size_t i = 0; i < carried_.size(); ++i) {
        Symbolic value = carried_[i].At(op_, result.trips);
        // It began as a placeholder of another rank, and the last iteration has replaced that.
        const bool is_replaced = !value.ranked() && !value.is_list() && i < round.carried.size() &&
                                 round.carried[i].ranked() && AtLeast(op_, result.trips, 1);
        result.carried.push_back(is_replaced ? op_.Instantiate(round.carried[i])
                                             : std::move(value));
      }
      for (Symbolic& typical : round.emitted) {
        result.emitted.push_back(Symbolic::Repeated(result.trips, std::move(typical)));
      }
    }
    WriteChanged(result.carried);
    return result;
  }

 private:
  // The body, inferred for any iteration under the present guesses.
  struct Round {
    Dim iteration;
    bool stable = true;
    bool runs_to_the_end = false;   // Nothing but Limit() stops the loop.
    std::vector<Symbolic> carried;  // What it leaves, as far as every iteration agrees.
    std::vector<Symbolic> emitted;
    Trial::Outcome found;
  };

  // The state is the carried values, then those in changed_.
  void WriteChanged(std::vector<Symbolic>& state) {
    for (size_t i = 0; i < changed_.size(); ++i) {
      context_.values.Overwrite(changed_[i], kAbsent, std::move(state[loop_.initial.size() + i]));
    }
    state.resize(loop_.initial.size());
  }

  Loop::Step Step(const Dim& iteration, std::vector<Symbolic> state) {
    WriteChanged(state);
    Loop::Step step = loop_.body(iteration, state);
    step.carried.resize(state.size());
    for (const ValueId id : changed_) step.carried.push_back(context_.values.Read(id));
    return step;
  }

  // Starts to carry outer values that the body changes in place. False if there were new ones.
  bool AdoptChanged(const internal::Overwrites& overwrites, bool first_iteration) {
    const size_t before = changed_.size();
    for (const auto& [id, value] : overwrites) {
      if (std::find(changed_.begin(), changed_.end(), id) != changed_.end()) continue;
      changed_.push_back(id);
      carried_.emplace_back(op_, context_.values.Read(id),
                            first_iteration ? value : context_.values.Read(id), outer_symbols_);
    }
    return changed_.size() == before;
  }

  // False if even the first iteration cannot run.
  bool Guess() {
    Loop::Step step;
    Trial::Outcome found;
    {
      const Trial trial(context_, Trial::Of::kLoopBody, may_start_);
      step = Step(0, loop_.initial);
      found = trial.Found();
    }
    if (found.failure) RuleOut(op_, *found.failure, starts_);
    for (size_t i = 0; i < loop_.initial.size(); ++i) {
      carried_.emplace_back(op_, loop_.initial[i], step.carried[i], outer_symbols_);
    }
    AdoptChanged(found.overwrites, true);
    return !found.failure;
  }

  // The most trips that a loop which starts can make. NoDim() if that is not known.
  Dim Limit() const { return LesserOf(max_trips_, Max(counted_trips_, 1)); }

  // Whether no iteration after number `trips - 1` follows from one before it.
  bool StopsBy(const Dim& trips, const Dim& iteration, const Predicate& goes_on) {
    const Dim end = Max(trips, 1);
    return op_.Proves(Implies(iteration < end && goes_on, iteration + 1 < end));
  }

  // A counter that is compared with something fixed suggests where the loop stops.
  Dim CountTrips(const Dim& iteration, const Predicate& goes_on, size_t first_comparison) {
    Dim best = StopsBy(1, iteration, goes_on) ? 1 : NoDim();
    for (size_t i = first_comparison; i < context_.position.comparisons.size(); ++i) {
      const Dim gap = context_.position.comparisons[i];
      const Dim start = Substitute(gap, {{iteration, 0}});
      const Dim slope = op_.Simplify(Substitute(gap, {{iteration, iteration + 1}}) - gap);
      if (slope.AsConstant() == 0 || !context_.symbols.Within(start * slope, outer_symbols_))
        continue;
      // The gap reaches 0, or passes it, in these iterations.
      for (const Dim& last : {CeilDiv(-start, slope), FloorDiv(-start, slope) + 1}) {
        if (op_.Proves(slope != 0) && StopsBy(last + 1, iteration, goes_on)) {
          best = LesserOf(best, last + 1);
          break;
        }
      }
    }
    return best;
  }

  void Judge(Round& round, const std::vector<Symbolic>& state, const Loop::Step& step,
             size_t first_comparison) {
    const Dim& i = round.iteration;
    const Predicate goes_on = step.condition.truth().value_or(true);
    // A bound on the iteration may be what the other guesses need, so it is sought first.
    if (!std::exchange(sought_count_, true) && !i.AsConstant() && !goes_on.IsTrue()) {
      counted_trips_ = CountTrips(i, goes_on, first_comparison);
      if (counted_trips_.ok()) {
        round.stable = false;
        return;
      }
    }
    for (size_t k = 0; k < carried_.size(); ++k) {
      round.stable &= carried_[k].Confirm(op_, i, state[k], step.carried[k]);
    }
    if (counted_trips_.ok() && !StopsBy(counted_trips_, i, goes_on)) {
      counted_trips_ = NoDim();
      round.stable = false;
    }
    round.runs_to_the_end = step.condition.truth() && op_.Proves(i + 1 >= Limit() || goes_on);
  }

  Round InferRound() {
    Round round;
    {
      Trial trial(context_, Trial::Of::kLoopBody, may_start_);
      const size_t first_comparison = context_.position.comparisons.size();
      round.iteration =
          op_.ok() ? context_.NewSymbol(op_.node(), Origin::kData, 0, Limit() - 1) : 1;
      std::vector<Symbolic> state;
      for (const Carried& carried : carried_) state.push_back(carried.At(op_, round.iteration));
      const Loop::Step step = Step(round.iteration, state);
      round.found = trial.Found();
      if (context_.ledger.running()) Judge(round, state, step, first_comparison);
      for (const Symbolic& value : step.carried) {
        round.carried.push_back(Generalize(op_, value, outer_symbols_));
      }
      for (const Symbolic& value : step.emitted) {
        round.emitted.push_back(Generalize(op_, value, outer_symbols_));
      }
      context_.position.comparisons.resize(first_comparison);
      if (round.stable) trial.KeepNotes();
    }
    if (!round.found.failure) round.stable &= AdoptChanged(round.found.overwrites, false);
    return round;
  }

  Dim Trips(bool runs_to_the_end) {
    Dim most = Max(LesserOf(max_trips_, counted_trips_), 0);
    if (!IsTotal(op_, most) || !op_.Proves(most == Select(may_start_, Limit(), 0)))
      most = op_.Choose(may_start_, Limit(), 0);
    if (starts_ && runs_to_the_end && most.ok()) return op_.Simplify(most);
    return op_.Fresh(starts_ ? op_.Choose(*starts_, 1, 0) : 0, most);
  }

  // What holds in every iteration holds in the first and in the last.
  void RestateChecks(const Round& round, const Dim& trips) {
    for (const Requirement& check : round.found.checks) {
      const auto at = [&](const Dim& iteration) {
        if (round.iteration.AsConstant()) return check;
        return Substituted(check, {{round.iteration, iteration}});
      };
      const Requirement first = at(0);
      if (!context_.symbols.Within(first.claim, outer_symbols_)) continue;
      Restate(op_, first, starts_.value_or(trips >= 1));
      Restate(op_, at(trips - 1), starts_.value_or(trips >= 1));
    }
  }

  bool IsExact(const Round& round) const {
    return std::all_of(round.emitted.begin(), round.emitted.end(), IsComplete) &&
           std::all_of(carried_.begin(), carried_.end(),
                       [](const Carried& c) { return c.IsExact(); });
  }

  bool Unroll(LoopResult& result) {
    const int64_t trips = result.trips.AsConstant().value_or(0);
    const bool sized = context_.stance.sized;
    if (trips < 1 || trips > (sized ? kMaxUnrolledVisits : kMaxUnrolledTrips) ||
        context_.position.in_loop() || !context_.ledger.running())
      return false;
    std::vector<Symbolic> state = loop_.initial;
    for (const ValueId id : changed_) state.push_back(context_.values.Read(id));
    std::vector<std::vector<Symbolic>> emitted;
    Trial::Outcome found;
    int64_t done = 0;
    {
      Trial trial(context_, Trial::Of::kLoopBody, true);
      const int64_t last_visit = context_.budget.visits() + kMaxUnrolledVisits;
      for (; done < trips && context_.budget.visits() < last_visit && context_.ledger.running();
           ++done) {
        Loop::Step step = Step(done, std::move(state));
        state = std::move(step.carried);
        emitted.resize(step.emitted.size());
        for (size_t i = 0; i < emitted.size(); ++i) emitted[i].push_back(step.emitted[i]);
      }
      found = trial.Found();
      trial.KeepNotes();
    }
    // The values inside the body must again describe every iteration.
    InferRound();
    for (const Predicate& bound : found.bounds) context_.ledger.AssumeBound(bound);
    for (const Requirement& check : found.checks) Restate(op_, check, true);
    if (found.failure) RuleOut(op_, *found.failure, true);
    if (done < trips) return false;
    result.carried = std::move(state);
    for (std::vector<Symbolic>& items : emitted) {
      result.emitted.push_back(Symbolic::List(std::move(items)));
    }
    return true;
  }

  Op& op_;
  internal::Context& context_;
  const Loop& loop_;
  const size_t outer_symbols_;
  const Dim max_trips_;
  const Predicate may_start_;
  std::optional<Predicate> starts_;  // Unless that depends on data.

  std::vector<Carried> carried_;
  std::vector<ValueId> changed_;
  // The condition fails after this many trips, or after one if this is less.
  Dim counted_trips_ = NoDim();
  bool sought_count_ = false;
};

}  // namespace

LoopResult InferLoop(Op& op, const Loop& loop) { return LoopAnalysis(op, loop).Run(); }

}  // namespace dimsat
