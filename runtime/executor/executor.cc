#include "dimsat/executor.h"

#include <utility>

#include "dimsat/status_macros.h"
#include "executor/interpreter.h"

namespace dimsat {

struct Executor::State {
  runtime::Interpreter interpreter;
};

absl::StatusOr<Executor> Executor::Create(const Graph& graph, ExecutorOptions options) {
  DIMSAT_ASSIGN_OR_RETURN(auto backend, runtime::OpenBackend(options.device));
  // The interpreter cannot move, so make_unique cannot build it.
  return Executor(std::unique_ptr<State>(
      new State{runtime::Interpreter(graph, std::move(backend), std::move(options))}));
}

Executor::Executor(std::unique_ptr<State> state) : state_(std::move(state)) {}
Executor::Executor(Executor&& other) noexcept = default;
Executor& Executor::operator=(Executor&& other) noexcept = default;
Executor::~Executor() = default;

absl::StatusOr<std::vector<Data>> Executor::Run(const std::vector<Data>& inputs,
                                                Observer* observer) {
  return state_->interpreter.Execute(inputs, observer);
}

int64_t Executor::peak_memory() const { return state_->interpreter.peak_memory(); }

}  // namespace dimsat
