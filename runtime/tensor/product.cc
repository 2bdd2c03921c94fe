#include "tensor/product.h"

#include <algorithm>
#include <string>

#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "tensor/elementwise.h"
#include "tensor/layout.h"
#include "tensor/reduce.h"

namespace dimsat::runtime {
namespace {

// Both operands have at least two axes, and are float32 or float64.
Tensor MultiplyMatrices(const Tensor& a, const Tensor& b, const Dims& batch) {
  const int64_t k = a.dim(-1);
  const int64_t n = b.dim(-1);
  const Dims dims = Join(batch, Dims{a.dim(-2), n});
  if (k == 0 || Count(dims) == 0) return BroadcastTo(a.Scalar(0), dims);

  const auto shared = [](const Tensor& x) { return Count(x.dims(0, -2)) == 1; };
  const auto spread = [&](const Tensor& x) {
    return shared(x) ? x : BroadcastTo(x, Join(batch, x.dims(-2)));
  };
  // Against a single b, the matrices of a are just more rows.
  const int64_t m = shared(b) ? a.size() / k : a.dim(-2);
  const int64_t count = shared(b) ? 1 : Count(batch);
  const Tensor left = spread(a);
  const Tensor right = spread(b);
  const Tensor out = a.New({count, m, n});
  if (!out.ok()) return {};
  out.machine().Check(out.machine().backend().Multiply(
      {a.dtype() == DType::kFloat64, static_cast<int>(count), static_cast<int>(m),
       static_cast<int>(n), static_cast<int>(k), left.view().data, shared(a) ? 0 : m * k,
       right.view().data, shared(b) ? 0 : k * n, out.view().data}));
  return out.As(dims);
}

// Letters label themselves. The axes under an ellipsis are -1, -2, ... from the right.
Dims LabelsOf(const std::string& term, int64_t ellipsis_axes) {
  Dims labels;
  for (const char letter : term) {
    if (letter != '.') labels.push_back(static_cast<unsigned char>(letter));
    for (int64_t k = ellipsis_axes; letter == '.' && k > 0; --k) labels.push_back(-k);
  }
  return labels;
}

// `x` with one axis for each label in `order`. A repeated label takes the diagonal.
Tensor AlignLabels(const Tensor& x, const Dims& labels, const Dims& order) {
  const Dims from = StridesOf(x.dims());
  Dims dims(order.size(), -1);
  Dims strides(order.size());
  for (int64_t axis = 0; axis < x.rank(); ++axis) {
    const auto at = std::find(order.begin(), order.end(), labels[axis]) - order.begin();
    x.Require(dims[at] == -1 || dims[at] == x.dim(axis), "the axes of a diagonal agree");
    dims[at] = x.dim(axis);
    strides[at] += from[axis];
  }
  std::replace(dims.begin(), dims.end(), int64_t{-1}, int64_t{1});
  return ReadStrided(x, dims, strides);
}

}  // namespace

Tensor MatMul(const Tensor& a, const Tensor& b) {
  if (!b.ok() || !a.Require(a.rank() > 0 && b.rank() > 0, "neither operand is a scalar")) return {};
  if (a.rank() == 1 && b.rank() > 1) return Squeeze(MatMul(Unsqueeze(a, {0}), b), {-2});
  if (b.rank() == 1) return Squeeze(MatMul(a, Unsqueeze(b, {1})), {-1});
  a.Require(a.dtype() == b.dtype(), "the types agree");
  a.Require(a.dim(-1) == b.dim(-2), "the inner extents agree");
  const std::optional<Dims> batch = BroadcastDims(a, a.dims(0, -2), b.dims(0, -2));
  if (!batch) return {};
  if (!a.view().real()) {
    return Reduce(Fn::kAdd, Unsqueeze(a, {-1}) * Unsqueeze(b, {-3}), {-2}, /*keep=*/false);
  }
  return Cast(MultiplyMatrices(Widen(a), Widen(b), *batch), a.dtype());
}

Tensor TransposeIf(bool swap, const Tensor& x) {
  return swap && x.rank() >= 2 ? MoveAxis(x, -1, -2) : x;
}

Tensor Einsum(std::string_view equation, const std::vector<Tensor>& operands) {
  const Tensor& first = operands[0];
  const std::vector<std::string> sides =
      absl::StrSplit(absl::StrReplaceAll(std::string(equation), {{" ", ""}, {"...", "."}}), "->");
  const std::vector<std::string> terms = absl::StrSplit(sides[0], ',');
  if (!first.Require(terms.size() == operands.size(), "each operand has a term")) return {};

  std::vector<Dims> labels;
  Dims all;
  int64_t ellipsis_axes = 0;
  for (size_t i = 0; i < terms.size(); ++i) {
    const int64_t rest = operands[i].rank() - std::ssize(LabelsOf(terms[i], 0));
    labels.push_back(LabelsOf(terms[i], rest));
    if (!first.Require(std::ssize(labels[i]) == operands[i].rank(), "each axis has a label")) {
      return {};
    }
    ellipsis_axes = std::max(ellipsis_axes, rest);
    all = Join(all, labels[i]);
  }
  std::sort(all.begin(), all.end());

  Dims order = LabelsOf(sides.size() > 1 ? sides[1] : ".", ellipsis_axes);
  const auto uses = [](const Dims& list, int64_t label) {
    return std::count(list.begin(), list.end(), label);
  };
  for (const int64_t label : all) {
    if (sides.size() == 1 && label >= 0 && uses(all, label) == 1) order.push_back(label);
  }
  for (const int64_t label : order) {
    first.Require(uses(all, label) > 0 && uses(order, label) == 1, "the result's labels exist");
  }
  const int64_t kept = std::ssize(order);
  for (const int64_t label : all) {
    if (uses(order, label) == 0) order.push_back(label);
  }

  Tensor product = AlignLabels(first, labels[0], order);
  for (size_t i = 1; i < operands.size(); ++i) {
    product = product * AlignLabels(operands[i], labels[i], order);
  }
  return Reduce(Fn::kAdd, product, AxesFrom(product, kept), /*keep=*/false);
}

}  // namespace dimsat::runtime
