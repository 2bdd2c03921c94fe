// A float that was computed from dimensions is kept as the fraction that exact arithmetic would
// give, with a record of how far rounding can have moved it. Only when it is rounded to an integer
// does that decide between a formula, perhaps under a reported assumption, and a bounded symbol.
#pragma once

#include <cstdint>
#include <optional>

#include "dimsat/dim.h"

namespace dimsat::internal {

struct Real {
  enum class Fidelity : uint8_t {
    kExact,
    kSameFloor,  // The float has the floor and the ceiling of the fraction.
    kClose,
  };
  struct Product {
    Dim integer;
    float factor = 1;
  };

  Dim numerator;
  Dim denominator = 1;  // Positive.
  // Holds where `premise` does.
  Fidelity fidelity = Fidelity::kExact;
  Predicate premise;
  // Whatever the premise, the relative error is at most this many float32 roundings, unless a sum
  // may have cancelled.
  int roundings = 0;
  bool cancelled = false;
  // Set if the float is just this float32 product.
  std::optional<Product> product;
};

}  // namespace dimsat::internal
