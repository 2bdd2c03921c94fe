// The kernels that map and move elements. work.h says how they are called.
#pragma once

#include <array>
#include <cstdint>

#include "backend/functions.h"
#include "backend/view.h"
#include "backend/work.h"

namespace dimsat::runtime {

// Applies a function over strided operands. With kIdentity it is also the cast, the transpose, the
// slice and the broadcast. The last axis is the grid's width.
struct MapKernel {
  static constexpr int kMaxRank = 8;
  static constexpr int kSlots = 4;  // The result, then the operands.

  struct Slot {
    View view;
    int64_t offset = 0;
    std::array<int64_t, kMaxRank> strides = {};
  };
  struct Cursor {
    DIMSAT_ANYWHERE int64_t operator[](int64_t column) const { return start + column * step; }

    int64_t start;
    int64_t step;
  };
  using Cursors = std::array<Cursor, kSlots>;

  DIMSAT_ANYWHERE void operator()(int64_t row, Columns columns) const {
    Cursors at;
    for (int s = 0; s < kSlots; ++s) at[s] = {slots[s].offset, slots[s].strides[rank - 1]};
    for (int axis = rank - 2; axis >= 0; --axis) {
      const int64_t index = PopDigit(row, dims[axis]);
      for (int s = 0; s < kSlots; ++s) at[s].start += index * slots[s].strides[axis];
    }
    const View out = slots[0].view;
    const View in = slots[1].view;
    if (fn == Fn::kIdentity && in.dtype == out.dtype) {
      for (const int64_t i : columns) out.Copy(at[0][i], in, at[1][i]);
    } else if (integral) {
      for (const int64_t i : columns) {
        const auto [a, b, c] = Operands<int64_t>(at, i);
        if (!InDomain(fn, a, b, c)) *fault = 1;
        out.Store(at[0][i], Apply(fn, a, b, c));
      }
    } else if (fn == Fn::kSortKey) {
      for (const int64_t i : columns) out.Store(at[0][i], SortKey(in.Real(at[1][i])));
    } else {
      for (const int64_t i : columns) {
        const auto [a, b, c] = Operands<double>(at, i);
        out.Store(at[0][i], Apply(fn, a, b, c));
      }
    }
  }

  template <typename T>
  DIMSAT_ANYWHERE std::array<T, 3> Operands(const Cursors& at, int64_t i) const {
    return {Load<T>(slots[1].view, at[1][i]), arity > 1 ? Load<T>(slots[2].view, at[2][i]) : 0,
            arity > 2 ? Load<T>(slots[3].view, at[3][i]) : 0};
  }

  Fn fn = Fn::kIdentity;
  bool integral = false;
  int arity = 1;
  int rank = 1;
  std::array<int64_t, kMaxRank> dims = {};
  std::array<Slot, kSlots> slots = {};
  int32_t* fault = nullptr;  // Set to 1 by operands outside the domain.
};

// 0, 1, 2, ...
struct IotaKernel {
  DIMSAT_ANYWHERE void operator()(int64_t /*row*/, Columns columns) const {
    for (const int64_t i : columns) out.Store(i, i);
  }

  View out;
};

// out[o, k, :] = in[o, indices[k], :], where in is [outer, length, width]. A row is one (o, k).
struct TakeKernel {
  DIMSAT_ANYWHERE void operator()(int64_t row, Columns columns) const {
    const int64_t from = (row / count * length + indices.Int(row % count)) * columns.width;
    for (const int64_t i : columns) out.Copy(row * columns.width + i, in, from + i);
  }

  View out;
  View in;
  View indices;  // `count` of them, all in range.
  int64_t count;
  int64_t length;
};

}  // namespace dimsat::runtime
