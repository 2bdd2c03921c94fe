// Ops that rearrange, join, cut or repeat.
#include <algorithm>

#include "context/context.h"
#include "dialects/common/operands.h"
#include "dialects/onnx/rules.h"
#include "dialects/onnx_common/departures.h"
#include "dialects/onnx_common/operands.h"
#include "dimsat/shapes/layout.h"
#include "dimsat/shapes/small.h"

namespace dimsat::onnx {
namespace {

Shape SplitSizes(Op& op, const Dim& extent) {
  const int count = op.output_count();
  if (op.Has(1) && op.Input(1).shape()[0].AsConstant() > kMaxTrackedElements) {
    return FreshShape(op, count);
  }
  Shape sizes = op.Has(1) ? op.Sizes(1) : Shape(op.Ints("split"));
  if (sizes.rank() > 0 || count == 0) return sizes;
  const bool uneven = op.node().Int("num_outputs").has_value();
  const Dim chunk = uneven ? op.Simplify(CeilDiv(extent, count))
                           : DivideExactly(op, extent, count, "the axis splits evenly");
  sizes = std::vector<Dim>(static_cast<size_t>(count), chunk);
  return uneven ? sizes.With(-1, extent - chunk * (count - 1)) : sizes;
}

void PadRule(Op& op) {
  op.Check(op.Has(1) || op.node().Ints("pads"), "it has pads");
  const std::vector<Element> pads = ListArgument(op, 1, "pads");
  const int64_t count = std::ssize(pads) / 2;
  Shape shape = op.Has(3) ? op.ShapeOf(0) : op.ShapeOf(0, count);
  const std::optional<std::vector<int64_t>> given = op.Has(3) ? op.Constants(3) : AllAxes(count);
  if (!given) return op.Return(FreshShape(op, shape.rank()));
  const std::vector<int64_t> axes = op.Axes(*given, shape.rank());
  const Shape x = shape;
  RequireInOnnxRuntime(op, x.rank() >= 1, "there is an axis to pad");
  op.Require(pads.size() == 2 * axes.size(), "there are two pads for each axis");
  Shape added = std::vector<Dim>(x.dims().size(), 0);
  for (size_t i = 0; op.ok() && i < axes.size(); ++i) {
    const std::optional<Dim> before = pads[i].dim();
    const std::optional<Dim> after = pads[i + axes.size()].dim();
    if (before && after && op.String("mode", "constant") != "constant") {
      RequireRepeatable(op, x, axes[i], *before, *after);
    }
    shape.Set(axes[i],
              before && after ? PadExtent(op, shape[axes[i]], *before, *after) : op.Fresh());
    added.Set(axes[i], pads[i].AsDim());
  }
  const Element fill =
      op.Has(2) ? OnlyElement(op.Input(2)) : ElementOf(op.Type(0), op.node().Float("value", 0));
  op.Return(Padded(op.Input(0), std::move(shape), added, op.String("mode", "constant"), fill));
}

}  // namespace

void AddLayoutRules(RuleTable& table) {
  table.Add("Reshape", [](Op& op) {
    op.Check(op.Has(1) || op.node().Ints("shape"), "it has a target shape");
    RequireVector(op, 1);
    const std::vector<Element> target = ListArgument(op, 1, "shape");
    op.Return(op.Flag("allowzero") ? ReshapeAllowingZero(op, op.Input(0), target)
                                   : Reshape(op, op.Input(0), target, /*zero_copies=*/true));
  });
  table.Add("Flatten", [](Op& op) {
    RequireOldAxesFromStart(op);
    const Symbolic& x = op.Input(0);
    int64_t axis = op.Int("axis", 1);
    if (!x.ranked()) return op.Return({axis == 0 ? 1 : NoDim(), NoDim()});
    if (axis != x.shape().rank()) axis = op.Axis(axis, x.shape().rank());
    op.Return(x.Reshaped({op.Simplify(x.shape().Slice(0, axis).Product()),
                          op.Simplify(x.shape().From(axis).Product())}));
  });
  table.Add("Squeeze", [](Op& op) {
    RequireOldAxesFromStart(op);
    RequireVector(op, 1);
    const Symbolic& x = op.Input(0);
    const std::optional<std::vector<int64_t>> axes = AxesArgument(op, 1);
    if (!axes) return op.Return(FreshShape(op, op.ShapeOf(0).rank() - std::ssize(op.Elements(1))));
    op.Return(axes->empty() ? SqueezeOnes(op, x, AllAxes(x.shape().rank()))
                            : Squeeze(op, x, *axes));
    const bool undecided = x.ranked() && !op.Output(0).ranked();
    op.context().values.NoteSqueeze(op.node().output(0),
                                    undecided ? std::optional(x.shape()) : std::nullopt);
  });
  table.Add("Unsqueeze", [](Op& op) {
    RequireOldAxesFromStart(op);
    RequireRankWithin(op, 1, 0, 1);
    const std::optional<std::vector<int64_t>> axes = AxesArgument(op, 1);
    if (!axes) return op.Return(FreshShape(op, op.ShapeOf(0).rank() + std::ssize(op.Elements(1))));
    op.Return(Unsqueeze(op, op.Input(0), *axes));
  });
  table.Add("Transpose", [](Op& op) {
    if (const auto given = op.node().Ints("perm"); given && !given->empty()) {
      return op.Return(Transpose(op, op.Input(0), *given));
    }
    std::vector<int64_t> reversed = AllAxes(op.ShapeOf(0).rank());
    std::reverse(reversed.begin(), reversed.end());
    op.Return(Transpose(op, op.Input(0), reversed));
  });
  table.Add("Expand", [](Op& op) { op.Return(Expand(op, op.Input(0), op.Sizes(1))); });
  table.Add("Tile", [](Op& op) {
    RequireVector(op, 1);
    const Shape repeats = op.Sizes(1);
    const Shape shape = op.ShapeOf(0, repeats.rank());
    op.Return(Tile(op, op.Input(0).Reshaped(shape), repeats));
  });
  table.Add("Concat", [](Op& op) {
    std::vector<const Symbolic*> parts;
    parts.reserve(op.node().inputs.size());
    for (int i = 0; i < op.input_count(); ++i) parts.push_back(&op.Input(i));
    op.Return(ConcatParts(op, parts, op.opset() < 4 ? op.Int("axis", 1) : op.Int("axis")));
  });
  table.Add("Split", [](Op& op) {
    RequireVector(op, 1);
    const Symbolic& x = op.Input(0);
    const int64_t axis = op.Int("axis", 0);
    const Shape sizes = SplitSizes(op, x.shape()[axis]);
    op.Check(
        sizes.rank() == op.output_count() && op.Int("num_outputs", sizes.rank()) == sizes.rank(),
        "it has one result for each part");
    std::vector<Symbolic> parts = Split(op, x, axis, sizes);
    parts.resize(op.node().outputs.size(), x.Like());
    op.SetAll(std::move(parts));
  });
  table.Add("Pad", PadRule);
  table.Add("CenterCropPad", [](Op& op) {
    Shape result = op.ShapeOf(0);
    const Shape sizes = op.Sizes(1);
    const std::vector<int64_t> given = op.Ints("axes");
    const std::vector<int64_t> axes =
        given.empty() ? AllAxes(result.rank()) : op.Axes(given, result.rank());
    op.Check(std::ssize(axes) == sizes.rank(), "each axis has a size");
    for (int64_t i = 0; i < std::ssize(axes); ++i) result.Set(axes[i], sizes[i]);
    op.Return(result);
  });
  table.Add("DepthToSpace", [](Op& op) {
    const Shape x = op.ShapeOf(0, 4);
    const Dim block = op.Positive("blocksize");
    op.Return({x[0], DivideExactly(op, x[1], block * block, "the channels fill whole blocks"),
               x[2] * block, x[3] * block});
  });
  table.Add("SpaceToDepth", [](Op& op) {
    const Shape x = op.ShapeOf(0, 4);
    const Dim block = op.Positive("blocksize");
    constexpr std::string_view kWhole = "the image is made of whole blocks";
    op.Return({x[0], x[1] * block * block, DivideExactly(op, x[2], block, kWhole),
               DivideExactly(op, x[3], block, kWhole)});
  });
}

}  // namespace dimsat::onnx
