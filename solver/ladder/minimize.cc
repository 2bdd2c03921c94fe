#include "ladder/minimize.h"

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "terms/normal_form.h"
#include "terms/tape.h"

namespace dimsat::internal {
namespace {

using Suffices = absl::FunctionRef<bool(Prover&)>;

bool SufficeAlone(Workspace& workspace, std::span<const Partial> assumptions, Suffices suffices) {
  const ScratchTerms scratch(workspace.terms);
  Prover trial(workspace);
  AssumeAll(trial, assumptions);
  return suffices(trial);
}

// A group of assumptions that shares no symbol with the others and suffices; or else all.
std::vector<Partial> ConnectedPart(Prover& prover, Partial claim, Suffices suffices) {
  const std::span<const Partial> all = prover.assumptions();
  std::vector<Id> roots = {claim.term};
  for (const Partial& fact : all) roots.push_back(IsUnusable(fact) ? kTrue : fact.term);
  const std::vector<size_t> components = prover.facts().premises().Components(roots);
  std::map<size_t, std::vector<Partial>> groups;
  for (size_t i = 0; i < all.size(); ++i) groups[components[i + 1]].push_back(all[i]);
  for (const auto& [component, group] : groups) {
    if (group.size() == all.size() || (claim.term != kFalse && component != 0)) break;
    if (SufficeAlone(prover.workspace(), group, suffices)) return group;
  }
  return {all.begin(), all.end()};
}

// Halves the assumptions on one prover, as QuickXplain does, so each level assumes each once or
// twice.
class Minimizer {
 public:
  Minimizer(Workspace& workspace, std::span<const Partial> all, Partial claim, Suffices suffices)
      : terms_(workspace.terms),
        scratch_(terms_),
        trial_(workspace),
        all_(all),
        claim_(claim),
        suffices_(suffices),
        fates_(all.size(), Fate::kOpen) {}

  // Those from `first` to before `last` that are needed beside what the trial assumes. All of them
  // would suffice.
  std::vector<Partial> Needed(size_t first, size_t last, bool may_need_none) {
    const std::span<Fate> fates = std::span(fates_).subspan(first, last - first);
    const auto known = static_cast<size_t>(std::ranges::count(fates, Fate::kNeeded));
    if (known == fates.size()) return {all_.data() + first, all_.data() + last};
    if (known == 0 && may_need_none && suffices_(trial_)) {
      std::ranges::fill(fates, Fate::kSpared);
      return {};
    }
    if (fates.size() == 1) {
      Rotate(first);
      return {all_[first]};
    }
    const size_t middle = first + fates.size() / 2;
    std::vector<Partial> needed = NeededBeside(all_.subspan(middle, last - middle), first, middle);
    const std::vector<Partial> later = NeededBeside(needed, middle, last);
    needed.insert(needed.end(), later.begin(), later.end());
    return needed;
  }

 private:
  enum class Fate : uint8_t { kOpen, kNeeded, kSpared };

  std::vector<Partial> NeededBeside(std::span<const Partial> others, size_t first, size_t last) {
    const Prover::Aside aside(trial_);
    AssumeAll(trial_, others);
    return Needed(first, last, !others.empty());
  }

  // The trial assumes all that are left but `needed`, and has a counterexample. If moving one
  // symbol there mends `needed` and breaks just one other, that is needed too, and so on along a
  // chain.
  void Rotate(size_t needed) {
    constexpr size_t kFewAssumptions = 16;
    fates_[needed] = Fate::kNeeded;
    if (all_.size() <= kFewAssumptions || !rotates_) return;
    if (users_.empty()) {
      for (size_t i = 0; i < all_.size(); ++i) {
        if (IsUnusable(all_[i])) continue;
        for (const Id symbol : terms_.SymbolsOf(std::array{all_[i].term, all_[i].defined}))
          users_[symbol].push_back(i);
      }
    }
    Verdict verdict = trial_.Prove(claim_);
    rotates_ = verdict.refuted();
    for (std::optional<size_t> next = needed; next && rotates_; next = Mend(*next, verdict.witness))
      fates_[*next] = Fate::kNeeded;
  }

  bool HasValue(Partial fact, Int value, const Binding& binding) const {
    return EvaluateAt(terms_, fact.defined, binding) == 1 &&
           EvaluateAt(terms_, fact.term, binding) == value;
  }

  std::optional<size_t> Mend(size_t broken, Binding& binding) const {
    if (IsUnusable(all_[broken])) return std::nullopt;
    const Term& fact = terms_[all_[broken].term];
    if (fact.kind != Kind::kNonNegative && fact.kind != Kind::kZero) return std::nullopt;
    const Int gap = EvaluateAt(terms_, fact.operand(0), binding);
    const Polynomial compared = Expand(terms_, fact.operand(0));
    for (const auto& [symbol, coefficient] : compared.summands) {
      if (terms_[symbol].kind != Kind::kSymbol || Magnitude(coefficient) != 1) continue;
      int64_t& value = binding.at(terms_.symbol(symbol).name);
      const Int moved = value - gap * coefficient;
      if (!Fits64(moved) || (moved < 0 && terms_.symbol(symbol).domain == Domain::kNonNegative))
        continue;
      const int64_t old = std::exchange(value, static_cast<int64_t>(moved));
      std::vector<size_t> failing;
      for (const size_t user : users_.at(symbol)) {
        if (fates_[user] != Fate::kSpared && !HasValue(all_[user], 1, binding))
          failing.push_back(user);
      }
      if (failing.size() == 1 && fates_[failing[0]] == Fate::kOpen && HasValue(claim_, 0, binding))
        return failing[0];
      value = old;
    }
    return std::nullopt;
  }

  TermStore& terms_;
  const ScratchTerms scratch_;
  Prover trial_;
  const std::span<const Partial> all_;
  const Partial claim_;
  const Suffices suffices_;
  std::vector<Fate> fates_;
  absl::flat_hash_map<Id, std::vector<size_t>> users_;
  bool rotates_ = true;  // Until a counterexample proves hard to find.
};

}  // namespace

void AssumeAll(Prover& prover, std::span<const Partial> assumptions) {
  for (const Partial& fact : assumptions) prover.Assume(fact);
}

std::vector<Partial> Minimize(Prover& prover, Partial claim, Suffices suffices) {
  if (prover.assumptions().empty()) return {};
  std::vector<Partial> part = ConnectedPart(prover, claim, suffices);
  std::vector<Partial> kept = Minimizer(prover.workspace(), part, claim, suffices)
                                  .Needed(0, part.size(), /*may_need_none=*/true);
  // They were tried in another order, which can matter at the edge of a budget.
  if (kept.size() == part.size() || SufficeAlone(prover.workspace(), kept, suffices)) return kept;
  return part;
}

}  // namespace dimsat::internal
