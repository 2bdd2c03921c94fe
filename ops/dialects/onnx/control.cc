// Branches, loops, sequences and optionals.
#include "context/context.h"
#include "dialects/common/operands.h"
#include "dialects/onnx/rules.h"
#include "dialects/onnx_common/departures.h"
#include "dimsat/control_flow.h"
#include "dimsat/shapes/layout.h"
#include "dimsat/shapes/lists.h"
#include "value/strides.h"

namespace dimsat::onnx {
namespace {

// Takes the first `count` of `all`, which has that many.
std::vector<Symbolic> TakeFront(std::vector<Symbolic>& all, size_t count) {
  const auto end = all.begin() + static_cast<ptrdiff_t>(count);
  std::vector<Symbolic> front(std::make_move_iterator(all.begin()), std::make_move_iterator(end));
  all.erase(all.begin(), end);
  return front;
}

// The body has `leading` results before those that the node shares.
void SetLoopResults(Op& op, LoopResult result, size_t leading, const std::vector<int64_t>& axes) {
  int next = 0;
  for (Symbolic& carried : result.carried) op.Set(next++, std::move(carried));
  for (size_t i = 0; next < op.output_count() && !op.node().regions.empty(); ++i, ++next) {
    const std::span<const ValueId> results = op.node().regions[0].results;
    const size_t index = leading + static_cast<size_t>(next);
    if (i >= result.emitted.size()) {
      // The body never runs, so only its declarations say what it would have emitted.
      const bool declared = index < results.size() && results[index] != kAbsent;
      result.emitted.push_back(Symbolic::Repeated(
          0,
          declared ? TypicalOf(op.context().graph.values[results[index]].declared) : Symbolic()));
    }
    Symbolic stacked = ScanOutput(op, result.emitted[i], index, i < axes.size() ? axes[i] : 0);
    op.Set(next, stacked.is_tensor() ? std::move(stacked) : Symbolic::Unranked(DType::kUnknown));
  }
}

// The body's first two arguments are scalars, unless it declares them with one axis.
Symbolic LoopArgument(Op& op, size_t index, DType dtype, const Element& element) {
  const std::span<const ValueId> arguments = op.node().regions[0].arguments;
  const bool is_vector =
      index < arguments.size() &&
      op.context().graph.values[static_cast<size_t>(arguments[index])].declared.dims.size() == 1;
  return Symbolic::Tensor(dtype, is_vector ? Shape{1} : Shape(), {element});
}

void LoopRule(Op& op) {
  Loop loop = {.initial = OperandsFrom(op, 2)};
  if (!op.Check(!op.node().regions.empty() && op.output_count() >= std::ssize(loop.initial),
                "it has a body, and a result for each carried value")) {
    return;
  }
  for (const int i : {0, 1}) RequireOneElement(op, i, kMaxRank);
  if (op.Has(0)) {
    const std::optional<Dim> limit = OnlyElement(op.Input(0)).dim();
    loop.max_trips = limit ? *limit : op.Fresh();
  }
  if (op.Has(1)) loop.condition = OnlyElement(op.Input(1));
  loop.body = [&](const Dim& iteration, const std::vector<Symbolic>& carried) {
    std::vector<Symbolic> arguments = {LoopArgument(op, 0, DType::kInt64, iteration),
                                       LoopArgument(op, 1, DType::kBool, Predicate(true))};
    arguments.insert(arguments.end(), carried.begin(), carried.end());
    std::vector<Symbolic> results = RunRegion(op, 0, arguments, op.node().outputs.size() + 1);
    Loop::Step step = {.condition = LoopCondition(op, OnlyElement(TakeFront(results, 1)[0]))};
    step.carried = TakeFront(results, carried.size());
    step.emitted = std::move(results);
    return step;
  };
  SetLoopResults(op, InferLoop(op, loop), 1, {});
}

// `slices` starts with the states.
void ScanOver(Op& op, std::vector<Symbolic> slices) {
  const int64_t scanned = op.Positive("num_scan_inputs");
  const int64_t states = std::ssize(slices) - scanned;
  if (!op.Check(states >= 0 && op.output_count() >= states,
                "it has its scan inputs, and a result for each state")) {
    return;
  }
  Loop loop = {.initial = TakeFront(slices, static_cast<size_t>(states))};
  const std::vector<int64_t> axes = op.Ints("scan_input_axes", scanned, 0);
  for (size_t i = 0; i < slices.size(); ++i) {
    if (!slices[i].ranked()) continue;
    const Shape shape = slices[i].shape();
    const int64_t axis = op.Axis(axes[i], shape.rank());
    loop.max_trips =
        op.RequireEqual(loop.max_trips, shape[axis], "the scan inputs have one length");
    slices[i] = Symbolic::Tensor(slices[i].dtype(), shape.Without(axis));
  }
  if (!loop.max_trips.ok()) loop.max_trips = op.Unknown();
  if (op.opset() >= 9) {
    RequireInOnnxRuntime(op, loop.max_trips >= 1, "there is something to scan");
  } else if (FollowsOnnxRuntime(op)) {
    op.Assume(loop.max_trips >= 1);  // Else the results are what it knew before it ran.
  }
  loop.body = [&](const Dim&, std::vector<Symbolic> arguments) {
    arguments.insert(arguments.end(), slices.begin(), slices.end());
    Loop::Step step = {.emitted = RunRegion(op, 0, arguments, op.node().outputs.size())};
    step.carried = TakeFront(step.emitted, static_cast<size_t>(states));
    return step;
  };
  SetLoopResults(op, InferLoop(op, loop), 0, op.Ints("scan_output_axes"));
}

// In opset 8, operand 0 holds the lengths, and all else has a batch axis that the body does not
// see. Shorter sequences are padded.
void ScanBatches(Op& op) {
  Dim batch = op.Has(0) ? op.ShapeOf(0, 1)[0] : NoDim();
  std::vector<Symbolic> items = OperandsFrom(op, 1);
  for (int i = 1; i < op.input_count(); ++i) {
    if (!op.Input(i).ranked()) continue;
    const Shape& shape = op.ShapeOfAtLeast(i, 1);
    batch = op.RequireEqual(batch, shape[0], "the operands have one batch size");
    items[i - 1] = Symbolic::Tensor(op.Type(i), shape.From(1));
  }
  if (!batch.ok()) batch = op.Unknown();
  RequireInOnnxRuntime(op, batch >= 1, "there is something to scan");
  ScanOver(op, std::move(items));
  for (int i = 0; i < op.output_count(); ++i) {
    const Symbolic item = op.Output(i);
    if (item.ranked()) op.Set(i, item.dtype(), Shape{batch} + item.shape());
  }
}

void SplitToSequenceRule(Op& op) {
  const Symbolic& x = op.Input(0);
  if (!x.ranked()) return op.Return(Symbolic::Repeated(NoDim(), x.Like()));
  const int64_t axis = op.Axis(op.Int("axis", 0), x.shape().rank());
  const Dim extent = x.shape()[axis];
  const auto repeated = [&](const Dim& count, const Dim& size) {
    return Symbolic::Repeated(count, Symbolic::Tensor(x.dtype(), x.shape().With(axis, size)));
  };
  const Symbolic thin =
      Symbolic::Repeated(extent, Symbolic::Tensor(x.dtype(), x.shape().Without(axis)));
  if (!op.Has(1) || op.Input(1).shape()[0].SameAs(0)) {
    return op.Return(op.Flag("keepdims", true) ? repeated(extent, 1) : thin);
  }
  const Symbolic& split = op.Input(1);
  if (!split.ranked() && !op.Flag("keepdims", true)) {
    return op.Return(Symbolic::Repeated(NoDim(), Symbolic::Unranked(x.dtype())));
  }
  if (!split.ranked() || split.shape().rank() > 0) {
    if (!split.ranked() || !TrackedCount(split.shape())) {
      return op.Return(repeated(split.shape()[0], NoDim()));
    }
    return op.Return(Symbolic::List(Split(op, x, axis, op.Sizes(1)), x.dtype()));
  }
  const Dim chunk = op.Sizes(1)[0];
  op.RequireAtMost(1, chunk, "the chunks are not empty");
  const Dim count = op.Simplify(CeilDiv(extent, chunk));
  if (DropsSplitAxis(op, x.shape(), axis, chunk)) {
    return op.Return(Symbolic::Repeated(count, *thin.typical()));
  }
  op.Return(Chunked(op, x, axis, chunk));
}

}  // namespace

void AddControlRules(RuleTable& table) {
  table.Add("If", [](Op& op) {
    RequireOneElement(op, 0, kMaxRank);
    InferIf(op, OnlyElement(op.Input(0)));
  });
  table.Add("Loop", LoopRule);
  table.Add("Scan",
            [](Op& op) { op.opset() < 9 ? ScanBatches(op) : ScanOver(op, OperandsFrom(op, 0)); });

  table.Add("SequenceEmpty", [](Op& op) {
    op.Return(Symbolic::List({}, op.TypeAttribute("dtype", DType::kFloat32)));
  });
  table.Add("SequenceConstruct", [](Op& op) { op.Return(Symbolic::List(OperandsFrom(op, 0))); });
  table.Add("SequenceLength",
            [](Op& op) { op.Return(Symbolic::Scalar(DType::kInt64, op.Input(0).length())); });
  table.Add("SequenceAt",
            [](Op& op) { op.Return(ItemAt(op, op.Input(0), OnlyElement(op.Input(1)))); });
  table.Add("SequenceInsert", [](Op& op) {
    const Symbolic& list = op.Input(0);
    const Element position = op.Has(2) ? OnlyElement(op.Input(2)) : list.length();
    op.Return(InsertItem(op, list, position, op.Input(1)));
  });
  table.Add("SequenceErase", [](Op& op) {
    op.Return(EraseItem(op, op.Input(0), op.Has(1) ? OnlyElement(op.Input(1)) : Dim(-1)));
  });
  table.Add("SequenceMap", [](Op& op) {
    const std::vector<Symbolic> operands = OperandsFrom(op, 0);
    Loop loop = {.max_trips = LengthOf(op, op.Input(0))};
    loop.body = [&](const Dim& iteration, const std::vector<Symbolic>&) {
      std::vector<Symbolic> arguments = operands;
      for (Symbolic& argument : arguments) {
        if (argument.is_list()) argument = ItemAt(op, argument, iteration);
      }
      return Loop::Step{.emitted = RunRegion(op, 0, arguments, op.node().outputs.size())};
    };
    std::vector<Symbolic> lists = InferLoop(op, loop).emitted;
    lists.resize(op.node().outputs.size(), Symbolic::List({}));
    op.SetAll(std::move(lists));
  });
  table.Add("SplitToSequence", SplitToSequenceRule);
  table.Add("ConcatFromSequence", [](Op& op) {
    op.Return(ConcatItems(op, op.Input(0), op.Int("axis"), op.Flag("new_axis")));
  });

  table.Add("Optional", [](Op& op) {
    if (op.Has(0)) return op.Return(Symbolic::Optional(Symbolic::List({op.Input(0)})));
    const Attribute* attribute = op.node().Find("type");
    const auto* type = attribute != nullptr ? std::get_if<const Type*>(&attribute->value) : nullptr;
    if (!op.Check(type != nullptr && *type != nullptr, "it has an operand or a type")) return;
    op.Return(Symbolic::Optional(Symbolic::Repeated(0, TypicalOf(**type))));
  });
  table.Add("OptionalHasElement", [](Op& op) {
    Element has = Predicate(false);
    if (op.Has(0)) {
      const Symbolic& value = op.Input(0);
      const bool plain = value.is_tensor() || value.kind() == Symbolic::Kind::kList;
      has = plain ? Predicate(true) : value.length() >= 1;
    }
    op.Return(Symbolic::Scalar(DType::kBool, has));
  });
  table.Add("OptionalGetElement", [](Op& op) {
    const Symbolic& value = op.Input(0);
    op.Return(value.kind() == Symbolic::Kind::kOptional ? ItemAt(op, value, Dim(0)) : value);
  });
}

}  // namespace dimsat::onnx
