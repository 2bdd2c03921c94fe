#include "runtime/executor/targets.h"

#include <cmath>
#include <map>
#include <utility>

#include "dimsat/sketch.h"
#include "dimsat/status_macros.h"
#include "executor/interpreter.h"

namespace dimsat::runtime {
namespace {

// Splits each kernel into the threads that CUDA would start, and runs them last first. New memory
// holds garbage. Between calls each block is scrambled, so a read or write from the host that does
// not go through Upload or Download gives a wrong result.
class SimulatedGpu final : public Backend {
 public:
  ~SimulatedGpu() override { EXPECT_TRUE(blocks_.empty()) << "memory was not freed"; }

  absl::StatusOr<void*> Allocate(size_t bytes) override {
    EXPECT_GT(bytes, 0U);
    std::vector<uint64_t> block((bytes + 7) / 8, 0x0123456789abcdef);
    void* memory = block.data();
    blocks_.emplace(memory, std::move(block));
    return memory;
  }
  void Free(void* memory) override { EXPECT_EQ(blocks_.erase(memory), 1U); }

  absl::Status Upload(void* to, const void* host, size_t bytes) override {
    return Unscrambled([&] { return cpu_->Upload(to, host, bytes); });
  }
  absl::Status Download(void* host, const void* from, size_t bytes) override {
    return Unscrambled([&] { return cpu_->Download(host, from, bytes); });
  }
  absl::Status Launch(const Kernel& kernel, Grid grid) override {
    EXPECT_GT(grid.threads(), 0);
    if (const auto* scan = std::get_if<ScanKernel>(&kernel); scan && scan->WantsScan(grid)) {
      const int64_t items = grid.rows * grid.width * scan->length;
      return Unscrambled([&] {
        return scan->in.real() ? Scan<double>(*scan, items) : Scan<int64_t>(*scan, items);
      });
    }
    return Unscrambled([&] {
      for (int64_t thread = grid.threads() - 1; thread >= 0; --thread) {
        std::visit([&](const auto& body) { grid.RunThread(body, thread); }, kernel);
      }
      return absl::OkStatus();
    });
  }
  absl::Status Multiply(const Product& p) override {
    EXPECT_TRUE(p.batch > 0 && p.m > 0 && p.n > 0 && p.k > 0);
    return Unscrambled([&] { return cpu_->Multiply(p); });
  }
  absl::Status Sort(const Sorting& job) override {
    return Unscrambled([&] { return cpu_->Sort(job); });
  }
  absl::Status Compact(const Compaction& job) override {
    return Unscrambled([&] { return cpu_->Compact(job); });
  }

 private:
  // By doubling, so that the steps are grouped quite unlike those of a loop.
  template <typename T>
  static absl::Status Scan(const ScanKernel& kernel, int64_t count) {
    std::vector<ScanKernel::Partial<T>> partials;
    for (int64_t i = 0; i < count; ++i) partials.push_back(kernel.Item<T>(i));
    for (int64_t reach = 1; reach < count; reach *= 2) {
      for (int64_t i = count - 1; i >= reach; --i) {
        partials[i] = kernel.Combine(partials[i - reach], partials[i]);
      }
    }
    for (int64_t i = count - 1; i >= 0; --i) kernel.Emit(partials[i]);
    return absl::OkStatus();
  }

  template <typename Action>
  absl::Status Unscrambled(Action action) {
    Toggle();
    const absl::Status status = action();
    Toggle();
    return status;
  }

  // The first word of each block is enough, and keeps a call cheap.
  void Toggle() {
    for (auto& entry : blocks_) entry.second[0] = ~entry.second[0];
  }

  std::unique_ptr<Backend> cpu_ = MakeCpuBackend();
  std::map<void*, std::vector<uint64_t>> blocks_;
};

}  // namespace

void TargetTest::SetUp() {
  const absl::Status status =
      GetParam() == Target::kCuda ? CheckDevice(Device::kCuda) : absl::Status();
  if (!status.ok()) GTEST_SKIP() << status.message();
}

absl::StatusOr<std::vector<Data>> TargetTest::RunGraph(const Graph& graph,
                                                       const std::vector<Data>& inputs,
                                                       const ExecutorOptions& options) {
  if (GetParam() == Target::kSimulatedGpu) {
    return Interpreter(graph, std::make_unique<SimulatedGpu>(), options).Execute(inputs, nullptr);
  }
  ExecutorOptions placed = options;
  placed.device = GetParam() == Target::kCuda ? Device::kCuda : Device::kCpu;
  DIMSAT_ASSIGN_OR_RETURN(Executor executor, Executor::Create(graph, placed));
  return executor.Run(inputs);
}

absl::StatusOr<std::vector<Data>> TargetTest::RunSketch(Dialect dialect, std::string_view sketch,
                                                        const ExecutorOptions& options) {
  const absl::StatusOr<Graph> graph = ParseSketch(dialect, sketch);
  if (!graph.ok()) return absl::InternalError(graph.status().message());
  return RunGraph(*graph, {}, options);
}

std::string TargetName(const ::testing::TestParamInfo<Target>& info) {
  if (info.param == Target::kSimulatedGpu) return "SimulatedGpu";
  return info.param == Target::kCpu ? "Cpu" : "Cuda";
}

bool Near(double actual, double expected, double absolute, double relative) {
  if (!std::isfinite(expected))
    return std::isnan(expected) ? std::isnan(actual) : actual == expected;
  return std::fabs(actual - expected) <= absolute + relative * std::fabs(expected);
}

}  // namespace dimsat::runtime
