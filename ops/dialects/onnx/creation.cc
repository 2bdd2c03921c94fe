// Ops that make a tensor from sizes, and those that read sizes off a tensor.
#include "dialects/common/operands.h"
#include "dialects/onnx/rules.h"
#include "dialects/onnx_common/departures.h"
#include "dimsat/shapes/indexing.h"
#include "dimsat/shapes/small.h"

namespace dimsat::onnx {
namespace {

void ConstantRule(Op& op) {
  const Node& node = op.node();
  for (const std::string_view name : {"value", "sparse_value"}) {
    const Constant* tensor = node.Tensor(name);
    if (tensor == nullptr) continue;
    std::string problem;
    op.Return(FromConstant(*tensor, &problem));
    if (!problem.empty()) op.Warn(problem);
    return;
  }
  if (const auto integer = node.Int("value_int")) {
    op.Return(Symbolic::Scalar(DType::kInt64, Dim(*integer)));
  } else if (const auto integers = node.Ints("value_ints")) {
    op.Return(Symbolic::Vector(DType::kInt64, Shape(*integers)));
  } else if (const auto number = node.Float("value_float")) {
    op.Return(Symbolic::Scalar(DType::kFloat32, Element::Float(*number)));
  } else if (const auto numbers = node.Floats("value_floats")) {
    std::vector<Element> elements;
    for (const double x : *numbers) elements.push_back(Element::Float(x));
    op.Return(Symbolic::Tensor(DType::kFloat32, {numbers->size()}, std::move(elements)));
  } else if (const auto strings = node.Strings("value_strings")) {
    op.Return(DType::kString, {strings->size()});
  } else if (node.String("value_string")) {
    op.Return(DType::kString, {});
  } else {
    op.Check(node.Find("sparse_value") != nullptr, "it has a value");
  }
}

}  // namespace

void AddCreationRules(RuleTable& table) {
  table.Add("Constant", ConstantRule);
  table.Add("ConstantOfShape", [](Op& op) {
    RequireRankWithin(op, 0, 1, kMaxRank);
    const Constant* value = op.node().Tensor("value");
    const Symbolic fill =
        value != nullptr ? FromConstant(*value) : Symbolic::Scalar(DType::kFloat32, Dim(0));
    op.Return(Filled(fill.dtype(), op.Sizes(0), OnlyElement(fill)));
  });
  table.Add("Shape", [](Op& op) {
    const Symbolic& x = op.Input(0);
    if (!x.ranked() || op.node().attributes.empty())
      return op.Return(ShapeVector(op, DType::kInt64));
    const Shape wanted = x.shape().Slice(op.Int("start", 0), op.Int("end", kMaxRank));
    op.Return(Symbolic::Vector(DType::kInt64, wanted));
  });
  table.Add("Size", [](Op& op) {
    const Symbolic& x = op.Input(0);
    op.Return(
        Symbolic::Scalar(DType::kInt64, x.ranked() ? op.Simplify(x.shape().Product()) : NoDim()));
  });
  table.Add("Range", [](Op& op) {
    for (const int i : {0, 1, 2}) RequireOneElement(op, i);
    op.Require(OnlyElement(op.Input(2)).number() != 0.0, "the step is not 0");
    op.Return(Arange(op, op.Type(0), OnlyElement(op.Input(0)), OnlyElement(op.Input(1)),
                     OnlyElement(op.Input(2))));
  });
  table.Add("OneHot", [](Op& op) {
    // The depth may be a float, which is truncated.
    const Symbolic depths = CastTo(op, op.Input(1), DType::kInt64);
    const std::optional<Dim> known =
        depths.elements().size() == 1 ? depths.elements()[0].dim() : std::nullopt;
    const Dim depth = known ? *known : op.Fresh();
    op.RequireAtMost(0, depth, "the depth is not negative");
    RequireInOnnxRuntime(op, depth >= 1, "there is a class");
    RequireOneElement(op, 1);
    op.RequireEqual(op.ShapeOf(2, 1)[0], 2, "there is an off and an on value");
    const Shape& indices = op.ShapeOf(0);
    const int64_t axis = op.Axis(op.Int("axis", -1), indices.rank() + 1);
    op.Return(OneHot(op, op.Input(0), indices.Inserting(axis, depth), axis, op.Input(2)));
  });
  table.Add("EyeLike", [](Op& op) {
    op.Return(Eye(op.TypeAttribute("dtype", op.Type(0)), op.ShapeOf(0, 2), op.Int("k", 0)));
  });
  table.Add("Bernoulli RandomNormalLike RandomUniformLike", "_ -> type(@dtype, 0) $0");
  table.Add("RandomNormal RandomUniform", "-> type(@dtype, float32)[...@shape]");
  table.Add("Multinomial", [](Op& op) {
    RequireFilled(op, op.Input(0).shape());
    op.Apply("[n, _] -> type(@dtype, int32)[n, @sample_size(1)]");
  });
  table.Add("BlackmanWindow HammingWindow HannWindow",
            "_ -> type(@output_datatype, float32)[...$0]");
  table.Add("MelWeightMatrix", "_* -> type(@output_datatype, float32)[$1 // 2 + 1, $0]");
  table.Add("ImageDecoder", R"([_] if @pixel_format("RGB") == "Grayscale" -> uint8[_, _, 1])"
                            " | [_] -> uint8[_, _, 3]");
}

}  // namespace dimsat::onnx
