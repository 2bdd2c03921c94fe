// Ops that make a tensor from sizes, and those that read sizes off a tensor.
#include <algorithm>
#include <cstdlib>

#include "dialects/paddle/rules.h"
#include "dimsat/shapes/indexing.h"

namespace dimsat::paddle {
namespace {

Shape ShapeAttribute(Op& op) {
  const std::vector<int64_t> sizes = op.Ints("shape");
  op.Check(std::ranges::all_of(sizes, [](int64_t size) { return size >= 0; }),
           "no extent in `shape` is negative");
  return Shape(sizes);
}

template <DType kType>
void ShapeRule(Op& op) {
  op.Return(ShapeVector(op, kType));
}

void Full(Op& op) {
  const DType dtype = op.TypeAttribute("dtype", DType::kFloat32);
  const std::optional<double> value = op.node().Float("value");
  op.Return(Filled(dtype, ShapeAttribute(op), value ? ElementOf(dtype, *value) : Element()));
}

void AssignValue(Op& op) {
  const DType dtype = op.TypeAttribute("dtype");
  std::vector<Element> elements;
  if (const auto integers = op.node().Ints("values"); integers && dtype == DType::kInt64) {
    for (const int64_t value : *integers) elements.emplace_back(Dim(value));
  } else if (const auto numbers = op.node().Floats("values")) {
    for (const double value : *numbers) elements.push_back(ElementOf(dtype, value));
  }
  op.Return(Symbolic::Tensor(dtype, ShapeAttribute(op), std::move(elements)));
}

// The places of a matrix on and below the diagonal `offset`.
Dim TriangleSize(const Dim& rows, const Dim& columns, const Dim& offset) {
  const auto corner = [](const Dim& side) { return FloorDiv(Max(side, 0) * (side + 1), 2); };
  return corner(rows + offset) - corner(offset) - corner(rows + offset - columns) +
         corner(offset - columns);
}

}  // namespace

void AddCreationRules(RuleTable& table) {
  table.Add("shape shape_sr", 1, ShapeRule<DType::kInt32>);
  table.Add("shape64 shape64_sr", 1, ShapeRule<DType::kInt64>);
  table.Add("numel", 1, [](Op& op) {
    const Symbolic& x = op.Input(0);
    op.Return(Symbolic::Scalar(DType::kInt64, x.ranked() ? x.shape().Product() : NoDim()));
  });
  table.Add("is_empty", 1, [](Op& op) {
    const Symbolic& x = op.Input(0);
    op.Return(Symbolic::Scalar(DType::kBool, x.ranked() ? x.shape().Product() == 0 : Element()));
  });
  table.Add("full", 0, Full);
  table.Add("full_", 1, Full);
  table.Add("full_with_tensor", 2, [](Op& op) {
    const DType dtype = op.TypeAttribute("dtype", DType::kFloat32);
    op.Require(op.Input(0).shape().Product() == 1, "the value is one number");
    op.Return(Filled(dtype, op.Sizes(1), OnlyElement(CastTo(op, op.Input(0), dtype))));
  });
  table.Add("full_like", 2, [](Op& op) {
    const DType dtype = op.TypeAttribute("dtype", op.Type(0));
    const Element value = OnlyElement(CastTo(op, op.Input(1), dtype));
    const Symbolic& x = op.Input(0);
    op.Return(x.ranked() ? Filled(dtype, x.shape(), value) : x.Like(dtype));
  });
  table.Add("full_int_array", 0, [](Op& op) {
    op.Return(Symbolic::Vector(op.TypeAttribute("dtype", DType::kInt64), Shape(op.Ints("value"))));
  });
  table.Add("assign_value", 0, AssignValue);
  table.Add("assign_value_", 1, AssignValue);
  table.Add("full_batch_size_like uniform_random_batch_size_like", 1, [](Op& op) {
    const Shape& x = op.ShapeOf(0);
    AssumeNotEmpty(op, x);
    Shape shape(op.Ints("shape"));
    shape.Set(op.Axis(op.Int("output_dim_idx", 0), shape.rank()),
              x[op.Axis(op.Int("input_dim_idx", 0), x.rank())]);
    for (const Dim& extent : shape) op.RequireAtMost(0, extent, "no extent is negative");
    op.Return(op.TypeAttribute("dtype", op.Type(0)), shape);
  });
  table.Add("arange", 3, [](Op& op) {
    const DType dtype = op.TypeAttribute("dtype", op.Type(0));
    const auto bound = [&](int i) { return OnlyElement(CastTo(op, op.Input(i), dtype)); };
    op.Return(Arange(op, dtype, bound(0), bound(1), bound(2)));
  });
  // As `arange`, but the end is included.
  table.Add("range_v2", 3, [](Op& op) {
    const DType dtype = op.TypeAttribute("dtype", op.Type(0));
    const auto bound = [&](int i) { return op.Integer(i); };
    if (!IsInteger(dtype)) return op.Return(dtype, {op.Unknown()});
    const Dim count = FloorDiv(bound(1) - bound(0), bound(2)) + 1;
    op.Return(dtype, {op.Proves(count >= 1) ? count : op.Unknown()});
  });
  table.Add("tril_indices", 0, [](Op& op) {
    const Dim count = TriangleSize(op.Int("rows"), op.Int("cols"), op.Int("offset", 0));
    op.Return(op.TypeAttribute("dtype", DType::kInt64), {2, count});
  });
  table.Add("triu_indices", 0, [](Op& op) {
    const Dim count = TriangleSize(op.Int("col"), op.Int("row"), -Dim(op.Int("offset", 0)));
    op.Return(op.TypeAttribute("dtype", DType::kInt64), {2, count});
  });
  table.Add("sequence_mask", 2, [](Op& op) {
    const Dim given = op.Integer(1);
    // A negative length stands for the longest sequence.
    const Dim length = op.Proves(given >= 0) ? given : op.Choose(given >= 0, given, op.Fresh());
    op.Return(op.TypeAttribute("out_dtype", DType::kInt64), op.ShapeOf(0) + Shape{length});
  });
  table.Add("meshgrid", 1, [](Op& op) {
    const std::vector<Symbolic> axes = op.Items(0);
    Shape grid;
    for (const Symbolic& axis : axes) {
      op.Check(axis.shape().rank() <= 1, "each operand is a vector or a scalar");
      grid.Append(axis.ranked() ? axis.shape().Product() : op.Unknown());
    }
    op.Return(Symbolic::List(std::vector(axes.size(), Symbolic::Tensor(op.Type(0), grid))));
  });
  table.Add("diag", 1, [](Op& op) {
    const Shape& x = op.ShapeOf(0);
    const Dim offset = op.Int("offset", 0);
    op.Check(x.rank() <= 2, "the operand has at most two axes");
    if (x.rank() == 2) return op.Return({DiagonalLength(x[0], x[1], offset)});
    const Dim side = x.Product() + Abs(offset);
    op.Return({side, side});
  });
  table.Add("diag_embed", 1, [](Op& op) {
    const Shape& x = op.ShapeOfAtLeast(0, 1);
    const Dim side = x[-1] + Abs(op.Int("offset", 0));
    const std::vector<int64_t> axes =
        op.Axes(std::vector{op.Int("dim1", -2), op.Int("dim2", -1)}, x.rank() + 1);
    if (!op.ok()) return;
    const auto [first, second] = std::minmax(axes[0], axes[1]);
    op.Return(x.Without(-1).Inserting(first, side).Inserting(second, side));
  });

  table.Add("decode_jpeg",
            R"(_ if @mode("unchanged") == "gray" -> uint8[1, _, _]
             | _ if @mode("unchanged") == "rgb" -> uint8[3, _, _]
             | _ -> uint8[c, _, _] where 1 <= c <= 3)");
  table.Add("empty gaussian randint", "_ -> type(@dtype)[...$0]");
  table.Add("empty_like", "_ -> type(@dtype, 0) $0");
  table.Add("eye", "_, _ -> type(@dtype)[r, select(c == -1, r, c)] where r = $0, c = $1");
  table.Add("linspace", "_, _, _ -> type(@dtype)[$2]");
  table.Add("logspace", "_, _, _, _ -> type(@dtype)[$2]");
  table.Add("multinomial", "[...s, _], _ -> int64[...s, $1]");
  table.Add("one_hot", "[...s], _ -> float32[...s, $1]");
  table.Add("randperm", "-> type(@dtype)[@n]");
  table.Add("read_file", "-> uint8[_]");
  table.Add("seed", "-> int32[1]");
  table.Add("cinn_op.uniform_random truncated_gaussian_random", "-> type(@dtype)[...@shape]");
  table.Add("uniform", "_, _, _ -> type(@dtype)[...$0]");
}

}  // namespace dimsat::paddle
