// ONNX's RNN, GRU and LSTM.

#include <algorithm>
#include <utility>

#include "executor/adapters.h"
#include "tensor/indexing.h"
#include "tensor/layout.h"
#include "tensor/product.h"

namespace dimsat::runtime::onnx {
namespace {

// One direction's parameters. Each list has a tensor for each gate.
struct Cell {
  Tensor Activation(size_t which, const Tensor& x) const {
    return Map(activations[which], {Map(Fn::kClip, {x, x.Scalar(-clip), x.Scalar(clip)})});
  }
  Tensor Recur(size_t gate, const Tensor& h) const {
    return MatMul(h, recurrence[gate]) + recurrence_bias[gate];
  }

  std::vector<Tensor> recurrence;
  std::vector<Tensor> recurrence_bias;
  std::vector<Tensor> peepholes;
  std::span<const Fn> activations;
  double clip = kInfinity;
  bool linear_before_reset = false;
};

// The hidden state, then for an LSTM the cell's.
using State = std::vector<Tensor>;

struct Network {
  int64_t gates;
  size_t states;
  std::vector<Fn> activations;
  // `x` is the input's share of each gate.
  State (*step)(const Cell& cell, const std::vector<Tensor>& x, const State& state);
};

State RnnStep(const Cell& cell, const std::vector<Tensor>& x, const State& state) {
  return {cell.Activation(0, x[0] + cell.Recur(0, state[0]))};
}

State GruStep(const Cell& cell, const std::vector<Tensor>& x, const State& state) {
  const Tensor& h = state[0];
  const Tensor update = cell.Activation(0, x[0] + cell.Recur(0, h));
  const Tensor reset = cell.Activation(0, x[1] + cell.Recur(1, h));
  const Tensor candidate = cell.Activation(
      1, x[2] + (cell.linear_before_reset ? reset * cell.Recur(2, h) : cell.Recur(2, reset * h)));
  return {candidate + update * (h - candidate)};
}

State LstmStep(const Cell& cell, const std::vector<Tensor>& x, const State& state) {
  const auto gate = [&](size_t i, const Tensor& memory) {
    return cell.Activation(0, x[i] + cell.Recur(i, state[0]) + cell.peepholes[i] * memory);
  };
  const Tensor memory = gate(2, state[1]) * state[1] +
                        gate(0, state[1]) * cell.Activation(1, x[3] + cell.Recur(3, state[0]));
  return {gate(1, memory) * Map(cell.activations[2], {memory}), memory};
}

class Unroller {
 public:
  Unroller(Call& call, Network network)
      : c_(call),
        network_(std::move(network)),
        direction_(call.node().String("direction", "forward")),
        directions_(direction_ == "bidirectional" ? 2 : 1),
        x_(TimeFirst(call[0])),
        hidden_(call[2].dim(2)) {}

  void Run() {
    c_.Require(x_.rank() == 3 && c_[2].rank() == 3, "the input and the weights have 3 axes");
    c_.Require(c_.Int("hidden_size", hidden_) == hidden_, "the weights have the hidden size");
    c_.Supports(!c_.Flag("input_forget"), "the input and forget gates are not coupled");
    ReadActivations();
    std::vector<std::vector<Tensor>> results(1 + network_.states);
    for (int64_t d = 0; d < directions_; ++d) {
      const std::vector<Tensor> own = RunDirection(d);
      if (!c_.ok()) return;
      for (size_t i = 0; i < own.size(); ++i) results[i].push_back(own[i]);
    }
    const Tensor history = Stack(results[0], 1);
    c_.Return(c_.Flag("layout") ? MoveAxis(history, 2, 0) : history);
    for (size_t i = 1; i < results.size(); ++i) c_.Return(TimeFirst(Stack(results[i], 0)));
  }

 private:
  Tensor TimeFirst(const Tensor& x) const { return c_.Flag("layout") ? MoveAxis(x, 0, 1) : x; }

  void ReadActivations() {
    const auto names = c_.node().Strings("activations").value_or(std::span<std::string_view>());
    const size_t count = network_.activations.size();
    for (size_t i = 0; i < count * directions_; ++i) {
      const std::string_view name = i < names.size() ? names[i] : "";
      c_.Supports(name.empty() || name == "Sigmoid" || name == "Tanh" || name == "Relu",
                  "each activation is Sigmoid, Tanh or Relu");
      const Fn named = name == "Sigmoid" ? Fn::kSigmoid : (name == "Tanh" ? Fn::kTanh : Fn::kRelu);
      activations_.push_back(name.empty() ? network_.activations[i % count] : named);
    }
  }

  // Direction `d` of an operand that must have `dims` for each, and is zero if absent.
  Tensor Parameter(size_t i, int64_t d, const Dims& dims) const {
    if (!c_.Has(i)) return BroadcastTo(x_.Scalar(0), dims);
    const Tensor all = i == 5 || i == 6 ? TimeFirst(c_[i]) : c_[i];
    c_.Require(all.dims() == Join({directions_}, dims), "the weights and states fit the input");
    return Select(all, 0, d);
  }

  // The history of the hidden state, then the last state.
  std::vector<Tensor> RunDirection(int64_t d) const {
    const int64_t gates = network_.gates;
    const int64_t steps = x_.dim(0);
    const int64_t batch = x_.dim(1);
    const Tensor bias = Parameter(3, d, {2 * gates * hidden_}).As({2, gates * hidden_});
    const Tensor weights = TransposeIf(true, Parameter(1, d, {gates * hidden_, x_.dim(2)}));
    const Tensor projected = MatMul(x_, weights) + Select(bias, 0, 0);
    const size_t count = network_.activations.size();
    const Cell cell{
        SplitEvenly(TransposeIf(true, Parameter(2, d, {gates * hidden_, hidden_})), 1, gates),
        SplitEvenly(Select(bias, 0, 1), 0, gates),
        SplitEvenly(Parameter(7, d, {3 * hidden_}), 0, 3),
        std::span(activations_).subspan(d * count, count),
        c_.Float("clip", kInfinity),
        c_.Flag("linear_before_reset")};
    const Tensor lengths = c_.Has(4) ? CheckedLengths().As({batch, 1}) : x_.Indices({steps});
    State state;
    for (size_t i = 0; i < network_.states; ++i) {
      state.push_back(Parameter(5 + i, d, {batch, hidden_}));
    }

    const Tensor history = x_.New({steps, batch, hidden_});
    for (int64_t k = 0; k < steps && c_.ok(); ++k) {
      const int64_t t = d == 1 || direction_ == "reverse" ? steps - 1 - k : k;
      const std::vector<Tensor> shares = SplitEvenly(Select(projected, 0, t), 1, gates);
      if (!c_.ok()) break;
      const State next = network_.step(cell, shares, state);
      const Tensor live = Map(Fn::kGreater, {lengths, x_.Indices({t})});
      for (size_t i = 0; i < state.size(); ++i) {
        state[i] = Map(Fn::kWhere, {live, next[i], state[i]});
      }
      const Tensor output = Map(Fn::kWhere, {live, next[0], x_.Scalar(0)});
      WriteBlock(history, t * batch * hidden_, Unsqueeze(output, {0}));
    }
    state.insert(state.begin(), history);
    return state;
  }

  Tensor CheckedLengths() const { return CheckIndices(c_[4], x_.dim(0) + 1, /*wraps=*/false); }

  Call& c_;
  Network network_;
  std::string_view direction_;
  int64_t directions_;
  Tensor x_;
  int64_t hidden_;
  std::vector<Fn> activations_;
};

constexpr Adapter kRecurrentAdapters[] = {
    {"GRU", [](Call& c) { Unroller(c, {3, 1, {Fn::kSigmoid, Fn::kTanh}, GruStep}).Run(); }},
    {"LSTM",
     [](Call& c) { Unroller(c, {4, 2, {Fn::kSigmoid, Fn::kTanh, Fn::kTanh}, LstmStep}).Run(); }},
    {"RNN", [](Call& c) { Unroller(c, {1, 1, {Fn::kTanh}, RnnStep}).Run(); }},
};

}  // namespace

Adapters RecurrentAdapters() { return kRecurrentAdapters; }

}  // namespace dimsat::runtime::onnx
