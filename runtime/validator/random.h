// Random numbers that are the same with every standard library.
#pragma once

#include <cstdint>
#include <random>

namespace dimsat::validator {

class Random {
 public:
  explicit Random(uint64_t seed) : engine_(seed) {}

  // From 0 to `most`.
  int64_t UpTo(int64_t most) { return static_cast<int64_t>(engine_() >> 1) % (most + 1); }
  double Between(double low, double high) {
    return low + (high - low) * static_cast<double>(engine_() >> 11) * 0x1p-53;
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace dimsat::validator
