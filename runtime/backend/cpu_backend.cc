#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>
#include <cstring>
#include <utility>
#include <vector>

#include "backend/backend.h"

namespace dimsat::runtime {
namespace {

// Multiplies a panel of b at a time, packed so that the inner loop reads it in order and keeps a
// tile of c in vector registers.
template <typename T>
class Multiplier {
 public:
  explicit Multiplier(const Product& product)
      : product_(product), n_(product.n), k_(product.k), panel_(std::min(k_, kPanelDepth)) {}

  void Run() {
    for (int64_t i = 0; i < product_.batch; ++i) {
      const T* a = static_cast<const T*>(product_.a) + i * product_.a_step;
      const T* b = static_cast<const T*>(product_.b) + i * product_.b_step;
      T* c = static_cast<T*>(product_.c) + i * product_.m * n_;
      std::fill_n(c, product_.m * n_, T{0});
      for (int64_t first = 0; first < k_; first += kPanelDepth) {
        for (int64_t column = 0; column < n_; column += kPanelWidth) {
          AddPanel(a + first, b + first * n_ + column, c + column,
                   std::min(kPanelDepth, k_ - first), std::min(kPanelWidth, n_ - column));
        }
      }
    }
  }

 private:
  using Vector [[gnu::vector_size(16)]] = T;
  struct Line {
    Vector low = {};
    Vector high = {};
  };

  static constexpr int64_t kPanelWidth = sizeof(Line) / sizeof(T);
  static constexpr int64_t kPanelDepth = 256;
  static constexpr int kTileRows = 4;

  void AddPanel(const T* a, const T* b, T* c, int64_t depth, int64_t width) {
    for (int64_t p = 0; p < depth; ++p) {
      void* line = &panel_[p];
      if (width == kPanelWidth) {
        std::memcpy(line, b + p * n_, sizeof(Line));
      } else {
        std::memcpy(line, b + p * n_, width * sizeof(T));
      }
    }
    int64_t row = 0;
    for (; row + kTileRows <= product_.m; row += kTileRows) {
      AddTile<kTileRows>(a + row * k_, c + row * n_, depth, width);
    }
    for (; row < product_.m; ++row) AddTile<1>(a + row * k_, c + row * n_, depth, width);
  }

  template <int kRows>
  void AddTile(const T* a, T* c, int64_t depth, int64_t width) const {
    std::array<Line, kRows> sums;
    for (int64_t p = 0; p < depth; ++p) {
#pragma GCC unroll 4
      for (int row = 0; row < kRows; ++row) {
        sums[row].low += a[row * k_ + p] * panel_[p].low;
        sums[row].high += a[row * k_ + p] * panel_[p].high;
      }
    }
    const auto tile = std::bit_cast<std::array<std::array<T, kPanelWidth>, kRows>>(sums);
    for (int row = 0; row < kRows; ++row) {
      for (int64_t j = 0; j < width; ++j) c[row * n_ + j] += tile[row][j];
    }
  }

  Product product_;
  int64_t n_;
  int64_t k_;
  std::vector<Line> panel_;
};

class CpuBackend final : public Backend {
 public:
  absl::StatusOr<void*> Allocate(size_t bytes) override {
    void* memory = std::malloc(bytes);
    if (memory == nullptr) return absl::ResourceExhaustedError("the host is out of memory");
    return memory;
  }

  void Free(void* memory) override { std::free(memory); }

  absl::Status Upload(void* to, const void* host, size_t bytes) override {
    std::memcpy(to, host, bytes);
    return absl::OkStatus();
  }

  absl::Status Download(void* host, const void* from, size_t bytes) override {
    std::memcpy(host, from, bytes);
    return absl::OkStatus();
  }

  absl::Status Launch(const Kernel& kernel, Grid grid) override {
    std::visit(
        [grid](const auto& body) {
          for (int64_t row = 0; row < grid.rows; ++row) body(row, Columns{0, 1, grid.width});
        },
        kernel);
    return absl::OkStatus();
  }

  absl::Status Multiply(const Product& product) override {
    if (product.doubles) {
      Multiplier<double>(product).Run();
    } else {
      Multiplier<float>(product).Run();
    }
    return absl::OkStatus();
  }

  absl::Status Sort(const Sorting& job) override {
    std::vector<std::pair<int64_t, int64_t>> order(job.length);
    for (int segment = 0; segment < job.segments; ++segment) {
      int64_t at = job.offsets[segment];
      for (int i = 0; i < job.length; ++i) order[i] = {job.keys[at + i], at + i};
      std::sort(order.begin(), order.end());
      for (const auto& [key, from] : order) {
        job.sorted_keys[at] = key;
        job.sorted_values[at++] = job.values[from];
      }
    }
    return absl::OkStatus();
  }

  absl::Status Compact(const Compaction& job) override {
    *job.count = 0;
    for (int i = 0; i < job.length; ++i) {
      if (job.flags[i] != 0) job.selected[(*job.count)++] = job.values[i];
    }
    return absl::OkStatus();
  }
};

}  // namespace

std::unique_ptr<Backend> MakeCpuBackend() { return std::make_unique<CpuBackend>(); }

}  // namespace dimsat::runtime
