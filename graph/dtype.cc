#include "dimsat/dtype.h"

#include <array>
#include <cstddef>

namespace dimsat {
namespace {

enum class Family : uint8_t { kOther, kSigned, kUnsigned, kFloat };

struct Traits {
  std::string_view name;
  int bits;
  Family family;
};

// In the order of DType.
constexpr auto kTraits = std::to_array<Traits>({
    {"unknown", 0, Family::kOther},         {"float32", 32, Family::kFloat},
    {"uint8", 8, Family::kUnsigned},        {"int8", 8, Family::kSigned},
    {"uint16", 16, Family::kUnsigned},      {"int16", 16, Family::kSigned},
    {"int32", 32, Family::kSigned},         {"int64", 64, Family::kSigned},
    {"string", 0, Family::kOther},          {"bool", 8, Family::kOther},
    {"float16", 16, Family::kFloat},        {"float64", 64, Family::kFloat},
    {"uint32", 32, Family::kUnsigned},      {"uint64", 64, Family::kUnsigned},
    {"complex64", 64, Family::kOther},      {"complex128", 128, Family::kOther},
    {"bfloat16", 16, Family::kFloat},       {"float8_e4m3fn", 8, Family::kFloat},
    {"float8_e4m3fnuz", 8, Family::kFloat}, {"float8_e5m2", 8, Family::kFloat},
    {"float8_e5m2fnuz", 8, Family::kFloat}, {"uint4", 4, Family::kUnsigned},
    {"int4", 4, Family::kSigned},           {"float4_e2m1fn", 4, Family::kFloat},
    {"float8_e8m0fnu", 8, Family::kFloat},  {"uint2", 2, Family::kUnsigned},
    {"int2", 2, Family::kSigned},           {"float6_e2m3fn", 6, Family::kFloat},
    {"float6_e3m2fn", 6, Family::kFloat},
});
static_assert(kTraits.size() == static_cast<size_t>(DType::kFloat6E3M2) + 1);

const Traits& TraitsOf(DType dtype) {
  return kTraits[static_cast<size_t>(DTypeFromOnnx(static_cast<int64_t>(dtype)))];
}

}  // namespace

std::string_view Name(DType dtype) { return TraitsOf(dtype).name; }

std::optional<DType> DTypeNamed(std::string_view name) {
  for (size_t i = 1; i < kTraits.size(); ++i) {
    if (kTraits[i].name == name) return static_cast<DType>(i);
  }
  return std::nullopt;
}

DType DTypeFromOnnx(int64_t number) {
  return number > 0 && number < std::ssize(kTraits) ? static_cast<DType>(number) : DType::kUnknown;
}

int BitWidth(DType dtype) { return TraitsOf(dtype).bits; }
bool IsInteger(DType dtype) {
  return IsUnsigned(dtype) || TraitsOf(dtype).family == Family::kSigned;
}
bool IsUnsigned(DType dtype) { return TraitsOf(dtype).family == Family::kUnsigned; }
bool IsFloat(DType dtype) { return TraitsOf(dtype).family == Family::kFloat; }

}  // namespace dimsat
