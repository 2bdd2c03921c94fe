// The cheapest form of an expression, and C for it.
#include "bindings.h"
#include "nanobind/stl/map.h"
#include "nanobind/stl/optional.h"
#include "nanobind/stl/string.h"
#include "nanobind/stl/string_view.h"

namespace dimsat::python {
namespace {

using nb::literals::operator""_a;

// Text keeps the form in which it is written.
Expr WrittenForm(Solver& solver, nb::handle expression) {
  if (!nb::isinstance<nb::str>(expression)) return ExprOf(expression);
  return Unwrap(solver.ParseExpr(nb::cast<std::string_view>(expression)));
}

void BindCosts(nb::module_& module) {
  nb::class_<Costs>(module, "Costs")
      .def(
          "__init__",
          [](Costs* self, int add, int multiply, int divide, int divide_by_constant, int shift,
             int compare, int call) {
            new (self) Costs{add, multiply, divide, divide_by_constant, shift, compare, call};
          },
          nb::kw_only(), "add"_a = 1, "multiply"_a = 1, "divide"_a = 1, "divide_by_constant"_a = 1,
          "shift"_a = 1, "compare"_a = 1, "call"_a = 1)
      .def("of",
           [](const Costs& self, nb::handle expression) { return Cost(ExprOf(expression), self); });
}

}  // namespace

void BindCodegen(nb::module_& module) {
  BindCosts(module);
  nb::class_<CCode>(module, "CCode")
      .def_ro("expression", &CCode::expression)
      .def_ro("helpers", &CCode::helpers)
      .def_ro("may_fail", &CCode::may_fail)
      .def("__repr__", [](const CCode& self) { return self.expression; });

  nb::borrow<nb::class_<Solver>>(nb::type<Solver>())
      .def(
          "cheapest",
          [](Solver& self, nb::handle expression, const std::optional<Costs>& costs) {
            return Checked(self.Cheapest(WrittenForm(self, expression), costs.value_or(Costs())));
          },
          "expression"_a, "costs"_a = nb::none())
      .def(
          "to_c",
          [](Solver& self, nb::handle expression, const std::optional<CNames>& names,
             const std::string& failure_flag) {
            return Unwrap(
                self.ToC(WrittenForm(self, expression), {names.value_or(CNames()), failure_flag}));
          },
          "expression"_a, nb::kw_only(), "names"_a = nb::none(), "failure_flag"_a = "")
      .def("fits_int32", [](Solver& self, nb::handle expression) {
        return Uninterrupted(self.FitsInt32(WrittenForm(self, expression)));
      });
}

}  // namespace dimsat::python
