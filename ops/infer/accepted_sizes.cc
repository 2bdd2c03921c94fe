#include "infer/accepted_sizes.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <optional>
#include <span>
#include <utility>

#include "context/symbol_table.h"
#include "dimsat/formulas.h"
#include "infer/inputs.h"
#include "infer/separation.h"

namespace dimsat::internal {
namespace {

// How many sizes of one symbol are tried, at first and then if that shows no pattern.
constexpr std::array<int64_t, 2> kSampleCounts = {128, 2048};
// Testing each requirement against all the others is quadratic, so it stops here.
constexpr size_t kMaxCompared = 48;
// This many claims about several symbols are tried for one about each, if they are not this plain.
constexpr int kMaxSeparations = 8;
constexpr size_t kPlainClaimNodes = 5;

// Keeps each requirement that those after it do not imply. Later ones tend to be the stronger.
void DropImpliedByLater(Solver& solver, std::vector<Requirement>& all) {
  const Solver::Scope scope(solver);
  std::vector<Requirement> kept;
  for (auto r = all.rbegin(); r != all.rend(); ++r) {
    if (solver.Proves(r->claim)) continue;
    solver.Assume(r->claim);
    kept.push_back(std::move(*r));
  }
  all.assign(std::make_move_iterator(kept.rbegin()), std::make_move_iterator(kept.rend()));
}

size_t TextLength(const std::vector<Requirement>& all) {
  size_t length = 0;
  for (const Requirement& need : all) length += need.claim.ToString().size();
  return length;
}

// The claims about one symbol alone. They are sampled, a plain form is guessed from the pattern of
// accepted sizes, and the guess is kept only if the solver proves it equivalent.
class OneSymbolClaims {
 public:
  OneSymbolClaims(Solver& solver, Dim symbol, std::vector<Requirement> claims)
      : solver_(solver), symbol_(std::move(symbol)), claims_(std::move(claims)) {}

  std::vector<Requirement> Reduce() && {
    DropImpliedByLater(solver_, claims_);
    if (claims_.empty() || !Compile()) return std::move(claims_);
    const int64_t first = range_.min.value_or(0);
    int64_t next = first;
    for (const int64_t count : kSampleCounts) {
      for (sampled_end_ = first + count; next < sampled_end_; ++next) {
        if (FirstBroken(next) == nullptr) accepted_.push_back(next);
      }
      if (accepted_.empty()) continue;
      for (const bool odd_start : {false, true}) {
        std::optional<std::vector<Requirement>> guess =
            odd_start ? GuessAfterFirstRun() : Guess(accepted_);
        if (guess && IsEquivalent(*guess)) return *std::move(guess);
      }
      std::optional<std::vector<Requirement>> runs = GuessSeveralRuns();
      if (runs && TextLength(*runs) < TextLength(claims_) && IsEquivalent(*runs))
        return *std::move(runs);
    }
    return std::move(claims_);
  }

 private:
  bool Compile() {
    std::vector<Dim> truths;
    const Solver::Scope scope(solver_);
    for (const Requirement& r : claims_) {
      truths.push_back(Select(r.claim, 1, 0));
      solver_.Assume(r.claim);
    }
    range_ = solver_.Bounds(symbol_);
    if (range_.min < 0 || range_.min > kMaxInputExtent || range_.max > kMaxInputExtent)
      return false;
    absl::StatusOr<Formulas> formulas = Formulas::Compile({symbol_}, truths);
    if (!formulas.ok()) return false;
    formulas_ = *std::move(formulas);
    truths_.resize(truths.size());
    return true;
  }

  const Requirement* FirstBroken(int64_t size) {
    formulas_->Evaluate(std::array{size}, truths_);
    const auto broken =
        std::find_if(truths_.begin(), truths_.end(), [](int64_t t) { return t != 1; });
    return broken != truths_.end() ? &claims_.begin()[broken - truths_.begin()] : nullptr;
  }

  // `claim`, blamed on the node that refuses `size`.
  Requirement Blame(const Predicate& claim, int64_t size) {
    const Requirement* culprit = FirstBroken(size);
    Requirement blamed = culprit != nullptr ? *culprit : claims_.front();
    blamed.claim = claim;
    return blamed;
  }

  // The accepted sizes must be evenly spaced, in runs of one length that start at equal distances.
  // The first and the last run may be cut short.
  std::optional<std::vector<Requirement>> Guess(std::span<const int64_t> sizes) {
    const int64_t low = sizes.front();
    const int64_t high = sizes.back();
    int64_t step = 0;
    for (const int64_t size : sizes) step = std::gcd(step, size - low);
    period_ = step = std::max<int64_t>(step, 1);
    std::vector<int64_t> ends;    // The last size of each run but the last.
    std::vector<int64_t> starts;  // The first size of each run but the first.
    for (size_t i = 1; i < sizes.size(); ++i) {
      if (sizes[i] == sizes[i - 1] + step) continue;
      ends.push_back(sizes[i - 1]);
      starts.push_back(sizes[i]);
    }
    std::vector<Requirement> guess;
    if (step > 1) guess.push_back(Blame(Mod(symbol_, step) == low % step, low + 1));
    int64_t gap = step;
    if (!starts.empty()) {
      if (starts.size() < 2) return std::nullopt;
      period_ = starts[1] - starts[0];
      gap = starts[0] - ends[0];
      for (size_t i = 1; i < starts.size(); ++i) {
        if (starts[i] - starts[i - 1] != period_ || starts[i] - ends[i] != gap) return std::nullopt;
      }
      guess.push_back(Blame(Residues(starts[0] % period_, period_ - gap + 1), ends[0] + step));
    }
    const bool starts_run = starts.empty() || (starts[0] - low) % period_ == 0;
    if (low == high) return std::vector{Blame(symbol_ == low, low + 1)};
    guess.push_back(Blame(symbol_ >= low, low - (starts_run ? gap : step)));
    const bool ends_early = high + gap < sampled_end_;
    if (const std::optional<int64_t> top = ends_early ? high : range_.max) {
      guess.push_back(Blame(symbol_ <= *top, *top + period_));
    }
    return guess;
  }

  // Small sizes often work for a reason of their own, such as an extent of 1 that broadcasts.
  std::optional<std::vector<Requirement>> GuessAfterFirstRun() {
    size_t length = 1;
    while (length < accepted_.size() && accepted_[length] == accepted_[length - 1] + 1) ++length;
    if (length == accepted_.size()) return std::nullopt;
    std::optional<std::vector<Requirement>> rest = Guess(std::span(accepted_).subspan(length));
    if (!rest) return std::nullopt;
    const Dim last = accepted_[length - 1];
    {
      const Solver::Scope scope(solver_);
      solver_.Assume(symbol_ > last);
      DropImplied(solver_, *rest);
    }
    for (Requirement& r : *rest)
      r.claim = r.claim || (length == 1 ? symbol_ == last : symbol_ <= last);
    rest->push_back(Blame(symbol_ >= accepted_[0], accepted_[0] - 1));
    return rest;
  }

  // The accepted sizes repeat, with several runs of residues in each period.
  std::optional<std::vector<Requirement>> GuessSeveralRuns() {
    const int64_t low = accepted_.front();
    const auto accepts = [&](int64_t size) { return std::ranges::binary_search(accepted_, size); };
    const auto repeats = [&](int64_t size) {
      return (size + period_ >= sampled_end_ || accepts(size + period_)) &&
             (size - period_ < low || accepts(size - period_));
    };
    for (period_ = 2; !std::ranges::all_of(accepted_, repeats); ++period_) {
      if (3 * period_ > sampled_end_ - low) return std::nullopt;
    }
    const auto has = [&](int64_t residue) {
      return accepts(low + (residue + period_ - low % period_) % period_);
    };
    const Dim residue = Mod(symbol_, period_);
    Predicate any = false;
    int64_t refused = low;
    while (accepts(refused)) ++refused;
    for (int64_t first = 0, end = 0; first < period_; first = end + 1) {
      for (end = first; end < period_ && has(end);) ++end;
      if (end == first) continue;
      any = any || (end == first + 1 ? residue == first
                                     : (first == 0 ? true : residue >= first) &&
                                           (end == period_ ? true : residue < end));
    }
    return std::vector{Blame(any, refused), Blame(symbol_ >= low, low - 1)};
  }

  Predicate Residues(int64_t first, int64_t count) const {
    const Dim residue = Mod(symbol_, period_);
    if (count == period_ - 1) return residue != (first + count) % period_;
    return Mod(symbol_ - (first + count) % period_, period_) >= period_ - count;
  }

  bool Follow(const std::vector<Requirement>& from, const std::vector<Requirement>& to) {
    const Solver::Scope scope(solver_);
    for (const Requirement& r : from) solver_.Assume(r.claim);
    return std::all_of(to.begin(), to.end(),
                       [&](const Requirement& r) { return solver_.Proves(r.claim); });
  }

  bool IsEquivalent(const std::vector<Requirement>& guess) {
    if (Follow(guess, claims_) && Follow(claims_, guess)) return true;
    if (period_ == 1) return false;
    // One residue at a time, the divisions cancel.
    Predicate guessed = true;
    Predicate claimed = true;
    for (const Requirement& r : guess) guessed = guessed && r.claim;
    for (const Requirement& r : claims_) claimed = claimed && r.claim;
    const Predicate same = Implies(guessed, claimed) && Implies(claimed, guessed);
    for (int64_t residue = 0; residue < period_; ++residue) {
      const Dim size = FloorDiv(symbol_, period_) * period_ + residue;
      if (!solver_.Proves(Implies(symbol_ == size, Substitute(same, {{symbol_, size}}))))
        return false;
    }
    return true;
  }

  Solver& solver_;
  const Dim symbol_;
  std::vector<Requirement> claims_;
  Range range_;
  std::optional<Formulas> formulas_;
  std::vector<int64_t> truths_;
  std::vector<int64_t> accepted_;
  int64_t sampled_end_ = 0;
  int64_t period_ = 1;
};

// The two or three sizes that `own`, which are about `symbol` alone, leave it; or else none.
std::vector<int64_t> FewSizes(Solver& solver, const Dim& symbol,
                              const std::vector<Requirement>& own) {
  constexpr size_t kFew = 3;
  const Solver::Scope scope(solver);
  Predicate all = true;
  for (const Requirement& need : own) all = all && need.claim;
  solver.Assume(all);
  const Range range = solver.Bounds(symbol);
  if (!range.min || !range.max || *range.min < 0 || *range.max > kSampleCounts.back()) return {};
  std::vector<int64_t> sizes;
  for (int64_t size = *range.min; size <= *range.max && sizes.size() <= kFew; ++size) {
    if (!Substitute(all, {{symbol, size}}).IsFalse()) sizes.push_back(size);
  }
  return sizes.size() >= 2 && sizes.size() <= kFew ? sizes : std::vector<int64_t>();
}

// If `symbol` has few sizes, what the `mixed` claims say at each may be shorter than they are.
void SplitByFewSizes(Solver& solver, const Dim& symbol, std::vector<Requirement>& own,
                     std::vector<Requirement>& mixed) {
  constexpr size_t kMaxClaims = 8;
  const auto mentions = [&](const Requirement& need) {
    return std::ranges::any_of(need.claim.Symbols(),
                               [&](const Dim& s) { return s.SameAs(symbol); });
  };
  std::vector<Requirement> involved;
  if (mixed.size() <= kMaxClaims)
    std::ranges::copy_if(mixed, std::back_inserter(involved), mentions);
  const std::vector<int64_t> sizes =
      involved.empty() ? std::vector<int64_t>() : FewSizes(solver, symbol, own);
  if (sizes.empty()) return;
  Requirement cases = involved[0];
  cases.claim = false;
  for (const int64_t size : sizes) {
    std::vector<Requirement> there = involved;
    for (Requirement& need : there) need.claim = Substitute(need.claim, {{symbol, size}});
    if (!std::ranges::all_of(there, [](const Requirement& r) { return r.claim.ok(); })) return;
    Predicate all = symbol == size;
    for (const Requirement& need : ReduceChecks(solver, there)) all = all && need.claim;
    cases.claim = cases.claim || all;
  }
  if (!cases.claim.ok() || TextLength({cases}) >= TextLength(own) + TextLength(involved)) return;
  own.clear();
  std::erase_if(mixed, mentions);
  mixed.push_back(std::move(cases));
}

}  // namespace

void DropImplied(Solver& solver, std::vector<Requirement>& all, SmtAllowance* smt) {
  if (all.empty()) return;
  DropImpliedByLater(solver, all);
  if (all.size() > kMaxCompared) return;
  for (size_t i = all.size(); i-- > 0 && all.size() > 1;) {
    const Solver::Scope scope(solver);
    for (size_t other = 0; other < all.size(); ++other) {
      if (other != i) solver.Assume(all[other].claim);
    }
    Predicate& claim = all[i].claim;
    if (smt != nullptr ? solver.ProvesWithSmt(claim, *smt) : solver.Proves(claim)) {
      all.erase(all.begin() + static_cast<ptrdiff_t>(i));
    } else if (claim.Disjuncts().size() > 1) {
      const Predicate narrowed = solver.Simplify(claim);
      if (narrowed.ToString().size() < claim.ToString().size()) claim = narrowed;
    }
  }
}

std::vector<Requirement> ReduceChecks(Solver& solver, const std::vector<Requirement>& checks,
                                      SmtAllowance* smt) {
  FormMap<Dim, size_t> group_of;
  std::vector<std::pair<Dim, std::vector<Requirement>>> groups;
  std::vector<Requirement> mixed;
  const auto file = [&](Requirement piece) {
    const std::vector<Dim> symbols = piece.claim.Symbols();
    if (symbols.size() != 1) return mixed.push_back(std::move(piece));
    const auto [entry, is_new] = group_of.try_emplace(symbols[0], groups.size());
    if (is_new) groups.emplace_back().first = symbols[0];
    groups[entry->second].second.push_back(std::move(piece));
  };
  const auto reduce_one = [&](const Dim& symbol, Requirement need) {
    std::vector<Requirement> parts = OneSymbolClaims(solver, symbol, {std::move(need)}).Reduce();
    DropImplied(solver, parts, /*smt=*/nullptr);
    return parts;
  };
  int separations_left = kMaxSeparations;
  for (const Requirement& check : checks) {
    for (const Predicate& part : check.claim.Conjuncts()) {
      const Requirement piece = {part, check.node, check.op, check.what};
      const bool is_tried = part.NodeCount() > kPlainClaimNodes && part.Symbols().size() > 1 &&
                            separations_left-- > 0;
      const auto parts = is_tried ? Separate(solver, piece, reduce_one) : std::nullopt;
      for (const Requirement& each : parts.value_or(std::vector{piece})) file(each);
    }
  }
  std::vector<Requirement> reduced;
  for (auto& [symbol, claims] : groups) {
    std::vector<Requirement> own = OneSymbolClaims(solver, symbol, std::move(claims)).Reduce();
    SplitByFewSizes(solver, symbol, own, mixed);
    reduced.insert(reduced.end(), own.begin(), own.end());
  }
  // With the plain ones last, they are the ones that stay.
  mixed.insert(mixed.end(), reduced.begin(), reduced.end());
  DropImplied(solver, mixed, smt);
  const auto plain = std::find_if(mixed.begin(), mixed.end(), [](const Requirement& r) {
    return r.claim.Symbols().size() == 1;
  });
  std::rotate(mixed.begin(), plain, mixed.end());
  return mixed;
}

}  // namespace dimsat::internal
