// What generated C means, according to a C compiler.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace dimsat::oracle {

inline constexpr std::string_view kStrictC = "-x c -std=c99 -pedantic -Wall -Wextra -Werror";

// The lines that the program prints. It is built to trap on undefined behaviour. Throws
// std::runtime_error if it does not compile, or does not exit with 0.
std::vector<std::string> RunC(std::string_view source, std::string_view flags = kStrictC);

}  // namespace dimsat::oracle
