// Linear models, support vector machines and ensembles of trees.
#include <algorithm>

#include "dialects/ml/rules.h"
#include "dialects/onnx_common/departures.h"

namespace dimsat::onnx::ml {
namespace {

int64_t ClassCount(const Op& op) {
  const int64_t named = ListLength(op, "classlabels_strings");
  return named > 0 ? named
                   : ListLength(op, "classlabels_ints") + ListLength(op, "classlabels_int64s");
}

// A label and a row of scores for each sample.
void Classify(Op& op, const Dim& samples, const Dim& scores) {
  op.Return(ListLength(op, "classlabels_strings") > 0 ? DType::kString : DType::kInt64, {samples});
  op.Set(1, DType::kFloat32, {samples, scores});
}

// The number of samples. onnxruntime ignores coefficients that are left over.
Dim LinearSamples(Op& op, int64_t targets) {
  const Shape x = Samples(op);
  const Dim coefficients = ListLength(op, "coefficients");
  op.RequireAtMost(x[1] * targets, coefficients, "each feature has a coefficient");
  RequireInSpec(op, x[1] * targets == coefficients, "each coefficient has a feature");
  return x[0];
}

// The number of samples. With no support vectors, the machine is a linear model of `targets` rows.
Dim MachineSamples(Op& op, const Dim& vectors, int64_t targets) {
  const Shape x = Samples(op);
  const Dim width = op.Proves(vectors > 0) ? FloorDiv(ListLength(op, "support_vectors"), vectors)
                                           : FloorDiv(Dim(ListLength(op, "coefficients")), targets);
  op.RequireEqual(x[1], width, "the samples have the machine's features");
  return x[0];
}

void SupportVectorClassifier(Op& op) {
  const int64_t classes = ClassCount(op);
  op.Check(classes > 0, "it has labels");
  Dim vectors = 0;
  for (const int64_t count : op.Ints("vectors_per_class")) vectors += count;
  // Without probabilities there is a score for each pair of classes, and a lone pair has two.
  const bool pairwise = op.Proves(vectors > 0) && ListLength(op, "prob_a") == 0;
  const Dim pairs = classes > 2 ? FloorDiv(Dim(classes) * (classes - 1), 2) : 2;
  Classify(op, MachineSamples(op, vectors, classes), pairwise ? pairs : classes);
}

// The highest feature that a node tests. TreeEnsemble lists its leaves apart, and has no use for a
// test whose two outcomes are one.
int64_t LastTestedFeature(const Op& op) {
  const std::vector<int64_t> features = op.Ints("nodes_featureids");
  const std::vector<int64_t> if_true = op.Ints("nodes_truenodeids");
  const std::vector<int64_t> if_false = op.Ints("nodes_falsenodeids");
  const auto modes = op.node().Strings("nodes_modes").value_or(std::span<const std::string_view>());
  int64_t last = 0;
  for (size_t i = 0; i < std::min({features.size(), if_true.size(), if_false.size()}); ++i) {
    const bool tests = i < modes.size() ? modes[i] != "LEAF" : if_true[i] != if_false[i];
    if (tests) last = std::max(last, features[i]);
  }
  return last;
}

// The number of samples.
Dim ForestSamples(Op& op) {
  const Shape x = Samples(op);
  const Dim last = LastTestedFeature(op);
  if (op.Input(0).shape().rank() == 1) {
    RequireInOnnxRuntime(op, last == 0, "the trees test only the first feature of a vector");
  } else {
    op.RequireAtMost(last + 1, x[1], "the samples have every feature that a tree tests");
  }
  return x[0];
}

}  // namespace

void AddLearnerRules(RuleTable& table) {
  table.Add("LinearRegressor", [](Op& op) {
    const int64_t targets = op.Positive("targets", 1);
    op.Return(DType::kFloat32, {LinearSamples(op, targets), targets});
  });
  // One row of coefficients serves for two classes.
  table.Add("LinearClassifier", [](Op& op) {
    const int64_t intercepts = ListLength(op, "intercepts");
    const int64_t rows = intercepts > 0 ? intercepts : ClassCount(op);
    RequireInOnnxRuntime(op, intercepts > 0, "there are intercepts");
    Classify(op, LinearSamples(op, rows), rows == 1 && ClassCount(op) == 2 ? 2 : rows);
  });

  table.Add("SVMRegressor", [](Op& op) {
    op.Return(DType::kFloat32, {MachineSamples(op, op.Int("n_supports", 0), 1), 1});
  });
  table.Add("SVMClassifier", SupportVectorClassifier);

  table.Add("TreeEnsemble",
            [](Op& op) { op.Return({ForestSamples(op), op.Positive("n_targets")}); });
  table.Add("TreeEnsembleRegressor", [](Op& op) {
    op.Return(DType::kFloat32, {ForestSamples(op), op.Positive("n_targets")});
  });
  table.Add("TreeEnsembleClassifier",
            [](Op& op) { Classify(op, ForestSamples(op), ClassCount(op)); });
}

}  // namespace dimsat::onnx::ml
