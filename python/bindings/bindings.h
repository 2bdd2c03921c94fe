// The parts of the module dimsat._core. Its documentation is in the stub, python/dimsat/_core.pyi.
#pragma once

#include <functional>
#include <stdexcept>
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "dimsat/solver.h"
#include "nanobind/nanobind.h"

namespace dimsat::python {

namespace nb = nanobind;

// Becomes dimsat.Error.
struct Error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Throws unless `status` is ok.
void Check(const absl::Status& status);

// `result`, unless a signal handler or an evaluator raised while it was being worked out.
template <typename T>
T Uninterrupted(T result) {
  if (PyErr_Occurred() != nullptr) throw nb::python_error();
  return result;
}

template <typename T>
T Unwrap(absl::StatusOr<T> result) {
  Check(Uninterrupted(result.status()));
  return *std::move(result);
}

// Python raises at once, where C++ lets an expression that is not ok() spread.
template <typename Expression>
Expression Checked(Expression expression) {
  if (!Uninterrupted(expression.ok())) throw Error(std::string(expression.problem()));
  return expression;
}

inline Domain DomainOf(bool is_signed) {
  return is_signed ? Domain::kSigned : Domain::kNonNegative;
}

// Of an Expr, a Dim, a Predicate, an int or a bool.
Expr ExprOf(nb::handle value);

// For Solver::set_interrupt, with or without the interpreter's lock: runs Python's signal handlers,
// and says whether one has raised.
std::function<bool()> SignalWatch();

void BindExpressions(nb::module_& module);
void BindForms(nb::module_& module);
void BindSolver(nb::module_& module);
// These two add methods to what BindSolver made.
void BindExtensions(nb::module_& module);
void BindCodegen(nb::module_& module);
void BindInference(nb::module_& module);
void BindAnalyses(nb::module_& module);

}  // namespace dimsat::python
