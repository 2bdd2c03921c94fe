#include "infer/nearest_sizes.h"

#include <algorithm>
#include <cstdlib>
#include <optional>
#include <utility>

namespace dimsat::internal {
namespace {

constexpr int64_t kScanLength = 2048;
constexpr int64_t kFarthestStep = int64_t{1} << 41;
constexpr size_t kMaxSuggestions = 4;

using Sizes = std::vector<int64_t>;

// Mends one broken condition at a time, by moving one symbol and breaking nothing else.
class SizeSearch {
 public:
  SizeSearch(Formulas conditions, const std::vector<std::vector<size_t>>& mentions)
      : conditions_(std::move(conditions)), mentions_(mentions), truths_(mentions.size()) {}

  // mentions.size() if none is.
  size_t FirstBroken(const Sizes& sizes) {
    conditions_.Evaluate(sizes, truths_);
    const auto broken =
        std::find_if(truths_.begin(), truths_.end(), [](int64_t t) { return t != 1; });
    return static_cast<size_t>(broken - truths_.begin());
  }

  std::optional<Sizes> Mend(const Sizes& sizes, size_t symbol, int direction) {
    const size_t broken = FirstBroken(sizes);
    const Sizes before = truths_;
    Sizes moved = sizes;
    const auto holds_at = [&](int64_t distance) {
      moved[symbol] = sizes[symbol] + distance * direction;
      FirstBroken(moved);
      return truths_[broken] == 1;
    };
    const auto scan = [&](int64_t from) {
      for (int64_t distance = from; distance < from + kScanLength; ++distance) {
        if (holds_at(distance) && Improves(before, symbol)) return true;
      }
      return false;
    };
    if (scan(1)) return moved;
    // A distant bound: gallop past it, then bisect.
    int64_t near = kScanLength;
    int64_t far = 2 * near;
    for (; !holds_at(far); near = std::exchange(far, 2 * far)) {
      if (far > kFarthestStep) return std::nullopt;
    }
    while (far - near > 1) {
      const int64_t middle = near + (far - near) / 2;
      (holds_at(middle) ? far : near) = middle;
    }
    return scan(far) ? std::optional(moved) : std::nullopt;
  }

  std::optional<Sizes> MendAll(std::optional<Sizes> sizes, int direction) {
    while (sizes) {
      const size_t broken = FirstBroken(*sizes);
      if (broken == mentions_.size()) break;
      std::optional<Sizes> mended;
      for (const int way : {direction, -direction}) {
        for (const size_t symbol : mentions_[broken]) {
          if (!mended) mended = Mend(*sizes, symbol, way);
        }
      }
      sizes = std::move(mended);
    }
    return sizes;
  }

 private:
  // Whether all that held still does, and so does all that is about `symbol` alone.
  bool Improves(const Sizes& before, size_t symbol) const {
    for (size_t i = 0; i < truths_.size(); ++i) {
      const bool own = mentions_[i].size() == 1 && mentions_[i][0] == symbol;
      if (truths_[i] != 1 && (before[i] == 1 || own)) return false;
    }
    return true;
  }

  Formulas conditions_;
  const std::vector<std::vector<size_t>>& mentions_;
  Sizes truths_;
};

}  // namespace

std::vector<Sizes> NearestSizes(Formulas conditions,
                                const std::vector<std::vector<size_t>>& mentions,
                                std::span<const int64_t> sizes) {
  Sizes start(sizes.begin(), sizes.end());
  for (int64_t& size : start) size = std::clamp(size, -kFarthestStep / 2, kFarthestStep / 2);
  SizeSearch search(std::move(conditions), mentions);
  const size_t broken = search.FirstBroken(start);
  if (broken == mentions.size()) return {};

  std::vector<std::pair<int64_t, Sizes>> found;
  for (const size_t symbol : mentions[broken]) {
    for (const int direction : {-1, 1}) {
      std::optional<Sizes> mended =
          search.MendAll(search.Mend(start, symbol, direction), direction);
      if (!mended) continue;
      int64_t distance = 0;
      for (size_t i = 0; i < start.size(); ++i) distance += std::abs((*mended)[i] - start[i]);
      found.emplace_back(distance, *std::move(mended));
    }
  }
  std::sort(found.begin(), found.end());
  found.erase(std::unique(found.begin(), found.end()), found.end());
  std::vector<Sizes> nearest;
  for (auto& [distance, mended] : found) {
    if (nearest.size() < kMaxSuggestions) nearest.push_back(std::move(mended));
  }
  return nearest;
}

}  // namespace dimsat::internal
