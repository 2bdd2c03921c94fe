#include "operators.h"

namespace dimsat::internal {

std::span<const RewriteRule> ComparisonRules() {
  static constexpr RewriteRule kRules[] = {
      {"product-is-zero", "x * y == 0", "y == 0", "x != 0"},
      {"product-is-not-zero", "x * y != 0", "x != 0 and y != 0"},
      {"product-sign", "x * y >= 0", "y >= 0", "x > 0"},
      {"min-is-operand", "min(x, y) + z == 0", "y <= x", "y + z == 0"},
      {"max-is-operand", "max(x, y) + z == 0", "y >= x", "y + z == 0"},
      {"min-misses", "min(x, y) + z == 0", "x + z == 0", "y + z > 0"},
      {"max-misses", "max(x, y) + z == 0", "x + z == 0", "y + z < 0"},
      {"min-bounded-below", "min(x, y) + z >= 0", "x + z >= 0", "y + z >= 0"},
      {"max-bounded-below", "max(x, y) + z >= 0", "x + z >= 0", "y + z < 0"},
      {"min-bounded-above", "z - min(x, y) >= 0", "z >= x", "z < y"},
      {"max-bounded-above", "z - max(x, y) >= 0", "z >= x", "z >= y"},
      {"select-is-first", "select(p, x, y) + z == 0", "p or y + z == 0", "x + z == 0"},
      {"select-is-second", "select(p, x, y) + z == 0", "not p or x + z == 0", "y + z == 0"},
  };
  return kRules;
}

}  // namespace dimsat::internal
