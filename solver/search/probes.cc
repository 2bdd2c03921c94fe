#include "search/probes.h"

#include <algorithm>
#include <cmath>

namespace dimsat::internal {
namespace {

double Approximately(Int value) {
  return Fits64(value) ? static_cast<double>(static_cast<int64_t>(value))
                       : static_cast<double>(value);
}

double Within(const ValueSet& bounds, double value) {
  return std::min(std::max(value, Approximately(bounds.low)), Approximately(bounds.high));
}

}  // namespace

Probes::Variable& Probes::Get(Id variable) {
  const auto [entry, is_new] = variables_.try_emplace(variable);
  if (is_new) SetBounds(variable, graph_.ValuesOf(variable));
  return entry->second;
}

// The first point lies at the lower bounds, and the others ever further from them.
void Probes::SetBounds(Id variable, const ValueSet& bounds) {
  constexpr std::array<size_t, kCount> kSpread = {1, 3, 7, 41};
  Variable& entry = variables_[variable];
  entry.bounds = {bounds.low, bounds.high};
  const double start = bounds.has_low() ? Approximately(bounds.low) : -2;
  for (size_t point = 0; point < kCount; ++point) {
    const size_t offset = (variables_.size() * 17 + point) % kSpread[point];
    entry.at[point] = Within(bounds, start + static_cast<double>(offset));
  }
  settled_ = false;
}

Probes::Values Probes::Evaluate(const Polynomial& value) {
  Values sum;
  sum.fill(Approximately(value.constant));
  for (const auto& [monomial, coefficient] : value.summands) {
    Values product;
    product.fill(Approximately(coefficient));
    for (const Id atom : AtomsOf(terms_, monomial)) {
      const Values& factor = Get(atom).at;
      for (size_t point = 0; point < kCount; ++point) product[point] *= factor[point];
    }
    for (size_t point = 0; point < kCount; ++point) sum[point] += product[point];
  }
  return sum;
}

// Lowers the newest variable that can make up for all of a negative `value`, or else raises one.
void Probes::Mend(size_t point, const Polynomial& fact, double value) {
  Ids variables;
  for (const Summand& summand : fact.summands) {
    const std::span<const Id> atoms = AtomsOf(terms_, summand.monomial);
    variables.insert(variables.end(), atoms.begin(), atoms.end());
  }
  std::ranges::sort(variables, std::greater());
  variables.erase(std::unique(variables.begin(), variables.end()), variables.end());
  for (const double direction : {-1, 1}) {
    for (const Id id : variables) {
      Variable& variable = Get(id);
      double& at = variable.at[point];
      const double old = at;
      at = Within(variable.bounds, old + direction);
      const double gain = at == old ? 0 : Evaluate(fact)[point] - value;
      at = gain > 0 ? Within(variable.bounds, old + direction * std::ceil(-value / gain)) : old;
      if ((value += gain * std::abs(at - old)) >= 0) return;
    }
  }
}

void Probes::Settle(std::span<const Polynomial> facts) {
  constexpr int kRounds = 3;
  for (int round = 0; round <= kRounds; ++round) {
    valid_.fill(true);
    for (const Polynomial& fact : facts) {
      const Values values = Evaluate(fact);
      for (size_t point = 0; point < kCount; ++point) {
        if (values[point] >= 0) continue;
        valid_[point] = false;
        if (round < kRounds) Mend(point, fact, values[point]);
      }
    }
    if (std::ranges::count(valid_, false) == 0) break;
  }
  settled_ = true;
}

bool Probes::Refute(const Polynomial& value, std::span<const Polynomial> facts) {
  constexpr double kExact = 1e12;  // Beyond this, rounding might be the cause.
  if (!settled_) Settle(facts);
  const Values values = Evaluate(value);
  for (size_t point = 0; point < kCount; ++point) {
    if (valid_[point] && values[point] < 0 && values[point] > -kExact) return true;
  }
  return false;
}

}  // namespace dimsat::internal
