// What generated code must know of C: its reserved names, and functions for the operators it lacks.
#pragma once

#include <string>
#include <string_view>

#include "terms/operation.h"

namespace dimsat::internal {

// In C, C++, <stdint.h> or the helpers. Python's keywords are left out, as no symbol has one.
bool IsReservedInC(std::string_view name);

// Whether `op` can leave 64 bits or divide by zero.
bool CanFailInC(Op op);

struct CHelper {
  std::string name;
  std::string definition;
};

// A function of the operands of `op`. A checked one also takes an `int *`, and where it would fail
// sets that to 1 and gives 0.
CHelper HelperFor(Op op, bool is_checked);

}  // namespace dimsat::internal
