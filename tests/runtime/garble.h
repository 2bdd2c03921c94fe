// Varies the built-in calls.
#pragma once

#include <random>
#include <span>
#include <string>
#include <string_view>

namespace dimsat::runtime {

// Replaces some of the one-digit numbers of a sketch by others from `numbers`.
inline std::string Garble(const std::string& sketch, std::span<const char* const> numbers,
                          std::mt19937& random) {
  const auto is_one_of = [&sketch](size_t i, std::string_view set) {
    return i < sketch.size() && set.find(sketch[i]) != std::string_view::npos;
  };
  std::string garbled;
  for (size_t i = 0; i < sketch.size(); ++i) {
    const bool number =
        is_one_of(i - 1, "[ =") && is_one_of(i, "0123456789") && is_one_of(i + 1, "],)");
    garbled +=
        number && random() % 4 == 0 ? numbers[random() % numbers.size()] : sketch.substr(i, 1);
  }
  return garbled;
}

}  // namespace dimsat::runtime
