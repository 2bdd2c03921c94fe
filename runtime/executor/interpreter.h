// Walks a graph, node by node, on any back end.
#pragma once

#include <memory>
#include <span>
#include <unordered_map>
#include <vector>

#include "absl/status/statusor.h"
#include "dimsat/call_stack.h"
#include "dimsat/executor.h"
#include "executor/call.h"
#include "executor/control.h"

namespace dimsat::runtime {

class Interpreter final : RegionRunner {
 public:
  Interpreter(Graph graph, std::unique_ptr<Backend> backend, ExecutorOptions options);

  absl::StatusOr<std::vector<Data>> Execute(const std::vector<Data>& inputs, Observer* observer);
  int64_t peak_memory() const { return machine_.peak_memory(); }

 private:
  std::vector<Datum> Run(const Region& region, std::vector<Datum> arguments) override;
  bool CountIteration() override;
  const Type& Declared(ValueId value) const override;

  void Step(const Node& node);
  void Dispatch(Call& call);
  void CallFunction(Call& call);
  absl::Status Blame(const Node& node, const Call& call, const absl::Status& cause);

  Datum Fetch(ValueId id);
  void Define(const Node* node, ValueId id, Datum datum);
  void Release(std::span<const ValueId> ids);
  Datum Upload(const Data& data);

  Graph graph_;
  ExecutorOptions options_;
  Machine machine_;
  std::unordered_map<const Node*, std::vector<ValueId>> dead_after_;
  std::vector<Tensor> constants_;  // By ValueId; kept from run to run.

  // Of the current run.
  Observer* observer_ = nullptr;
  std::vector<Datum> slots_;
  CallStack calls_;
  int64_t iterations_ = 0;
  absl::Status blamed_;  // The latest failure that names its node.
  absl::Status first_skip_;
};

}  // namespace dimsat::runtime
