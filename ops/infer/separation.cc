#include "infer/separation.h"

#include <algorithm>

#include "dimsat/formulas.h"

namespace dimsat::internal {
namespace {

constexpr size_t kMaxSeparated = 4;
constexpr int64_t kScannedSizes = 128;
constexpr int kMaxCaseDepth = 4;

using Point = std::vector<int64_t>;

class ClaimSampler {
 public:
  explicit ClaimSampler(Formulas truth) : truth_(std::move(truth)) {}

  bool Holds(const Point& point) {
    int64_t result = 0;
    truth_.Evaluate(point, {&result, 1});
    return result == 1;
  }

  // The last point that works of those that are equally far above `least`. Small sizes often work
  // by accident.
  std::optional<Point> Anchor(const Point& least) {
    for (int64_t above = kScannedSizes; above >= 0; --above) {
      Point point = least;
      for (int64_t& size : point) size = std::max(size, above);
      if (Holds(point)) return point;
    }
    return std::nullopt;
  }

  // Whether two sizes work together exactly when each works alone.
  bool LooksSeparable(const Point& least, const Point& anchor) {
    constexpr int64_t kSide = 24;
    const auto holds_with = [&](size_t i, int64_t x, size_t j, int64_t y) {
      Point point = anchor;
      point[i] = x;
      point[j] = y;
      return Holds(point);
    };
    for (size_t i = 0; i < anchor.size(); ++i) {
      for (size_t j = 0; j < i; ++j) {
        for (int64_t x = least[i]; x < least[i] + kSide; ++x) {
          const bool first = holds_with(i, x, j, anchor[j]);
          for (int64_t y = least[j]; y < least[j] + kSide; ++y) {
            if (holds_with(i, x, j, y) != (first && holds_with(i, anchor[i], j, y))) return false;
          }
        }
      }
    }
    return true;
  }

 private:
  Formulas truth_;
};

// The condition of an innermost select, min or max in `claim`.
std::optional<Predicate> FirstChoice(Solver& solver, const Predicate& claim) {
  std::optional<Expr> found;
  Fold<int>([&](const Expr& part, const std::vector<int>& /*operands*/) {
    const std::span<const Expr> x = part.operands();
    if (!found && part.op() == Operator::kSelect) found = x[0];
    if (!found && (part.op() == Operator::kMin || part.op() == Operator::kMax))
      found = Expr::Make(Operator::kLess, {x[0], x[1]});
    return 0;
  })(claim);
  return found ? std::optional(solver.ToPredicate(*found).value_or(true)) : std::nullopt;
}

bool ProvesByCases(Solver& solver, const Predicate& claim, int depth = 0) {
  if (solver.Proves(claim)) return true;
  const Predicate simpler = solver.Simplify(claim);
  const std::optional<Predicate> choice = FirstChoice(solver, simpler);
  if (!choice || depth == kMaxCaseDepth) {
    const Budgets budgets = solver.budgets();
    Budgets without_smt = budgets;
    without_smt.smt_rlimit = 0;
    solver.set_budgets(without_smt);
    const Outcome outcome = solver.Prove(simpler).outcome;
    solver.set_budgets(budgets);
    return outcome == Outcome::kProved || outcome == Outcome::kInconsistent;
  }
  return std::ranges::all_of(std::array{*choice, !*choice}, [&](const Predicate& side) {
    const Solver::Scope scope(solver);
    solver.Assume(side);
    return ProvesByCases(solver, simpler, depth + 1);
  });
}

}  // namespace

std::optional<std::vector<Requirement>> Separate(Solver& solver, const Requirement& need,
                                                 ReduceOne reduce) {
  const std::vector<Dim> symbols = need.claim.Symbols();
  if (symbols.size() < 2 || symbols.size() > kMaxSeparated) return std::nullopt;
  absl::StatusOr<Formulas> truth = Formulas::Compile(symbols, {Select(need.claim, 1, 0)});
  if (!truth.ok()) return std::nullopt;
  Point least;
  for (const Dim& symbol : symbols) least.push_back(solver.Bounds(symbol).min.value_or(0));
  if (std::ranges::max(least) > INT32_MAX || std::ranges::min(least) < 0) return std::nullopt;
  ClaimSampler sampler(*std::move(truth));
  const std::optional<Point> anchor = sampler.Anchor(least);
  if (!anchor || !sampler.LooksSeparable(least, *anchor)) return std::nullopt;

  std::vector<Requirement> parts;
  Predicate all = true;
  for (size_t i = 0; i < symbols.size(); ++i) {
    std::vector<Replacement> others;
    for (size_t j = 0; j < symbols.size(); ++j) {
      if (j != i) others.push_back({symbols[j], (*anchor)[j]});
    }
    Requirement alone = need;
    alone.claim = Substitute(need.claim, others);
    if (!alone.claim.ok()) return std::nullopt;
    for (Requirement& part : reduce(symbols[i], std::move(alone))) {
      all = all && part.claim;
      parts.push_back(std::move(part));
    }
  }
  // A query takes its claim to be defined, so that must be so wherever the parts hold.
  const auto is_symbolic_division = [](const Expr& part, const std::vector<bool>& inner) {
    const bool divides = part.op() == Operator::kFloorDiv || part.op() == Operator::kMod;
    return (divides && !part.operands()[1].AsConstant()) || std::ranges::count(inner, true) > 0;
  };
  if (Fold<bool>(is_symbolic_division)(need.claim)) return std::nullopt;
  const auto follows = [&](const Predicate& from, const Predicate& to) {
    const Solver::Scope scope(solver);
    solver.Assume(from);
    return ProvesByCases(solver, to);
  };
  const auto is_needed = [&](const Requirement& part) { return follows(!part.claim, !need.claim); };
  if (!follows(all, need.claim) || !std::ranges::all_of(parts, is_needed)) return std::nullopt;
  return parts;
}

}  // namespace dimsat::internal
