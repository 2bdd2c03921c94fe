#include "executor/control.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "tensor/layout.h"

namespace dimsat::runtime {
namespace {

bool IsTrue(const Call& c, const Datum& condition) {
  return Call(c.machine(), c.node(), {condition}).Int(0) != 0;
}

// What a loop body gives in each iteration besides its state, to be stacked in the end.
class Harvest {
 public:
  Harvest(Call& call, const RegionRunner& runner, std::span<const ValueId> ids)
      : call_(call), runner_(runner), ids_(ids), rows_(ids.size()) {}

  // Takes them from the end of the body's results.
  void Collect(std::vector<Datum>& results) {
    const Call view(call_.machine(), call_.node(), results);
    const size_t first = results.size() - rows_.size();
    for (size_t i = 0; i < rows_.size(); ++i) rows_[i].push_back(view[first + i]);
    results.resize(first);
  }

  Tensor Stacked(size_t i) const {
    if (!rows_[i].empty()) return Stack(rows_[i], 0);
    // With no iteration to learn from, onnxruntime reads the declaration, and 0 for its gaps.
    const Type& declared = runner_.Declared(ids_[i]);
    Dims dims = {0};
    bool known = declared.ranked;
    for (const Extent& extent : declared.dims) {
      dims.push_back(std::max<int64_t>(extent.size, 0));
      known = known && (extent.size >= 0 || call_.as_onnxruntime());
    }
    call_.Supports(known, "a loop that never runs declares what it would emit");
    return call_.machine().New(declared.dtype, dims);
  }

  size_t size() const { return rows_.size(); }

 private:
  Call& call_;
  const RegionRunner& runner_;
  std::span<const ValueId> ids_;
  std::vector<std::vector<Tensor>> rows_;
};

void RunIf(Call& c, RegionRunner& runner) {
  const bool taken = c.Int(0) != 0;
  if (c.ok()) c.results() = runner.Run(c.node().regions[taken ? 0 : 1], {});
}

void RunWhile(Call& c, RegionRunner& runner) {
  const Region& body = c.node().regions[0];
  std::vector<Datum> state = c.operands();
  if (!c.Require(!state.empty() && body.results.size() == state.size(),
                 "the body yields a condition and each variable")) {
    return;
  }
  while (c.ok() && IsTrue(c, state[0]) && runner.CountIteration()) {
    state.erase(state.begin());
    state = runner.Run(body, std::move(state));
  }
  if (c.ok()) c.results().assign(state.begin() + 1, state.end());
}

void RunLoop(Call& c, RegionRunner& runner) {
  const Region& body = c.node().regions[0];
  if (!c.Require(body.arguments.size() >= 2, "the body takes a counter and a condition")) return;
  // The body may declare either as a vector of one.
  const auto argument = [&](size_t i, int64_t value, DType dtype) {
    const Tensor one = c.machine().Ints({value}, dtype);
    return runner.Declared(body.arguments[i]).dims.empty() ? one.As({}) : one;
  };
  const int64_t trips = c.Has(0) ? c.Int(0) : std::numeric_limits<int64_t>::max();
  // The condition, then the variables.
  std::vector<Datum> state = {argument(1, c.Has(1) ? c.Int(1) : 1, DType::kBool)};
  const bool may_stop = c.Has(1) || c.as_onnxruntime();
  for (size_t i = 2; i < c.operands().size(); ++i) state.push_back(c.Operand(i));
  if (!c.Require(body.results.size() >= state.size(), "the body gives each variable")) return;
  Harvest harvest(c, runner, body.results.subspan(state.size()));
  for (int64_t trip = 0;
       trip < trips && (!may_stop || IsTrue(c, state[0])) && runner.CountIteration(); ++trip) {
    state.insert(state.begin(), argument(0, trip, DType::kInt64));
    state = runner.Run(body, std::move(state));
    if (!c.ok()) return;
    harvest.Collect(state);
  }
  c.results().assign(state.begin() + 1, state.end());
  for (size_t i = 0; i < harvest.size(); ++i) c.Return(harvest.Stacked(i));
}

void RunScan(Call& c, RegionRunner& runner) {
  const Region& body = c.node().regions[0];
  const int64_t scanned = c.Int("num_scan_inputs", 0);
  if (!c.Supports(c.node().opset >= 9, "Scan has no batch axis") ||
      !c.Require(scanned >= 1 && scanned <= std::ssize(c.operands()), "an input is scanned")) {
    return;
  }
  const auto setting = [&c](std::string_view name, size_t i) {
    const Dims list = c.Ints(name);
    return i < list.size() ? list[i] : 0;
  };
  std::vector<Datum> state(c.operands().begin(), c.operands().end() - scanned);
  std::vector<Tensor> inputs;
  for (int64_t i = 0; i < scanned; ++i) {
    const Tensor input = MoveAxis(c[state.size() + i], setting("scan_input_axes", i), 0);
    inputs.push_back(setting("scan_input_directions", i) != 0 ? Flip(input, 0) : input);
    c.Require(input.dim(0) == inputs[0].dim(0), "the scanned axes agree");
  }
  c.RequireInOnnxRuntime(inputs[0].dim(0) > 0, "there is something to scan");
  if (!c.Require(body.results.size() >= state.size(), "the body gives each variable")) return;
  Harvest harvest(c, runner, body.results.subspan(state.size()));
  for (int64_t step = 0; step < inputs[0].dim(0) && runner.CountIteration(); ++step) {
    for (const Tensor& input : inputs) state.emplace_back(Select(input, 0, step));
    state = runner.Run(body, std::move(state));
    if (!c.ok()) return;
    harvest.Collect(state);
  }
  c.results() = std::move(state);
  for (size_t i = 0; i < harvest.size(); ++i) {
    const Tensor rows = harvest.Stacked(i);
    c.Return(MoveAxis(setting("scan_output_directions", i) != 0 ? Flip(rows, 0) : rows, 0,
                      setting("scan_output_axes", i)));
  }
}

}  // namespace

void RunControl(Control control, Call& call, RegionRunner& runner) {
  if (!call.Require(call.node().regions.size() == (control == Control::kIf ? 2 : 1),
                    "it has its regions")) {
    return;
  }
  if (control == Control::kIf) RunIf(call, runner);
  if (control == Control::kWhile) RunWhile(call, runner);
  if (control == Control::kLoop) RunLoop(call, runner);
  if (control == Control::kScan) RunScan(call, runner);
}

}  // namespace dimsat::runtime
