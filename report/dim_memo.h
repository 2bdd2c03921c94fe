// A model has thousands of extents but few distinct formulas, so work on one is worth keeping.
#pragma once

#include <cstddef>

#include "absl/container/flat_hash_map.h"
#include "absl/hash/hash.h"
#include "dimsat/dim.h"

namespace dimsat::report {

struct DimHash {
  size_t operator()(const Dim& dim) const { return absl::Hash<size_t>()(dim.Hash()); }
};

struct DimSame {
  bool operator()(const Dim& a, const Dim& b) const { return a.SameAs(b); }
};

// Keys must be ok().
template <typename T>
using DimMemo = absl::flat_hash_map<Dim, T, DimHash, DimSame>;

}  // namespace dimsat::report
