// The kernel behind reductions, running sums, ArgMax and scatters. Each folds runs of elements
// along the middle axis of [rows, length, width], and so is a segmented scan. It is stated as the
// scan's three steps, so that a device may take a long line in any grouping, on all its threads.
#pragma once

#include <cmath>
#include <cstdint>
#include <type_traits>

#include "backend/functions.h"
#include "backend/view.h"
#include "backend/work.h"

namespace dimsat::runtime {

struct ScanKernel {
  enum class Mode : uint8_t {
    kTotal,    // out is [rows, width].
    kRunning,  // out is as large as the input.
    kWinner,   // out is the index of the element that `fn` prefers, which is a comparison.
    kScatter,  // out[places[k], :] = fn(in[order[k], :], out[places[k], :]), for each k in turn.
  };

  // The fold of some neighbours in one run.
  template <typename T>
  struct Partial {
    T value;
    int64_t line;  // row * width + column
    int32_t last;  // Places along the line.
    int32_t winner;
    bool opens_run;
  };

  // Whether there are too few lines to keep a GPU busy with a thread for each.
  bool WantsScan(Grid grid) const { return length > 256 && grid.threads() < 16 * length; }

  DIMSAT_ANYWHERE void operator()(int64_t row, Columns columns) const {
    for (const int64_t column : columns) {
      if (in.real()) {
        FoldLine<double>(row, column);
      } else {
        FoldLine<int64_t>(row, column);
      }
    }
  }

  // For item i of a scan over all lines, one after another.
  template <typename T>
  DIMSAT_ANYWHERE Partial<T> Item(int64_t i) const {
    return Start<T>(i / length / width, i / length % width, static_cast<int32_t>(i % length));
  }

  // Associative. `b` comes right after `a`.
  template <typename T>
  DIMSAT_ANYWHERE Partial<T> Combine(const Partial<T>& a, Partial<T> b) const {
    if (b.opens_run) return b;
    b.opens_run = a.opens_run;
    if (mode != Mode::kWinner) {
      b.value = Merge(b.value, a.value);
      return b;
    }
    // NaN wins only by coming first in the whole line.
    const bool passed_over = !a.opens_run && std::isnan(static_cast<double>(a.value));
    if (!passed_over && Choose(fn, b.value, a.value, T{0}) == 0) {
      b.value = a.value;
      b.winner = a.winner;
    }
    return b;
  }

  // Takes the fold of a run from its start up to some element.
  template <typename T>
  DIMSAT_ANYWHERE void Emit(const Partial<T>& p) const {
    const bool closes_line = p.last + 1 == length;
    if (mode == Mode::kRunning) {
      out.Store((p.line / width * length + p.last) * width + p.line % width, p.value);
    } else if (mode == Mode::kScatter) {
      if (!closes_line && places[p.last + 1] == places[p.last]) return;
      const int64_t to = places[p.last] * width + p.line;
      out.Store(to, Merge(p.value, Load<T>(out, to)));
    } else if (closes_line && mode == Mode::kTotal) {
      out.Store(p.line, p.value);
    } else if (closes_line) {
      out.Store(p.line, int64_t{p.winner});
    }
  }

  Mode mode;
  Fn fn;
  View out;
  View in;
  int64_t length;  // Not 0.
  int64_t width;
  // For kScatter, which has one row: where the updates go, sorted, and which update goes there.
  const int64_t* places = nullptr;
  const int64_t* order = nullptr;

 private:
  // Only the associative functions: a scan unrolls this so often that all of them would not
  // compile.
  template <typename T>
  DIMSAT_ANYWHERE T Merge(T later, T earlier) const {
    if (fn != Fn::kAdd && fn != Fn::kMul) return Choose(fn, later, earlier, T{0});
    using Wrapping = std::conditional_t<std::is_integral_v<T>, uint64_t, T>;
    const auto a = static_cast<Wrapping>(later);
    const auto b = static_cast<Wrapping>(earlier);
    return static_cast<T>(fn == Fn::kAdd ? a + b : a * b);
  }

  template <typename T>
  DIMSAT_ANYWHERE Partial<T> Start(int64_t row, int64_t column, int32_t k) const {
    const bool scatters = mode == Mode::kScatter;
    return {Load<T>(in, (row * length + (scatters ? order[k] : k)) * width + column),
            row * width + column, k, k, k == 0 || (scatters && places[k] != places[k - 1])};
  }

  template <typename T>
  DIMSAT_ANYWHERE void FoldLine(int64_t row, int64_t column) const {
    Partial<T> sum = {};
    for (int32_t k = 0; k < length; ++k) {
      sum = Combine(sum, Start<T>(row, column, k));
      Emit(sum);
    }
  }
};

}  // namespace dimsat::runtime
