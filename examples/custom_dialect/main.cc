// A compiler with an IR of its own brings a dialect of three ops, built on the shape functions.
#include <dimsat/dialect.h>
#include <dimsat/graph_builder.h>
#include <dimsat/infer.h>
#include <dimsat/shapes/contraction.h>
#include <dimsat/shapes/layout.h>
#include <dimsat/shapes/window.h>

#include <iostream>
#include <utility>

namespace {

using dimsat::Op;

// Signals are [batch, time, channels].
dimsat::DialectRules MakeAudioDialect() {
  dimsat::DialectRules audio = {.name = "audio", .default_domain = "audio"};
  audio.rules.Add("pool", [](Op& op) {
    const dimsat::Shape x = op.ShapeOf(0, /*rank=*/3);
    const dimsat::Window window = {.size = op.Positive("size"), .stride = op.Positive("stride")};
    op.Return(x.With(1, SlideWindow(op, x[1], window)));
  });
  audio.rules.Add("stack_frames", [](Op& op) {
    const dimsat::Shape x = op.ShapeOf(0, /*rank=*/3);
    op.Return(Reshape(op, op.Input(0), {x[0], dimsat::Dim(-1), x[2] * op.Positive("count")},
                      /*zero_copies=*/false));
  });
  audio.rules.Add("project", [](Op& op) { op.Return(MatMul(op, op.ShapeOf(0), op.ShapeOf(1))); });
  return audio;
}

// A real compiler would make one call here for each instruction of its own.
dimsat::Graph MakeGraph() {
  dimsat::GraphBuilder builder;
  const auto signal = builder.Input("signal", dimsat::DType::kFloat32, {"n", "t", 16});
  const auto weights = builder.Input("weights", dimsat::DType::kFloat32, {64, 10});
  const auto pooled = builder.Op("audio.pool", {signal}, {{"size", 3}, {"stride", 2}});
  const auto stacked = builder.Op("audio.stack_frames", {pooled}, {{"count", 4}});
  const auto scores = builder.Op("audio.project", {stacked, weights});
  return std::move(builder).Finish({scores});
}

}  // namespace

int main() {
  const dimsat::DialectRules audio = MakeAudioDialect();
  const dimsat::Graph graph = MakeGraph();
  const absl::StatusOr<dimsat::Inference> inference = dimsat::Infer(graph, {.dialect = &audio});
  if (!inference.ok()) {
    std::cerr << inference.status().message() << "\n";
    return 1;
  }
  std::cout << inference->values[graph.main.results[0]].shape() << "\n";
  for (const dimsat::Requirement& requirement : inference->requirements) {
    std::cout << "requires " << requirement.claim << "\n";
  }
}
