#include "operators.h"

namespace dimsat::internal {

std::span<const RewriteRule> LogicRules() {
  static constexpr RewriteRule kRules[] = {
      {"and-implied", "p and q", "p", "not p or q"},
      {"or-implied", "p or q", "q", "not p or q"},
  };
  return kRules;
}

}  // namespace dimsat::internal
