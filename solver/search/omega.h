// The Omega test (Pugh, 1991): decides a conjunction of linear constraints over the integers, by
// Fourier-Motzkin elimination that rounds at each step.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "terms/integer.h"
#include "terms/interruption.h"

namespace dimsat::internal {

// A set of case splits, one bit for each.
using Causes = uint64_t;

struct OutOfSteps {};

// Each row says that coefficients . x + constant is at least 0, or is 0.
class LinearSystem {
 public:
  struct Head {
    Int constant;
    Causes causes;
    bool is_equation;
    // Not 0 only if the coefficients have no common divisor. Opposite rows have opposite hashes.
    uint32_t hash = 0;
  };

  explicit LinearSystem(size_t width, size_t expected_rows = 0) : width_(width) {
    heads_.reserve(expected_rows);
    cells_.reserve(expected_rows * width);
  }

  size_t width() const { return width_; }
  size_t size() const { return heads_.size(); }
  Head& head(size_t row) { return heads_[row]; }
  const Head& head(size_t row) const { return heads_[row]; }
  std::span<int64_t> row(size_t row) { return {cells_.data() + row * width_, width_}; }
  std::span<const int64_t> row(size_t row) const { return {cells_.data() + row * width_, width_}; }

  // Returns the new row's coefficients, all 0.
  std::span<int64_t> Append(const Head& head);
  void Append(const LinearSystem& other, size_t row);
  // Moves the last row into its place.
  void Remove(size_t row);

 private:
  size_t width_;
  std::vector<Head> heads_;
  std::vector<int64_t> cells_;
};

struct Feasibility {
  bool feasible;
  Causes causes = 0;  // If not: those of the rows that conflict.
};

// Writes a solution, with values near 0, to `solution`. Takes one from `steps` for each row that
// it handles. Throws OutOfSteps or LimitExceeded.
Feasibility SolveOverIntegers(LinearSystem system, std::span<Int> solution, int64_t& steps,
                              Interruption& interruption);

}  // namespace dimsat::internal
