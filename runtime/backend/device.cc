#include "dimsat/device.h"

#include <dlfcn.h>

#include <string>

#include "absl/strings/str_cat.h"
#include "backend/backend.h"

namespace dimsat {
namespace runtime {
namespace {

BackendOr OpenCuda() {
  // The loader expands $ORIGIN to the folder of the program or library that holds this code.
  std::string causes;
  for (const char* folder : {"$ORIGIN/", "$ORIGIN/../" DIMSAT_LIBDIR "/", ""}) {
    // It is never closed: the CUDA runtime inside it tidies up when the process ends.
    void* plugin = dlopen(absl::StrCat(folder, "libdimsat_cuda.so").c_str(), RTLD_NOW);
    void* entry = plugin == nullptr ? nullptr : dlsym(plugin, "DimsatOpenCuda");
    if (entry == nullptr) {
      absl::StrAppend(&causes, "; ", dlerror());
      continue;
    }
    BackendOr backend;
    reinterpret_cast<decltype(&DimsatOpenCuda)>(entry)(DIMSAT_VERSION, &backend);
    return backend;
  }
  return absl::UnavailableError(absl::StrCat(
      "cannot load the CUDA plug-in, which is built only where nvcc is found", causes));
}

}  // namespace

BackendOr OpenBackend(Device device) {
  return device == Device::kCuda ? OpenCuda() : MakeCpuBackend();
}

}  // namespace runtime

std::string_view Name(Device device) { return device == Device::kCuda ? "cuda" : "cpu"; }

absl::Status CheckDevice(Device device) { return runtime::OpenBackend(device).status(); }

}  // namespace dimsat
