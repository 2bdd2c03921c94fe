// How a kernel's work is shared out.
//
// A kernel is a plain struct that works on a grid of rows and columns. Each call does some columns
// of one row, and no two cells write to the same place, so calls may come in any order or at once.
// The CPU makes one call a row; a GPU gives each call to a thread.
#pragma once

#include <cstdint>

#include "backend/view.h"

namespace dimsat::runtime {

// first, first + step, ... below width.
struct Columns {
  struct Iterator {
    DIMSAT_ANYWHERE int64_t operator*() const { return column; }
    DIMSAT_ANYWHERE void operator++() { column += step; }
    DIMSAT_ANYWHERE bool operator!=(const Iterator& end) const { return column < end.column; }

    int64_t column;
    int64_t step;
  };

  DIMSAT_ANYWHERE Iterator begin() const { return {first, step}; }
  DIMSAT_ANYWHERE Iterator end() const { return {width, step}; }

  int64_t first;
  int64_t step;
  int64_t width;
};

struct Grid {
  // Neighbouring threads take neighbouring columns, so that their memory accesses coalesce.
  DIMSAT_ANYWHERE int64_t threads_per_row() const { return (width + 3) / 4; }
  DIMSAT_ANYWHERE int64_t threads() const { return rows * threads_per_row(); }

  template <typename Kernel>
  DIMSAT_ANYWHERE void RunThread(const Kernel& kernel, int64_t thread) const {
    const int64_t step = threads_per_row();
    kernel(thread / step, Columns{thread % step, step, width});
  }

  int64_t rows;
  int64_t width;
};

// Removes the last digit from a number in mixed radix, and returns it.
DIMSAT_ANYWHERE int64_t PopDigit(int64_t& number, int64_t radix) {
  const int64_t digit = number % radix;
  number /= radix;
  return digit;
}

}  // namespace dimsat::runtime
