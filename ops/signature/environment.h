// The names of a signature as they are bound at one node, and the meaning of its expressions.
#pragma once

#include <map>
#include <optional>
#include <string>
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
  Dim Integer(const Expression& e);
  Predicate Truth(const Expression& e);
  std::optional<Shape> List(const Expression& e);
  DType Type(const std::vector<Expression>& sources, DType fallback);

 private:
  Dim Call(const Expression& e);
  Dim Index(const Expression& list, const Expression& index);
  Predicate Compare(const Expression& left, std::string_view relation, const Expression& right);
  std::string_view Text(const Expression& e) const;

  Op& op_;
  std::map<std::string_view, Shape> names_;
};

}  // namespace dimsat::internal
