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

// Multiplies a block of b at a time, packed into panels, so that the inner loop reads it in order
// and keeps a tile of c in vector registers of `kBytes` each.
template <typename T, int kBytes>
class Multiplier {
 public:
  explicit Multiplier(const Product& product)
      : product_(product),
        n_(product.n),
        k_(product.k),
        panels_(std::min(k_, kBlock) * std::min(n_ + kPanelWidth, kBlock)) {}

  void Run() {
    for (int64_t i = 0; i < product_.batch; ++i) {
      const T* a = static_cast<const T*>(product_.a) + i * product_.a_step;
      const T* b = static_cast<const T*>(product_.b) + i * product_.b_step;
      T* c = static_cast<T*>(product_.c) + i * product_.m * n_;
      std::fill_n(c, product_.m * n_, T{0});
      for (int64_t column = 0; column < n_; column += kBlock) {
        for (int64_t first = 0; first < k_; first += kBlock) {
          AddBlock(a + first, b + first * n_ + column, c + column, std::min(kBlock, k_ - first),
                   std::min(kBlock, n_ - column));
        }
      }
    }
  }

 private:
  using Vector [[gnu::vector_size(kBytes)]] = T;
  struct Line {
    Vector low = {};
    Vector high = {};
  };

  static constexpr int64_t kPanelWidth = 2 * kBytes / sizeof(T);
  static constexpr int64_t kBlock = 256;
  static constexpr int kTileRows = 4;

  void AddBlock(const T* a, const T* b, T* c, int64_t depth, int64_t width) {
    for (int64_t p = 0; p < depth; ++p) {
      const auto pack = [&](int64_t j, int64_t count) {
        std::memcpy(&panels_[j * depth + p * kPanelWidth], b + p * n_ + j, count * sizeof(T));
      };
      int64_t j = 0;
      for (; j + kPanelWidth <= width; j += kPanelWidth) pack(j, kPanelWidth);
      if (j < width) pack(j, width - j);
    }
    int64_t row = 0;
    for (; row + kTileRows <= product_.m; row += kTileRows) {
      AddRows<kTileRows>(a + row * k_, c + row * n_, depth, width);
    }
    for (; row < product_.m; ++row) AddRows<1>(a + row * k_, c + row * n_, depth, width);
  }

  template <int kRows>
  void AddRows(const T* a, T* c, int64_t depth, int64_t width) const {
    for (int64_t j = 0; j < width; j += kPanelWidth) {
      std::array<Line, kRows> sums;
      for (int64_t p = 0; p < depth; ++p) {
        Line line;
        std::memcpy(&line.low, &panels_[j * depth + p * kPanelWidth], kBytes);
        std::memcpy(&line.high, &panels_[j * depth + p * kPanelWidth + kPanelWidth / 2], kBytes);
#pragma GCC unroll 4
        for (int row = 0; row < kRows; ++row) {
          sums[row].low += a[row * k_ + p] * line.low;
          sums[row].high += a[row * k_ + p] * line.high;
        }
      }
      const auto tile = std::bit_cast<std::array<std::array<T, kPanelWidth>, kRows>>(sums);
      for (int row = 0; row < kRows; ++row) {
        for (int64_t i = 0; i < std::min(kPanelWidth, width - j); ++i) {
          c[row * n_ + j + i] += tile[row][i];
        }
      }
    }
  }

  Product product_;
  int64_t n_;
  int64_t k_;
  std::vector<T> panels_;
};

#ifdef __x86_64__
// Wider registers take the same sums in the same order, so the results do not depend on the CPU.
[[gnu::target("avx2"), gnu::flatten]] void MultiplyFloatsWide(const Product& product) {
  Multiplier<float, 32>(product).Run();
}
#endif

void MultiplyFloats(const Product& product) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2")) return MultiplyFloatsWide(product);
#endif
  Multiplier<float, 16>(product).Run();
}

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
        // By value, so that the compiler knows that no store changes the kernel's fields.
        [grid](const auto body) {
          for (int64_t row = 0; row < grid.rows; ++row) body(row, Columns{0, 1, grid.width});
        },
        kernel);
    return absl::OkStatus();
  }

  absl::Status Multiply(const Product& product) override {
    if (product.doubles) {
      Multiplier<double, 16>(product).Run();
    } else {
      MultiplyFloats(product);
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
