// A solver's functions and rules, and its copies.
#include <variant>

#include "bindings.h"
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
using Callables = std::map<std::string, nb::callable>;

// What `evaluate` raises stays pending, and is raised when the solver returns.
struct PythonEvaluator {
  nb::callable evaluate;

  std::optional<int64_t> operator()(std::span<const int64_t> arguments) const {
    // A thread that the solver started for its stack must not wait for its caller's lock.
    if (PyGILState_GetThisThreadState() == nullptr || PyErr_Occurred() != nullptr)
      return std::nullopt;
    try {
      const nb::object result =
          evaluate(*nb::cast(std::vector(arguments.begin(), arguments.end())));
      if (result.is_none()) return std::nullopt;
      const nb::object integer = nb::steal(PyNumber_Index(result.ptr()));
      if (int64_t value = 0; integer.is_valid() && nb::try_cast(integer, value)) return value;
    } catch (nb::python_error& error) {
      error.restore();
    }
    return std::nullopt;
  }
};

Dim CallFunction(Solver& solver, std::string_view name, const nb::args& arguments) {
  std::vector<Dim> dims;
  if (!nb::try_cast(arguments, dims)) throw nb::type_error("expected a Dim or an int");
  return Checked(solver.Call(name, dims));
}

// What Solver.function returns.
struct DeclaredFunction {
  nb::object solver;
  std::string name;
};

void BindFunctionsAndRules(nb::module_& module, nb::class_<Solver>& solver) {
  nb::class_<DeclaredFunction>(module, "Function")
      .def_ro("name", &DeclaredFunction::name)
      .def("__call__", [](const DeclaredFunction& self, const nb::args& arguments) {
        return CallFunction(nb::cast<Solver&>(self.solver), self.name, arguments);
      });

  solver
      .def(
          "function",
          [](Solver& self, const std::string& name, size_t arity, std::optional<int64_t> min,
             std::optional<int64_t> max, const std::optional<nb::callable>& evaluate) {
            const Evaluator evaluator = evaluate ? PythonEvaluator{*evaluate} : Evaluator();
            Check(self.DeclareFunction(name, {arity, {min, max}, evaluator}));
            return DeclaredFunction{nb::find(self), name};
          },
          "name"_a, "arity"_a = 1, nb::kw_only(), "min"_a = nb::none(), "max"_a = nb::none(),
          "evaluate"_a = nb::none())
      .def("call", &CallFunction)
      .def(
          "add_rule",
          [](Solver& self, const std::string& name, const std::string& left,
             const std::string& right, const std::string& guard, bool trusted) {
            Check(Uninterrupted(self.AddRule({name, left, right, guard, trusted})));
          },
          "name"_a, "left"_a, "right"_a, "guard"_a = "True", nb::kw_only(), "trusted"_a = false)
      .def("add_rules",
           [](Solver& self, std::string_view text) { Check(Uninterrupted(self.AddRules(text))); })
      .def("remove_rule",
           [](Solver& self, std::string_view name) { Check(Uninterrupted(self.RemoveRule(name))); })
      .def("rule_firings", [](const Solver& self) { return self.statistics().rule_firings; });
}

Solver Watched(Solver solver) {
  solver.set_interrupt(SignalWatch());
  return Uninterrupted(std::move(solver));
}

Solver CopyOf(const Solver& solver) { return Watched(solver.Copy()); }

std::pair<Solver, std::vector<DimOrPredicate>> Loaded(std::string_view text,
                                                      const std::optional<Callables>& callables) {
  Evaluators evaluators;
  for (const auto& [name, evaluate] : callables.value_or(Callables())) {
    evaluators[name] = PythonEvaluator{evaluate};
  }
  LoadedSolver loaded = Unwrap(Solver::Load(text, evaluators));
  return {Watched(std::move(loaded.solver)), std::move(loaded.expressions)};
}

Callables CallablesOf(const Solver& solver) {
  Callables callables;
  for (const auto& [name, evaluator] : solver.evaluators()) {
    if (const auto* own = evaluator.target<PythonEvaluator>()) callables[name] = own->evaluate;
  }
  return callables;
}

// A bool is an int too, so a Predicate is tried first.
DimOrPredicate ExpressionOf(nb::handle value) {
  if (Predicate predicate; nb::try_cast(value, predicate)) return predicate;
  if (Dim dim; nb::try_cast(value, dim)) return dim;
  throw nb::type_error("expected a Dim, a Predicate, an int of 64 bits or a bool");
}

void BindCopies(nb::class_<Solver>& solver) {
  solver.def("copy", &CopyOf)
      .def("__copy__", &CopyOf)
      .def("__deepcopy__", [](const Solver& self, nb::handle) { return CopyOf(self); })
      .def("adopt",
           [](Solver& self, nb::handle expression) {
             return std::visit(
                 [&](const auto& e) { return DimOrPredicate(Checked(self.Import(e))); },
                 ExpressionOf(expression));
           })
      .def("save",
           [](const Solver& self, const nb::args& given) {
             std::vector<DimOrPredicate> expressions;
             for (const nb::handle value : given) expressions.push_back(ExpressionOf(value));
             return Unwrap(self.Save(expressions));
           })
      .def_static("load", &Loaded, "text"_a, "evaluators"_a = nb::none());

  // For dimsat/_pickling.py.
  solver.def("_same_as", &Solver::SameAs)
      .def("_evaluators", &CallablesOf)
      .def_static("_of",
                  [](nb::handle expression) {
                    return std::visit([](const auto& e) { return Solver::Of(e); },
                                      ExpressionOf(expression));
                  })
      .def("_save_expression",
           [](const Solver& self, nb::handle expression) {
             return Unwrap(self.SaveExpressions({ExpressionOf(expression)}));
           })
      .def("_load_expressions",
           [](Solver& self, std::string_view text) { return Unwrap(self.LoadExpressions(text)); });
}

}  // namespace

void BindExtensions(nb::module_& module) {
  auto solver = nb::borrow<nb::class_<Solver>>(nb::type<Solver>());
  BindFunctionsAndRules(module, solver);
  BindCopies(solver);
}

}  // namespace dimsat::python
