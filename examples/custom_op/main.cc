// Teaches inference two ops: one by a line of signature, and one by a function.
#include <dimsat/graph_builder.h>
#include <dimsat/infer.h>
#include <dimsat/op_rules.h>

#include <iostream>
#include <utility>

namespace {

// Joins each `group` consecutive tokens into one.
void MergeTokens(dimsat::Op& op) {
  const dimsat::Shape x = op.ShapeOf(0, /*rank=*/3);
  const int64_t group = op.Positive("group");
  op.Require(Mod(x[1], group) == 0, "the tokens fill whole groups");
  op.Return({x[0], FloorDiv(x[1], group), x[2] * group});
}

// dimsat::ReadModel would give such a graph from a file.
dimsat::Graph MakeGraph() {
  dimsat::GraphBuilder builder;
  const auto tokens = builder.Input("tokens", dimsat::DType::kFloat32, {"n", "seq", 64});
  const auto merged = builder.Op("com.example.MergeTokens", {tokens}, {{"group", 4}});
  const auto paired = builder.Op("com.example.Pair", {merged});
  return std::move(builder).Finish({paired});
}

int Fail(const absl::Status& status) {
  std::cerr << status.message() << "\n";
  return 1;
}

}  // namespace

int main() {
  dimsat::OpRules rules;
  rules.Add("com.example.MergeTokens", MergeTokens);
  const absl::Status declared = rules.Declare("com.example.Pair: [...s] -> [...s, 2]");
  if (!declared.ok()) return Fail(declared);

  const dimsat::Graph graph = MakeGraph();
  const absl::StatusOr<dimsat::Inference> inference = dimsat::Infer(graph, {.rules = &rules});
  if (!inference.ok()) return Fail(inference.status());

  std::cout << inference->values[graph.main.results[0]].shape() << "\n";
  for (const dimsat::Requirement& requirement : inference->requirements) {
    std::cout << "requires " << requirement.claim << "\n";
  }
}
