// A rewrite rule of the user's. See Solver::AddRule.
#pragma once

#include <string>

namespace dimsat {

// Wherever `guard` holds, both sides are defined and equal, so the solver may rewrite `left` to
// `right` where it has proved the guard. Every name is a variable: p and q stand for conditions, c
// and k for constants, and all others for any integer, negative ones included.
//
//   {"row-length", "offset(i + 1)", "offset(i) + length(i)", "i >= 0", /*trusted=*/true}
struct UserRule {
  std::string name;  // Letters, digits, `_`, `-` and `.`.
  std::string left;
  std::string right;
  std::string guard = "True";
  // Take it to be true if it can be neither proved nor refuted.
  bool trusted = false;
};

}  // namespace dimsat
