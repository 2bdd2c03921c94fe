// Tensors in a back end's memory, and the machine that owns them.
//
// Failure is sticky, so that ops compose as expressions. The first check that fails stops the
// machine; from then on every check fails and every op gives an empty Tensor. Hence an op tests
// nothing but its own requirements, and reads nothing before they have passed:
//
//   if (!x.Require(x.rank() == 2, "the operand is a matrix")) return {};
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "backend/backend.h"
#include "dimsat/executor.h"

namespace dimsat::runtime {

using Dims = std::vector<int64_t>;

// With these two limits, no product of extents and no window arithmetic overflows.
inline constexpr int64_t kMaxExtent = (int64_t{1} << 31) - 1;
inline constexpr int64_t kMaxElements = int64_t{1} << 56;

// Saturates, at a size that no tensor has.
int64_t Times(int64_t a, int64_t b);
int64_t Count(std::span<const int64_t> dims);
Dims Join(Dims head, std::span<const int64_t> tail);
// Of the types that kernels compute in; 0 for the others.
int64_t BytesPerElement(DType dtype);

class Machine;

// Immutable once filled, so copies share their elements.
class Tensor {
 public:
  Tensor() = default;

  bool ok() const;
  // `what` is a statement that should be true. Returns ok().
  bool Require(bool holds, std::string_view what) const;
  // `axis` counted from 0, if -rank <= axis < rank.
  std::optional<int64_t> Axis(int64_t axis) const { return Axis(axis, rank()); }
  std::optional<int64_t> Axis(int64_t axis, int64_t rank) const;
  // A flag for each of `rank` axes. None may be named twice.
  std::optional<std::vector<bool>> Mask(std::span<const int64_t> axes, int64_t rank) const;
  // Only while ok().
  Machine& machine() const { return *machine_; }

  DType dtype() const { return dtype_; }
  const Dims& dims() const { return dims_; }
  int64_t rank() const { return static_cast<int64_t>(dims_.size()); }
  int64_t size() const { return Count(dims_); }
  // `axis` may be negative. -1 for one that does not exist.
  int64_t dim(int64_t axis) const;
  // Python's dims[begin:end].
  Dims dims(int64_t begin, int64_t end = kMaxExtent) const;
  Dims With(int64_t axis, int64_t extent) const;
  View view() const { return {memory_.get(), dtype_}; }

  // The same elements in the same order.
  Tensor As(Dims dims) const;
  // [product before `axis`, its extent, product after it]; `axis` counts from 0.
  Tensor Around(int64_t axis) const;

  // New tensors on the same machine. Those of New are yet to be filled.
  Tensor New(DType dtype, Dims dims) const;
  Tensor New(Dims dims) const { return New(dtype_, std::move(dims)); }
  Tensor Scalar(double value) const;
  Tensor Indices(const std::vector<int64_t>& elements) const;
  // Whether a table of `count` numbers would fit under the memory limit.
  bool Affords(int64_t count) const;
  // Runs a kernel that fills this tensor, and returns it.
  Tensor Fill(const Kernel& kernel, Grid grid) const;

  // These wait for the device.
  Data Download() const;
  std::vector<int64_t> Ints() const { return Download().Ints(); }
  std::vector<double> Floats() const { return Download().Floats(); }

  // Where each sequence starts along the first axis, and where the last ends.
  std::vector<int64_t> offsets;

 private:
  friend class Machine;

  Machine* machine_ = nullptr;
  DType dtype_ = DType::kUnknown;
  Dims dims_;
  std::shared_ptr<void> memory_;
};

// It must outlive its tensors.
class Machine {
 public:
  Machine(std::unique_ptr<Backend> backend, int64_t memory_limit)
      : backend_(std::move(backend)), limit_(memory_limit) {}
  Machine(const Machine&) = delete;
  Machine& operator=(const Machine&) = delete;

  Backend& backend() { return *backend_; }
  bool ok() const { return status_.ok(); }
  // Keeps the first failure. Returns ok().
  bool Check(const absl::Status& status);
  bool Require(bool holds, std::string_view what,
               absl::StatusCode code = absl::StatusCode::kInvalidArgument);
  // Also lets the machine run again.
  absl::Status TakeStatus();

  Tensor New(DType dtype, Dims dims);
  Tensor Upload(DType dtype, Dims dims, std::span<const std::byte> bytes);
  Tensor Upload(const Data& data) { return Upload(data.dtype, data.dims, data.bytes); }
  Tensor Ints(const std::vector<int64_t>& elements, DType dtype = DType::kInt64);
  Tensor Floats(const std::vector<double>& elements, DType dtype);

  bool Affords(int64_t bytes);
  int64_t peak_memory() const { return peak_; }
  void ResetPeak() { peak_ = live_; }

 private:
  friend class Tensor;
  bool Admits(const Dims& dims);

  std::unique_ptr<Backend> backend_;
  absl::Status status_;
  int64_t limit_;
  int64_t live_ = 0;
  int64_t peak_ = 0;
};

}  // namespace dimsat::runtime
