// Random bytes seldom get past a reader, so the model fuzzers mostly make well-formed changes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <limits>
#include <random>
#include <string>
#include <string_view>

#include "harness.h"

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t max_size);

namespace dimsat::fuzz {

using Random = std::mt19937;

template <typename Items>
const auto& OneOf(const Items& items, Random& random) {
  return items[random() % std::size(items)];
}

inline int64_t AwkwardInteger(Random& random) {
  constexpr int64_t kMax = std::numeric_limits<int64_t>::max();
  constexpr int64_t kLarge[] = {65, 129, 100'000, INT32_MAX, int64_t{1} << 32, kMax / 2, kMax};
  if (random() % 3 != 0) return static_cast<int64_t>(random() % 16) - 4;
  const int64_t large = OneOf(kLarge, random);
  return random() % 3 == 0 ? -large - 1 : large;
}

// The body of LLVMFuzzerCustomMutator. One change in four is libFuzzer's own.
inline size_t Mutate(uint8_t* data, size_t size, size_t max_size, unsigned seed,
                     std::string (*change)(std::string_view, Random&)) {
  Random random(seed);
  if (random() % 4 != 0) {
    const std::string changed = change(TextOf(data, size), random);
    if (!changed.empty() && changed.size() <= max_size) {
      return changed.copy(reinterpret_cast<char*>(data), max_size);
    }
  }
  return LLVMFuzzerMutate(data, size, max_size);
}

}  // namespace dimsat::fuzz
