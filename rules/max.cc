#include "operators.h"

namespace dimsat::internal {

std::span<const RewriteRule> MaxRules() {
  static constexpr RewriteRule kRules[] = {
      {"max-dominated", "max(x, y)", "x", "x >= y"},
      {"max-clipped-twice", "max(max(x, y) + z, w)", "max(x + z, w)", "y + z <= w"},
      {"max-of-min", "max(min(x, y) + z, w)", "max(x + z, w)", "y >= x or w >= x + z"},
      {"max-of-slice", "max(z - min(x, y), w)", "max(z - x, w)", "x <= y or z - y <= w"},
      {"max-remainder", "x - max(x, y)", "min(x - y, 0)"},
  };
  return kRules;
}

}  // namespace dimsat::internal
