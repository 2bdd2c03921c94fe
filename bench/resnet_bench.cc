// A full-width ResNet-50 at batch 8, with random weights, on each back end. The CUDA run also
// reports its speed-up over the CPU run, and how far its results are from the CPU's.

#include <chrono>
#include <cmath>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "benchmark/benchmark.h"
#include "dimsat/executor.h"
#include "dimsat/graph_builder.h"

namespace dimsat {
namespace {

class ResNet50 {
 public:
  Graph Build() && {
    ValueId x = b_.Input("image", DType::kFloat32, {"batch", 3, 224, 224});
    x = b_.Op("MaxPool", {Relu(ConvNorm(x, 3, 64, 7, 2))},
              {{"kernel_shape", {3, 3}}, {"strides", {2, 2}}, {"pads", {1, 1, 1, 1}}});
    int64_t channels = 64;
    int64_t width = 64;
    for (const int blocks : {3, 4, 6, 3}) {
      for (int block = 0; block < blocks; ++block) {
        x = Bottleneck(x, std::exchange(channels, 4 * width), width,
                       block == 0 && width > 64 ? 2 : 1);
      }
      width *= 2;
    }
    x = b_.Op("Flatten", {b_.Op("GlobalAveragePool", {x})});
    x = b_.Op("Gemm", {x, Weight({channels, 1000}), Weight({1000})});
    return std::move(b_).Finish({x});
  }

 private:
  ValueId Weight(const std::vector<int64_t>& dims) {
    return b_.Initializer(b_.MakeRawConstant(DType::kFloat32, dims));
  }
  ValueId Relu(ValueId x) { return b_.Op("Relu", {x}); }

  ValueId ConvNorm(ValueId x, int64_t from, int64_t to, int64_t size, int64_t stride) {
    const ValueId y =
        b_.Op("Conv", {x, Weight({to, from, size, size})},
              {{"strides", {stride, stride}}, {"pads", std::vector<int64_t>(4, size / 2)}});
    return b_.Op("BatchNormalization", {y, Weight({to}), Weight({to}), Weight({to}), Weight({to})});
  }

  ValueId Bottleneck(ValueId x, int64_t channels, int64_t width, int64_t stride) {
    ValueId y = Relu(ConvNorm(x, channels, width, 1, 1));
    y = ConvNorm(Relu(ConvNorm(y, width, width, 3, stride)), width, 4 * width, 1, 1);
    return Relu(
        b_.Op("Add", {y, channels == 4 * width ? x : ConvNorm(x, channels, 4 * width, 1, stride)}));
  }

  GraphBuilder b_;
};

// Vectors are positive, as variances must be. The rest is scaled by its fan-in.
Data RandomTensor(const std::vector<int64_t>& dims, unsigned seed) {
  int64_t count = 1;
  for (const int64_t extent : dims) count *= extent;
  const double bound = std::sqrt(3.0 * static_cast<double>(dims[0]) / static_cast<double>(count));
  std::uniform_real_distribution<double> uniform(dims.size() == 1 ? 0.5 : -bound,
                                                 dims.size() == 1 ? 1 : bound);
  std::mt19937 random(seed);
  std::vector<double> elements(count);
  for (double& element : elements) element = uniform(random);
  return Data::FromFloats(DType::kFloat32, dims, elements);
}

struct Measurement {
  double seconds = 0;
  std::vector<double> logits;
};

void RunResNet(benchmark::State& state, Device device, Measurement* on_cpu) {
  const auto weight = [](ValueId id, const Constant& constant) {
    return RandomTensor({constant.dims.begin(), constant.dims.end()}, id);
  };
  auto executor =
      Executor::Create(ResNet50().Build(), {.device = device, .missing_constant = weight});
  const std::vector<Data> images = {RandomTensor({8, 3, 224, 224}, 0)};
  // The first run also loads the weights.
  const auto first = executor.ok() ? executor->Run(images) : executor.status();
  if (!first.ok()) return state.SkipWithError(first.status().ToString().c_str());

  const auto start = std::chrono::steady_clock::now();
  while (state.KeepRunning()) benchmark::DoNotOptimize(executor->Run(images));
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
  const Measurement outcome{time.count() / static_cast<double>(state.iterations()),
                            (*first)[0].Floats()};
  state.counters["peak_MiB"] = static_cast<double>(executor->peak_memory() >> 20);
  if (device == Device::kCpu) *on_cpu = outcome;
  if (device == Device::kCpu || on_cpu->logits.empty()) return;

  double error = 0;
  double norm = 0;
  for (size_t i = 0; i < outcome.logits.size(); ++i) {
    error = std::hypot(error, outcome.logits[i] - on_cpu->logits[i]);
    norm = std::hypot(norm, on_cpu->logits[i]);
  }
  state.counters["speed-up"] = on_cpu->seconds / outcome.seconds;
  state.counters["relative_error"] = error / norm;
}

}  // namespace
}  // namespace dimsat

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  dimsat::Measurement on_cpu;
  for (const dimsat::Device device : {dimsat::Device::kCpu, dimsat::Device::kCuda}) {
    const std::string name = "ResNet50/" + std::string(Name(device));
    benchmark::RegisterBenchmark(name.c_str(), dimsat::RunResNet, device, &on_cpu)
        ->Unit(benchmark::kMillisecond)
        ->UseRealTime();
  }
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
}
