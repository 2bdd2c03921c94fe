// Element types.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace dimsat {

// Numbered as in ONNX's TensorProto.DataType.
enum class DType : uint8_t {
  kUnknown,
  kFloat32,
  kUint8,
  kInt8,
  kUint16,
  kInt16,
  kInt32,
  kInt64,
  kString,
  kBool,
  kFloat16,
  kFloat64,
  kUint32,
  kUint64,
  kComplex64,
  kComplex128,
  kBfloat16,
  kFloat8E4M3Fn,
  kFloat8E4M3Fnuz,
  kFloat8E5M2,
  kFloat8E5M2Fnuz,
  kUint4,
  kInt4,
  kFloat4E2M1,
  kFloat8E8M0,
  kUint2,
  kInt2,
  kFloat6E2M3,
  kFloat6E3M2,
};

// NumPy's spelling: "float32", "int64", "bool", "bfloat16"; "unknown" for kUnknown.
std::string_view Name(DType dtype);
std::optional<DType> DTypeNamed(std::string_view name);
// kUnknown for a number that no ONNX release known to dimsat defines.
DType DTypeFromOnnx(int64_t number);

// The width of one element; 0 for kUnknown and kString.
int BitWidth(DType dtype);
// Signed or unsigned, but not kBool.
bool IsInteger(DType dtype);
bool IsUnsigned(DType dtype);
// Real floating point, of any width.
bool IsFloat(DType dtype);

}  // namespace dimsat
