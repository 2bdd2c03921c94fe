// The CUDA back end. Everything goes to the default stream, which keeps the calls in order.

#include <cublas_v2.h>
#include <cuda_runtime.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/discard_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/iterator/transform_output_iterator.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_segmented_radix_sort.cuh>
#include <cub/device/device_select.cuh>
#include <memory>
#include <string>
#include <utility>

#include "backend/backend.h"
#include "dimsat/status_macros.h"

namespace dimsat::runtime {
namespace {

constexpr int kBlockSize = 128;
constexpr int64_t kMaxBlocks = 1 << 20;

template <typename Body>
__global__ void __launch_bounds__(kBlockSize) RunThreads(const Body body, const Grid grid) {
  const int64_t step = int64_t{gridDim.x} * blockDim.x;
  for (int64_t thread = int64_t{blockIdx.x} * blockDim.x + threadIdx.x; thread < grid.threads();
       thread += step) {
    grid.RunThread(body, thread);
  }
}

// The steps of a ScanKernel, as the function objects that CUB takes. Inlined at each of its
// uses of them, they take minutes to compile.

template <typename T>
struct ScanItem {
  __host__ __device__ __noinline__ ScanKernel::Partial<T> operator()(int64_t i) const {
    return kernel.Item<T>(i);
  }
  ScanKernel kernel;
};

template <typename T>
struct ScanCombine {
  using Partial = ScanKernel::Partial<T>;
  __host__ __device__ __noinline__ Partial operator()(const Partial& a, const Partial& b) const {
    return kernel.Combine(a, b);
  }
  ScanKernel kernel;
};

template <typename T>
struct ScanEmit {
  __host__ __device__ __noinline__ int operator()(const ScanKernel::Partial<T>& partial) const {
    kernel.Emit(partial);
    return 0;
  }
  ScanKernel kernel;
};

absl::Status Check(cudaError_t error, const std::string& action) {
  if (error == cudaSuccess) return absl::OkStatus();
  // Else the next launch would be blamed for it.
  static_cast<void>(cudaGetLastError());
  return {error == cudaErrorMemoryAllocation ? absl::StatusCode::kResourceExhausted
                                             : absl::StatusCode::kInternal,
          "CUDA failed to " + action + ": " + cudaGetErrorString(error)};
}

absl::Status Check(cublasStatus_t status, const std::string& action) {
  if (status == CUBLAS_STATUS_SUCCESS) return absl::OkStatus();
  return absl::InternalError("cuBLAS failed to " + action + ": " + cublasGetStatusString(status));
}

class CudaBackend final : public Backend {
 public:
  CudaBackend() = default;
  CudaBackend(const CudaBackend&) = delete;
  CudaBackend& operator=(const CudaBackend&) = delete;

  // A destructor has no one to tell of a failure.
  ~CudaBackend() override {
    if (blas_ != nullptr) Check(cublasDestroy(blas_), "stop").IgnoreError();
    if (pool_ != nullptr) Check(cudaMemPoolDestroy(pool_), "destroy a pool").IgnoreError();
  }

  absl::Status Start() {
    cudaMemPoolProps properties = {};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location.type = cudaMemLocationTypeDevice;
    DIMSAT_RETURN_IF_ERROR(Check(cudaGetDevice(&properties.location.id), "choose a device"));
    DIMSAT_RETURN_IF_ERROR(Check(cudaMemPoolCreate(&pool_, &properties), "create a pool"));
    // By default a pool hands its memory back at every synchronisation.
    uint64_t keep = UINT64_MAX;
    DIMSAT_RETURN_IF_ERROR(Check(
        cudaMemPoolSetAttribute(pool_, cudaMemPoolAttrReleaseThreshold, &keep), "set up a pool"));
    DIMSAT_RETURN_IF_ERROR(TryOneLaunch());
    return Check(cublasCreate(&blas_), "start");
  }

  absl::StatusOr<void*> Allocate(size_t bytes) override {
    void* memory = nullptr;
    DIMSAT_RETURN_IF_ERROR(
        Check(cudaMallocFromPoolAsync(&memory, bytes, pool_, nullptr), "allocate"));
    return memory;
  }

  void Free(void* memory) override {
    deferred_.Update(Check(cudaFreeAsync(memory, nullptr), "free"));
  }

  absl::Status Upload(void* to, const void* host, size_t bytes) override {
    return Check(cudaMemcpy(to, host, bytes, cudaMemcpyHostToDevice), "upload");
  }

  absl::Status Download(void* host, const void* from, size_t bytes) override {
    DIMSAT_RETURN_IF_ERROR(std::exchange(deferred_, absl::OkStatus()));
    return Check(cudaMemcpy(host, from, bytes, cudaMemcpyDeviceToHost), "download");
  }

  absl::Status Launch(const Kernel& kernel, Grid grid) override {
    if (const auto* scan = std::get_if<ScanKernel>(&kernel); scan && scan->WantsScan(grid)) {
      const int64_t items = grid.rows * grid.width * scan->length;
      return scan->in.real() ? Scan<double>(*scan, items) : Scan<int64_t>(*scan, items);
    }
    const auto blocks =
        static_cast<unsigned>(std::min((grid.threads() + kBlockSize - 1) / kBlockSize, kMaxBlocks));
    std::visit([&](const auto& body) { RunThreads<<<blocks, kBlockSize>>>(body, grid); }, kernel);
    return Check(cudaGetLastError(), "launch a kernel");
  }

  absl::Status Multiply(const Product& product) override {
    return product.doubles ? MultiplyWith<double>(cublasDgemmStridedBatched, product)
                           : MultiplyWith<float>(cublasSgemmStridedBatched, product);
  }

  absl::Status Sort(const Sorting& job) override {
    return WithScratch("sort", [&job](void* scratch, size_t& bytes) {
      // The segmented sort gives each segment only one block of threads.
      if (job.segments == 1) {
        return cub::DeviceRadixSort::SortPairs(scratch, bytes, job.keys, job.sorted_keys,
                                               job.values, job.sorted_values, job.length);
      }
      return cub::DeviceSegmentedRadixSort::SortPairs(
          scratch, bytes, job.keys, job.sorted_keys, job.values, job.sorted_values,
          job.segments * job.length, job.segments, job.offsets, job.offsets + 1);
    });
  }

  absl::Status Compact(const Compaction& job) override {
    return WithScratch("compact", [&job](void* scratch, size_t& bytes) {
      return cub::DeviceSelect::Flagged(scratch, bytes, job.values, job.flags, job.selected,
                                        job.count, job.length);
    });
  }

 private:
  // A card or a driver that the code does not suit shows only when something is launched.
  absl::Status TryOneLaunch() {
    std::array<int64_t, 3> counted = {};
    DIMSAT_ASSIGN_OR_RETURN(void* const memory, Allocate(sizeof counted));
    absl::Status status = Launch(IotaKernel{{memory, DType::kInt64}}, {1, counted.size()});
    if (status.ok()) status.Update(Download(counted.data(), memory, sizeof counted));
    Free(memory);
    if (!status.ok() || counted == std::array<int64_t, 3>{0, 1, 2}) return status;
    return absl::InternalError("a trial kernel gave a wrong result");
  }

  template <typename T>
  absl::Status Scan(const ScanKernel& kernel, int64_t count) {
    const auto items =
        thrust::make_transform_iterator(thrust::counting_iterator<int64_t>(0), ScanItem<T>{kernel});
    const auto sink = thrust::make_transform_output_iterator(thrust::make_discard_iterator(),
                                                             ScanEmit<T>{kernel});
    return WithScratch("scan", [&](void* scratch, size_t& bytes) {
      return cub::DeviceScan::InclusiveScan(scratch, bytes, items, sink, ScanCombine<T>{kernel},
                                            count);
    });
  }

  // cuBLAS is column-major, so it sees each matrix transposed: c' = b' * a'.
  template <typename T, typename Gemm>
  absl::Status MultiplyWith(Gemm gemm, const Product& p) {
    const T one = 1;
    const T zero = 0;
    return Check(gemm(blas_, CUBLAS_OP_N, CUBLAS_OP_N, p.n, p.m, p.k, &one,  //
                      static_cast<const T*>(p.b), p.n, p.b_step,             //
                      static_cast<const T*>(p.a), p.k, p.a_step, &zero,      //
                      static_cast<T*>(p.c), p.n, int64_t{p.m} * p.n, p.batch),
                 "multiply");
  }

  // A CUB algorithm that is given no scratch space only says how much it needs.
  template <typename Algorithm>
  absl::Status WithScratch(const std::string& action, Algorithm algorithm) {
    size_t bytes = 0;
    DIMSAT_RETURN_IF_ERROR(Check(algorithm(nullptr, bytes), action));
    DIMSAT_ASSIGN_OR_RETURN(void* const scratch, Allocate(std::max<size_t>(bytes, 1)));
    const absl::Status status = Check(algorithm(scratch, bytes), action);
    Free(scratch);
    return status;
  }

  cudaMemPool_t pool_ = nullptr;
  cublasHandle_t blas_ = nullptr;
  absl::Status deferred_;  // From Free, for the next Download to report.
};

// What to compare when the device does not work.
std::string Circumstances() {
  const auto release = [](int version) {
    return std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10);
  };
  int driver = 0;
  static_cast<void>(cudaDriverGetVersion(&driver));
  std::string text = "The plug-in is built with CUDA " + release(CUDART_VERSION) +
                     " for the architectures " DIMSAT_ARCHITECTURES "; " +
                     (driver == 0 ? "no driver is installed"
                                  : "the driver supports up to CUDA " + release(driver));
  int device = 0;
  cudaDeviceProp card = {};
  if (cudaGetDevice(&device) == cudaSuccess &&
      cudaGetDeviceProperties(&card, device) == cudaSuccess) {
    text += std::string(", and the card (") + card.name + ") has architecture " +
            std::to_string(card.major * 10 + card.minor);
  }
  return text;
}

BackendOr Open(const std::string& version) {
  if (version != DIMSAT_VERSION) {
    return absl::UnavailableError("the CUDA plug-in is from dimsat " DIMSAT_VERSION ", not " +
                                  version);
  }
  int count = 0;  // Left unwritten where there is no driver.
  const cudaError_t error = cudaGetDeviceCount(&count);
  if (error != cudaSuccess || count == 0) {
    return absl::UnavailableError(
        std::string("no CUDA device is available: ") +
        cudaGetErrorString(error == cudaSuccess ? cudaErrorNoDevice : error) + ". " +
        Circumstances());
  }
  auto backend = std::make_unique<CudaBackend>();
  const absl::Status started = backend->Start();
  if (!started.ok()) {
    return absl::UnavailableError(std::string(started.message()) + ". " + Circumstances());
  }
  return std::unique_ptr<Backend>(std::move(backend));
}

}  // namespace
}  // namespace dimsat::runtime

extern "C" __attribute__((visibility("default"))) void DimsatOpenCuda(
    const char* version, dimsat::runtime::BackendOr* result) {
  static_cast<void>(*result = dimsat::runtime::Open(version));
}
