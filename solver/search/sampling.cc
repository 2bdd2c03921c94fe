#include <algorithm>

#include "search/problem.h"
#include "terms/tape.h"

namespace dimsat::internal {
namespace {

class Sampler {
 public:
  Sampler(const Problem& problem, const Tape& tape, uint64_t seed)
      : constants_(tape.constants()), state_(seed * 0x2545F4914F6CDD1D) {
    for (const Id symbol : tape.unknowns()) ranges_.push_back(problem.graph.ValuesOf(symbol));
    latest_ =
        static_cast<size_t>(std::ranges::max_element(tape.unknowns()) - tape.unknowns().begin());
  }

  // The first bindings are the same for every symbol; later ones change the best so far.
  void Draw(int64_t number, std::span<Int> values) {
    constexpr std::array<Int, 3> kFirst = {0, 1, 2};
    // Many symbols seldom agree by chance, so next all but the latest do.
    constexpr size_t kFewSymbols = 6;
    constexpr std::array<std::pair<Int, Int>, 4> kOddOneOut = {{{1, 2}, {2, 1}, {2, 3}, {3, 2}}};
    const auto odd = static_cast<size_t>(number) - kFirst.size();
    const bool mutate = number % 2 == 1 && number > 8;
    const size_t changed = values.empty() ? 0 : Below(values.size());
    for (size_t i = 0; i < values.size(); ++i) {
      if (number < std::ssize(kFirst)) {
        values[i] = ranges_[i].Snap(kFirst[static_cast<size_t>(number)]);
      } else if (odd < kOddOneOut.size() && values.size() > kFewSymbols) {
        values[i] = ranges_[i].Snap(i == latest_ ? kOddOneOut[odd].second : kOddOneOut[odd].first);
      } else if (!mutate || i == changed || Below(4) == 0) {
        values[i] = ranges_[i].Snap(Interesting(ranges_[i], values, number));
      }
    }
  }

  Int Admit(size_t symbol, Int value) const { return ranges_[symbol].Snap(value); }

 private:
  size_t Below(size_t bound) {
    state_ = state_ * 6364136223846793005 + 1442695040888963407;
    return static_cast<size_t>((state_ >> 32) * bound >> 32);
  }

  Int Interesting(const ValueSet& range, std::span<const Int> others, int64_t number) {
    const Int nudge = static_cast<Int>(Below(3)) - 1;
    const Int start = std::clamp<Int>(0, range.low, range.high);
    const Int sign = range.low < start && (start == range.high || Below(3) == 0) ? -1 : 1;
    switch (Below(number < 6 ? 3 : 9)) {
      case 0:
        return start + sign * static_cast<Int>(Below(8));
      case 1:
        return start + sign * static_cast<Int>(Below(64));
      case 2:
        return start + sign * static_cast<Int>(Below(4096));
      case 3:
        return Fits64(range.high) ? range.high - static_cast<Int>(Below(2)) : start + nudge;
      case 4:
        return Fits64(range.low) ? range.low + static_cast<Int>(Below(2)) : start + nudge;
      case 5:
        return std::clamp<Int>(others[Below(others.size())] + nudge, -kLargest, kLargest);
      case 6:
        return sign * ((Int{1} << Below(34)) + static_cast<Int>(Below(5)) - 1);
      default:
        if (constants_.empty()) return start + static_cast<Int>(Below(4));
        const Int multiple = constants_[Below(constants_.size())] * static_cast<Int>(1 + Below(3));
        return sign * std::min(multiple + nudge, kLargest);
    }
  }

  static constexpr Int kLargest = INT64_MAX;

  std::span<const Int> constants_;
  absl::InlinedVector<ValueSet, 8> ranges_;
  uint64_t state_;
  size_t latest_;
};

// A comparison that one symbol can always put right, as it occurs nowhere else in it.
struct Lever {
  size_t constraint;
  size_t compared;  // Its value, among the tape's roots.
  Id symbol;
  Int coefficient;
};

// Adds the compared values to `roots`. Bounds on a later symbol mostly depend on earlier ones, so
// each lever is the latest symbol, and levers are pulled in that order.
std::vector<Lever> FindLevers(const TermStore& terms, std::vector<Id>& roots) {
  std::vector<Lever> levers;
  for (size_t i = 0, count = roots.size(); i < count && count > 1; ++i) {
    const Term& constraint = terms[roots[i]];
    if (constraint.kind != Kind::kNonNegative && constraint.kind != Kind::kZero) continue;
    const Term& compared = terms[constraint.operand(0)];
    const auto is_symbol = [&](Id id) { return terms[id].kind == Kind::kSymbol; };
    if (compared.kind == Kind::kSum ? std::ranges::none_of(compared.operands(), is_symbol)
                                    : !is_symbol(compared.id)) {
      continue;
    }
    const Ids symbols = terms.SymbolsOf(constraint.operands());
    if (symbols.empty()) continue;
    const Id symbol = symbols.back();
    const Polynomial value = Expand(terms, constraint.operand(0));
    const auto uses = std::count_if(
        value.summands.begin(), value.summands.end(),
        [&](const Summand& summand) { return terms.Contains(summand.monomial, symbol); });
    if (uses != 1 || value.CoefficientOf(symbol) == 0) continue;
    levers.push_back({i, roots.size(), symbol, value.CoefficientOf(symbol)});
    roots.push_back(constraint.operand(0));
  }
  std::stable_sort(levers.begin(), levers.end(),
                   [](const Lever& a, const Lever& b) { return a.symbol < b.symbol; });
  return levers;
}

}  // namespace

SearchResult Sample(const Problem& problem, int64_t first, int64_t last) {
  if (first >= last) return {};
  std::vector<Id> roots(problem.constraints.begin(), problem.constraints.end());
  const std::vector<Lever> levers = FindLevers(problem.graph.terms(), roots);
  Tape tape(problem.graph.terms(), roots);
  Sampler sampler(problem, tape, static_cast<uint64_t>(first) + 1);
  absl::InlinedVector<Int, 8> values(tape.unknowns().size());
  absl::InlinedVector<Int, 8> best;
  size_t most_met = 0;
  for (int64_t number = first; number < last; ++number) {
    problem.graph.terms().interruption().Poll();
    sampler.Draw(best.empty() && number > 8 ? number * 2 : number, values);
    tape.Run(values);
    for (const Lever& lever : levers) {
      const Int gap = tape.result(lever.compared);
      if (tape.result(lever.constraint) != 0 || !Fits64(gap)) continue;
      const auto place = static_cast<size_t>(
          std::find(tape.unknowns().begin(), tape.unknowns().end(), lever.symbol) -
          tape.unknowns().begin());
      const Int step = CeilQuotient(-gap, Magnitude(lever.coefficient));
      values[place] = sampler.Admit(place, values[place] + (lever.coefficient < 0 ? -step : step));
      tape.Run(values);
    }
    size_t met = 0;
    for (size_t i = 0; i < problem.constraints.size(); ++i) met += tape.result(i) == 1 ? 1 : 0;
    if (met == problem.constraints.size()) {
      SearchResult result{Finding::kSolution};
      for (size_t i = 0; i < values.size(); ++i)
        result.solution.emplace_back(tape.unknowns()[i], values[i]);
      return result;
    }
    if (met >= most_met) {
      most_met = met;
      best = values;
    } else {
      values = best;
    }
  }
  return {};
}

}  // namespace dimsat::internal
