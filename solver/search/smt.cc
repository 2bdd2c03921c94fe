#include "search/smt.h"

#include <z3++.h>

#include <algorithm>
#include <chrono>
#include <future>
#include <map>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "dimsat/stack_room.h"
#include "terms/kind_info.h"

namespace dimsat::internal {
namespace {

class Translation {
 public:
  Translation(const EGraph& graph, z3::solver& solver)
      : graph_(graph), terms_(graph.terms()), solver_(solver), context_(solver.ctx()) {}

  z3::expr Of(Id id) {
    if (const auto found = done_.find(id); found != done_.end()) return found->second;
    return done_.emplace(id, Translate(terms_[id])).first->second;
  }

  std::optional<Point> Read(const z3::model& model) {
    Point point;
    for (const auto& [id, expression] : done_) {
      if (terms_[id].kind != Kind::kSymbol && terms_[id].kind != Kind::kCall) continue;
      std::string digits;
      absl::int128 value = 0;
      if (!model.eval(expression, /*model_completion=*/true).is_numeral(digits) ||
          !absl::SimpleAtoi(digits, &value) || !InLimit(static_cast<Int>(value))) {
        return std::nullopt;
      }
      point.emplace_back(id, static_cast<Int>(value));
    }
    return point;
  }

 private:
  z3::expr Number(Int value) { return context_.int_val(ToDecimal(value).c_str()); }

  z3::expr Bounded(const z3::expr& expression, Id id) {
    const ValueSet values = graph_.ValuesOf(id);
    if (values.has_low()) solver_.add(expression >= Number(values.low));
    if (values.has_high()) solver_.add(expression <= Number(values.high));
    return expression;
  }

  z3::expr Sum(const Term& term) {
    z3::expr_vector summands(context_);
    summands.push_back(Number(term.constant));
    for (size_t i = 0; i < term.operand_count; ++i) {
      summands.push_back(Number(term.coefficients[i]) * Of(term.operand(i)));
    }
    return term.is_number() ? summands[0] : z3::sum(summands);
  }

  z3::expr Translate(const Term& term) {
    if (term.kind == Kind::kSum) return Sum(term);
    if (term.is_constant()) return context_.bool_val(term.id == kTrue);
    const KindInfo& kind = InfoOf(term.kind);
    if (kind.encode != nullptr && kind.arity == kAnyArity) {
      // Not assigned in a loop: this Z3's move assignment leaks the old value.
      std::vector<z3::expr> partial = {Of(term.operand(0))};
      for (const Id operand : term.operands().subspan(1)) {
        partial.push_back(kind.encode({partial.back(), Of(operand)}, {}));
      }
      return partial.back();
    }
    std::vector<z3::expr> operands;
    std::vector<ValueSet> values;
    for (const Id operand : term.operands()) {
      operands.push_back(Of(operand));
      values.push_back(graph_.ValuesOf(operand));
    }
    if (kind.encode == nullptr) {
      return Bounded(context_.int_const(absl::StrCat("v", names_++).c_str()), term.id);
    }
    const z3::expr encoded = kind.encode(operands, values);
    return term.kind == Kind::kCall ? Bounded(encoded, term.id) : encoded;
  }

  const EGraph& graph_;
  const TermStore& terms_;
  z3::solver& solver_;
  z3::context& context_;
  std::map<Id, z3::expr> done_;
  int names_ = 0;
};

unsigned Clamped(int64_t budget) {
  return static_cast<unsigned>(std::min<int64_t>(budget, UINT32_MAX));
}

// Z3 can be stopped only from another thread, so one does the work while this one listens.
z3::check_result CheckUnlessInterrupted(z3::solver& solver, const Budgets& budgets,
                                        Interruption& interruption) {
  constexpr int64_t kPatienceMs = 200;
  if (interruption.fired) return z3::unknown;
  if (!interruption.wanted || budgets.smt_timeout_ms <= kPatienceMs) return solver.check();
  auto result = std::async(std::launch::async,
                           [&solver] { return WithStackRoom([&] { return solver.check(); }); });
  while (result.wait_for(std::chrono::milliseconds(20)) != std::future_status::ready) {
    if (interruption.Ask()) Z3_solver_interrupt(solver.ctx(), solver);
  }
  return result.get();
}

}  // namespace

struct Smt::Session {
  z3::context context;
};

Smt::Smt() = default;
Smt::~Smt() = default;

SearchResult Smt::Solve(const Problem& problem, const Budgets& budgets) {
  exhausted_ = budgets.smt_timeout_ms <= 0 ? "smt_timeout_ms" : "smt_rlimit";
  if (budgets.smt_rlimit <= 0 || budgets.smt_timeout_ms <= 0) return {};
  try {
    if (session_ == nullptr) session_ = std::make_unique<Session>();
    // A new solver is cheap, and leaves no trace of one query in the next.
    z3::solver solver(session_->context, z3::solver::simple());
    z3::params params(session_->context);
    params.set("rlimit", Clamped(budgets.smt_rlimit));
    params.set("timeout", Clamped(budgets.smt_timeout_ms));
    params.set("ctrl_c", false);
    // On products, the default engine can square a number over and over, deaf to both limits. The
    // older one stops after a number of rounds.
    params.set("arith.solver", 2U);
    params.set("arith.nl.rounds", 100U);
    solver.set(params);
    Translation translation(problem.graph, solver);
    for (const Id constraint : problem.constraints) solver.add(translation.Of(constraint));

    const auto start = std::chrono::steady_clock::now();
    const z3::check_result result =
        CheckUnlessInterrupted(solver, budgets, problem.graph.terms().interruption());
    if (result == z3::unsat) return {Finding::kNoSolution};
    if (result == z3::sat) {
      if (std::optional<Point> point = translation.Read(solver.get_model())) {
        return {Finding::kSolution, *std::move(point)};
      }
    }
    if (std::chrono::steady_clock::now() - start >=
        std::chrono::milliseconds(budgets.smt_timeout_ms)) {
      exhausted_ = "smt_timeout_ms";
    }
  } catch (const z3::exception&) {
    session_.reset();
  }
  return {};
}

}  // namespace dimsat::internal
