// Branches, loops, tensor arrays, and the builtins that pack and unpack vectors of values.
#include "dimsat/control_flow.h"

#include "dialects/paddle/rules.h"
#include "dimsat/shapes/lists.h"

namespace dimsat::paddle {
namespace {

void SetResults(Op& op, std::vector<Symbolic> results) {
  if (op.Check(std::ssize(results) == op.output_count(), "there is one result for each value")) {
    op.SetAll(std::move(results));
  }
}

}  // namespace

void AddControlRules(RuleTable& table) {
  table.Add("builtin.combine",
            [](Op& op) { op.Return(Symbolic::List(OperandsFrom(op, 0, /*may_be_absent=*/true))); });
  table.Add("builtin.split", 1, [](Op& op) { SetResults(op, op.Items(0)); });
  table.Add("builtin.slice", 1,
            [](Op& op) { op.Return(ItemAt(op, op.Input(0), Dim(op.Int("index")))); });
  table.Add("if", 1, [](Op& op) { InferIf(op, OnlyElement(op.Input(0))); });
  // Programs converted from the legacy format join branches with this: operand 0 numbers the rest.
  table.Add("select_input", [](Op& op) {
    if (op.Input(0).ranked())
      op.RequireEqual(op.ShapeOf(0).Product(), 1, "a scalar has one element");
    op.Return(ItemAt(op, Symbolic::List(OperandsFrom(op, 1, /*may_be_absent=*/true)),
                     OnlyElement(op.Input(0))));
  });
  // The operands are the condition and the initial values; the body yields the next of each.
  table.Add("while", [](Op& op) {
    Loop loop;
    loop.condition = OnlyElement(op.Input(0));
    loop.initial = OperandsFrom(op, 1, /*may_be_absent=*/true);
    loop.body = [&op](const Dim& /*iteration*/, const std::vector<Symbolic>& carried) {
      const std::vector<Symbolic> yielded = RunRegion(op, 0, carried, carried.size() + 1);
      return Loop::Step{.condition = OnlyElement(yielded[0]),
                        .carried = {yielded.begin() + 1, yielded.end()},
                        .emitted = {}};
    };
    SetResults(op, InferLoop(op, loop).carried);
  });
  table.Add("assert", 2, [](Op& op) {
    if (const std::optional<Predicate> holds = OnlyElement(op.Input(0)).truth()) {
      op.Require(*holds, "the assertion holds");
    }
  });
  table.Add("assign_out_", 2, PassThrough);
  table.Add("depend", 2, PassThrough);
  // The inputs of a program are its arguments, so these are met only inside a region.
  table.Add("data", 0,
            [](Op& op) { op.Return(op.TypeAttribute("dtype"), OpenShape(op, "shape")); });
  table.Add("feed", "-> _");
  // A Python function of the user's gives its shapes, and the declaration is all that is saved.
  table.Add("ap_facade", "_ -> _");
  table.Add("create_array", 0,
            [](Op& op) { op.Return(Symbolic::List({}, op.TypeAttribute("dtype"))); });
  table.Add("assign_array", 1, PassThrough);
  table.Add("array_length", 1, [](Op& op) {
    op.Return(Symbolic::Vector(DType::kInt64, {LengthOf(op, op.Input(0))}));
  });
  table.Add("array_read slice_array_dense", 2,
            [](Op& op) { op.Return(ItemAt(op, op.Input(0), OnlyElement(op.Input(1)))); });
  table.Add("array_write_", 3, [](Op& op) {
    op.Return(WriteItem(op, op.Input(0), OnlyElement(op.Input(2)), op.Input(1)));
  });
  // Changes the array in place, though its name does not say so.
  table.Add("array_pop", 1, [](Op& op) {
    const Dim position = op.Int("index", -1);
    op.Set(1, ItemAt(op, op.Input(0), position));
    op.Set(0, EraseItem(op, op.Input(0), position));
    op.Overwrite(0, op.Output(0));
  });
  // Result 1 holds each item's extent along the axis.
  table.Add("array_to_tensor", 1, [](Op& op) {
    op.Set(0, JoinItems(op, op.Input(0), op.Int("axis", 0), op.Flag("use_stack")));
    op.Set(1, DType::kInt32, {LengthOf(op, op.Input(0))});
  });
  // Python's array[start:end].
  table.Add("slice_array", 3, [](Op& op) {
    const Dim length = LengthOf(op, op.Input(0));
    const auto place = [&](int i) {
      const Dim bound = op.Integer(i);
      return op.Simplify(Min(Max(op.Choose(bound < 0, bound + length, bound), 0), length));
    };
    const Dim start = place(1);
    const Dim count = op.Simplify(Max(place(2) - start, 0));
    const std::span<const Symbolic> items = op.Input(0).items();
    if (!start.AsConstant() || !count.AsConstant() ||
        !(start >= 0 && count >= 0 && start + count <= items.size()).IsTrue()) {
      return op.Return(Symbolic::Repeated(count, TypicalItem(op, op.Input(0))));
    }
    const auto kept = items.subspan(*start.AsConstant(), *count.AsConstant());
    op.Return(Symbolic::List({kept.begin(), kept.end()}, op.Type(0)));
  });
}

}  // namespace dimsat::paddle
