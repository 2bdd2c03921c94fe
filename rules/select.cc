#include "operators.h"

namespace dimsat::internal {

std::span<const RewriteRule> SelectRules() {
  static constexpr RewriteRule kRules[] = {
      {"select-first", "select(p, x, y)", "x", "p or x == y"},
      {"select-second", "select(p, x, y)", "y", "not p or x == y"},
      {"select-is-min", "select(p, x, y)", "min(x, y)", "(not p or x <= y) and (p or y <= x)"},
      {"select-is-max", "select(p, x, y)", "max(x, y)", "(not p or x >= y) and (p or y >= x)"},
      {"select-then-then", "select(p, select(q, x, y), z)", "select(p, x, z)", "not p or q"},
      {"select-then-else", "select(p, select(q, x, y), z)", "select(p, y, z)", "not p or not q"},
      {"select-else-then", "select(p, z, select(q, x, y))", "select(p, z, x)", "p or q"},
      {"select-else-else", "select(p, z, select(q, x, y))", "select(p, z, y)", "p or not q"},
  };
  return kRules;
}

}  // namespace dimsat::internal
