// ONNX's ops that make, reshape and index tensors.

#include <algorithm>
#include <cmath>

#include "executor/adapters.h"
#include "onnx/shared.h"
#include "tensor/indexing.h"
#include "tensor/layout.h"
#include "tensor/reduce.h"

namespace dimsat::runtime::onnx {
namespace {

void ConstantOp(Call& c) {
  const Node& node = c.node();
  Machine& machine = c.machine();
  if (const Constant* value = node.Tensor("value")) {
    c.Return(Load(machine, *value));
  } else if (const auto integer = node.Int("value_int")) {
    c.Return(machine.Ints({*integer}).As({}));
  } else if (const auto real = node.Float("value_float")) {
    c.Return(machine.Floats({*real}, DType::kFloat32).As({}));
  } else if (node.Find("value_ints") != nullptr) {
    c.Return(machine.Ints(c.Ints("value_ints")));
  } else if (const auto reals = node.Floats("value_floats")) {
    c.Return(machine.Floats(*reals, DType::kFloat32));
  } else {
    c.Supports(false, "the value is dense and numeric");
  }
}

void ConstantOfShape(Call& c) {
  const Constant* given = c.node().Tensor("value");
  const Tensor value =
      given == nullptr ? c.machine().Floats({0}, DType::kFloat32) : Load(c.machine(), *given);
  c.Require(c[0].rank() > 0, "a shape is not a scalar");
  c.Return(BroadcastTo(value.As({}), c.Ints(0)));
}

void EyeLike(Call& c) {
  c.Require(c[0].rank() == 2, "the input is a matrix");
  const Tensor ones = BroadcastTo(c[0].Scalar(1), c[0].dims());
  const int64_t k = c.Int("k", 0);
  c.Return(Cast(Triangle(Triangle(ones, k, true), k, false), c.Type("dtype", ones.dtype())));
}

void OneHot(Call& c) {
  const int64_t depth = c.Int(1);
  c.Require(c[1].rank() <= 1 && c[2].dims() == Dims{2}, "there is one depth, and two values");
  c.RequireInOnnxRuntime(depth >= 1, "there is a class");
  const Tensor indices = Unsqueeze(Cast(c[0], DType::kInt64), {-1});
  const Tensor classes = Iota(indices, depth);
  const Tensor hot = Map(Fn::kOr, {Map(Fn::kEqual, {indices, classes}),
                                   Map(Fn::kEqual, {indices + c[0].Indices({depth}), classes})});
  const Tensor values = c[2].As({2});
  c.Return(MoveAxis(Map(Fn::kWhere, {hot, Select(values, 0, 1), Select(values, 0, 0)}), -1,
                    c.Int("axis", -1)));
}

void Flatten(Call& c) {
  const Tensor x = c[0];
  const int64_t axis = c.Int("axis", 1);
  c.Require(axis >= -x.rank() && axis <= x.rank(), "the axis exists");
  c.Return(x.As({Count(x.dims(0, axis)), Count(x.dims(axis))}));
}

// An attribute until `opset`, and operand 1 from then on.
Dims Migrated(const Call& c, std::string_view attribute, int opset) {
  return c.node().opset < opset ? c.Ints(attribute) : c.Vector(1);
}

void SqueezeOp(Call& c) {
  Dims axes = Migrated(c, "axes", 13);
  for (int64_t& axis : axes) axis = c[0].Axis(axis).value_or(0);
  std::ranges::sort(axes);
  axes.erase(std::unique(axes.begin(), axes.end()), axes.end());
  c.Return(Squeeze(c[0], axes.empty() ? UnitAxes(c[0]) : axes));
}

void UnsqueezeOp(Call& c) {
  const bool old = c.node().opset < 13;
  c.Require(old || c[1].rank() <= 1, "a list of numbers is a vector");
  c.Return(Unsqueeze(c[0], old ? c.Ints("axes") : c.Ints(1)));
}

// Beside a 0 that stands for itself, onnxruntime gives a -1 what is left without the zeros.
void ReshapeOp(Call& c) {
  const Tensor x = c[0];
  Dims target = c.node().opset < 5 ? c.Ints("shape") : c.Vector(1);
  const bool allow_zero = c.Flag("allowzero");
  if (allow_zero && c.as_onnxruntime() && std::ranges::count(target, -1) == 1 &&
      std::ranges::count(target, 0) > 0) {
    const auto positive_part = [](Dims dims) {
      std::erase_if(dims, [](int64_t extent) { return extent <= 0; });
      return Count(dims);
    };
    const int64_t whole = positive_part(x.dims());
    c.Require(whole % positive_part(target) == 0, "the other extents divide the input");
    *std::ranges::find(target, -1) = whole / positive_part(target);
  }
  c.Return(Reshape(x, target, !allow_zero));
}

void TransposeOp(Call& c) {
  Dims order = c.Ints("perm");
  for (int64_t axis = c[0].rank() - 1; c.node().Find("perm") == nullptr && axis >= 0; --axis) {
    order.push_back(axis);
  }
  c.Return(Transpose(c[0], order));
}

void SliceOp(Call& c) {
  const bool old = c.node().opset < 10;
  const Dims starts = old ? c.Ints("starts") : c.Vector(1);
  Dims ends = old ? c.Ints("ends") : c.Vector(2);
  Dims axes = old ? c.Ints("axes") : c.Ints(3);
  const Dims steps = c.Has(4) ? c.Ints(4) : Dims(starts.size(), 1);
  for (size_t i = axes.empty() ? 0 : starts.size(); i < starts.size(); ++i) {
    axes.push_back(static_cast<int64_t>(i));
  }
  // To onnxruntime, the greatest integers mean "to the end" in either direction.
  for (size_t i = 0; c.as_onnxruntime() && i < std::min(ends.size(), steps.size()); ++i) {
    if (steps[i] < 0 && (ends[i] == INT32_MAX || ends[i] == INT64_MAX)) ends[i] = INT64_MIN;
  }
  c.Require(c[0].rank() > 0, "there is an axis to slice");
  c.Return(Slice(c[0], axes, starts, ends, steps));
}

void SplitOp(Call& c) {
  const Tensor x = c[0];
  const int64_t axis = c.Int("axis", 0);
  const int64_t parts = std::ssize(c.node().outputs);
  Dims sizes = Migrated(c, "split", 13);
  if (sizes.empty() && c.node().opset < 18) return c.ReturnAll(SplitEvenly(x, axis, parts));
  if (sizes.empty() && parts > 0) {
    sizes.assign(parts, (x.dim(axis) + parts - 1) / parts);
    sizes.back() = x.dim(axis) - sizes[0] * (parts - 1);
  }
  c.Require(std::ssize(sizes) == parts, "each result has a size");
  c.ReturnAll(Split(x, axis, sizes));
}

// What onnxruntime asks of an axis that is padded with its own elements.
void RequireRepeatable(const Call& c, Padding mode, int64_t extent, int64_t low, int64_t high) {
  if (c[0].size() == 0) {
    c.Require(mode != Padding::kWrap && (extent > 0 || low == -high),
              "there is something to repeat");
    return;
  }
  const auto cropped = [](int64_t pad) { return std::clamp<int64_t>(pad, -kMaxElements, 0); };
  const int64_t kept = extent + cropped(low) + cropped(high);
  c.Require(kept > 0, "there is an element to repeat");
  c.Require(mode != Padding::kReflect || std::max(low, high) < kept,
            "a reflection is narrower than its axis");
}

void PadOp(Call& c) {
  Tensor x = c[0];
  const bool old = c.node().opset < 11;
  const Dims pads = old ? c.Ints("pads") : c.Ints(1);
  const Dims axes = c.Has(3) ? c.Ints(3) : AllAxes(x);
  const Tensor value = c.Has(2) ? c[2] : x.Scalar(old ? c.Float("value", 0) : 0);
  const auto mode = c.Choose<Padding>("mode", {{"constant", Padding::kConstant},
                                               {"edge", Padding::kEdge},
                                               {"reflect", Padding::kReflect},
                                               {"wrap", Padding::kWrap}});
  if (!c.Require(pads.size() == 2 * axes.size(), "each axis has two pads")) return;
  x.Mask(axes, x.rank());
  c.RequireInOnnxRuntime(x.rank() > 0, "there is an axis to pad");
  for (size_t i = 0; i < axes.size(); ++i) {
    const int64_t high = std::clamp(pads[axes.size() + i], -kMaxElements, kMaxElements);
    if (mode != Padding::kConstant && c.as_onnxruntime()) {
      RequireRepeatable(c, mode, x.dim(axes[i]), pads[i], high);
    }
    x = Pad(x, axes[i], pads[i], high, mode, value);
  }
  c.Return(x);
}

Fn Combination(const Call& c) {
  return c.Choose<Fn>("reduction", {{"none", Fn::kIdentity},
                                    {"add", Fn::kAdd},
                                    {"mul", Fn::kMul},
                                    {"min", Fn::kMin},
                                    {"max", Fn::kMax}});
}

void Compress(Call& c) {
  c.Require(c[1].rank() == 1 || c.as_onnxruntime(), "the condition is a vector");
  const Tensor x = c.node().Int("axis") ? c[0] : c[0].As({c[0].size()});
  const int64_t axis = x.Axis(c.Int("axis", 0)).value_or(0);
  c.Return(Gather(x, FindSet(Slice(c[1].As({c[1].size()}), 0, 0, x.dim(axis), 1)), axis));
}

// With nothing to copy, onnxruntime does not look at the indices.
void GatherNdOp(Call& c) {
  const Tensor x = c[0];
  const Tensor indices = c[1];
  const int64_t batch_axes = c.Int("batch_dims", 0);
  if (!c.Require(batch_axes >= 0 && batch_axes < indices.rank(), "the indices have a last axis")) {
    return;
  }
  const Dims slice = x.dims(batch_axes + indices.dim(-1));
  if (c.as_onnxruntime() && Count(slice) == 0)
    return c.Return(x.New(Join(indices.dims(0, -1), slice)));
  c.Return(GatherNd(x, indices, batch_axes));
}

void NonZeroOp(Call& c) {
  c.Return(NonZero(c[0].rank() == 0 && c.as_onnxruntime() ? c[0].As({1}) : c[0]));
}

void RangeOp(Call& c) {
  for (const size_t i : {0, 1, 2}) c.Scalar(i);
  c.Return(Arange(c, c[0].dtype()));
}

// A float is rounded on its way to 4 bits: by onnxruntime, halves away from 0.
void CastTo(Call& c, DType dtype) {
  Tensor x = c[0];
  if (x.view().real() && IsInteger(dtype) && BitWidth(dtype) < 8) {
    x = c.as_onnxruntime() ? Widen(x) + Map(Fn::kSign, {Widen(x)}) * 0.5 : Map(Fn::kRoundEven, {x});
  }
  c.Return(Cast(x, dtype));
}

void TopKOp(Call& c) {
  const bool old = c.node().opset < 10;
  const int64_t k = old ? c.Int("k", 0) : c.Int(1);
  c.Require(old || c[1].rank() == 1, "k is a vector of one");
  const Ranked top = TopK(c[0], c.Int("axis", -1), k, c.Flag("largest", true));
  c.ReturnAll({top.values, top.indices});
}

void Trilu(Call& c) {
  if (c.Has(1)) c.Scalar(1);
  c.Return(Triangle(c[0], c.Has(1) ? c.Int(1) : 0, c.Flag("upper", true)));
}

template <Tensor (*kMove)(const Tensor&, int64_t, bool)>
void MoveBlocks(Call& c) {
  c.Return(
      kMove(c[0], c.Int("blocksize", 0), c.Choose<bool>("mode", {{"DCR", true}, {"CRD", false}})));
}

constexpr Adapter kArrayAdapters[] = {
    {"Cast", [](Call& c) { CastTo(c, c.Type("to", DType::kUnknown)); }},
    {"CastLike", [](Call& c) { CastTo(c, c[1].dtype()); }},
    {"Compress", Compress},
    {"Concat", [](Call& c) { c.Return(ConcatParts(c, c.All(), c.Int("axis", 1))); }},
    {"Constant", ConstantOp},
    {"ConstantOfShape", ConstantOfShape},
    {"DepthToSpace", MoveBlocks<DepthToSpace>},
    {"Expand", [](Call& c) { c.Return(Expand(c[0], c.Ints(1))); }},
    {"EyeLike", EyeLike},
    {"Flatten", Flatten},
    {"Gather", [](Call& c) { c.Return(Gather(c[0], c[1], c.Int("axis", 0))); }},
    {"GatherElements", [](Call& c) { c.Return(GatherElements(c[0], c[1], c.Int("axis", 0))); }},
    {"GatherND", GatherNdOp},
    {"Identity", Forward},
    {"NonZero", NonZeroOp},
    {"OneHot", OneHot},
    {"Pad", PadOp},
    {"Range", RangeOp},
    {"Reshape", ReshapeOp},
    {"ScatterElements",
     [](Call& c) {
       c.Return(ScatterElements(c[0], c[1], c[2], c.Int("axis", 0), Combination(c)));
     }},
    {"ScatterND", [](Call& c) { c.Return(ScatterNd(c[0], c[1], c[2], Combination(c))); }},
    {"Shape",
     [](Call& c) {
       c.Return(c[0].Indices(c[0].dims(c.Int("start", 0), c.Int("end", kMaxExtent))));
     }},
    {"Size", [](Call& c) { c.Return(c[0].Indices({c[0].size()}).As({})); }},
    {"Slice", SliceOp},
    {"SpaceToDepth", MoveBlocks<SpaceToDepth>},
    {"Split", SplitOp},
    {"Squeeze", SqueezeOp},
    {"Tile", [](Call& c) { c.Return(Tile(c[0], c.Vector(1))); }},
    {"TopK", TopKOp},
    {"Transpose", TransposeOp},
    {"Trilu", Trilu},
    {"Unsqueeze", UnsqueezeOp},
};

}  // namespace

// In onnxruntime, a part without elements adds to the axis, and its other extents do not count.
Tensor ConcatParts(const Call& c, std::vector<Tensor> parts, int64_t axis) {
  if (!c.as_onnxruntime()) return Concat(parts, axis);
  const auto filled = std::ranges::find_if(parts, [](const Tensor& x) { return x.size() > 0; });
  const Tensor model = filled == parts.end() ? parts[0] : *filled;
  const int64_t at = model.Axis(axis).value_or(0);
  for (Tensor& part : parts) {
    if (part.size() > 0 || !c.Require(part.rank() >= model.rank(), "the parts have one rank"))
      continue;
    part = BroadcastTo(part.Scalar(0), model.With(at, part.dim(at)));
  }
  return Concat(parts, axis);
}

Adapters ArrayAdapters() { return kArrayAdapters; }

}  // namespace dimsat::runtime::onnx
