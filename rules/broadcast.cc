#include "operators.h"

namespace dimsat::internal {

std::span<const RewriteRule> BroadcastRules() {
  static constexpr RewriteRule kRules[] = {
      {"broadcast-absorbs", "broadcast(x, y)", "x", "y == 1 or x == y"},
      {"broadcast-greater", "broadcast(x, y)", "x", "x >= y and (x != 1 or y == 1)"},
  };
  return kRules;
}

}  // namespace dimsat::internal
