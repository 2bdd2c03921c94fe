#include "bindings.h"
#include "dimsat/report/text.h"

namespace dimsat::python {

void Check(const absl::Status& status) {
  if (status.ok()) return;
  const std::string message = report::AsUtf8(std::string(status.message()));
  if (!absl::IsNotFound(status)) throw Error(message);
  PyErr_SetString(PyExc_FileNotFoundError, message.c_str());
  throw nb::python_error();
}

}  // namespace dimsat::python

NB_MODULE(_core, module) {
  namespace python = dimsat::python;
  // Objects that are still alive when the interpreter exits are no fault of the user's.
  nanobind::set_leak_warnings(false);
  module.attr("__version__") = DIMSAT_VERSION;
  const nanobind::exception<python::Error> error(module, "Error", PyExc_ValueError);
  python::BindExpressions(module);
  python::BindSolver(module);
  python::BindInference(module);
}
