#include "dimsat/shapes/contraction.h"

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "value/index_range.h"
#include "value/strides.h"

namespace dimsat {
namespace {

// Stands for `...` in an einsum equation.
constexpr char kEllipsis = '*';

struct EinsumLabel {
  Dim extent = 1;
  int uses = 0;
};

struct EinsumAxes {
  std::map<char, EinsumLabel> labels;
  Shape ellipsis;
};

void ReadEinsumOperand(Op& op, const std::string& term, const Shape& shape, EinsumAxes& axes) {
  const int64_t ellipses = std::count(term.begin(), term.end(), kEllipsis);
  const int64_t spare = shape.rank() - (std::ssize(term) - ellipses);
  op.Check(ellipses <= 1, "each term of the equation has at most one `...`");
  op.Require(ellipses == 1 ? spare >= 0 : spare == 0, "each operand has the rank of its term");
  if (!op.ok()) return;
  std::map<char, Dim> own;
  int64_t axis = 0;
  for (const char label : term) {
    if (label == kEllipsis) {
      axes.ellipsis = BroadcastShapes(op, axes.ellipsis, shape.Slice(axis, axis + spare));
      axis += spare;
      continue;
    }
    op.Check(absl::ascii_isalpha(static_cast<unsigned char>(label)), "the labels are letters");
    const Dim extent = shape[axis++];
    op.RequireEqual(own.try_emplace(label, extent).first->second, extent, "a diagonal is square");
    EinsumLabel& seen = axes.labels[label];
    seen = {BroadcastDims(op, seen.extent, extent), seen.uses + 1};
  }
}

}  // namespace

Shape ReduceShape(Op& op, const Shape& x, std::span<const int64_t> axes, bool keep_axes) {
  std::vector<bool> reduced(x.dims().size() + 1);
  for (const int64_t axis : axes) reduced[static_cast<size_t>(op.Axis(axis, x.rank()))] = true;
  std::vector<Dim> dims;
  dims.reserve(x.dims().size());
  for (size_t i = 0; i < x.dims().size(); ++i) {
    if (!reduced[i] || keep_axes) dims.push_back(reduced[i] ? 1 : x.dims()[i]);
  }
  return dims;
}

Symbolic Reduce(Op& op, const Symbolic& x, std::span<const int64_t> axes, bool keep_axes,
                BinaryOp kind) {
  if (!x.ranked()) return x.Like();
  Shape shape = ReduceShape(op, x.shape(), axes, keep_axes);
  const bool selects = kind == BinaryOp::kMin || kind == BinaryOp::kMax;
  if (kind == BinaryOp::kOpaque || !op.ok() || !TrackedCount(shape) ||
      (x.elements().empty() && TrackedCount(shape) != 1)) {
    return Symbolic::Tensor(x.dtype(), std::move(shape));
  }
  if (x.elements().empty()) {
    // A sum of zeros and ones counts the ones.
    if (kind == BinaryOp::kAdd && IsInteger(x.dtype()) && x.range() != nullptr &&
        x.range()->is_mask)
      return CastTo(op, Filled(DType::kInt64, shape, op.Simplify(x.range()->nonzero)), x.dtype());
    const std::optional<Extremes> ends = selects ? x.extremes() : std::nullopt;
    const bool known = ends && AtLeast(op, x.shape().Product(), 1);
    return Filled(x.dtype(), shape,
                  !known                   ? NoDim()
                  : kind == BinaryOp::kMin ? ends->least
                                           : ends->greatest);
  }
  const Shape kept = ReduceShape(op, x.shape(), axes, /*keep_axes=*/true);
  std::vector<std::optional<Symbolic>> totals(static_cast<size_t>(TrackedCount(shape).value_or(1)));
  // The order in which more than two floats are added is not fixed.
  if (IsFloat(x.dtype()) && !selects && x.elements().size() > 2 * totals.size())
    return Symbolic::Tensor(x.dtype(), std::move(shape));
  ForEachIndex(x.shape(), [&](Index index) {
    const Symbolic next = Symbolic::Scalar(x.dtype(), ElementAt(x, index));
    for (size_t i = 0; i < index.size(); ++i) index[i] *= IsOne(kept.dims()[i]) ? 0 : 1;
    std::optional<Symbolic>& total = totals[OffsetOf(kept, index).value_or(0)];
    total = total ? Binary(op, kind, *total, next) : next;
  });
  std::vector<Element> elements;
  elements.reserve(totals.size());
  for (const std::optional<Symbolic>& total : totals)
    elements.push_back(OnlyElement(total.value_or(Symbolic())));
  return Symbolic::Tensor(x.dtype(), std::move(shape), std::move(elements));
}

Shape MatMul(Op& op, const Shape& a, const Shape& b) {
  op.RequireAtMost(1, std::min(a.rank(), b.rank()), "neither factor is a scalar");
  const Dim inner = b[b.rank() == 1 ? 0 : -2];
  op.RequireEqual(a[-1], inner, "the inner dimensions agree");
  if (b.rank() == 2) return a.With(-1, b[1]);
  Shape shape = BroadcastShapes(op, a.Slice(0, -2), b.Slice(0, -2));
  if (a.rank() > 1) shape.Append(a[-2]);
  if (b.rank() > 1) shape.Append(b[-1]);
  return shape;
}

Shape Einsum(Op& op, std::string_view equation, const std::vector<Shape>& operands) {
  op.Check(equation.find(kEllipsis) == std::string_view::npos, "the labels are letters");
  const std::string compact =
      absl::StrReplaceAll(std::string(equation), {{" ", ""}, {"...", std::string(1, kEllipsis)}});
  const std::vector<std::string> sides = absl::StrSplit(compact, "->");
  const std::vector<std::string> terms = absl::StrSplit(sides[0], ',');
  if (!op.Check(sides.size() <= 2 && terms.size() == operands.size(),
                "the equation has one term for each operand")) {
    return {};
  }
  EinsumAxes axes;
  for (size_t i = 0; i < terms.size(); ++i) ReadEinsumOperand(op, terms[i], operands[i], axes);

  std::string output = sides.size() == 2 ? sides[1] : std::string(1, kEllipsis);
  for (const auto& [label, seen] : axes.labels) {
    if (sides.size() == 1 && seen.uses == 1) output += label;
  }
  Shape shape;
  for (size_t i = 0; i < output.size(); ++i) {
    const char label = output[i];
    if (!op.Check((label == kEllipsis || axes.labels.contains(label)) && output.find(label) == i,
                  "the output has labels of the operands, once each")) {
      break;
    }
    shape = shape + (label == kEllipsis ? axes.ellipsis : Shape{axes.labels[label].extent});
  }
  return shape;
}

}  // namespace dimsat
