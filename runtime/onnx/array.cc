// ONNX's ops that make, reshape and index tensors.

#include <algorithm>
#include <cmath>

#include "executor/adapters.h"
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

Dims ShapeOperand(const Call& c, size_t i) {
  c.Require(c[i].rank() == 1, "a shape is a vector");
  return c.Ints(i);
}

void ConstantOfShape(Call& c) {
  const Constant* given = c.node().Tensor("value");
  const Tensor value =
      given == nullptr ? c.machine().Floats({0}, DType::kFloat32) : Load(c.machine(), *given);
  c.Return(BroadcastTo(value.As({}), ShapeOperand(c, 0)));
}

void EyeLike(Call& c) {
  c.Require(c[0].rank() == 2, "the input is a matrix");
  const Tensor ones = BroadcastTo(c[0].Scalar(1), c[0].dims());
  const int64_t k = c.Int("k", 0);
  c.Return(Cast(Triangle(Triangle(ones, k, true), k, false), c.Type("dtype", ones.dtype())));
}

void OneHot(Call& c) {
  const int64_t depth = c.Int(1);
  c.Require(depth >= 1 && c[2].size() == 2, "there is a class, and two values");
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
  return c.node().opset < opset ? c.Ints(attribute) : c.Ints(1);
}

void SqueezeOp(Call& c) {
  const Dims axes = Migrated(c, "axes", 13);
  c.Return(Squeeze(c[0], axes.empty() ? UnitAxes(c[0]) : axes));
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
  const Dims starts = old ? c.Ints("starts") : c.Ints(1);
  const Dims ends = old ? c.Ints("ends") : c.Ints(2);
  Dims axes = old ? c.Ints("axes") : c.Ints(3);
  const Dims steps = c.Has(4) ? c.Ints(4) : Dims(starts.size(), 1);
  for (size_t i = axes.empty() ? 0 : starts.size(); i < starts.size(); ++i) {
    axes.push_back(static_cast<int64_t>(i));
  }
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

void PadOp(Call& c) {
  Tensor x = c[0];
  const bool old = c.node().opset < 11;
  const Dims pads = Migrated(c, "pads", 11);
  const Dims axes = c.Has(3) ? c.Ints(3) : AllAxes(x);
  const Tensor value = c.Has(2) ? c[2] : x.Scalar(old ? c.Float("value", 0) : 0);
  const auto mode = c.Choose<Padding>("mode", {{"constant", Padding::kConstant},
                                               {"edge", Padding::kEdge},
                                               {"reflect", Padding::kReflect},
                                               {"wrap", Padding::kWrap}});
  if (!c.Require(pads.size() == 2 * axes.size(), "each axis has two pads")) return;
  x.Mask(axes, x.rank());
  for (size_t i = 0; i < axes.size(); ++i) {
    c.Require(mode != Padding::kReflect || x.dim(axes[i]) >= 2 ||
                  std::max(pads[i], pads[axes.size() + i]) <= 0,
              "a reflected axis has two elements");
    x = Pad(x, axes[i], pads[i], pads[axes.size() + i], mode, value);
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
  c.Require(c[1].rank() == 1, "the condition is a vector");
  const Tensor x = c.node().Int("axis") ? c[0] : c[0].As({c[0].size()});
  c.Return(Gather(x, FindSet(c[1]), c.Int("axis", 0)));
}

void TopKOp(Call& c) {
  const int64_t k = c.node().opset < 10 ? c.Int("k", 0) : c.Int(1);
  const Ranked top = TopK(c[0], c.Int("axis", -1), k, c.Flag("largest", true));
  c.ReturnAll({top.values, top.indices});
}

template <Tensor (*kMove)(const Tensor&, int64_t, bool)>
void MoveBlocks(Call& c) {
  c.Return(
      kMove(c[0], c.Int("blocksize", 0), c.Choose<bool>("mode", {{"DCR", true}, {"CRD", false}})));
}

constexpr Adapter kArrayAdapters[] = {
    {"Cast", [](Call& c) { c.Return(Cast(c[0], c.Type("to", DType::kUnknown))); }},
    {"CastLike", [](Call& c) { c.Return(Cast(c[0], c[1].dtype())); }},
    {"Compress", Compress},
    {"Concat", [](Call& c) { c.Return(Concat(c.All(), c.Int("axis", 1))); }},
    {"Constant", ConstantOp},
    {"ConstantOfShape", ConstantOfShape},
    {"DepthToSpace", MoveBlocks<DepthToSpace>},
    {"Expand", [](Call& c) { c.Return(Expand(c[0], ShapeOperand(c, 1))); }},
    {"EyeLike", EyeLike},
    {"Flatten", Flatten},
    {"Gather", [](Call& c) { c.Return(Gather(c[0], c[1], c.Int("axis", 0))); }},
    {"GatherElements", [](Call& c) { c.Return(GatherElements(c[0], c[1], c.Int("axis", 0))); }},
    {"GatherND", [](Call& c) { c.Return(GatherNd(c[0], c[1], c.Int("batch_dims", 0))); }},
    {"Identity", Forward},
    {"NonZero", [](Call& c) { c.Return(NonZero(c[0])); }},
    {"OneHot", OneHot},
    {"Pad", PadOp},
    {"Range", [](Call& c) { c.Return(Arange(c, c[0].dtype())); }},
    {"Reshape", [](Call& c) { c.Return(Reshape(c[0], ShapeOperand(c, 1), !c.Flag("allowzero"))); }},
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
    {"Tile", [](Call& c) { c.Return(Tile(c[0], ShapeOperand(c, 1))); }},
    {"TopK", TopKOp},
    {"Transpose", TransposeOp},
    {"Trilu",
     [](Call& c) { c.Return(Triangle(c[0], c.Has(1) ? c.Int(1) : 0, c.Flag("upper", true))); }},
    {"Unsqueeze", [](Call& c) { c.Return(Unsqueeze(c[0], Migrated(c, "axes", 13))); }},
};

}  // namespace

Adapters ArrayAdapters() { return kArrayAdapters; }

}  // namespace dimsat::runtime::onnx
