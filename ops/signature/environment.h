// The names of a signature as they are bound at one node, and the meaning of its expressions.
#pragma once

#include <map>
#include <optional>
#include <string_view>

#include "dimsat/op.h"
#include "signature/signature.h"

namespace dimsat::internal {

class Environment {
 public:
  explicit Environment(Op& op) : op_(op) {}

  // The extents of each name: one, unless it is variadic. What no operand gives is missing.
  std::map<std::string_view, Shape>& names() { return names_; }

  // Not ok() if it needs a name that is missing. A condition is 0 or 1.
  Dim Integer(const Syntax& e);
  Predicate Truth(const Syntax& e);
  std::optional<Shape> List(const Syntax& e);
  DType Type(const std::vector<Syntax>& sources, DType fallback);

 private:
  Dim Operate(const Syntax& e);
  Dim Call(const Syntax& e);
  Dim Index(const Syntax& list, const Syntax& index);
  std::string_view Text(const Syntax& e) const;

  Op& op_;
  std::map<std::string_view, Shape> names_;
};

}  // namespace dimsat::internal
