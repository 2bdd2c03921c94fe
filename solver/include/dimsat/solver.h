// Proves, refutes and simplifies under assumptions. It may answer "unknown"; it is never wrong.
//
//   Solver solver;
//   Dim n = solver.Symbol("n");
//   solver.Assume(Mod(n, 8) == 0);
//   solver.Prove(FloorDiv(n, 4) * 4 == n).proved();  // true
//   solver.Simplify(CeilDiv(n, 2));                  // n // 2
//
// Not thread-safe: queries fill caches. Separate solvers may run in parallel; see Copy.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "absl/status/statusor.h"
#include "dimsat/codegen.h"
#include "dimsat/dim.h"
#include "dimsat/expr.h"
#include "dimsat/function.h"
#include "dimsat/user_rule.h"
#include "dimsat/verdict.h"

namespace dimsat {

// Whether `name` is an ASCII identifier that is neither a Python keyword nor one of our functions.
bool IsSymbolName(std::string_view name);

using DimOrPredicate = std::variant<Dim, Predicate>;
struct LoadedSolver;

class Solver {
 public:
  // Assumptions made while a Scope lives end with it, and so does all that was learnt from them.
  // Its memory is reclaimed too, unless a Dim or Predicate made inside is still alive; those stay
  // valid, and keep the scope's symbols declared. Ending a scope ends those opened after it.
  class Scope {
   public:
    explicit Scope(Solver& solver);
    ~Scope();
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;

    // Ends this scope now. Those opened after it stay open, with their own assumptions.
    void EndAlone();

   private:
    std::shared_ptr<internal::Era> era_;
  };

  explicit Solver(const Budgets& budgets = {});
  Solver(Solver&&) noexcept = default;
  Solver& operator=(Solver&&) noexcept = default;

  // A separate solver with the same budgets, symbols, functions and rules, and with the assumptions
  // now in scope as its permanent ones. Several threads may copy a solver that none is using.
  Solver Copy() const;
  // The same expression in this solver, with symbols and functions matched by name and declared if
  // they are new. Not ok() if one is declared otherwise here. It only reads the other solver.
  Dim Import(const Dim& dim);
  Predicate Import(const Predicate& predicate);
  // Another handle on the very solver that made `expression`. Empty for a constant.
  static std::optional<Solver> Of(const internal::Handle& expression);
  // Whether the two are handles on one solver.
  bool SameAs(const Solver& other) const { return root_ == other.root_; }

  // All that Copy keeps except evaluators, and some expressions, as text. Fails if one of those is
  // not ok() or is from another solver.
  absl::StatusOr<std::string> Save(const std::vector<DimOrPredicate>& expressions = {}) const;
  // Each function that had an evaluator needs it again. Rules are checked again.
  static absl::StatusOr<LoadedSolver> Load(std::string_view text,
                                           const Evaluators& evaluators = {});
  // Those of the functions that have one, for Load.
  Evaluators evaluators() const;
  // Only the expressions, with the symbols and functions that they use.
  absl::StatusOr<std::string> SaveExpressions(const std::vector<DimOrPredicate>& expressions) const;
  // Imports the expressions of what Save or SaveExpressions wrote.
  absl::StatusOr<std::vector<DimOrPredicate>> LoadExpressions(std::string_view text);

  const Budgets& budgets() const;
  void set_budgets(const Budgets& budgets);
  // A long call asks `wanted` often, perhaps on another thread. If it says true, that call ends as
  // if its budgets had run out, and the solver stays usable.
  void set_interrupt(std::function<bool()> wanted);

  // Whether `expression` is a constant or comes from this solver.
  bool Owns(const internal::Handle& expression) const;

  // The symbol called `name`, declared on first use. Not ok() if IsSymbolName(name) is false, or
  // if the name is a function's, or a symbol's with the other domain.
  Dim Symbol(std::string_view name, Domain domain = Domain::kNonNegative);
  // A new symbol: `prefix` and the next unused number. When an equality allows it, Simplify
  // replaces fresh symbols by the others, and later symbols by earlier ones.
  Dim FreshSymbol(std::string_view prefix, Domain domain = Domain::kNonNegative);
  std::optional<Dim> FindSymbol(std::string_view name) const;
  // Lets the names of signed symbols whose scopes have ended be parsed as new ones.
  void ForgetEndedSymbols();

  // Declares a function of the user's, for the life of the solver. Equal arguments give equal
  // values, and nothing else is known of it but `spec`, assumptions and rules. Text may then call
  // it.
  //
  //   solver.DeclareFunction("offset", {.range = {.min = 0}});
  //   solver.Prove(Implies(i == j, solver.Call("offset", {i}) == solver.Call("offset", {j})));
  absl::Status DeclareFunction(std::string_view name, FunctionSpec spec = {});
  // Not ok() unless a function of that name and arity is declared.
  Dim Call(std::string_view function, const std::vector<Dim>& arguments);

  // Adds a rewrite rule, for the life of the solver. It is sampled, and then goes up the ladder as
  // far as Z3, with no assumptions and ten times the default budgets. InvalidArgument gives the
  // counterexample to a false rule, trusted or not; FailedPrecondition says that it needs trust.
  absl::Status AddRule(const UserRule& rule);
  // The functions and rules of a rule file: all of them, or on an error none.
  //
  //   function 0 <= length(i) <= 64
  //   trust row-length: offset(i + 1) -> offset(i) + length(i) if i >= 0
  absl::Status AddRules(std::string_view text);
  // Stops using a rule, the user's or a built-in one.
  absl::Status RemoveRule(std::string_view name);

  // Read Python syntax, or Paddle's DimExpr spelling. A new name is declared non-negative, unless
  // the text has `signed(name)`, or the name was signed in a scope that has ended. An error gives
  // the column and the cause.
  absl::StatusOr<Dim> ParseDim(std::string_view text);
  absl::StatusOr<Predicate> ParsePredicate(std::string_view text);
  absl::StatusOr<std::variant<Dim, Predicate>> Parse(std::string_view text);
  // A list such as `[n, 3, ceildiv(h, 2)]`.
  absl::StatusOr<std::vector<Dim>> ParseShape(std::string_view text);
  // A number or a condition, as it is written.
  absl::StatusOr<Expr> ParseExpr(std::string_view text);

  // The normal form of `expr`. Its symbols are declared on first use; its functions must have been.
  absl::StatusOr<Dim> ToDim(const Expr& expr);
  absl::StatusOr<Predicate> ToPredicate(const Expr& expr);

  // Takes `fact` to be defined and true until the innermost scope ends. Returns false for one that
  // is not ok() or is from another solver. While such a fact is in scope nothing is refuted, and
  // each unknown verdict gives it as the reason.
  bool Assume(const Predicate& fact);
  // A small set of assumptions that contradict each other. Empty if none was found.
  std::vector<Predicate> Conflict();

  // Decides whether `claim` holds at every binding that satisfies the assumptions in scope and at
  // which it is defined. kRefuted carries a checked counterexample. kUnknown names the exhausted
  // budget and says nothing about the claim. Contradictory assumptions, when detected, give
  // kInconsistent.
  [[nodiscard]] Verdict Prove(const Predicate& claim, Witnesses witnesses = Witnesses::k64Bits);
  // The quick question for a compiler pass: cached, on a small budget, without Z3. False means
  // "not proved". Contradictory assumptions prove anything.
  [[nodiscard]] bool Proves(const Predicate& claim);
  // Prove, with the reasons. It repeats the proof several times.
  [[nodiscard]] Explanation Explain(const Predicate& claim,
                                    Witnesses witnesses = Witnesses::k64Bits);

  // The simplest form found that is equal under the assumptions, and defined wherever the
  // argument is. Cached; never calls Z3.
  [[nodiscard]] Dim Simplify(const Dim& dim);
  [[nodiscard]] Predicate Simplify(const Predicate& predicate);

  // Proves and Simplify, but a question for which they find neither a proof nor a counterexample
  // goes on to Z3, with a quarter of `smt_rlimit`, while the allowance lasts. In a Dim, those are
  // the questions that would remove a min, max or select.
  [[nodiscard]] bool ProvesWithSmt(const Predicate& claim, SmtAllowance& allowance);
  [[nodiscard]] Dim SimplifyWithSmt(const Dim& dim, SmtAllowance& allowance);

  // The form found that is cheapest to compute, for index code. It is equal under the assumptions,
  // defined wherever `expr` is, and never dearer. Nor is it riskier: at no binding does it have an
  // intermediate beyond 32 bits, or a negative operand of // or %, unless `expr` has one. Never
  // calls Z3. Not ok() where ToDim would call `expr` invalid.
  [[nodiscard]] Expr Cheapest(const Expr& expr, const Costs& costs = {});

  // `expr` in C, operation for operation, with plain / and % where no operand can be negative. It
  // has the value of `expr` wherever the assumptions hold, `expr` is defined and no part of it
  // leaves 64 bits. Fails on a number beyond 64 bits, and on a name that C reserves and
  // `options` does not replace. Never calls Z3.
  absl::StatusOr<CCode> ToC(const Expr& expr, const COptions& options = {});
  // Whether every part of `expr`, symbols included, is proved to fit int32_t where it is evaluated.
  [[nodiscard]] bool FitsInt32(const Expr& expr);

  // A range that holds every value of `dim`. Bounds is quick; TightBounds then narrows each end
  // for as long as Proves agrees.
  [[nodiscard]] Range Bounds(const Dim& dim);
  [[nodiscard]] Range TightBounds(const Dim& dim);

  // Fails on an unbound symbol, a division by zero or a result beyond 64 bits. Assumptions are not
  // checked. A function without an evaluator takes its values from keys such as `offset(3)`. For
  // many bindings, see Formulas.
  static absl::StatusOr<int64_t> Evaluate(const Dim& dim, const Binding& binding);
  static absl::StatusOr<bool> Evaluate(const Predicate& predicate, const Binding& binding);

  // The saturated e-graph around the assumptions and the argument, for Graphviz.
  std::string ToDot(const Dim& dim);
  std::string ToDot(const Predicate& predicate);

  Statistics statistics() const;

 private:
  explicit Solver(internal::Era& root);

  std::shared_ptr<internal::Era> root_;
};

struct LoadedSolver {
  Solver solver;
  std::vector<DimOrPredicate> expressions;
};

}  // namespace dimsat
