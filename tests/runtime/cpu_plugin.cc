// Stands in for the CUDA plug-in, so that the checks for a GPU can be rehearsed without one.
#include "backend/backend.h"

extern "C" __attribute__((visibility("default"))) void DimsatOpenCuda(
    const char* /*version*/, dimsat::runtime::BackendOr* result) {
  *result = dimsat::runtime::MakeCpuBackend();
}
