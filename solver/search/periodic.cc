#include "search/periodic.h"

#include <algorithm>
#include <bit>
#include <optional>

#include "terms/normal_form.h"
#include "terms/tape.h"

namespace dimsat::internal {
namespace {

constexpr Int kMaxPeriod = Int{1} << 20;

// For x >= start: f(x + period) == f(x) + rise, and f(x) - x * rise / period is in [low, high].
struct Trend {
  Int start;
  Int period = 1;
  Int rise = 0;
  Int low = 0;
  Int high = 0;
};

// Gives both the same period. Throws if it is too long.
void Align(Trend& a, Trend& b) {
  const Int period = a.period / Gcd(a.period, b.period) * b.period;
  if (period > kMaxPeriod) throw LimitExceeded{Fault::kOverflow};
  const Int start = std::max(a.start, b.start);
  for (Trend* trend : {&a, &b}) {
    trend->rise = Times(trend->rise, period / trend->period);
    trend->period = period;
    trend->start = start;
  }
}

// From where on `slow` is less than `fast`, which has the same period and the greater rise.
Int Overtaking(const Trend& slow, const Trend& fast) {
  const Int lead = Times(Plus(slow.high, -fast.low), slow.period);
  return std::max(slow.start, FloorQuotient(lead, Plus(fast.rise, -slow.rise)) + 1);
}

Trend Either(const Trend& a, const Trend& b) {
  return {a.start, a.period, a.rise, std::min(a.low, b.low), std::max(a.high, b.high)};
}

class Trends {
 public:
  Trends(const TermStore& terms, Id symbol, Int least) : terms_(terms), least_(least) {
    known_[symbol] = Trend{least, 1, 1};
  }

  std::optional<Trend> Of(Id id) {
    if (const auto found = known_.find(id); found != known_.end()) return found->second;
    std::optional<Trend> trend;
    try {
      trend = Find(terms_[id]);
    } catch (const LimitExceeded&) {
      trend.reset();
    }
    return known_[id] = trend;
  }

 private:
  std::optional<Trend> Find(const Term& term) {
    absl::InlinedVector<Trend, 4> x;
    for (const Id operand : term.operands()) {
      const std::optional<Trend> trend = Of(operand);
      if (!trend) return std::nullopt;
      x.push_back(*trend);
    }
    if (term.kind == Kind::kSum) return Sum(term, x);
    if (const std::optional<Int> divisor = ConstantDivisor(terms_, term.id))
      return Quotient(x[0], *divisor);
    if (term.kind == Kind::kMin || term.kind == Kind::kMax) return Extremum(term.kind, x);
    if (term.kind == Kind::kSelect) return Selection(x[0], x[1], x[2]);
    if (term.kind >= Kind::kAnd) return Junction(x);
    if (term.is_predicate()) return Comparison(term.kind, x[0]);
    return std::nullopt;
  }

  Trend Sum(const Term& term, std::span<Trend> x) const {
    Trend sum{least_, 1, 0, term.constant, term.constant};
    for (size_t i = 0; i < x.size(); ++i) {
      const Int scale = term.coefficients[i];
      Align(sum, x[i]);
      sum.rise = Plus(sum.rise, Times(scale, x[i].rise));
      sum.low = Plus(sum.low, Times(scale, scale > 0 ? x[i].low : x[i].high));
      sum.high = Plus(sum.high, Times(scale, scale > 0 ? x[i].high : x[i].low));
    }
    return sum;
  }

  static Trend Quotient(const Trend& x, Int divisor) {
    const Int common = Gcd(x.rise, divisor);
    const Int period = Times(x.period, divisor / common);
    if (period > kMaxPeriod) throw LimitExceeded{Fault::kOverflow};
    return {x.start, period, x.rise / common, FloorQuotient(x.low, divisor) - 1,
            CeilQuotient(x.high, divisor)};
  }

  static Trend Extremum(Kind kind, std::span<Trend> x) {
    Trend result = x[0];
    for (Trend& other : x.subspan(1)) {
      Align(result, other);
      if (result.rise == other.rise) {
        result = Either(result, other);
        continue;
      }
      if (result.rise > other.rise) std::swap(result, other);
      const Int start = Overtaking(result, other);
      if (kind == Kind::kMax) result = other;
      result.start = start;
    }
    return result;
  }

  static std::optional<Trend> Selection(Trend condition, Trend if_true, Trend if_false) {
    Align(if_true, if_false);
    Align(condition, if_true);
    Align(condition, if_false);
    if (condition.low == condition.high) return condition.low != 0 ? if_true : if_false;
    if (if_true.rise != if_false.rise) return std::nullopt;
    return Either(if_true, if_false);
  }

  static Trend Comparison(Kind kind, Trend x) {
    if (x.rise == 0) return {x.start, x.period, 0, 0, 1};
    const Trend zero{x.start, x.period};
    const Int truth = kind == Kind::kNonZero || (kind == Kind::kNonNegative && x.rise > 0) ? 1 : 0;
    return {x.rise > 0 ? Overtaking(zero, x) : Overtaking(x, zero), 1, 0, truth, truth};
  }

  Trend Junction(std::span<Trend> x) const {
    Trend all{least_, 1, 0, 0, 1};
    for (Trend& operand : x) Align(all, operand);
    return all;
  }

  const TermStore& terms_;
  const Int least_;
  absl::flat_hash_map<Id, std::optional<Trend>> known_;
};

}  // namespace

SearchResult TryOnePeriod(const Problem& problem, int64_t steps) try {
  TermStore& terms = problem.graph.terms();
  const Term& goal = terms[problem.constraints[0]];
  if (goal.is_nonlinear || !std::has_single_bit(goal.symbol_filter)) return {};
  const Ids symbols = terms.SymbolsOf({&goal.id, 1});
  if (symbols.size() != 1) return {};
  const ValueSet values = problem.graph.ValuesOf(symbols[0]);
  if (!Fits64(values.low) || values.empty()) return {};

  Trends trends(terms, symbols[0], values.low);
  const std::optional<Trend> of_goal = trends.Of(goal.id);
  if (!of_goal) return {};
  const auto count_for = [&](const Trend& trend) {
    return trend.start + trend.period - values.low;
  };
  const int64_t affordable = steps / std::ssize(terms.PartsOf({&goal.id, 1}));
  // The symbol's congruence has a period too. Leaving out a premise only weakens the problem.
  Trend all = *of_goal;
  std::vector<Id> used = {goal.id};
  const auto include = [&](std::optional<Trend> trend) {
    if (!trend || all.period * (trend->period / Gcd(all.period, trend->period)) > kMaxPeriod)
      return false;
    Trend joint = all;
    Align(joint, *trend);
    if (count_for(joint) > std::max<Int>(affordable, count_for(all))) return false;
    all = joint;
    return true;
  };
  const bool on_lattice = include(Trend{values.low, values.modulus});
  for (const Id premise : problem.constraints.subspan(1)) {
    if (include(trends.Of(premise))) used.push_back(premise);
  }

  const Int last = std::min(values.high, values.low + count_for(all) - 1);
  Tape tape(terms, used);
  for (Int value = values.Snap(values.low); value <= last;
       value += on_lattice ? values.modulus : 1) {
    if ((steps -= static_cast<int64_t>(tape.size())) < 0) return {};
    terms.interruption().Poll();
    tape.Run({&value, 1});
    size_t met = 0;
    while (met < used.size() && tape.result(met) == 1) ++met;
    if (met < used.size() && tape.result(met) == 0) continue;
    if (met < problem.constraints.size() || !values.Contains(value)) return {};
    return {Finding::kSolution, {{symbols[0], value}}};
  }
  return {Finding::kNoSolution};
} catch (const LimitExceeded&) {
  return {};
}

}  // namespace dimsat::internal
