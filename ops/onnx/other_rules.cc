// Standard ops that work element by element, normalise, sample, select or handle text.
#include "onnx/other_rules.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "onnx/core_rules.h"
#include "onnx/departures/departures.h"
#include "shapes/elementwise.h"

namespace dimsat::onnx {
namespace {

void BroadcastOpaque(Op& op) { op.Return(Binary(op, BinaryOp::kOpaque, op.Input(0), op.Input(1))); }

void RmsNormalization(Op& op) {
  if (op.Input(0).ranked()) {
    RequireFilled(op, op.ShapeOf(0).From(op.Axis(op.Int("axis", -1), op.ShapeOf(0).rank())));
  }
  if (op.Input(0).ranked() && op.Input(1).ranked()) {
    RequireBroadcastsTo(op, op.ShapeOf(1), op.ShapeOf(0));
  }
  op.Return(op.Input(0).Like(op.Type(1)));
}

// Before opset 21 the parameters are for each group. A single one serves all.
void GroupNormalization(Op& op) {
  const Shape& x = op.ShapeOfAtLeast(0, 2);
  const int64_t groups = op.Positive("num_groups");
  RequireFilled(op, x);
  op.RequireRelation(Mod(x[1], groups) == 0, x[1], groups, "the groups divide the channels");
  for (const int i : {1, 2}) {
    if (op.Input(i).ranked()) {
      RequireBroadcastsTo(op, {op.ShapeOf(i).Product()}, {op.opset() < 21 ? groups : x[1]});
    }
  }
  LikeInput(op);
}

void Loss(Op& op) {
  const Shape scores = op.ShapeOfAtLeast(0, 2);
  const Shape each = LossShape(op, scores, op.ShapeOf(1, scores.rank() - 1));
  if (op.Has(2)) RequireInSpec(op, op.ShapeOf(2, 1)[0] == scores[1], "each class has a weight");
  op.Return(op.String("reduction", "mean") == "none" ? each : Shape());
  op.Set(1, scores);
}

void Triangle(Op& op) {
  RequireRankWithin(op, 0, 2, kMaxRank);
  RequireOneElement(op, 1);
  LikeInput(op);
}

// Halves go to the even neighbour.
void RoundToEven(Op& op) {
  const Symbolic& x = op.Input(0);
  if (x.elements().empty()) return LikeInput(op);
  std::vector<Element> rounded;
  for (const Element& element : x.elements()) {
    if (const std::optional<double> number = element.number()) {
      rounded.push_back(Element::Float(std::nearbyint(*number)));
    } else {
      rounded.push_back(element.dim() ? element : Element());
    }
  }
  op.Return(Symbolic::Tensor(x.dtype(), x.shape(), std::move(rounded)));
}

// The condition may be shorter or longer than the axis.
void CompressByCondition(Op& op) {
  const bool flat = !op.node().Int("axis");
  const Shape x = flat ? Shape{op.ShapeOf(0).Product()} : op.ShapeOf(0);
  const int64_t axis = op.Axis(op.Int("axis", 0), x.rank());
  const Dim tested =
      op.Simplify(Min(x[axis], op.Input(1).ranked() ? op.ShapeOf(1).Product() : x[axis]));
  if (op.Input(1).ranked())
    RequireInSpec(op, op.ShapeOf(1).rank() == 1, "the condition is a vector");
  const std::vector<Element>& condition = op.Input(1).elements();
  Dim count = condition.empty() ? NoDim() : Dim(0);
  for (size_t i = 0; i < condition.size(); ++i) {
    const std::optional<Predicate> kept = condition[i].truth();
    count += kept ? op.Choose(*kept && tested > i, 1, 0) : NoDim();
  }
  op.Return(x.With(axis, count.ok() ? count : op.Fresh(0, tested)));
}

void UniqueElements(Op& op) {
  const Shape x = op.node().Int("axis") ? op.ShapeOf(0) : Shape{op.ShapeOf(0).Product()};
  const int64_t axis = op.Axis(op.Int("axis", 0), x.rank());
  const Dim count = op.Fresh(op.Simplify(Min(x.Product(), 1)), x[axis]);
  op.Return(x.With(axis, count));
  op.Set(1, DType::kInt64, {count});
  op.Set(2, DType::kInt64, {x[axis]});
  op.Set(3, DType::kInt64, {count});
}

void OneHotEncoding(Op& op) {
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
  op.Return(op.Type(2), indices.Inserting(axis, depth));
}

void ReverseEachSequence(Op& op) {
  const Shape& x = op.ShapeOfAtLeast(0, 2);
  op.RequireEqual(op.ShapeOf(1, 1)[0], x[op.Axis(op.Int("batch_axis", 1), 2)],
                  "each sequence has a length");
  op.Return(x);
}

void CountNgrams(Op& op) {
  const std::vector<int64_t> slots = op.Ints("ngram_indexes");
  const Dim width = slots.empty() ? Dim(0) : Dim(std::ranges::max(slots)) + 1;
  op.Check(!slots.empty() && std::ranges::min(slots) >= 0, "ngram_indexes lists positions");
  op.Return(DType::kFloat32, op.ShapeOfAtLeast(0, 1).With(-1, width));
}

}  // namespace

void AddOtherRules(RuleTable& table) {
  table.Add(
      "Acos Acosh Asin Asinh Atan Atanh BitwiseNot Celu Cosh Elu Expm1 HardSwish "
      "LRN LeakyRelu Log1p MeanVarianceNormalization Mish Selu Shrink "
      "Sinh Softplus Softsign Swish Tan ThresholdedRelu",
      LikeInput);
  table.Add("Round", RoundToEven);
  table.Add("BitShift BitwiseAnd BitwiseOr BitwiseXor StringConcat", BroadcastOpaque);
  table.Add("PRelu", [](Op& op) { op.Return(PReluResult(op)); });
  table.Add("GeGLU SwiGLU", "[...s], [...s] -> [...s]");
  table.Add("IsInf RegexFullMatch", "_ -> bool $0");
  table.Add("BitCast", "_ -> type(@to) $0");

  table.Add("BatchNormalization",
            "_* if opset() < 9 -> $0"
            " | [_, c, ...], [c], [c], [c], [c] -> $0, $3, $4, $3, $4"
            " | [_], [1], [1], [1], [1] -> $0, $3, $4, $3, $4");
  table.Add("GroupNormalization", GroupNormalization);
  table.Add("LpNormalization", "[...a, _ at @axis(-1), ...b] -> $0");
  table.Add("RMSNormalization", RmsNormalization);
  table.Add("NegativeLogLikelihoodLoss SoftmaxCrossEntropyLoss", Loss);

  table.Add("Dropout", "_ if opset() < 10 -> $0, $0 | _* -> $0, bool $0");
  table.Add("Bernoulli RandomNormalLike RandomUniformLike", "_ -> type(@dtype, 0) $0");
  table.Add("RandomNormal RandomUniform", "-> type(@dtype, float32)[...@shape]");
  table.Add("Multinomial", "[n, _] -> type(@dtype, int32)[n, @sample_size(1)]");

  table.Add("Det", "[...batch, n, n] -> [...batch]");
  table.Add("EyeLike", "[m, n] -> type(@dtype, 0)[m, n]");
  table.Add("Trilu com.microsoft.Trilu", Triangle);
  table.Add("GroupedMatMul",
            "[m, k], [g, n, k], [m, s], [g, n]? if @transB(0) != 0 -> [m, s, n]"
            " | [m, k], [g, k, n], [m, s], [g, n]? -> [m, s, n]");

  table.Add("Compress", CompressByCondition);
  table.Add("Unique", UniqueElements);
  table.Add("OneHot", OneHotEncoding);
  table.Add("ReverseSequence", ReverseEachSequence);

  // If every word is a stop word, one empty string is left.
  table.Add("StringNormalizer",
            "[..., n] if not has(@stopwords) -> $0"
            " | [...s, n] -> [...s, r] where min(n, 1) <= r <= max(n, 1)");
  table.Add("StringSplit",
            "[...s] if @maxsplit(-1) >= 0 -> [...s, r], int64[...s] where 0 <= r <= @maxsplit + 1"
            " | [...s] -> [...s, _], int64[...s]");
  table.Add("TfIdfVectorizer", CountNgrams);

  AddAttentionRules(table);
  AddFusedRules(table);
  AddQuantizedRules(table);
  AddSignalRules(table);
  AddSpatialRules(table);
}

}  // namespace dimsat::onnx
