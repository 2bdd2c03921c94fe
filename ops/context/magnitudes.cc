#include "context/magnitudes.h"

#include <algorithm>

namespace dimsat::internal {
namespace {

constexpr int kSizeBits = 48;

}  // namespace

bool Magnitudes::FitsInt64(const Dim& x) {
  if (IsWithin(x, 63)) return true;
  if (const auto known = answers_.find(x); known != answers_.end()) return known->second;
  const bool fits = FitsOnceSizesDo(x) || IsSmallMultipleOfSomeTensor(x);
  if (position_.lasting()) answers_.emplace(x, fits);
  return fits;
}

bool Magnitudes::IsWithin(const Dim& x, int bits) {
  const Range range = solver_.Bounds(x);
  const int64_t most = INT64_MAX >> (63 - bits);
  return range.min && range.max && *range.min >= -most - 1 && *range.max <= most;
}

// A fresh symbol that is not negative is an extent or an iteration.
bool Magnitudes::FitsOnceSizesDo(const Dim& x) {
  std::vector<Replacement> capped;
  for (const Dim& symbol : x.Symbols()) {
    if (!symbols_.OverInputs(symbol) && solver_.Bounds(symbol).min >= 0) {
      capped.push_back({symbol, Min(symbol, int64_t{1} << kSizeBits)});
    }
  }
  return !capped.empty() && IsWithin(Substitute(x, capped), 63);
}

bool Magnitudes::IsSmallMultipleOfSomeTensor(const Dim& x) {
  const auto dominates = [&](const Dim& count) {
    return IsWithin(FloorDiv(x, count), 62 - kSizeBits);
  };
  // The latest tensors are the likeliest to be what `x` was computed from.
  if (std::any_of(element_counts_.rbegin(), element_counts_.rend(), dominates)) return true;
  while (!unmeasured_.empty()) {
    const Dim count = values_[unmeasured_.back()].shape().Product();
    unmeasured_.pop_back();
    if (!count.ok() || count.AsConstant() || !counted_.try_emplace(count).second) continue;
    if (dominates(element_counts_.emplace_back(count))) return true;
  }
  return false;
}

}  // namespace dimsat::internal
