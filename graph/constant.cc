#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

#include "absl/strings/str_format.h"
#include "constant_source.h"
#include "dimsat/graph.h"
#include "dimsat/status_macros.h"

namespace dimsat {
namespace {

static_assert(std::endian::native == std::endian::little, "model files are little-endian");

// The bits of element `i`, whose width is a power of two up to 64.
uint64_t ElementBits(std::span<const std::byte> bytes, int width, size_t i) {
  const size_t first = i * width;
  uint64_t bits = 0;
  std::memcpy(&bits, &bytes[first / 8], (width + 7) / 8);
  return width < 8 ? (bits >> (first % 8)) & ((1U << width) - 1) : bits;
}

double HalfToDouble(uint64_t bits) {
  const int exponent = static_cast<int>((bits >> 10) & 31);
  const auto mantissa = static_cast<double>(bits & 1023);
  double magnitude = std::ldexp(mantissa + (exponent == 0 ? 0 : 1024), std::max(exponent, 1) - 25);
  if (exponent == 31) magnitude = mantissa == 0 ? INFINITY : NAN;
  return (bits >> 15) != 0 ? -magnitude : magnitude;
}

double FloatBitsToDouble(DType dtype, uint64_t bits) {
  if (dtype == DType::kFloat64) return std::bit_cast<double>(bits);
  if (dtype == DType::kFloat16) return HalfToDouble(bits);
  return std::bit_cast<float>(static_cast<uint32_t>(dtype == DType::kFloat32 ? bits : bits << 16));
}

absl::Status CannotReadAs(DType dtype, std::string_view wanted) {
  return absl::InvalidArgumentError(
      absl::StrFormat("a constant of type %s cannot be read as %s", Name(dtype), wanted));
}

absl::Status NoElements() { return absl::NotFoundError("the model comes without its elements"); }

}  // namespace

bool internal::AreConstantDims(std::span<const int64_t> dims) {
  constexpr int64_t kLimit = int64_t{1} << 56;
  int64_t product = 1;
  for (const int64_t dim : dims) {
    if (dim < 0 || __builtin_mul_overflow(product, std::max<int64_t>(dim, 1), &product) ||
        product >= kLimit) {
      return false;
    }
  }
  return true;
}

uint64_t internal::ByteCount(const Constant& constant) {
  return (static_cast<uint64_t>(constant.element_count()) * BitWidth(constant.dtype) + 7) / 8;
}

int64_t Constant::element_count() const {
  int64_t count = 1;
  for (const int64_t dim : dims) count *= dim;
  return count;
}

absl::StatusOr<std::span<const std::byte>> Constant::Bytes() const {
  if (BitWidth(dtype) == 0) return CannotReadAs(dtype, "bytes");
  const uint64_t size = internal::ByteCount(*this);
  if (size == 0) return std::span<const std::byte>();
  if (source == nullptr) return NoElements();
  std::string_view bytes = source->data;
  if (source->decoder != nullptr) {
    DIMSAT_ASSIGN_OR_RETURN(bytes, source->decoder->Bytes(*this));
  }
  if (bytes.empty()) return NoElements();
  if (bytes.size() != size) {
    return absl::InvalidArgumentError(
        absl::StrFormat("%d elements of type %s take %d bytes, but the model has %d",
                        element_count(), Name(dtype), size, bytes.size()));
  }
  return std::as_bytes(std::span(bytes));
}

absl::StatusOr<std::vector<int64_t>> Constant::Ints() const {
  if (!IsInteger(dtype) && dtype != DType::kBool) return CannotReadAs(dtype, "integers");
  DIMSAT_ASSIGN_OR_RETURN(const std::span<const std::byte> bytes, Bytes());
  const int width = BitWidth(dtype);
  const bool is_unsigned = IsUnsigned(dtype);
  const int sign_shift = is_unsigned ? 0 : 64 - width;
  std::vector<int64_t> elements(element_count());
  for (size_t i = 0; i < elements.size(); ++i) {
    elements[i] = static_cast<int64_t>(ElementBits(bytes, width, i) << sign_shift) >> sign_shift;
    if (dtype == DType::kBool) elements[i] = elements[i] != 0 ? 1 : 0;
    if (is_unsigned && elements[i] < 0) return absl::OutOfRangeError("an element is past 63 bits");
  }
  return elements;
}

absl::StatusOr<std::vector<double>> Constant::Floats() const {
  if (IsInteger(dtype) || dtype == DType::kBool) {
    DIMSAT_ASSIGN_OR_RETURN(const std::vector<int64_t> integers, Ints());
    return std::vector<double>(integers.begin(), integers.end());
  }
  const int width = BitWidth(dtype);
  if (!IsFloat(dtype) || width < 16) return CannotReadAs(dtype, "floats");
  DIMSAT_ASSIGN_OR_RETURN(const std::span<const std::byte> bytes, Bytes());
  std::vector<double> elements(element_count());
  for (size_t i = 0; i < elements.size(); ++i) {
    elements[i] = FloatBitsToDouble(dtype, ElementBits(bytes, width, i));
  }
  return elements;
}

absl::StatusOr<std::vector<std::string_view>> Constant::Strings() const {
  if (dtype != DType::kString) return CannotReadAs(dtype, "strings");
  if (source == nullptr || source->decoder == nullptr) return NoElements();
  return source->decoder->Strings(*this);
}

}  // namespace dimsat
