// A Computation in C that needs no library, not even the maths one.
#pragma once

#include <map>
#include <string>

#include "absl/functional/function_ref.h"
#include "dimsat/computation.h"

namespace dimsat::internal {

// An int64_t, which is 0 where the value is not finite. `helpers` gets the definitions of the
// functions that it calls, in an order in which their names sort.
std::string ComputationInC(const Computation& value,
                           absl::FunctionRef<std::string(const Dim&)> integer,
                           std::map<std::string, std::string>& helpers);

}  // namespace dimsat::internal
