// Inference alone, on graphs built in memory: how it scales, and what a binding costs.
#include <benchmark/benchmark.h>

#include <cstdint>
#include <utility>
#include <vector>

#include "dimsat/binder.h"
#include "dimsat/graph_builder.h"
#include "dimsat/infer.h"
#include "dimsat/model_io.h"

namespace dimsat {
namespace {

// A decoder with a key cache, with its shape arithmetic spelled out as exporters do.
Graph Decoder(int64_t layers) {
  GraphBuilder b;
  const auto weights = [&] { return b.Initializer(b.MakeRawConstant(DType::kFloat32, {64, 64})); };
  ValueId x = b.Input("x", DType::kFloat32, {"batch", "seq", 64});
  const ValueId cache = b.Input("cache", DType::kFloat32, {"batch", 4, "past", 16});
  for (int64_t layer = 0; layer < layers; ++layer) {
    const auto extent = [&](int64_t axis) {
      return b.Op("Unsqueeze", {b.Op("Gather", {b.Op("Shape", {x}), b.Int(axis)}), b.Ints({0})});
    };
    const auto reshape = [&](ValueId value, const std::vector<int64_t>& tail) {
      return b.Op("Reshape",
                  {value, b.Op("Concat", {extent(0), extent(1), b.Ints(tail)}, {{"axis", 0}})});
    };
    const auto swap = [&](ValueId value) {
      return b.Op("Transpose", {value}, {{"perm", {0, 2, 1, 3}}});
    };
    const auto heads = [&] { return swap(reshape(b.Op("MatMul", {x, weights()}), {-1, 16})); };
    const ValueId keys = b.Op("Concat", {cache, heads()}, {{"axis", 2}});
    const ValueId scores =
        b.Op("MatMul", {heads(), b.Op("Transpose", {keys}, {{"perm", {0, 1, 3, 2}}})});
    const ValueId mixed = swap(b.Op("MatMul", {b.Op("Softmax", {scores}), keys}));
    x = b.Op("Add", {x, b.Op("MatMul", {reshape(mixed, {-1}), weights()})});
  }
  return std::move(b).Finish({x});
}

// Every layer has a new formula and a new requirement.
Graph Shrinking(int64_t layers) {
  GraphBuilder b;
  ValueId x = b.Input("x", DType::kFloat32, {"batch", 8, "height", "width"});
  for (int64_t layer = 0; layer < layers; ++layer) {
    x = b.Op("Relu", {b.Op("MaxPool", {x}, {{"kernel_shape", {3, 3}}})});
  }
  return std::move(b).Finish({x});
}

// Every layer has a size that depends on data.
Graph Filtering(int64_t layers) {
  GraphBuilder b;
  const ValueId x = b.Input("x", DType::kFloat32, {"tokens"});
  ValueId sum = x;
  for (int64_t layer = 0; layer < layers; ++layer) {
    const ValueId places = b.Op("Transpose", {b.Op("NonZero", {sum})});
    sum = b.Op("ScatterND", {sum, places, b.Op("GatherND", {x, places})});
  }
  return std::move(b).Finish({sum});
}

void InferLayers(benchmark::State& state, Graph (*build)(int64_t), Runtime runtime) {
  const Graph graph = build(state.range(0));
  for ([[maybe_unused]] auto iteration : state) {
    const absl::StatusOr<Inference> inference = Infer(graph, {.runtime = runtime});
    if (!inference.ok() || inference->conflict) state.SkipWithError("inference failed");
  }
  const auto nodes = static_cast<int64_t>(graph.main.nodes.size());
  state.SetComplexityN(nodes);
  state.SetItemsProcessed(state.iterations() * nodes);
}

constexpr auto kDepths = [](auto* bench) { bench->Arg(30)->Arg(300)->Arg(3000)->Complexity(); };
BENCHMARK_CAPTURE(InferLayers, decoder, Decoder, Runtime::kOnnxRuntime)->Apply(kDepths);
BENCHMARK_CAPTURE(InferLayers, shrinking, Shrinking, Runtime::kSpec)->Apply(kDepths);
// Each of onnxruntime's windows may overhang, which takes a max and a warning.
BENCHMARK_CAPTURE(InferLayers, overhanging, Shrinking, Runtime::kOnnxRuntime)->Apply(kDepths);
BENCHMARK_CAPTURE(InferLayers, filtering, Filtering, Runtime::kOnnxRuntime)->Apply(kDepths);

void ReadAndInferUnet(benchmark::State& state) {
  for ([[maybe_unused]] auto iteration : state) {
    const absl::StatusOr<Graph> graph = ReadModel(DIMSAT_SOURCE_DIR "/examples/unet.onnx");
    if (!graph.ok() || !Infer(*graph).ok()) state.SkipWithError("inference failed");
  }
}
BENCHMARK(ReadAndInferUnet);

void BindDecoder(benchmark::State& state) {
  const Graph graph = Decoder(state.range(0));
  Binder binder = Binder::Compile(Infer(graph).value()).value();
  std::vector<int64_t> sizes = {4, 1, 1};
  for ([[maybe_unused]] auto iteration : state) {
    sizes[2] = sizes[2] % 4096 + 1;
    if (!binder.Bind(sizes)) state.SkipWithError("the sizes were refused");
    benchmark::DoNotOptimize(binder.ShapeOf(graph.main.results[0]));
  }
  state.SetItemsProcessed(state.iterations() * static_cast<int64_t>(graph.values.size()));
}
BENCHMARK(BindDecoder)->Arg(30)->Arg(300);

}  // namespace
}  // namespace dimsat
