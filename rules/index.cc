#include "operators.h"

namespace dimsat::internal {

// An index is a number in a mixed radix: d * x + y has the low digit y and the higher digits x.
std::span<const RewriteRule> IndexRules() {
  static constexpr RewriteRule kRules[] = {
      // Taking an index apart.
      {"mod-small", "x % d", "x", "0 <= x < d", kForIndices},
      {"mod-drops-multiple", "(d * x + y) % d", "y % d", "d != 0", kForIndices},
      {"div-drops-digit", "(d * x + y) // (d * e)", "x // e", "e > 0 and 0 <= y < d", kForIndices},
      // Putting neighbouring digits together again.
      {"join-top", "x % d + d * (x // d)", "x", "d != 0", kForIndices},
      {"join-low", "x % d + d * (x // d % e)", "x % (d * e)", "d > 0 and e > 0", kForIndices},
      {"join-middle", "x // d % e + e * (x // (d * e) % m)", "x // d % (e * m)",
       "d > 0 and e > 0 and m > 0", kForIndices},
      {"find-mod", "x - d * (x // d)", "x % d", "d != 0", kForIndices},
  };
  return kRules;
}

}  // namespace dimsat::internal
