// Interpolation and sampling on a grid.
#include <array>
#include <cmath>

#include "dialects/paddle/rules.h"
#include "dimsat/shapes/window.h"
#include "shapes/computed.h"

namespace dimsat::paddle {
namespace {

// The releases that wrote formats 1 to 3 hold scales, and multiply by them, in float32.
bool ScalesInSingle(const Op& op) { return op.opset() >= 1 && op.opset() <= 3; }

// The floor of the float64 product.
Dim ScaleInDouble(Op& op, const Dim& extent, double scale) {
  constexpr double kLargestScale = 1 << 8;
  constexpr int64_t kLargestDenominator = 1 << 8;
  if (!(scale < kLargestScale)) return op.Unknown();
  if (const std::optional<int64_t> size = extent.AsConstant(); size && *size < int64_t{1} << 53) {
    return static_cast<int64_t>(static_cast<double>(*size) * scale);
  }
  // A scale just above p / q, or so little below it that a whole product rounds back up, acts like
  // that fraction. 0.7 is neither: 90 * 0.7 is less than 63.
  for (int64_t q = 1; q <= kLargestDenominator; ++q) {
    const double p = std::round(scale * static_cast<double>(q));
    const double excess = std::fma(scale, static_cast<double>(q), -p);
    if (excess >= std::ldexp(-p, -54) && excess <= std::ldexp(p, -50)) {
      return FloorDiv(extent * static_cast<int64_t>(p), q);
    }
  }
  using Step = Computation::Step;
  const Computation product =
      Computation(extent).Then(Step::kFloat64).Then(Step::kMultiply, Computation::Number(scale));
  if (const Dim size = ComputedSize(op, product.Then(Step::kFloor)); size.ok()) return size;
  const auto thousandths = static_cast<int64_t>(std::round(scale * 1000));
  return op.Fresh(FloorDiv(extent * Max(thousandths - 1, 0), 1000),
                  FloorDiv(extent * (thousandths + 1), 1000));
}

// The scales of operand 3, or else of the attribute; one stands for all axes. Empty if none is set.
std::vector<Element> ReadScales(Op& op, int64_t count) {
  std::vector<Element> scales;
  if (op.Has(3)) {
    scales = op.Elements(3);
  } else {
    for (const double scale : FloatList(op, "scale")) {
      if (scale > 0) scales.push_back(Element::Float(scale));
    }
  }
  if (scales.size() == 1) scales.resize(count, Element(scales[0]));
  op.Check(scales.empty() || std::ssize(scales) >= count, "each spatial axis has a scale");
  return scales;
}

// A list of sizes comes first, then a tensor of sizes, then scales, then the out_* attributes.
Shape InterpolatedSpace(Op& op, const Shape& space) {
  if (op.Has(2) || op.Has(1)) return op.Sizes(op.Has(2) ? 2 : 1);
  const std::vector<Element> scales = ReadScales(op, space.rank());
  constexpr std::array<std::string_view, 3> kSizeNames = {"out_d", "out_h", "out_w"};
  Shape result;
  for (int64_t i = 0; i < space.rank() && op.ok(); ++i) {
    if (scales.empty()) {
      result.Append(op.Int(kSizeNames[3 - space.rank() + i]));
    } else if (const std::optional<double> scale = scales[i].number()) {
      op.Check(*scale > 0, "the scales are positive");
      result.Append(!op.ok()             ? 1
                    : ScalesInSingle(op) ? ScaleExtent(op, space[i], scales[i])
                                         : ScaleInDouble(op, space[i], *scale));
    } else {
      result.Append(op.Fresh(1));
    }
  }
  return result;
}

void Interpolate(Op& op) {
  const Shape& x = op.ShapeOf(0);
  if (!op.Check(x.rank() >= 3 && x.rank() <= 5, "the input has three to five axes")) return;
  if (op.Has(1) || op.Has(2) || op.Has(3)) AssumeNotEmpty(op, x);
  // The kernels know only this name for channels first, at any rank.
  const bool channel_first = op.String("data_format", "NCHW") == "NCHW";
  const Shape space = InterpolatedSpace(op, channel_first ? x.From(2) : x.Slice(1, -1));
  op.Check(space.rank() == x.rank() - 2, "each spatial axis has a size");
  for (const Dim& extent : space) op.RequireAtMost(1, extent, "the result is not empty");
  op.Return(channel_first ? x.Slice(0, 2) + space : Shape{x[0]} + space + Shape{x[-1]});
}

}  // namespace

void AddResizeRules(RuleTable& table) {
  table.Add(
      "bicubic_interp bilinear_interp interp_antialias linear_interp nearest_interp "
      "trilinear_interp",
      4, Interpolate);
  table.Add("affine_grid",
            R"([n, 2, 3], _ if rank($1) == 4 -> [n, $1[2], $1[3], 2]
             | [n, 3, 4], _ -> [n, $1[2], $1[3], $1[4], 3])");
  table.Add("grid_sample",
            R"([n, c, _, _], [n, h, w, 2] -> [n, c, h, w]
             | [n, c, _, _, _], [n, d, h, w, 3] -> [n, c, d, h, w])");
}

}  // namespace dimsat::paddle
