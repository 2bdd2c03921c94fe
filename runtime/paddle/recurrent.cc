// Paddle's gru and gru_unit.

#include <algorithm>
#include <array>
#include <numeric>

#include "executor/adapters.h"
#include "tensor/indexing.h"
#include "tensor/layout.h"
#include "tensor/product.h"

namespace dimsat::runtime::paddle {
namespace {

// gru names its activations, and gru_unit numbers them.
Fn ActivationOf(const Call& c, std::string_view attribute, int64_t fallback) {
  constexpr std::array kFunctions = {Fn::kIdentity, Fn::kSigmoid, Fn::kTanh, Fn::kRelu};
  int64_t number = c.Int(attribute, fallback);
  if (c.node().String(attribute)) {
    number =
        c.Choose<int64_t>(attribute, {{"identity", 0}, {"sigmoid", 1}, {"tanh", 2}, {"relu", 3}});
  }
  return c.Supports(number >= 0 && number < 4, "the activation exists") ? kFunctions[number]
                                                                        : Fn::kIdentity;
}

class GruCell {
 public:
  // The weight's elements are those of a [d, 2d] matrix for the gates, then of a [d, d] one.
  explicit GruCell(const Call& c)
      : width_(c[2].dim(0)),
        activation_(ActivationOf(c, "activation", 2)),
        gate_activation_(ActivationOf(c, "gate_activation", 1)),
        origin_mode_(c.Flag("origin_mode")) {
    c.Require(c[2].dims() == Dims{width_, 3 * width_}, "the weight is [d, 3d]");
    c.Require(c[0].rank() == 2 && c[0].dim(1) == 3 * width_, "the input has 3d columns");
    c.Require(!c.Has(3) || c[3].dims() == Dims{1, 3 * width_}, "the bias is [1, 3d]");
    const Tensor thirds = c[2].As({3, width_ * width_});
    gate_weight_ = Narrow(thirds, 0, 0, 2).As({width_, 2 * width_});
    state_weight_ = Narrow(thirds, 0, 2, 1).As({width_, width_});
    bias_ = c.Has(3) ? c[3] : c[0].Scalar(0);
  }

  int64_t width() const { return width_; }

  // The activated gates, the reset state, and the next state.
  std::vector<Tensor> Step(const Tensor& input, const Tensor& state) const {
    input.Require(state.dims() == Dims{input.dim(0), width_}, "each row has a state");
    const Tensor x = input + bias_;
    const Tensor gates =
        Map(gate_activation_, {Narrow(x, 1, 0, 2 * width_) + MatMul(state, gate_weight_)});
    const Tensor update = Narrow(gates, 1, 0, width_);
    const Tensor reset = Narrow(gates, 1, width_, width_) * state;
    const Tensor candidate =
        Map(activation_, {Narrow(x, 1, 2 * width_, width_) + MatMul(reset, state_weight_)});
    return {Concat({gates, candidate}, 1), reset,
            origin_mode_ ? candidate + update * (state - candidate)
                         : state + update * (candidate - state)};
  }

 private:
  int64_t width_;
  Fn activation_;
  Fn gate_activation_;
  bool origin_mode_;
  Tensor gate_weight_;
  Tensor state_weight_;
  Tensor bias_;
};

// The sequences advance together, longest first. The first three results list the rows in that
// order of work, and the last in the input's order.
void Gru(Call& c) {
  const GruCell cell(c);
  const Tensor x = c[0];
  const Dims offsets = x.offsets.empty() ? Dims{0, x.dim(0)} : x.offsets;
  const int64_t count = std::ssize(offsets) - 1;
  if (!c.Require(offsets[0] == 0 && offsets.back() == x.dim(0) && count >= 1 &&
                     std::is_sorted(offsets.begin(), offsets.end()),
                 "the offsets rise from 0 to the number of rows") ||
      !c.Supports(!c.Has(1) || c[1].dim(0) == count, "each sequence has an initial state")) {
    return;
  }
  const auto length = [&offsets](int64_t s) { return offsets[s + 1] - offsets[s]; };
  Dims order(count);
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&length](int64_t a, int64_t b) {
    return length(a) != length(b) ? length(a) > length(b) : a < b;
  });

  Tensor state =
      c.Has(1) ? Take(c[1], x.Indices(order), 0) : BroadcastTo(x.Scalar(0), {count, cell.width()});
  const Dims narrow = {x.dim(0), cell.width()};
  const std::vector<Tensor> batches = {x.New(x.dims()), x.New(narrow), x.New(narrow)};
  Dims place_of_row(x.ok() ? x.dim(0) : 0);
  int64_t done = 0;
  for (int64_t t = 0; t < length(order[0]) && c.ok(); ++t) {
    Dims rows;
    for (const int64_t s : order) {
      if (t >= length(s)) break;
      rows.push_back(c.Flag("is_reverse") ? offsets[s + 1] - 1 - t : offsets[s] + t);
      place_of_row[rows.back()] = done + std::ssize(rows) - 1;
    }
    const std::vector<Tensor> step =
        cell.Step(Take(x, x.Indices(rows), 0), Narrow(state, 0, 0, std::ssize(rows)));
    for (size_t i = 0; i < step.size(); ++i) WriteBlock(batches[i], done * step[i].dim(1), step[i]);
    state = step[2];
    done += std::ssize(rows);
  }
  c.ReturnAll(batches);
  c.Return(Take(batches[2], x.Indices(place_of_row), 0));
}

void GruUnit(Call& c) {
  // Paddle does not check this, and reads beyond a state that is too short.
  c.Supports(c[1].dim(0) == c[0].dim(0), "the state has as many rows as the input");
  c.ReturnAll(GruCell(c).Step(c[0], c[1]));
}

constexpr Adapter kRecurrentAdapters[] = {
    {"gru", Gru},
    {"gru_unit", GruUnit},
};

}  // namespace

Adapters RecurrentAdapters() { return kRecurrentAdapters; }

}  // namespace dimsat::runtime::paddle
