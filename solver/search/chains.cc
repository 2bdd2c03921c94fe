#include "search/chains.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "terms/normal_form.h"
#include "terms/tape.h"

namespace dimsat::internal {
namespace {

class Chains {
 public:
  explicit Chains(const Problem& problem) : graph_(problem.graph), terms_(graph_.terms()) {
    std::vector<Id> opaque;
    for (const Id constraint : problem.constraints) {
      const Kind kind = terms_[constraint].kind;
      if (kind != Kind::kNonNegative && kind != Kind::kZero) {
        rest_.push_back(constraint);
        opaque.push_back(constraint);
        continue;
      }
      Polynomial row = Expand(terms_, terms_[constraint].operand(0));
      for (const Summand& summand : row.summands) {
        if (!IsSymbol(summand.monomial)) opaque.push_back(summand.monomial);
      }
      if (kind == Kind::kZero) Add(-row);
      Add(std::move(row));
    }
    for (const Id symbol : terms_.SymbolsOf(opaque)) VariableOf(symbol).pinned = true;
  }

  // False if that shows that there is no solution.
  bool Shorten() {
    for (size_t i = 0; i < queue_.size() && feasible_; ++i) {
      terms_.interruption().Poll();
      TryToEliminate(queue_[i]);
    }
    return feasible_;
  }

  std::vector<Id> Remainder() {
    std::vector<Id> constraints = rest_;
    for (const Polynomial& row : rows_) {
      if (!row.is_number()) constraints.push_back(MakeNonNegative(terms_, row));
    }
    for (const Variable& variable : variables_) {
      if (variable.eliminated) continue;
      const ValueSet known = graph_.ValuesOf(variable.symbol);
      const Polynomial self = Polynomial::Single(variable.symbol);
      if (variable.low > known.low)
        constraints.push_back(MakeNonNegative(terms_, self - variable.low));
      if (variable.high < known.high)
        constraints.push_back(MakeNonNegative(terms_, -self + variable.high));
    }
    return constraints;
  }

  // Adds values for the symbols that `solution` of the remainder lacks.
  void Extend(Point& solution) const {
    absl::flat_hash_map<Id, Int> values(solution.begin(), solution.end());
    const auto value_of = [&](Id unknown) {
      const auto [entry, is_new] = values.try_emplace(unknown, graph_.ValuesOf(unknown).Snap(0));
      if (is_new) solution.emplace_back(unknown, entry->second);
      return entry->second;
    };
    for (const Step& step : std::views::reverse(steps_)) {
      const Variable& variable = variables_[step.variable];
      Int low = variable.low;
      Int high = variable.high;
      for (const Polynomial& row : step.rows) {
        Int rest = row.constant;
        for (const auto& [monomial, coefficient] : row.summands) {
          if (monomial == variable.symbol) continue;
          const Int value = IsSymbol(monomial) ? value_of(monomial)
                                               : Checked(EvaluateTerm(terms_, monomial, value_of));
          rest = Plus(rest, Times(coefficient, value));
        }
        if (row.CoefficientOf(variable.symbol) > 0) {
          low = std::max(low, -rest);
        } else {
          high = std::min(high, rest);
        }
      }
      solution.emplace_back(variable.symbol, std::max(low, std::min<Int>(0, high)));
      values.insert(solution.back());
    }
  }

 private:
  static constexpr size_t kMaxRows = 6;
  static constexpr size_t kMaxRowLength = 128;

  struct Variable {
    Id symbol;
    Int low;
    Int high;
    bool pinned;
    bool eliminated = false;
    size_t live = 0;
    std::vector<size_t> rows = {};  // Some may be gone.
  };
  struct Step {
    size_t variable;
    std::vector<Polynomial> rows;
  };

  bool IsSymbol(Id term) const { return terms_[term].kind == Kind::kSymbol; }
  bool IsBound(const Polynomial& row) const {
    return row.is_number() || (row.summands.size() == 1 && IsSymbol(row.summands[0].monomial));
  }

  Variable& VariableOf(Id symbol) {
    const auto [entry, is_new] = places_.try_emplace(symbol, variables_.size());
    if (is_new) {
      const ValueSet values = graph_.ValuesOf(symbol);
      queue_.push_back(variables_.size());
      variables_.push_back({symbol, values.low, values.high, values.modulus > 1});
    }
    return variables_[entry->second];
  }

  void Add(Polynomial row) {
    if (row.is_number()) {
      feasible_ &= row.constant >= 0;
    } else if (IsBound(row)) {
      Variable& variable = VariableOf(row.summands[0].monomial);
      const ValueSet allowed =
          Unscale(ValueSet::AtLeast(-row.constant), row.summands[0].coefficient);
      variable.low = std::max(variable.low, allowed.low);
      variable.high = std::min(variable.high, allowed.high);
      feasible_ &= variable.low <= variable.high;
    } else {
      for (const Summand& summand : row.summands) {
        if (!IsSymbol(summand.monomial)) continue;
        Variable& variable = VariableOf(summand.monomial);
        variable.rows.push_back(rows_.size());
        ++variable.live;
      }
      rows_.push_back(std::move(row));
    }
  }

  // Whether the bounds of its monomials imply it.
  bool IsIdle(const Polynomial& row) {
    ValueSet values = ValueSet::Exactly(row.constant);
    for (const auto& [monomial, coefficient] : row.summands) {
      const ValueSet own = IsSymbol(monomial)
                               ? ValueSet{VariableOf(monomial).low, VariableOf(monomial).high}
                               : graph_.ValuesOf(monomial);
      values = SumOf(values, Multiple(own, coefficient));
    }
    return values.low >= 0;
  }

  void TryToEliminate(size_t place) {
    Variable& variable = variables_[place];
    if (variable.pinned || variable.eliminated || variable.live > kMaxRows) return;
    std::erase_if(variable.rows, [&](size_t row) { return rows_[row].is_number(); });
    const Polynomial self = Polynomial::Single(variable.symbol);
    std::vector<Polynomial> lower;
    std::vector<Polynomial> upper;
    for (const size_t row : variable.rows) {
      const Int coefficient = rows_[row].CoefficientOf(variable.symbol);
      if (Magnitude(coefficient) != 1) return;
      (coefficient > 0 ? lower : upper).push_back(rows_[row]);
    }
    if (InLimit(variable.low)) lower.push_back(self - variable.low);
    if (InLimit(variable.high)) upper.push_back(-self + variable.high);

    std::vector<Polynomial> paired;
    size_t count = 0;
    for (const Polynomial& low : lower) {
      for (const Polynomial& high : upper) {
        Polynomial row = low + high;
        if (IsIdle(row)) continue;
        count += IsBound(row) ? 0 : 1;
        if (count > variable.live || row.summands.size() > kMaxRowLength) return;
        paired.push_back(std::move(row));
      }
    }
    variable.eliminated = true;
    Step& step = steps_.emplace_back(Step{place, {}});
    for (const size_t row : variable.rows) {
      std::swap(step.rows.emplace_back(), rows_[row]);
      for (const Summand& summand : step.rows.back().summands) {
        if (!IsSymbol(summand.monomial)) continue;
        queue_.push_back(places_.at(summand.monomial));
        --variables_[queue_.back()].live;
      }
    }
    for (Polynomial& row : paired) Add(std::move(row));
  }

  const EGraph& graph_;
  TermStore& terms_;
  std::vector<Id> rest_;
  std::vector<Polynomial> rows_;  // Each is at least 0. One that is gone is 0.
  std::vector<Variable> variables_;
  absl::flat_hash_map<Id, size_t> places_;
  std::vector<size_t> queue_;
  std::vector<Step> steps_;
  bool feasible_ = true;
};

}  // namespace

SearchResult ReasonAfterShortening(const Problem& problem, int64_t steps) try {
  const ScratchTerms scratch(problem.graph.terms());
  Chains chains(problem);
  if (!chains.Shorten()) return {Finding::kNoSolution};
  const std::vector<Id> remainder = chains.Remainder();
  SearchResult result = remainder.empty() ? SearchResult{Finding::kSolution}
                                          : ReasonLinearly({problem.graph, remainder}, steps);
  if (result.finding == Finding::kSolution) chains.Extend(result.solution);
  return result;
} catch (const LimitExceeded&) {
  return {};
}

}  // namespace dimsat::internal
