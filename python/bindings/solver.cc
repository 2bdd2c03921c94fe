// The solver keeps the interpreter's lock: that is what lets Python threads share one.
#include "dimsat/solver.h"

#include <list>
#include <optional>
#include <variant>

#include "bindings.h"
#include "dimsat/report/verdicts.h"
#include "nanobind/stl/map.h"
#include "nanobind/stl/optional.h"
#include "nanobind/stl/pair.h"
#include "nanobind/stl/string.h"
#include "nanobind/stl/string_view.h"
#include "nanobind/stl/variant.h"
#include "nanobind/stl/vector.h"

namespace dimsat::python {
namespace {

using nb::literals::operator""_a;

// Wherever the solver takes an expression, it takes its text too.
using Claim = std::variant<std::string, Predicate>;
using Size = std::variant<std::string, Dim>;
using Expression = std::variant<Dim, Predicate>;
using AnyExpression = std::variant<std::string, Predicate, Dim>;

template <typename T>
T Own(const Solver& solver, const T& expression) {
  if (!solver.Owns(expression))
    throw Error("'" + expression.ToString() + "' comes from another solver");
  return expression;
}

Predicate Read(Solver& solver, const Claim& claim) {
  const auto* text = std::get_if<std::string>(&claim);
  return text != nullptr ? Unwrap(solver.ParsePredicate(*text))
                         : Own(solver, std::get<Predicate>(claim));
}

Dim Read(Solver& solver, const Size& size) {
  const auto* text = std::get_if<std::string>(&size);
  return text != nullptr ? Unwrap(solver.ParseDim(*text)) : Own(solver, std::get<Dim>(size));
}

Expression Read(Solver& solver, const AnyExpression& expression) {
  if (const auto* text = std::get_if<std::string>(&expression)) return Unwrap(solver.Parse(*text));
  if (const auto* dim = std::get_if<Dim>(&expression)) return Own(solver, *dim);
  return Own(solver, std::get<Predicate>(expression));
}

// A Solver::Scope that opens and closes with a `with` block. Generators end theirs in any order.
class ScopeBlock {
 public:
  explicit ScopeBlock(Solver& solver) : solver_(solver) {}
  ScopeBlock(const ScopeBlock&) = delete;
  ScopeBlock& operator=(const ScopeBlock&) = delete;
  ~ScopeBlock() {
    while (!entered_.empty()) Exit();
  }

  void Enter() { entered_.emplace_back(solver_); }
  void Exit() {
    if (entered_.empty()) return;
    entered_.back().EndAlone();
    entered_.pop_back();
  }

 private:
  Solver& solver_;
  std::list<Solver::Scope> entered_;
};

void BindAnswers(nb::module_& module) {
  nb::class_<Verdict>(module, "Verdict")
      .def_prop_ro("outcome", [](const Verdict& self) { return Name(self.outcome); })
      .def_prop_ro("by",
                   [](const Verdict& self) {
                     return self.outcome == Outcome::kUnknown ? std::nullopt
                                                              : std::optional(Name(self.by));
                   })
      .def_prop_ro("witness",
                   [](const Verdict& self) {
                     nb::dict values;
                     for (const auto& [name, digits] : self.WholeWitness())
                       values[name.c_str()] = nb::int_(nb::str(digits.c_str()));
                     return values;
                   })
      .def_ro("reason", &Verdict::reason)
      .def_prop_ro("proved", &Verdict::proved)
      .def_prop_ro("refuted", &Verdict::refuted)
      .def("__bool__", &Verdict::proved)
      .def("__repr__", [](const Verdict& self) {
        const std::string detail = self.refuted() ? report::WitnessText(self) : self.reason;
        return "<Verdict " + std::string(Name(self.outcome)) + (detail.empty() ? "" : ": ") +
               detail + ">";
      });

  nb::class_<Explanation>(module, "Explanation")
      .def_ro("verdict", &Explanation::verdict)
      .def_ro("assumptions", &Explanation::assumptions)
      .def_ro("trusted", &Explanation::trusted)
      .def_prop_ro("steps",
                   [](const Explanation& self) {
                     nb::list steps;
                     for (const auto& [name, text] : self.steps)
                       steps.append(std::pair(name, text));
                     return steps;
                   })
      .def_prop_ro("values",
                   [](const Explanation& self) {
                     nb::dict values;
                     for (const auto& [text, value] : self.values) values[text.c_str()] = value;
                     return values;
                   })
      .def("__bool__", [](const Explanation& self) { return self.verdict.proved(); })
      .def("__str__", &Explanation::ToString);
}

}  // namespace

void BindSolver(nb::module_& module) {
  BindAnswers(module);
  nb::class_<ScopeBlock>(module, "Scope")
      .def("__enter__", &ScopeBlock::Enter)
      .def("__exit__", [](ScopeBlock& self, const nb::args&) { self.Exit(); });

  const Budgets defaults;
  nb::class_<Solver>(module, "Solver")
      .def(
          "__init__",
          [](Solver* self, int64_t rewrites, int64_t samples, int64_t linear_steps,
             int64_t smt_rlimit, int64_t smt_timeout_ms) {
            new (self) Solver({rewrites, samples, linear_steps, smt_rlimit, smt_timeout_ms});
            self->set_interrupt(SignalWatch());
          },
          nb::kw_only(), "rewrites"_a = defaults.rewrites, "samples"_a = defaults.samples,
          "linear_steps"_a = defaults.linear_steps, "smt_rlimit"_a = defaults.smt_rlimit,
          "smt_timeout_ms"_a = defaults.smt_timeout_ms)
      .def(
          "symbol",
          [](Solver& self, std::string_view name, bool is_signed) {
            return Checked(self.Symbol(name, DomainOf(is_signed)));
          },
          "name"_a, nb::kw_only(), "signed"_a = false)
      .def(
          "fresh_symbol",
          [](Solver& self, std::string_view prefix, bool is_signed) {
            return Checked(self.FreshSymbol(prefix, DomainOf(is_signed)));
          },
          "prefix"_a = "u", nb::kw_only(), "signed"_a = false)
      .def("parse_expr",
           [](Solver& self, std::string_view text) { return Unwrap(self.ParseExpr(text)); })
      .def("normalize",
           [](Solver& self, const Expr& expr) -> Expression {
             if (expr.is_condition()) return Unwrap(self.ToPredicate(expr));
             return Unwrap(self.ToDim(expr));
           })
      .def("parse", [](Solver& self, std::string_view text) { return Unwrap(self.Parse(text)); })
      .def("parse_dim",
           [](Solver& self, std::string_view text) { return Unwrap(self.ParseDim(text)); })
      .def("parse_shape",
           [](Solver& self, std::string_view text) { return Unwrap(self.ParseShape(text)); })
      .def(
          "scope", [](Solver& self) { return new ScopeBlock(self); }, nb::keep_alive<0, 1>())
      .def("assume",
           [](Solver& self, const Claim& fact) { Uninterrupted(self.Assume(Read(self, fact))); })
      .def("conflict", [](Solver& self) { return Uninterrupted(self.Conflict()); })
      .def("prove",
           [](Solver& self, const Claim& claim) {
             return Uninterrupted(self.Prove(Read(self, claim), Witnesses::k120Bits));
           })
      .def("proves",
           [](Solver& self, const Claim& claim) {
             return Uninterrupted(self.Proves(Read(self, claim)));
           })
      .def("explain",
           [](Solver& self, const Claim& claim) {
             return Uninterrupted(self.Explain(Read(self, claim), Witnesses::k120Bits));
           })
      .def(
          "simplify",
          [](Solver& self, const AnyExpression& expression) {
            return std::visit(
                [&](const auto& e) { return Expression(Checked(Uninterrupted(self.Simplify(e)))); },
                Read(self, expression));
          })
      .def("bounds",
           [](Solver& self, const Size& size) {
             const Range range = Uninterrupted(self.TightBounds(Read(self, size)));
             return std::pair(range.min, range.max);
           })
      .def("to_dot", [](Solver& self, const AnyExpression& expression) {
        return std::visit([&](const auto& e) { return Uninterrupted(self.ToDot(e)); },
                          Read(self, expression));
      });
}

}  // namespace dimsat::python
