// Ops that rearrange, join, cut or repeat.
#include "dimsat/shapes/layout.h"

#include <algorithm>

#include "dialects/paddle/rules.h"
#include "dimsat/shapes/lists.h"

namespace dimsat::paddle {
namespace {

Dim CountZeros(const Shape& shape) {
  Dim count = 0;
  for (const Dim& extent : shape) count += Select(extent == 0, 1, 0);
  return count;
}

Dim ProductOfNonzero(const Shape& shape) {
  Dim product = 1;
  for (const Dim& extent : shape) product *= Max(extent, 1);
  return product;
}

// In an empty tensor Paddle takes a 0 literally, and finds the -1 by leaving out the zeros.
Shape ReshapePossiblyEmpty(Op& op, const Shape& x, const std::vector<Element>& target) {
  Shape result;
  std::optional<int64_t> rest;
  for (const Element& element : target) {
    const int64_t axis = result.rank();
    const Dim size = element.AsDim();
    if (size.SameAs(-1) && !rest) {
      rest = axis;
      result.Append(1);
    } else if (!op.Proves(size >= 0)) {
      result.Append(op.Fresh());
    } else if (axis < x.rank()) {
      result.Append(op.Choose(size == 0 && x.Without(axis).Product() > 0, x[axis], size));
    } else {
      result.Append(size);
    }
  }
  if (rest) {
    result.Set(*rest, op.Choose(CountZeros(result) < CountZeros(x), 0,
                                FloorDiv(ProductOfNonzero(x), ProductOfNonzero(result))));
  }
  op.RequireEqual(x.Product(), result.Product(), "the number of elements stays the same");
  return result;
}

// Gives up on a number of parts that is unknown, or too large to list.
int64_t PartCount(Op& op, std::optional<int64_t> count) {
  constexpr int64_t kMostParts = 1 << 16;
  if (count && *count >= 0 && *count <= kMostParts) return *count;
  op.GiveUp();
  return 1;
}

// Cuts operand 0 into `count` parts along the axis in operand `i`, if that is known.
template <typename SizesFor>
void SplitAlong(Op& op, int i, int64_t count, SizesFor sizes_for) {
  const Shape& x = op.ShapeOf(0);
  op.Input(i);
  std::vector<Symbolic> parts;
  if (const std::optional<int64_t> axis = op.Constant(i)) {
    parts = Split(op, op.Input(0), *axis, sizes_for(x[op.Axis(*axis, x.rank())]));
  } else {
    for (int64_t part = 0; part < count; ++part) {
      Shape shape;
      for (const Dim& extent : x) shape.Append(op.Fresh(0, extent));
      parts.push_back(Symbolic::Tensor(op.Type(0), shape));
    }
  }
  op.Return(Symbolic::List(std::move(parts), op.Type(0)));
}

// A section of -1 takes what is left.
Shape SectionSizes(Op& op, const std::vector<Element>& sections, const Dim& extent) {
  AssumeNotEmpty(op, {extent});
  Shape sizes;
  std::optional<int64_t> rest;
  for (const Element& section : sections) {
    const Dim size = section.AsDim();
    if (size.SameAs(-1)) rest = sizes.rank();
    sizes.Append(size.SameAs(-1) || op.Proves(size >= 0) ? size : op.Fresh(0, extent));
  }
  if (rest) {
    Dim left = extent;
    for (const Dim& size : sizes.Without(*rest)) left -= size;
    op.Require(left > 0 || extent == 0, "something is left for the section of -1");
    sizes.Set(*rest, left);
  }
  return sizes;
}

// Broadcasts one way. A -1 keeps the extent of `x`.
void ExpandTo(Op& op, const std::vector<Element>& target) {
  const Shape& x = op.ShapeOf(0);
  Shape result;
  for (const Element& element : target) {
    const Dim own = x[result.rank() - std::ssize(target)];
    const std::optional<Dim> size = element.dim();
    if (size) {
      result.Append(own.ok() ? op.Choose(*size == -1, own, *size) : *size);
    } else {
      result.Append(op.Proves(own != 1) ? own : op.Fresh());
    }
    op.RequireAtMost(0, result[-1], "no extent is negative");
  }
  RequireBroadcastsTo(op, x, result);
  // Only a tensor with known elements gains from the shared function.
  op.Return(op.Input(0).elements().empty() ? Symbolic::Tensor(op.Type(0), result)
                                           : Expand(op, op.Input(0), result));
}

}  // namespace

void AddLayoutRules(RuleTable& table) {
  table.Add("reshape cinn_op.reshape", 2, [](Op& op) {
    const Symbolic& x = op.Input(0);
    const std::vector<Element> target = IntElements(op, 1, "shape");
    const auto never_zero = [&](const Dim& size) { return op.Proves(size != 0); };
    const bool plain = std::ranges::all_of(x.shape(), never_zero) ||
                       std::ranges::all_of(target, [&](const Element& element) {
                         return never_zero(element.AsDim());
                       });
    op.Return(plain ? Reshape(op, x, target, /*zero_copies=*/true)
                    : x.Reshaped(ReshapePossiblyEmpty(op, x.shape(), target)));
  });
  table.Add("flatten", 1, [](Op& op) {
    const Shape& x = op.ShapeOf(0);
    if (x.rank() == 0) return op.Return(op.Input(0).Reshaped({1}));
    const int64_t first = op.Axis(op.Int("start_axis", 1), x.rank());
    const int64_t end = op.Axis(op.Int("stop_axis", 1), x.rank()) + 1;
    op.Check(first < end, "start_axis is not after stop_axis");
    op.Return(op.Input(0).Reshaped(x.Slice(0, first) + Shape{x.Slice(first, end).Product()} +
                                   x.From(end)));
  });
  // An axis whose extent is not 1 is left alone.
  table.Add("squeeze", 2, [](Op& op) {
    const Symbolic& x = op.Input(0);
    std::optional<std::vector<int64_t>> axes = ConstantIntArray(op, 1, "axis");
    if (!axes || !x.ranked()) return op.Return(Symbolic::Unranked(x.dtype()));
    const int64_t rank = x.shape().rank();
    if (rank == 0) return op.Return(x);
    for (int64_t& axis : *axes) axis = op.Axis(axis, rank);
    std::ranges::sort(*axes);
    axes->erase(std::unique(axes->begin(), axes->end()), axes->end());
    // x[i, ::2] is saved as a slice of at most one element, which is then squeezed.
    Shape shape = x.shape();
    for (const int64_t axis : *axes) {
      if (!op.Proves(shape[axis] <= 1) || op.Proves(shape[axis] == 0)) continue;
      AssumeNotEmpty(op, {shape[axis]});
      shape.Set(axis, 1);
    }
    op.Return(SqueezeOnes(op, x.Reshaped(shape), axes->empty() ? AllAxes(rank) : *axes));
  });
  // Each axis is counted in the result of inserting those before it.
  table.Add("unsqueeze", 2, [](Op& op) {
    Symbolic x = op.Input(0);
    const std::optional<std::vector<int64_t>> axes = ConstantIntArray(op, 1, "axis");
    if (!axes) return op.Return(FreshShape(op, op.ShapeOf(0).rank() + std::ssize(op.Elements(1))));
    for (const int64_t axis : *axes) x = Unsqueeze(op, x, {&axis, 1});
    op.Return(x);
  });
  table.Add("transpose trans_layout", 1,
            [](Op& op) { op.Return(Transpose(op, op.Input(0), op.Ints("perm"))); });
  table.Add("concat", 2, [](Op& op) {
    const Symbolic& parts = op.Input(0);
    if (const std::optional<int64_t> axis = op.Constant(1)) {
      return op.Return(parts.typical() ? JoinItems(op, parts, *axis, /*new_axis=*/false)
                                       : Concat(op, op.Items(0), *axis));
    }
    op.Input(1);
    const Symbolic part = TypicalItem(op, parts);
    op.Return(part.ranked() ? Symbolic::Tensor(part.dtype(), FreshShape(op, part.shape().rank()))
                            : Symbolic::Unranked(part.dtype()));
  });
  table.Add("stack", 1, [](Op& op) { op.Return(Stack(op, op.Items(0), op.Int("axis", 0))); });
  table.Add("cinn_op.concat",
            [](Op& op) { op.Return(Concat(op, OperandsFrom(op, 0), op.Int("axis"))); });
  table.Add("split", 3, [](Op& op) {
    const std::vector<Element> sections = op.Elements(1);
    SplitAlong(op, 2, std::ssize(sections),
               [&](const Dim& extent) { return SectionSizes(op, sections, extent); });
  });
  // Each part is a result of its own.
  table.Add("cinn_op.split", 1, [](Op& op) {
    const std::vector<Element> sections = IntElements(op, 1, "num_or_sections");
    const Shape& x = op.ShapeOf(0);
    const int64_t axis = op.Axis(op.Int("axis"), x.rank());
    if (!op.Check(std::ssize(sections) == op.output_count(), "each section has a result")) return;
    op.SetAll(Split(op, op.Input(0), axis, SectionSizes(op, sections, x[axis])));
  });
  table.Add("split_with_num", 2, [](Op& op) {
    const int64_t count = PartCount(op, op.Positive("num"));
    SplitAlong(op, 1, count, [&](const Dim& extent) {
      return Shape(std::vector(count, DivideExactly(op, extent, count, "the parts are equal")));
    });
  });
  table.Add("unbind unstack", 1, [](Op& op) {
    const int64_t axis = op.Axis(op.Int("axis", 0), op.ShapeOf(0).rank());
    // The number of results is fixed when the program is built, even if the extent is not.
    const Type& declared = op.Declared(0);
    const int64_t count =
        PartCount(op, declared.kind == Type::Kind::kTuple ? std::ssize(declared.members)
                                                          : op.ShapeOf(0)[axis].AsConstant());
    std::vector<Symbolic> parts = Split(op, op.Input(0), axis, std::vector<Dim>(count, 1));
    for (Symbolic& part : parts) part = Squeeze(op, part, {&axis, 1});
    op.Return(Symbolic::List(std::move(parts), op.Type(0)));
  });
  table.Add("expand", 2, [](Op& op) { ExpandTo(op, op.Elements(1)); });
  table.Add("expand_as", 2, [](Op& op) {
    const Shape target = op.Has(1) ? op.ShapeOf(1) : Shape(op.Ints("target_shape"));
    ExpandTo(op, {target.begin(), target.end()});
  });
  table.Add("cinn_op.broadcast", 1, [](Op& op) { op.Return(OpenShape(op, "out_shape")); });
  table.Add("broadcast_tensors", 1, [](Op& op) {
    std::vector<Symbolic> items = op.Items(0);
    Shape shape;
    for (const Symbolic& item : items) {
      if (!item.ranked()) return op.GiveUp();
      shape = BroadcastShapes(op, shape, item.shape());
    }
    for (Symbolic& item : items) item = Symbolic::Tensor(item.dtype(), shape);
    op.Return(Symbolic::List(std::move(items)));
  });
  table.Add("tile", 2, [](Op& op) { op.Return(Tile(op, op.Input(0), op.Sizes(1))); });
  table.Add("pad", 2, [](Op& op) {
    Shape x = op.ShapeOf(0);
    const std::vector<int64_t> pads = op.Ints("paddings", 2 * x.rank(), 0);
    for (int64_t axis = 0; axis < x.rank(); ++axis) {
      x.Set(axis, PadExtent(op, x[axis], pads[2 * axis], pads[2 * axis + 1]));
    }
    op.Return(x);
  });
  // The paddings start with the last spatial axis.
  table.Add("pad3d", 2, [](Op& op) {
    Shape x = op.ShapeOf(0, 5);
    const Shape pads = IntArray(op, 1, "paddings");
    op.Check(pads.rank() == 6, "there are six paddings");
    const Predicate empty = !op.Proves(x.Product() > 0) && x.Product() == 0;
    for (int64_t i = 0; i < 3; ++i) {
      const int64_t axis = (IsChannelLast(op) ? 3 : 4) - i;
      if (op.String("mode") == "reflect") {
        op.Require(empty || Max(pads[2 * i], pads[2 * i + 1]) < x[axis], "the reflection fits");
      }
      x.Set(axis, PadExtent(op, x[axis], pads[2 * i], pads[2 * i + 1]));
    }
    op.Return(x);
  });
  table.Add("crop", 3, [](Op& op) {
    Shape x = op.ShapeOf(0);
    AssumeNotEmpty(op, x);
    const Shape sizes = IntArray(op, 1, "shape");
    const Shape offsets = IntArray(op, 2, "offsets");
    op.Check(sizes.rank() == x.rank() && offsets.rank() == x.rank(),
             "each axis has a size and an offset");
    for (int64_t axis = 0; axis < x.rank(); ++axis) {
      const Dim room = x[axis] - offsets[axis];
      x.Set(axis, op.Choose(sizes[axis] == -1, room, sizes[axis]));
      op.Require(x[axis] >= 0 && x[axis] <= room, "the crop lies inside");
    }
    op.Return(x);
  });
  table.Add("partial_sum", 1, [](Op& op) {
    const Symbolic term = TypicalItem(op, op.Input(0));
    if (!term.ranked()) return op.GiveUp();
    const int64_t length = op.Int("length", -1);
    op.Return(
        {term.shape()[0], length == -1 ? term.shape()[1] - op.Int("start_index", 0) : length});
  });
  table.Add("coalesce_tensor", 1, [](Op& op) {
    std::vector<Symbolic> items = op.Items(0);
    Dim total = 0;
    for (Symbolic& item : items) {
      total += item.ranked() ? item.shape().Product() : NoDim();
      item = item.Like();
    }
    op.Set(0, Symbolic::List(std::move(items)));
    // The alignment depends on the device.
    op.Set(1, op.TypeAttribute("dtype"), {op.Flag("use_align", true) ? op.Unknown(total) : total});
  });

  table.Add("channel_shuffle",
            R"([_, _, _, c] if @data_format("NCHW") == "NHWC" -> $0 where c % @groups == 0
             | [_, c, _, _] -> $0 where c % @groups == 0)");
  table.Add("frame",
            R"([t, ...s] if @axis(-1) == 0 -> [(t - k) // @hop_length + 1, k, ...s]
                 where k = @frame_length, k <= t
             | [...s, t] -> [...s, k, (t - k) // @hop_length + 1] where k = @frame_length, k <= t)");
  table.Add("maxout",
            "[...a, c at @axis(1), ...b] -> [...a, c // @groups, ...b] "
            "where c % @groups == 0");
  table.Add("overlap_add",
            R"([n, k, ...s] if @axis(-1) == 0 -> [(n - 1) * @hop_length + k, ...s]
                 where @hop_length <= k
             | [...s, k, n] -> [...s, (n - 1) * @hop_length + k] where @hop_length <= k)");
  table.Add("pixel_shuffle",
            R"([n, h, w, c] if @data_format("NCHW") == "NHWC" -> [n, h*f, w*f, c // (f*f)]
                 where f = @upscale_factor, c % (f*f) == 0
             | [n, c, h, w] -> [n, c // (f*f), h*f, w*f]
                 where f = @upscale_factor, c % (f*f) == 0)");
  table.Add("pixel_unshuffle",
            R"([n, h, w, c] if @data_format("NCHW") == "NHWC" -> [n, h // f, w // f, c*f*f]
                 where f = @downscale_factor, f > 0, h % f == 0, w % f == 0
             | [n, c, h, w] -> [n, c*f*f, h // f, w // f]
                 where f = @downscale_factor, f > 0, h % f == 0, w % f == 0)");
  table.Add("repeat_interleave", "[...a, n at @axis, ...b] -> [...a, n * @repeats, ...b]");
  table.Add("repeat_interleave_with_tensor_index",
            R"([...a, n at @axis, ...b], [n] if @output_size(-1) > 0 -> [...a, @output_size, ...b]
             | [...a, n at @axis, ...b], [n] -> [...a, _, ...b])");
  table.Add("shuffle_batch", "[...s, _], _ -> $0, int64[numel(s)], int64[1]");
  table.Add("shuffle_channel", "[_, _, _, _] -> $0");
  table.Add("temporal_shift", "[n, _, _, _] -> $0 where n % @seg_num == 0");
}

}  // namespace dimsat::paddle
