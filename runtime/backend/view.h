// Reads and writes elements of any type, on the host and on a device.
//
// Kernels compute in double or in int64_t and round when they store. That keeps them free of
// templates, and loses nothing: a float32 sum, product, quotient or root that is worked out in
// double and then rounded is the correctly rounded one.
#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "dimsat/dtype.h"

#ifdef __CUDACC__
#define DIMSAT_ANYWHERE __host__ __device__ inline
#else
#define DIMSAT_ANYWHERE inline
#endif

namespace dimsat::runtime {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();

// Truncates. NaN and numbers out of range give the least integer, as they do on x86.
DIMSAT_ANYWHERE int64_t ToInteger(double x) {
  return std::fabs(x) < 0x1p63 ? static_cast<int64_t>(x) : std::numeric_limits<int64_t>::min();
}

// An IEEE float of 16 bits, of which `fraction_bits` follow the point.
struct Float16Format {
  DIMSAT_ANYWHERE int bias() const { return (1 << (14 - fraction_bits)) - 1; }
  DIMSAT_ANYWHERE int infinity() const { return (2 * bias() + 1) << fraction_bits; }

  DIMSAT_ANYWHERE double Decode(uint16_t bits) const {
    const int rest = bits & 0x7fff;
    const int exponent = rest >> fraction_bits == 0 ? 1 : rest >> fraction_bits;
    const int significand = rest - ((exponent - 1) << fraction_bits);
    double size = std::ldexp(static_cast<double>(significand), exponent - bias() - fraction_bits);
    if (rest == infinity()) size = kInfinity;
    if (rest > infinity()) size = std::numeric_limits<double>::quiet_NaN();
    return bits == rest ? size : -size;
  }

  DIMSAT_ANYWHERE uint16_t Encode(double x) const {
    if (std::isnan(x)) return 0x7fff;
    const int sign = std::signbit(x) ? 0x8000 : 0;
    const double size = std::fabs(x);
    if (size >= std::ldexp(1.0, bias() + 1)) return static_cast<uint16_t>(sign | infinity());
    const int exponent = size < std::ldexp(1.0, 1 - bias()) ? 1 : std::ilogb(size) + bias();
    // A significand that rounds up to the next power of two carries into the exponent.
    const double significand = std::rint(std::ldexp(size, bias() + fraction_bits - exponent));
    return static_cast<uint16_t>(
        sign | (((exponent - 1) << fraction_bits) + static_cast<int>(significand)));
  }

  int fraction_bits;
};

// Aligned elements in a back end's memory.
struct View {
  DIMSAT_ANYWHERE bool real() const {
    return dtype == DType::kFloat32 || dtype == DType::kFloat64 || dtype == DType::kFloat16 ||
           dtype == DType::kBfloat16;
  }

  DIMSAT_ANYWHERE double Real(int64_t i) const {
    return dtype == DType::kFloat32 ? At<float>(i) : OtherReal(i);
  }

  // A uint64 wraps around.
  DIMSAT_ANYWHERE int64_t Int(int64_t i) const {
    return real() ? ToInteger(Real(i)) : StoredInt(i);
  }

  DIMSAT_ANYWHERE void Store(int64_t i, double x) const {
    if (dtype == DType::kFloat32) {
      At<float>(i) = static_cast<float>(x);
    } else {
      StoreOther(i, x);
    }
  }

  DIMSAT_ANYWHERE void Store(int64_t i, int64_t x) const {
    if (dtype == DType::kFloat32) {
      At<float>(i) = static_cast<float>(x);
    } else if (real()) {
      StoreOther(i, static_cast<double>(x));
    } else {
      StoreInt(i, x);
    }
  }

  // `source` has the same type.
  DIMSAT_ANYWHERE void Copy(int64_t i, const View& source, int64_t from) const {
    if (dtype == DType::kFloat32) {
      At<float>(i) = source.At<float>(from);
    } else if (real()) {
      StoreOther(i, source.OtherReal(from));
    } else {
      StoreInt(i, source.StoredInt(from));
    }
  }

  void* data = nullptr;
  DType dtype = DType::kUnknown;

 private:
  template <typename T>
  DIMSAT_ANYWHERE T& At(int64_t i) const {
    return static_cast<T*>(data)[i];
  }

  DIMSAT_ANYWHERE Float16Format format() const { return {dtype == DType::kFloat16 ? 10 : 7}; }

  DIMSAT_ANYWHERE double OtherReal(int64_t i) const {
    if (dtype == DType::kFloat64) return At<double>(i);
    if (dtype == DType::kUint64) return static_cast<double>(At<uint64_t>(i));
    return real() ? format().Decode(At<uint16_t>(i)) : static_cast<double>(StoredInt(i));
  }

  DIMSAT_ANYWHERE int64_t StoredInt(int64_t i) const {
    switch (dtype) {
      case DType::kBool:
        return At<uint8_t>(i) != 0 ? 1 : 0;
      case DType::kUint4:
        return At<uint8_t>(i) & 15;
      case DType::kInt4:
        return ((At<uint8_t>(i) & 15) ^ 8) - 8;
      case DType::kUint8:
        return At<uint8_t>(i);
      case DType::kInt8:
        return At<int8_t>(i);
      case DType::kUint16:
        return At<uint16_t>(i);
      case DType::kInt16:
        return At<int16_t>(i);
      case DType::kUint32:
        return At<uint32_t>(i);
      case DType::kInt32:
        return At<int32_t>(i);
      default:
        return At<int64_t>(i);
    }
  }

  DIMSAT_ANYWHERE void StoreOther(int64_t i, double x) const {
    if (dtype == DType::kFloat64) {
      At<double>(i) = x;
    } else if (real()) {
      At<uint16_t>(i) = format().Encode(x);
    } else if (dtype == DType::kBool) {
      At<uint8_t>(i) = x != 0 ? 1 : 0;
    } else {
      StoreInt(i, ToInteger(x));
    }
  }

  DIMSAT_ANYWHERE void StoreInt(int64_t i, int64_t x) const {
    switch (dtype) {
      case DType::kBool:
        At<uint8_t>(i) = x != 0 ? 1 : 0;
        break;
      case DType::kUint4:
      case DType::kInt4:
      case DType::kUint8:
      case DType::kInt8:
        At<uint8_t>(i) = static_cast<uint8_t>(x);
        break;
      case DType::kUint16:
      case DType::kInt16:
        At<uint16_t>(i) = static_cast<uint16_t>(x);
        break;
      case DType::kUint32:
      case DType::kInt32:
        At<uint32_t>(i) = static_cast<uint32_t>(x);
        break;
      default:
        At<int64_t>(i) = x;
    }
  }
};

template <typename T>
DIMSAT_ANYWHERE T Load(const View& view, int64_t i) {
  if constexpr (std::is_same_v<T, double>) {
    return view.Real(i);
  } else {
    return view.Int(i);
  }
}

}  // namespace dimsat::runtime
