#include "operators.h"

namespace dimsat::internal {

std::span<const RewriteRule> Scale32Rules() {
  static constexpr RewriteRule kRules[] = {
      // The factor is c / k. Integers up to 2^24 are exact in float32, and so is scaling by 2^n.
      {"scale32-exact", "scale32(x, c, k)", "x * c // k",
       "k > 0 and 1073741824 % k == 0 and c != 0 and abs(c) <= 16777216 and -16777216 <= x * c <= "
       "16777216"},
      {"scale32-power-of-two", "scale32(x, c, 1)", "x * c",
       "c > 0 and 1073741824 % c == 0 and -16777216 <= x <= 16777216"},
  };
  return kRules;
}

}  // namespace dimsat::internal
