// What the fuzzers share.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>

namespace dimsat::fuzz {

inline std::string_view TextOf(const uint8_t* data, size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

inline void Expect(bool holds, const std::string& what) {
  if (holds) return;
  std::fprintf(stderr, "expected that %s\n", what.c_str());
  std::abort();
}

}  // namespace dimsat::fuzz
