// The e-graph's class analysis: an interval and a congruence, which tighten each other.
#pragma once

#include <cstdint>

#include "terms/integer.h"

namespace dimsat::internal {

// The integers from `low` to `high` that are `remainder` modulo `modulus`. An end at kIntLimit in
// magnitude is open. Every operation gives a superset of the exact result, and none throws.
struct ValueSet {
  Int low = -kIntLimit;
  Int high = kIntLimit;
  int64_t modulus = 1;
  int64_t remainder = 0;

  static ValueSet Exactly(Int value) { return {value, value}; }
  static ValueSet AtLeast(Int value) { return {value, kIntLimit}; }
  static ValueSet AtMost(Int value) { return {-kIntLimit, value}; }
  // Either end may have saturated.
  static ValueSet Between(Int low, Int high);

  bool has_low() const { return low != -kIntLimit; }
  bool has_high() const { return high != kIntLimit; }
  bool empty() const { return low > high; }
  bool is_point() const { return low == high; }
  bool Contains(Int value) const;
  // The least member that is at least `value`, or else the greatest.
  Int Snap(Int value) const;

  bool operator==(const ValueSet&) const = default;
};

ValueSet Intersect(const ValueSet& a, const ValueSet& b);
ValueSet Union(const ValueSet& a, const ValueSet& b);

ValueSet SumOf(const ValueSet& a, const ValueSet& b);
ValueSet ProductOf(const ValueSet& a, const ValueSet& b);
ValueSet SquareOf(const ValueSet& a);
// Total: 0 where `b` is 0.
ValueSet QuotientOf(const ValueSet& a, const ValueSet& b);
ValueSet MinOf(const ValueSet& a, const ValueSet& b);
ValueSet MaxOf(const ValueSet& a, const ValueSet& b);

inline ValueSet Shifted(const ValueSet& a, Int offset) {
  return SumOf(a, ValueSet::Exactly(offset));
}
inline ValueSet Multiple(const ValueSet& a, Int factor) {
  return ProductOf(a, ValueSet::Exactly(factor));
}

// Every x for which factor * x is in `a`. `factor` is not 0.
ValueSet Unscale(const ValueSet& a, Int factor);

}  // namespace dimsat::internal
