// A float that was computed from dimensions is kept as the fraction that exact arithmetic would
// give, with a record of how far rounding can have moved it, and as the steps that were taken. Only
// when it is rounded to an integer do these decide between a formula, perhaps under a reported
// assumption, and a computed symbol.
#pragma once

#include <cstdint>
#include <optional>

#include "dimsat/computation.h"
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
  struct Trace {
    Computation steps = Computation(Dim::Unknown());
    // That the integers made float16 are exact there, and that the base of a power is small.
    Predicate premise;
    int half_roundings = 0;  // Besides those of integers.
    bool in_halves = false;  // Whether float16 has a part in it.
    bool is_power = false;   // The steps may be off in the last bit.
  };

  // Whether it is the integer `numerator`, where `premise` holds.
  bool IsWhole() const {
    return numerator.ok() && fidelity == Fidelity::kExact && denominator.AsConstant() == 1;
  }

  Dim numerator;        // Not ok() if there is no fraction.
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
  Trace trace;
};

}  // namespace dimsat::internal
