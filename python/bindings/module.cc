#include <sys/syscall.h>
#include <unistd.h>

#include <chrono>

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

std::function<bool()> SignalWatch() {
  using Clock = std::chrono::steady_clock;
  return [next = Clock::time_point()]() mutable {
    // Taking the lock may mean waiting for another thread. Handlers run on the main one alone.
    if (Clock::now() < next) return false;
    if (syscall(SYS_gettid) == getpid()) {
      const nb::gil_scoped_acquire lock;
      if (PyErr_Occurred() != nullptr || PyErr_CheckSignals() != 0) return true;
    }
    next = Clock::now() + std::chrono::milliseconds(50);
    return false;
  };
}

}  // namespace dimsat::python

NB_MODULE(_core, module) {
  namespace python = dimsat::python;
  // Objects that are still alive when the interpreter exits are no fault of the user's.
  nanobind::set_leak_warnings(false);
  module.attr("__version__") = DIMSAT_VERSION;
  const nanobind::exception<python::Error> error(module, "Error", PyExc_ValueError);
  python::BindExpressions(module);
  python::BindForms(module);
  python::BindSolver(module);
  python::BindExtensions(module);
  python::BindCodegen(module);
  python::BindInference(module);
  python::BindAnalyses(module);
}
