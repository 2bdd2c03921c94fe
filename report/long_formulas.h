// Shortens a formula for a person, by naming each long part that it repeats.
#pragma once

#include <string>
#include <vector>

#include "dimsat/infer.h"

namespace dimsat::report {

class Shortener {
 public:
  // Its names differ from the symbols of `inference`.
  explicit Shortener(const Inference& inference) : inference_(inference) {}

  std::string Shorten(const Expr& formula);
  // Such as `a = (h + 1) // 2`, for all that it has shortened, each after those that it uses.
  const std::vector<std::string>& definitions() const { return definitions_; }

 private:
  std::string NextName();

  const Inference& inference_;
  std::unordered_map<Expr, Expr, Expr::Hasher, Expr::Same> names_;
  std::vector<std::string> definitions_;
  int tried_ = 0;
};

}  // namespace dimsat::report
