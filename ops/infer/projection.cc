#include "infer/projection.h"

#include <optional>

namespace dimsat::internal {
namespace {

// Bounds may mention other symbols with bounds. Each replacement doubles the guesses.
constexpr int kMaxReplacements = 4;

// Guesses by putting the bounds of a symbol in its place, and keeps the guesses that are proved.
class Projection {
 public:
  Projection(Solver& solver, const SymbolTable& symbols) : solver_(solver), symbols_(symbols) {}

  void Add(const Requirement& check) {
    if (symbols_.OverInputs(check.claim)) return;
    for (const Predicate& part : check.claim.Conjuncts()) Guess(part, check, kMaxReplacements);
    if (check.sides.size() != 2) return;
    const Dim gap = check.sides[0] - check.sides[1];
    if (!solver_.Proves(gap == 0)) return;
    Guess(gap >= 0, check, kMaxReplacements);
    Guess(gap <= 0, check, kMaxReplacements);
    GuessDivisibility(gap, check);
  }

  std::vector<Requirement> found;

 private:
  void Guess(const Predicate& claim, const Requirement& check, int replacements_left) {
    if (!claim.ok() || claim.IsTrue() || !tried_.try_emplace(claim).second) return;
    const SymbolInfo* latest = LatestNonInput(claim);
    if (latest == nullptr) {
      if (solver_.Proves(claim)) found.push_back({claim, check.node, check.op, check.what});
      return;
    }
    if (replacements_left == 0) return;
    for (const std::optional<Dim>& bound : {latest->max, latest->min}) {
      if (bound) Guess(Substitute(claim, {{latest->symbol, *bound}}), check, replacements_left - 1);
    }
  }

  // `gap` is 0. If it moves in steps with a symbol, the rest of it is a multiple of the step.
  void GuessDivisibility(const Dim& gap, const Requirement& check) {
    const SymbolInfo* latest = LatestNonInput(gap);
    if (latest == nullptr) return;
    const Dim rest = Substitute(gap, {{latest->symbol, 0}});
    const Dim step = Abs(Substitute(gap, {{latest->symbol, 1}}) - rest);
    if (step.AsConstant() > 1) Guess(Mod(rest, step) == 0, check, 0);
  }

  const SymbolInfo* LatestNonInput(const Handle& x) const {
    size_t latest = 0;
    for (const Dim& symbol : x.Symbols()) {
      if (!symbols_.OverInputs(symbol)) latest = std::max(latest, symbols_.IndexOf(symbol) + 1);
    }
    return latest > symbols_.input_count() && latest <= symbols_.size() ? &symbols_[latest - 1]
                                                                        : nullptr;
  }

  Solver& solver_;
  const SymbolTable& symbols_;
  FormMap<Predicate, bool> tried_;
};

}  // namespace

std::vector<Requirement> ProjectOntoInputs(Solver& solver, const SymbolTable& symbols,
                                           const std::vector<Requirement>& checks) {
  Projection projection(solver, symbols);
  for (const Requirement& check : checks) projection.Add(check);
  return std::move(projection.found);
}

}  // namespace dimsat::internal
