#include "executor/interpreter.h"

#include <algorithm>
#include <string>
#include <utility>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "executor/adapters.h"
#include "executor/lifetimes.h"

namespace dimsat::runtime {
namespace {

Data Report(const Datum& datum, bool elements) {
  if (const auto* tensor = std::get_if<Tensor>(&datum)) {
    if (elements) return tensor->Download();
    return {.kind = Data::Kind::kTensor, .dtype = tensor->dtype(), .dims = tensor->dims()};
  }
  const auto* list = std::get_if<List>(&datum);
  if (list == nullptr) return {};
  Data data{.kind = Data::Kind::kList, .dtype = list->dtype};
  for (const Tensor& item : list->items) data.members.push_back(Report(item, elements));
  return data;
}

bool AnySkipped(const std::vector<Datum>& data) {
  return std::any_of(data.begin(), data.end(),
                     [](const Datum& datum) { return std::holds_alternative<Skipped>(datum); });
}

absl::Status Downstream() { return absl::UnimplementedError("it depends on a skipped node"); }

void InheritOffsets(Call& call) {
  const Tensor* first = call.Has(0) ? std::get_if<Tensor>(call.operands().data()) : nullptr;
  if (first == nullptr || first->offsets.empty()) return;
  for (Datum& result : call.results()) {
    auto* tensor = std::get_if<Tensor>(&result);
    if (tensor != nullptr && tensor->dim(0) == first->dim(0)) tensor->offsets = first->offsets;
  }
}

}  // namespace

Interpreter::Interpreter(Graph graph, std::unique_ptr<Backend> backend, ExecutorOptions options)
    : graph_(std::move(graph)),
      options_(std::move(options)),
      machine_(std::move(backend), options_.memory_limit),
      constants_(graph_.values.size()) {
  ValueId id = 0;
  for (const Node* last_use : FindLastUses(graph_)) dead_after_[last_use].push_back(id++);
}

absl::StatusOr<std::vector<Data>> Interpreter::Execute(const std::vector<Data>& inputs,
                                                       Observer* observer) {
  if (inputs.size() != graph_.main.arguments.size()) {
    return absl::InvalidArgumentError(absl::StrFormat("the model takes %d inputs, not %d",
                                                      graph_.main.arguments.size(), inputs.size()));
  }
  Observer nobody;
  observer_ = observer == nullptr ? &nobody : observer;
  slots_.assign(graph_.values.size(), {});
  iterations_ = 0;
  first_skip_ = blamed_ = absl::OkStatus();
  machine_.ResetPeak();

  std::vector<Datum> arguments;
  for (size_t i = 0; i < inputs.size(); ++i) {
    const ValueId id = graph_.main.arguments[i];
    arguments.push_back(Upload(inputs[i]));
    const absl::Status status = machine_.TakeStatus();
    if (status.ok()) continue;
    const absl::Status named(
        status.code(), absl::StrFormat("input '%s': %s", graph_.values[id].name, status.message()));
    if (!absl::IsUnimplemented(status)) return named;
    first_skip_.Update(named);
    arguments.back() = Skipped();
  }
  std::vector<Data> results;
  for (const Datum& result : Run(graph_.main, std::move(arguments))) {
    results.push_back(Report(result, /*elements=*/true));
  }
  slots_.clear();
  const absl::Status status = machine_.TakeStatus();
  if (!first_skip_.ok() && (status.ok() || absl::IsUnimplemented(status))) return first_skip_;
  if (!status.ok()) return status;
  return results;
}

std::vector<Datum> Interpreter::Run(const Region& region, std::vector<Datum> arguments) {
  if (!machine_.Require(arguments.size() == region.arguments.size(),
                        "the region takes what it is given")) {
    return {};
  }
  observer_->OnEnter(region);
  for (size_t i = 0; i < arguments.size(); ++i) {
    Define(nullptr, region.arguments[i], std::move(arguments[i]));
  }
  for (size_t i = 0; i < region.nodes.size() && machine_.ok(); ++i) Step(region.nodes[i]);
  std::vector<Datum> results;
  for (const ValueId id : region.results) results.push_back(Fetch(id));
  if (AnySkipped(results)) machine_.Check(Downstream());
  Release(region.arguments);
  for (const Node& node : region.nodes) Release(node.outputs);
  observer_->OnLeave(region);
  return results;
}

bool Interpreter::CountIteration() {
  return machine_.Require(++iterations_ <= options_.iteration_limit,
                          "the loops stay within the iteration limit",
                          absl::StatusCode::kResourceExhausted);
}

const Type& Interpreter::Declared(ValueId value) const {
  static constexpr Type kNothing;
  return value == kAbsent ? kNothing : graph_.values[value].declared;
}

void Interpreter::Step(const Node& node) {
  const CallStack::Resolved resolved(calls_, node);
  std::vector<Datum> operands;
  for (const ValueId id : node.inputs) operands.push_back(Fetch(id));
  Call call(machine_, resolved.node(), std::move(operands), options_.runtime);
  Dispatch(call);
  InheritOffsets(call);

  std::vector<Datum>& results = call.results();
  for (size_t i = results.size(); i < node.outputs.size(); ++i) {
    call.Supports(!call.Wants(i), "no further result is asked for");
  }
  const ValueId changed = ChangedInPlace(graph_.dialect, node);
  if (machine_.ok()) {
    if (changed != kAbsent && !results.empty()) slots_[changed] = results[0];
    for (size_t i = 0; i < results.size(); ++i) Define(&node, node.output(i), results[i]);
  }

  const absl::Status status = Blame(node, call, machine_.TakeStatus());
  const bool go_on = observer_->OnNode(node, status);
  if (absl::IsUnimplemented(status)) {
    first_skip_.Update(status);
    for (const ValueId id : node.outputs) Define(&node, id, Skipped());
    Define(&node, changed, Skipped());
  } else {
    machine_.Check(status);
  }
  if (!go_on && machine_.ok()) machine_.Check(blamed_ = absl::CancelledError("cancelled"));
  if (const auto dead = dead_after_.find(&node); dead != dead_after_.end()) Release(dead->second);
}

void Interpreter::Dispatch(Call& call) {
  const Node& node = call.node();
  if (AnySkipped(call.operands())) machine_.Check(Downstream());
  if (!machine_.ok()) return;
  if (node.function >= 0) {
    CallFunction(call);
  } else if (const Control control = ControlOf(graph_.dialect, node.domain, node.op);
             control != Control::kNone) {
    RunControl(control, call, *this);
  } else if (const Adapter* adapter = FindAdapter(graph_.dialect, node.domain, node.op)) {
    adapter->run(call);
  } else {
    machine_.Check(absl::UnimplementedError("it has no kernel"));
  }
}

void Interpreter::CallFunction(Call& call) {
  const Function& function = graph_.functions[call.node().function];
  if (!call.Supports(!calls_.IsRunning(function), "no function runs within itself")) return;
  std::vector<Datum> arguments = call.operands();
  arguments.resize(std::max(arguments.size(), function.body.arguments.size()));
  calls_.Push(call.node(), function);
  call.results() = Run(function.body, std::move(arguments));
  calls_.Pop();
}

absl::Status Interpreter::Blame(const Node& node, const Call& call, const absl::Status& cause) {
  if (cause.ok() || cause == blamed_) return cause;
  std::vector<std::string> operands;
  for (const Datum& operand : call.operands())
    operands.push_back(Report(operand, false).ToString());
  return blamed_ = absl::Status(
             cause.code(), absl::StrFormat("node '%s', %s(%s): %s", graph_.NameOf(node), node.op,
                                           absl::StrJoin(operands, ", "), cause.message()));
}

Datum Interpreter::Fetch(ValueId id) {
  if (id == kAbsent) return {};
  const Constant* constant = graph_.values[id].constant;
  if (slots_[id].index() != 0 || constant == nullptr) return slots_[id];
  if (machine_.ok() && !constants_[id].ok()) {
    const bool missing = options_.missing_constant && BytesPerElement(constant->dtype) > 0 &&
                         absl::IsNotFound(constant->Bytes().status());
    Tensor loaded;
    if (!missing) {
      loaded = Load(machine_, *constant);
    } else if (machine_.Affords(constant->element_count() * BytesPerElement(constant->dtype))) {
      loaded = machine_.Upload(options_.missing_constant(id, *constant));
    }
    if (loaded.ok()) constants_[id] = loaded;
  }
  return constants_[id];
}

void Interpreter::Define(const Node* node, ValueId id, Datum datum) {
  if (id == kAbsent) return;
  if (std::holds_alternative<Tensor>(datum) || std::holds_alternative<List>(datum)) {
    const Data data = Report(datum, observer_->WantsElements(id));
    if (machine_.ok()) observer_->OnValue(node, id, data);
  }
  slots_[id] = std::move(datum);
}

void Interpreter::Release(std::span<const ValueId> ids) {
  for (const ValueId id : ids) {
    if (id != kAbsent) slots_[id] = {};
  }
}

Datum Interpreter::Upload(const Data& data) {
  if (data.kind == Data::Kind::kAbsent) return {};
  if (data.kind == Data::Kind::kTensor) {
    Tensor tensor = machine_.Upload(data);
    tensor.offsets = data.offsets;
    return tensor;
  }
  List list{.dtype = data.dtype};
  for (const Data& member : data.members) list.items.push_back(machine_.Upload(member));
  return list;
}

}  // namespace dimsat::runtime
