#pragma once

#include <span>
#include <string>

#include "dimsat/function.h"
#include "terms/value_set.h"

namespace dimsat::internal {

struct UserFunction : FunctionSpec {
  std::string name;

  // Whether a counterexample may choose its values.
  bool is_open() const { return evaluate == nullptr; }
  ValueSet values() const;
  // What the evaluator says. kOverflowed if that is nothing, or is outside the range.
  Int ValueAt(std::span<const Int> arguments) const;
  // What a Binding calls the value, such as `offset(3)`.
  std::string KeyOf(std::span<const Int> arguments) const;
};

}  // namespace dimsat::internal
