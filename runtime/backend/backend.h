// All that a device has to provide. Extents, checks and dialects are worked out above this line,
// by code that every back end shares.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <variant>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "backend/array_kernels.h"
#include "backend/image_kernels.h"
#include "backend/scan_kernel.h"
#include "dimsat/device.h"

namespace dimsat::runtime {

using Kernel = std::variant<MapKernel, IotaKernel, ScanKernel, TakeKernel, UnfoldKernel, FoldKernel,
                            GridSampleKernel, RoiAlignKernel, SuppressKernel>;

// c[i] = a[i] * b[i] for each i below `batch`. The matrices are dense and row-major: a is m by k,
// b is k by n. A step of 0 reuses one matrix for the whole batch.
struct Product {
  bool doubles;  // Else float32.
  int batch;
  int m;
  int n;
  int k;
  const void* a;
  int64_t a_step;
  const void* b;
  int64_t b_step;
  void* c;
};

// Sorts each run of `length` keys into ascending order, and the values with them. It is stable.
struct Sorting {
  int segments;
  int length;
  const int64_t* offsets;  // 0, length, ..., segments * length
  const int64_t* keys;
  const int64_t* values;
  int64_t* sorted_keys;
  int64_t* sorted_values;
};

// Copies the values whose flag is set, in order, and counts them.
struct Compaction {
  int length;
  const uint8_t* flags;
  const int64_t* values;
  int64_t* selected;
  int64_t* count;
};

// Pointers are into the back end's memory unless called `host`. No size or count is 0. Calls take
// effect in order, but only Download has to wait for them.
class Backend {
 public:
  virtual ~Backend() = default;

  virtual absl::StatusOr<void*> Allocate(size_t bytes) = 0;
  virtual void Free(void* memory) = 0;
  virtual absl::Status Upload(void* to, const void* host, size_t bytes) = 0;
  virtual absl::Status Download(void* host, const void* from, size_t bytes) = 0;

  virtual absl::Status Launch(const Kernel& kernel, Grid grid) = 0;
  virtual absl::Status Multiply(const Product& product) = 0;
  virtual absl::Status Sort(const Sorting& sorting) = 0;
  virtual absl::Status Compact(const Compaction& compaction) = 0;
};

using BackendOr = absl::StatusOr<std::unique_ptr<Backend>>;

std::unique_ptr<Backend> MakeCpuBackend();
BackendOr OpenBackend(Device device);

}  // namespace dimsat::runtime

// The plug-in's one entry point. It refuses a library of any version but its own.
extern "C" void DimsatOpenCuda(const char* version, dimsat::runtime::BackendOr* result);
