#include "greatest.h"

#include <algorithm>
#include <numeric>
#include <random>
#include <unordered_map>

#include "dimsat/binder.h"
#include "dimsat/formulas.h"

namespace dimsat::analysis {
namespace {

constexpr int kRankingSamples = 48;
constexpr int64_t kTypicalSize = 64;

}  // namespace

Ranking::Ranking(Inference& inference) : inference_(inference) {
  for (const SymbolInfo& info : inference.symbols) {
    if (info.origin == Origin::kInput) inputs_.push_back(info.symbol);
  }
  const absl::StatusOr<Binder> binder = Binder::Compile(inference);
  std::minstd_rand random(1);  // NOLINT(cert-msc51-cpp): the same samples every time.
  for (int i = 0; binder.ok() && i < kRankingSamples; ++i) {
    std::vector<int64_t> sizes(inputs_.size(), i == 0 ? kTypicalSize : 1);
    for (int64_t& size : sizes) {
      if (i > 1) size += static_cast<int64_t>(random() % (1U << (random() % 6 * 2)));
    }
    if (const std::optional<Rejection> rejection = binder->Explain(sizes)) {
      if (rejection->nearest.empty()) continue;
      for (const auto& [name, size] : rejection->nearest[0])
        sizes[std::ranges::find(binder->symbols(), name) - binder->symbols().begin()] = size;
    }
    samples_.push_back(std::move(sizes));
  }
}

std::vector<Ranking::Values> Ranking::Evaluate(const std::vector<NodeCost>& all) const {
  std::vector<Dim> amounts;
  amounts.reserve(all.size());
  for (const NodeCost& cost : all) amounts.push_back(cost.amount);
  absl::StatusOr<Formulas> formulas =
      Formulas::Compile(inputs_, amounts, ComputedSymbols(inference_));
  std::vector<Values> values(all.size());
  Values results(all.size());
  for (const std::vector<int64_t>& sizes : samples_) {
    if (!formulas.ok() || !formulas->Evaluate(sizes, results)) continue;
    for (size_t i = 0; i < all.size(); ++i) values[i].push_back(results[i]);
  }
  return values;
}

void Ranking::Sort(std::vector<NodeCost>& all) const {
  const std::vector<Values> values = Evaluate(all);
  std::vector<size_t> order(all.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, [&](size_t a, size_t b) { return values[a] > values[b]; });
  std::vector<NodeCost> sorted;
  sorted.reserve(all.size());
  for (const size_t i : order) sorted.push_back(std::move(all[i]));
  all = std::move(sorted);
}

bool Ranking::IsAtLeast(const Dim& a, const Dim& b) { return inference_.solver.Proves(a >= b); }

// One that dominates another comes before it in the order of their values.
std::vector<NodeCost> Ranking::Undominated(std::vector<NodeCost> all) {
  std::unordered_multimap<size_t, Dim> seen;
  std::erase_if(all, [&](const NodeCost& cost) {
    const auto [first, last] = seen.equal_range(cost.amount.Hash());
    if (std::any_of(first, last,
                    [&](const auto& entry) { return entry.second.SameAs(cost.amount); }))
      return true;
    seen.emplace(cost.amount.Hash(), cost.amount);
    return false;
  });
  Sort(all);
  const std::vector<Values> values = Evaluate(all);
  const auto may_dominate = [](const Values& a, const Values& b) {
    return std::ranges::equal(a, b, std::greater_equal());
  };
  std::vector<size_t> kept;
  for (size_t i = 0; i < all.size(); ++i) {
    // The nearest above it differ from it least, so those that were dropped are tried too.
    constexpr size_t kNeighbours = 3;
    std::vector<size_t> rivals;
    for (size_t j = i; j-- > 0 && rivals.size() < kNeighbours && i - j < 64;) {
      if (may_dominate(values[j], values[i])) rivals.push_back(j);
    }
    std::ranges::copy_if(kept, std::back_inserter(rivals),
                         [&](size_t j) { return may_dominate(values[j], values[i]); });
    if (std::ranges::none_of(rivals,
                             [&](size_t j) { return IsAtLeast(all[j].amount, all[i].amount); }))
      kept.push_back(i);
  }
  // One may also lie below the greater of two, without lying below either.
  constexpr size_t kMaxPaired = 24;
  for (size_t k = kept.size(); kept.size() <= kMaxPaired && k-- > 0;) {
    const size_t i = kept[k];
    bool is_dominated = false;
    for (const size_t a : kept) {
      for (const size_t b : kept) {
        if (is_dominated || a >= b || a == i || b == i) continue;
        Values greater(values[i].size());
        std::ranges::transform(values[a], values[b], greater.begin(),
                               [](int64_t x, int64_t y) { return std::max(x, y); });
        is_dominated = may_dominate(greater, values[i]) &&
                       inference_.solver.Proves(all[a].amount >= all[i].amount ||
                                                all[b].amount >= all[i].amount);
      }
    }
    if (is_dominated) kept.erase(kept.begin() + static_cast<ptrdiff_t>(k));
  }
  std::vector<NodeCost> result;
  result.reserve(kept.size());
  for (const size_t i : kept) result.push_back(std::move(all[i]));
  return result;
}

}  // namespace dimsat::analysis
