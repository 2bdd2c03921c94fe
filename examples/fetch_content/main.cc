// Prints the shape of each output of a model.
#include <dimsat/infer.h>
#include <dimsat/model_io.h>
#include <dimsat/status_macros.h>

#include <iostream>

namespace {

absl::Status PrintOutputs(const char* path) {
  DIMSAT_ASSIGN_OR_RETURN(const dimsat::Graph graph, dimsat::ReadModel(path));
  DIMSAT_ASSIGN_OR_RETURN(const dimsat::Inference inference, dimsat::Infer(graph));
  if (inference.conflict) return absl::FailedPreconditionError(inference.conflict->message);
  for (const dimsat::ValueId id : graph.main.results) {
    std::cout << graph.values[id].name << ": " << inference.values[id].ToString() << "\n";
  }
  return absl::OkStatus();
}

}  // namespace

int main(int argc, char** argv) {
  const absl::Status status =
      argc == 2 ? PrintOutputs(argv[1]) : absl::InvalidArgumentError("usage: print_outputs MODEL");
  if (!status.ok()) std::cerr << status.message() << "\n";
  return status.ok() ? 0 : 1;
}
