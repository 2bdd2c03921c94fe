// What a user states about a function of their own. See Solver::DeclareFunction.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>

#include "dimsat/verdict.h"

namespace dimsat {

// The value of a function at some arguments, or nothing where it cannot say. It must give the same
// answer every time, and must not throw or use the solver. The solver tries any arguments, and a
// copy of the solver calls the same evaluator, perhaps on another thread.
using Evaluator = std::function<std::optional<int64_t>(std::span<const int64_t> arguments)>;
// By the name of the function.
using Evaluators = std::map<std::string, Evaluator, std::less<>>;

// A function has an integer value at all integer arguments.
struct FunctionSpec {
  size_t arity = 1;
  // Holds every value. Without a minimum, values may be negative.
  Range range;
  // Optional. Without it the function is any one that fits all else that is stated.
  Evaluator evaluate;
};

}  // namespace dimsat
