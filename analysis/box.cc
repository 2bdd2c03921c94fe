#include "box.h"

#include <algorithm>
#include <cmath>

#include "dimsat/formulas.h"
#include "lookup.h"

namespace dimsat::analysis {
namespace {

constexpr int64_t kMaxEnumerated = int64_t{1} << 22;
// A range is thinned by the pattern of this many sizes, to at most every so many of them.
constexpr int64_t kThinningWindow = 1 << 14;
constexpr int64_t kMaxThinning = 1024;

std::vector<int64_t> LowsOf(const Box& box) {
  std::vector<int64_t> lows;
  for (const SizeRange& range : box) lows.push_back(range.low);
  return lows;
}

// `count` of the sizes of `range`, from number `first` on, taking every `stride`th.
SizeRange Portion(const SizeRange& range, int64_t first, int64_t count, int64_t stride = 1) {
  const int64_t low = range.low + first * range.step;
  return {range.symbol, low, low + (count - 1) * stride * range.step,
          count > 1 ? stride * range.step : 1};
}

}  // namespace

BoxSearch::BoxSearch(const Inference& inference, std::vector<Predicate> domain)
    : inference_(inference), domain_(std::move(domain)) {
  for (const SymbolInfo& info : inference.symbols) {
    const Dim own = solver_.Import(info.symbol);
    if (info.origin == Origin::kInput) inputs_.push_back(info.symbol);
    if (!info.value) continue;
    if (info.min) solver_.Assume(own >= solver_.Import(*info.min));
    if (info.max) solver_.Assume(own <= solver_.Import(*info.max));
  }
  for (const Predicate& fact : domain_) solver_.Assume(solver_.Import(fact));
}

Search BoxSearch::Decide(const Predicate& claim, const Box& box) {
  const Solver::Scope scope(solver_);
  for (const SizeRange& range : box) solver_.Assume(IsWithin(solver_.Symbol(range.symbol), range));
  const Predicate own = solver_.Import(claim);
  const auto is_input = [&](const Dim& symbol) {
    return InfoOf(inference_, symbol)->origin == Origin::kInput;
  };
  if (!std::ranges::all_of(claim.Symbols(), is_input)) {
    return solver_.Proves(own) ? Search{Outcome::kProved} : Enumerate(claim, box);
  }
  Verdict verdict = solver_.Prove(own);
  if (verdict.outcome == Outcome::kUnknown) return Enumerate(claim, box);
  if (!verdict.refuted()) return {verdict.outcome};
  return {Outcome::kRefuted, Least(own, box, std::move(verdict.witness))};
}

std::vector<int64_t> BoxSearch::Least(const Predicate& claim, const Box& box, Binding witness) {
  std::vector<int64_t> least;
  for (const SizeRange& range : box) {
    const Dim size = solver_.Symbol(range.symbol);
    // It tries the low end first, and then halves what is left.
    for (int64_t low = range.low, most = low; low < witness[range.symbol];
         most = low + (witness[range.symbol] - low) / 2) {
      if (Verdict lower = solver_.Prove(claim || size > most); lower.refuted()) {
        witness = std::move(lower.witness);
      } else {
        low = most + 1;
      }
    }
    solver_.Assume(size == least.emplace_back(witness[range.symbol]));
  }
  return least;
}

Search BoxSearch::Enumerate(const Predicate& claim, const Box& box) const {
  // The domain's other symbols stay at their least sizes, where it may be false by accident.
  const std::vector<size_t> places = InputsBehind(inference_, claim);
  Predicate inside = true;
  for (const Predicate& fact : domain_) {
    if (std::ranges::includes(places, InputsBehind(inference_, fact))) inside = inside && fact;
  }
  absl::StatusOr<Formulas> truths = Formulas::Compile(
      inputs_, {Select(inside, 1, 0), Select(claim, 1, 0)}, ComputedSymbols(inference_));
  if (!truths.ok()) return {};
  Box tried = box;
  const auto too_many = [&] {
    double count = 1;
    for (const size_t place : places) count *= static_cast<double>(tried[place].count());
    return count > kMaxEnumerated;
  };
  const bool is_complete = !too_many();
  while (too_many()) {
    SizeRange& longest =
        tried[std::ranges::max(places, {}, [&](size_t place) { return tried[place].count(); })];
    longest = Portion(longest, 0, longest.count() / 2);
  }
  std::vector<int64_t> sizes = LowsOf(box);
  for (bool more = true; more;) {
    std::array<int64_t, 2> results = {};
    truths->Evaluate(sizes, results);
    if (results[0] == 1 && results[1] != 1) return {Outcome::kRefuted, sizes};
    more = false;
    for (auto place = places.rbegin(); place != places.rend() && !more; ++place) {
      more = (sizes[*place] += tried[*place].step) <= tried[*place].high;
      if (!more) sizes[*place] = tried[*place].low;
    }
  }
  return {is_complete ? Outcome::kProved : Outcome::kUnknown};
}

bool BoxSearch::AllHold(std::span<const Predicate> claims, const Box& box) {
  return std::ranges::all_of(claims, [&](const Predicate& claim) {
    return Decide(claim, box).outcome == Outcome::kProved;
  });
}

// Keeps of one range the longest evenly spaced sizes at which the claims about it alone hold.
bool BoxSearch::Thin(const std::vector<Predicate>& claims, Box& box, size_t place) const {
  Predicate all = true;
  for (const Predicate& claim : claims) {
    const auto is_still = [&](size_t other) { return other == place || box[other].count() == 1; };
    const std::vector<size_t> places = InputsBehind(inference_, claim);
    if (std::ranges::count(places, place) > 0 && std::ranges::all_of(places, is_still))
      all = all && claim;
  }
  absl::StatusOr<Formulas> truth =
      Formulas::Compile(inputs_, {Select(all, 1, 0)}, ComputedSymbols(inference_));
  if (all.IsTrue() || !truth.ok()) return true;
  const SizeRange range = box[place];
  const int64_t window = std::min(range.count(), kThinningWindow);
  std::vector<int64_t> sizes = LowsOf(box);
  std::vector<int64_t> works(window);
  for (int64_t i = 0; i < window; ++i, sizes[place] += range.step)
    truth->Evaluate(sizes, {&works[i], 1});
  int64_t best = 0;
  std::vector<int64_t> run(window);
  for (int64_t stride = 1; stride <= kMaxThinning && (best - 1) * stride < window; ++stride) {
    for (int64_t i = 0; i < window; ++i) {
      run[i] = works[i] != 1 ? 0 : i >= stride ? run[i - stride] + 1 : 1;
      if (run[i] <= best) continue;
      best = run[i];
      const int64_t first = i - (best - 1) * stride;
      // One that reaches the end of the window is taken to go on.
      box[place] =
          Portion(range, first,
                  i + stride < window ? best : (range.count() - 1 - first) / stride + 1, stride);
    }
  }
  return best > 0;
}

Box BoxSearch::Shrink(const std::vector<Predicate>& claims, Box box,
                      const std::vector<bool>& movable) {
  for (size_t place = 0; place < box.size(); ++place) {
    if (movable[place] && !Thin(claims, box, place)) return {};
  }
  // Each claim that still fails cuts one end off the range that loses least.
  for (const Predicate& claim : claims) {
    if (AllHold({&claim, 1}, box)) continue;
    Box best;
    double best_share = 0;
    for (const size_t place : InputsBehind(inference_, claim)) {
      const SizeRange& range = box[place];
      for (const bool from_top : {false, true}) {
        int64_t works = 0;
        for (int64_t fails = range.count(); movable[place] && fails - works > 1;) {
          const int64_t count = works == 0 ? 1 : works + (fails - works) / 2;
          Box smaller = box;
          smaller[place] = Portion(range, from_top ? range.count() - count : 0, count);
          const bool holds = AllHold({&claim, 1}, smaller);
          (holds ? works : fails) = count;
          const double share = static_cast<double>(count) / static_cast<double>(range.count());
          if (holds && share > best_share) std::tie(best, best_share) = std::pair(smaller, share);
        }
      }
    }
    if (best.empty()) return {};
    box = std::move(best);
  }
  return box;
}

}  // namespace dimsat::analysis
