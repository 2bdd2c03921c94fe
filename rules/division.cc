#include "operators.h"

namespace dimsat::internal {

std::span<const RewriteRule> DivisionRules() {
  static constexpr RewriteRule kRules[] = {
      {"div-small", "x // d", "0", "0 <= x < d"},
      // Gives ceildiv(x, d) and (x + d - 1) // d one form.
      {"div-negated", "-x // d", "-((x - 1) // d) - 1", "d > 0"},
      {"div-div", "(x // d + y) // e", "(x + d * y) // (d * e)", "d != 0 and e > 0"},
      {"div-drops-remainder", "(y + x) // k", "x // k", "k > 0 and 0 <= x % k + y < k"},
      // A pool whose window may overhang gives at least one position, and so do several.
      {"div-of-floored", "(max(x, c) + z) // k", "max((x + z) // k, (c + z) // k)", "k > 0"},
      // Splitting into heads and merging them again restores the extent.
      {"div-mul-exact", "d * (x // d)", "x", "d != 0 and x % d == 0"},
      // What is left of x // (k // 2) when half is taken.
      {"div-other-half", "-(x // k) + x // (k // 2)", "(x + k // 2) // k", "k > 0 and k % 2 == 0"},
      {"div-halves-differ", "-(x // 2) + (x + 1) // 2", "x % 2"},
      {"div-both-halves", "x // 2 + (x + 1) // 2", "x"},
  };
  return kRules;
}

}  // namespace dimsat::internal
