#include "tensor/tensor.h"

#include <algorithm>
#include <string>
#include <utility>

#include "absl/strings/str_format.h"

namespace dimsat::runtime {

int64_t Times(int64_t a, int64_t b) {
  int64_t product = 0;
  return __builtin_mul_overflow(a, b, &product)
             ? kMaxElements + 1
             : std::clamp<int64_t>(product, -1, kMaxElements + 1);
}

int64_t Count(std::span<const int64_t> dims) {
  int64_t count = 1;
  for (const int64_t extent : dims) count = Times(count, extent);
  return count;
}

Dims Join(Dims head, std::span<const int64_t> tail) {
  for (const int64_t extent : tail) head.push_back(extent);
  return head;
}

int64_t BytesPerElement(DType dtype) {
  if (dtype == DType::kBool || dtype == DType::kInt4 || dtype == DType::kUint4) return 1;
  return IsInteger(dtype) || View{nullptr, dtype}.real() ? BitWidth(dtype) / 8 : 0;
}

bool Tensor::ok() const { return machine_ != nullptr && machine_->ok(); }

bool Tensor::Require(bool holds, std::string_view what) const {
  return ok() && machine_->Require(holds, what);
}

std::optional<int64_t> Tensor::Axis(int64_t axis, int64_t rank) const {
  if (!Require(axis >= -rank && axis < rank, "the axis exists")) return std::nullopt;
  return axis < 0 ? axis + rank : axis;
}

std::optional<std::vector<bool>> Tensor::Mask(std::span<const int64_t> axes, int64_t rank) const {
  std::vector<bool> mask(rank);
  for (const int64_t given : axes) {
    const std::optional<int64_t> axis = Axis(given, rank);
    if (!axis || !Require(!mask[*axis], "no axis is named twice")) return std::nullopt;
    mask[*axis] = true;
  }
  return ok() ? std::optional(mask) : std::nullopt;
}

int64_t Tensor::dim(int64_t axis) const {
  return axis >= -rank() && axis < rank() ? dims_[axis < 0 ? axis + rank() : axis] : -1;
}

Dims Tensor::dims(int64_t begin, int64_t end) const {
  const auto place = [this](int64_t i) {
    return std::clamp<int64_t>(i < 0 ? i + rank() : i, 0, rank());
  };
  return {dims_.begin() + place(begin), dims_.begin() + std::max(place(begin), place(end))};
}

Dims Tensor::With(int64_t axis, int64_t extent) const {
  Dims dims = dims_;
  if (dim(axis) >= 0) dims[axis < 0 ? axis + rank() : axis] = extent;
  return dims;
}

Tensor Tensor::As(Dims dims) const {
  if (!Require(Count(dims) == size(), "the number of elements is kept") ||
      !machine_->Admits(dims)) {
    return {};
  }
  Tensor result = *this;
  result.dims_ = std::move(dims);
  result.offsets.clear();
  return result;
}

Tensor Tensor::Around(int64_t axis) const {
  return As({Count(dims(0, axis)), dim(axis), Count(dims(axis + 1))});
}

Tensor Tensor::New(DType dtype, Dims dims) const {
  return ok() ? machine_->New(dtype, std::move(dims)) : Tensor();
}

Tensor Tensor::Scalar(double value) const {
  return ok() ? machine_->Floats({value}, dtype_).As({}) : Tensor();
}

Tensor Tensor::Indices(const std::vector<int64_t>& elements) const {
  return ok() ? machine_->Ints(elements) : Tensor();
}

bool Tensor::Affords(int64_t count) const { return ok() && machine_->Affords(Times(count, 8)); }

Tensor Tensor::Fill(const Kernel& kernel, Grid grid) const {
  if (ok() && grid.rows > 0 && grid.width > 0) {
    machine_->Check(machine_->backend().Launch(kernel, grid));
  }
  return *this;
}

Data Tensor::Download() const {
  if (!ok()) return {};
  Data data{.kind = Data::Kind::kTensor, .dtype = dtype_, .dims = dims_, .offsets = offsets};
  data.bytes.resize(size() * BytesPerElement(dtype_));
  if (!data.bytes.empty()) {
    machine_->Check(
        machine_->backend().Download(data.bytes.data(), memory_.get(), data.bytes.size()));
  }
  return data;
}

bool Machine::Check(const absl::Status& status) {
  status_.Update(status);
  return ok();
}

bool Machine::Require(bool holds, std::string_view what, absl::StatusCode code) {
  return holds || !ok() ? ok() : Check({code, absl::StrFormat("it needs that %s", what)});
}

absl::Status Machine::TakeStatus() { return std::exchange(status_, absl::OkStatus()); }

bool Machine::Admits(const Dims& dims) {
  int64_t volume = 1;
  for (const int64_t extent : dims) {
    Require(extent >= 0, "no extent is negative");
    Require(extent <= kMaxExtent, "no extent is beyond 31 bits",
            absl::StatusCode::kResourceExhausted);
    volume = Times(volume, std::max<int64_t>(extent, 1));
  }
  return Require(volume <= kMaxElements, "no tensor has more than 2^56 elements",
                 absl::StatusCode::kResourceExhausted);
}

bool Machine::Affords(int64_t bytes) {
  if (bytes <= limit_ - live_) return ok();
  return Check(absl::ResourceExhaustedError(
      absl::StrFormat("it needs %d bytes, past the memory limit of %d", live_ + bytes, limit_)));
}

Tensor Machine::New(DType dtype, Dims dims) {
  if (BytesPerElement(dtype) == 0) {
    Check(absl::UnimplementedError(absl::StrFormat("no kernel computes in %s", Name(dtype))));
  }
  if (!Admits(dims)) return {};
  const int64_t bytes = Count(dims) * BytesPerElement(dtype);
  if (!Affords(bytes)) return {};
  Tensor tensor;
  tensor.machine_ = this;
  tensor.dtype_ = dtype;
  tensor.dims_ = std::move(dims);
  if (bytes == 0) return tensor;
  const absl::StatusOr<void*> memory = backend_->Allocate(bytes);
  if (!Check(memory.status())) return {};
  live_ += bytes;
  peak_ = std::max(peak_, live_);
  tensor.memory_ = std::shared_ptr<void>(*memory, [this, bytes](void* done) {
    backend_->Free(done);
    live_ -= bytes;
  });
  return tensor;
}

Tensor Machine::Upload(DType dtype, Dims dims, std::span<const std::byte> bytes) {
  Tensor tensor = New(dtype, std::move(dims));
  if (!tensor.Require(std::ssize(bytes) == tensor.size() * BytesPerElement(dtype),
                      "the number of elements fits the shape")) {
    return {};
  }
  if (!bytes.empty()) Check(backend_->Upload(tensor.view().data, bytes.data(), bytes.size()));
  return tensor;
}

Tensor Machine::Ints(const std::vector<int64_t>& elements, DType dtype) {
  return Upload(Data::FromInts(dtype, {std::ssize(elements)}, elements));
}

Tensor Machine::Floats(const std::vector<double>& elements, DType dtype) {
  return Upload(Data::FromFloats(dtype, {std::ssize(elements)}, elements));
}

}  // namespace dimsat::runtime
