#include "operators.h"

namespace dimsat::internal {

std::span<const RewriteRule> MinRules() {
  static constexpr RewriteRule kRules[] = {
      {"min-dominated", "min(x, y)", "x", "x <= y"},
      // A sliding window that is clipped after every step need only be clipped once.
      {"min-clipped-twice", "min(min(x, y) + z, w)", "min(x + z, w)", "y + z >= w"},
      {"min-of-max", "min(max(x, y) + z, w)", "min(x + z, w)", "y <= x or w <= x + z"},
      {"min-plus-max", "min(x, y) + max(x, y)", "x + y"},
      {"min-times-max", "min(x, y) * max(x, y)", "x * y"},
      // What a slice leaves over.
      {"min-remainder", "x - min(x, y)", "max(x - y, 0)"},
  };
  return kRules;
}

}  // namespace dimsat::internal
