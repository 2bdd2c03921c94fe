// The solver's rewrite rules, as data. The matcher, the explanations and the tests that prove each
// rule all read the same line.
#pragma once

#include <string_view>
#include <vector>

namespace dimsat {

// Wherever `guard` holds, both sides are defined and equal. A rule fires only if its guard is
// proved. All three are expressions in which p and q stand for conditions, c and k for constants,
// and other letters for any integer, negative ones included.
struct RewriteRule {
  std::string_view name;
  std::string_view left;
  std::string_view right;
  std::string_view guard = "True";
  // Used only by Solver::Cheapest, for which `x % d` is an atom and not x - d * (x // d).
  bool for_indices = false;
};

std::vector<RewriteRule> AllRewriteRules();

}  // namespace dimsat
