// Expressions as they are written, and the fold over them.
#include "bindings.h"
#include "nanobind/stl/optional.h"
#include "nanobind/stl/string.h"
#include "nanobind/stl/string_view.h"
#include "nanobind/stl/vector.h"

namespace dimsat::python {
namespace {

using nb::literals::operator""_a;

std::vector<Expr> ExprsOf(nb::handle values) {
  std::vector<Expr> exprs;
  for (const nb::handle value : values) exprs.push_back(ExprOf(value));
  return exprs;
}

Operator OperatorOf(std::string_view name) {
  if (const std::optional<Operator> op = OperatorNamed(name)) return *op;
  throw Error("there is no operator '" + std::string(name) + "'");
}

nb::object ValueOf(const Expr& expr) {
  if (expr.op() == Operator::kBoolean) return nb::bool_(expr.AsConstant() == 1);
  if (expr.op() != Operator::kNumber) return nb::none();
  return nb::steal(PyLong_FromString(expr.ToString().c_str(), nullptr, 10));
}

nb::object Folded(const nb::callable& visit, nb::handle expressions) {
  Fold<nb::object> fold([&](const Expr& part, const std::vector<nb::object>& operands) {
    return visit(nb::cast(part, nb::rv_policy::copy), operands);
  });
  if (!nb::isinstance<nb::list>(expressions) && !nb::isinstance<nb::tuple>(expressions)) {
    return fold(ExprOf(expressions));
  }
  nb::list results;
  for (const Expr& expr : ExprsOf(expressions)) results.append(fold(expr));
  return results;
}

}  // namespace

Expr ExprOf(nb::handle value) {
  if (nb::isinstance<Expr>(value)) return nb::cast<Expr>(value);
  if (Predicate predicate; nb::try_cast(value, predicate)) return Checked(Expr(predicate));
  if (Dim dim; nb::try_cast(value, dim)) return Checked(Expr(dim));
  throw nb::type_error("expected an Expr, a Dim, a Predicate, an int of 64 bits or a bool");
}

void BindForms(nb::module_& module) {
  nb::class_<Expr>(module, "Expr")
      .def("__init__", [](Expr* self, nb::handle value) { new (self) Expr(ExprOf(value)); })
      .def_static(
          "symbol",
          [](std::string_view name, bool is_signed) {
            return Checked(Expr::Symbol(name, DomainOf(is_signed)));
          },
          "name"_a, nb::kw_only(), "signed"_a = false)
      .def_static("make",
                  [](std::string_view op, const nb::args& operands) {
                    return Checked(Expr::Make(OperatorOf(op), ExprsOf(operands)));
                  })
      .def_static("call",
                  [](std::string_view function, const nb::args& arguments) {
                    return Checked(Expr::Call(function, ExprsOf(arguments)));
                  })
      .def_prop_ro("op", [](const Expr& self) { return Name(self.op()); })
      .def_prop_ro("operands",
                   [](const Expr& self) {
                     return std::vector(self.operands().begin(), self.operands().end());
                   })
      .def_prop_ro("name",
                   [](const Expr& self) {
                     return self.name().empty() ? std::nullopt : std::optional(self.name());
                   })
      .def_prop_ro("value", &ValueOf)
      .def_prop_ro("signed", [](const Expr& self) { return self.domain() == Domain::kSigned; })
      .def_prop_ro("is_condition", &Expr::is_condition)
      .def("portable", &Expr::ToPortableString)
      .def("__repr__", &Expr::ToString)
      .def("__eq__", &Expr::SameAs, nb::is_operator())
      .def("__hash__", &Expr::Hash);
  module.def("fold", &Folded);
}

}  // namespace dimsat::python
