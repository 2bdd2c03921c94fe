// Linear models, support vector machines and ensembles of trees.
#include <algorithm>
#include <array>
#include <map>

#include "dialects/ml/rules.h"
#include "dialects/onnx_common/departures.h"
#include "dialects/onnx_common/departures/disputes.h"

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

// The nodes of all trees, by their places in the attributes.
struct Forest {
  static constexpr int64_t kNone = -1;

  std::vector<int64_t> roots;
  // Where each node leads if its test holds, and if it fails. kNone if the path ends there.
  std::vector<std::array<int64_t, 2>> children;
  std::vector<bool> tests;
};

// TreeEnsemble lists its leaves apart, and skips a test whose two outcomes are one.
Forest ReadIndexedForest(Op& op, int64_t count) {
  const std::vector<int64_t> if_true = op.Ints("nodes_truenodeids", count, 0);
  const std::vector<int64_t> if_false = op.Ints("nodes_falsenodeids", count, 0);
  const std::vector<int64_t> true_leaf = op.Ints("nodes_trueleafs", count, 1);
  const std::vector<int64_t> false_leaf = op.Ints("nodes_falseleafs", count, 1);
  Forest forest = {.roots = op.Ints("tree_roots")};
  for (int64_t i = 0; i < count; ++i) {
    forest.children.push_back({true_leaf[i] != 0 ? Forest::kNone : if_true[i],
                               false_leaf[i] != 0 ? Forest::kNone : if_false[i]});
    forest.tests.push_back(if_true[i] != if_false[i] || true_leaf[i] != false_leaf[i]);
  }
  return forest;
}

// The older ops name a node by its tree and its number there. A tree starts with its root.
Forest ReadNumberedForest(Op& op, int64_t count) {
  const std::vector<int64_t> trees = op.Ints("nodes_treeids", count, 0);
  const std::vector<int64_t> numbers = op.Ints("nodes_nodeids", count, 0);
  const std::vector<int64_t> if_true = op.Ints("nodes_truenodeids", count, 0);
  const std::vector<int64_t> if_false = op.Ints("nodes_falsenodeids", count, 0);
  const auto modes = op.node().Strings("nodes_modes").value_or(std::span<const std::string_view>());
  std::map<std::pair<int64_t, int64_t>, int64_t> places;
  for (int64_t i = 0; i < count; ++i) places.emplace(std::pair(trees[i], numbers[i]), i);
  Forest forest;
  for (int64_t i = 0; i < count; ++i) {
    if (i == 0 || trees[i] != trees[i - 1]) forest.roots.push_back(i);
    const bool tests = i < std::ssize(modes) && modes[i] != "LEAF";
    const auto place = [&](int64_t number) {
      const auto found = places.find({trees[i], number});
      return tests && found != places.end() ? found->second : Forest::kNone;
    };
    forest.children.push_back({place(if_true[i]), place(if_false[i])});
    forest.tests.push_back(tests);
  }
  return forest;
}

// The highest of `features` that is tested on a path from a root.
int64_t LastTestedFeature(Op& op, const std::vector<int64_t>& features) {
  const int64_t count = std::ssize(features);
  Forest forest =
      op.node().op == "TreeEnsemble" ? ReadIndexedForest(op, count) : ReadNumberedForest(op, count);
  std::vector<bool> seen(features.size());
  std::vector<int64_t> pending = std::move(forest.roots);
  int64_t last = 0;
  while (!pending.empty()) {
    const int64_t node = pending.back();
    pending.pop_back();
    if (node < 0 || node >= count || seen[node]) continue;
    seen[node] = true;
    if (forest.tests[node]) last = std::max(last, features[node]);
    pending.insert(pending.end(), forest.children[node].begin(), forest.children[node].end());
  }
  return last;
}

// The number of samples.
Dim ForestSamples(Op& op) {
  const Shape x = Samples(op);
  const std::vector<int64_t> features = op.Ints("nodes_featureids");
  if (op.Input(0).shape().rank() == 1) {
    RequireInOnnxRuntime(op, LastTestedFeature(op, features) == 0,
                         "the trees test only the first feature of a vector");
    Dispute(op);  // ONNX's inference takes only a matrix.
  } else if (!features.empty() && !op.Proves(x[1] > std::ranges::max(features))) {
    // Forests are large, so they are walked only where that may matter.
    op.RequireAtMost(Dim(LastTestedFeature(op, features)) + 1, x[1],
                     "the samples have every feature that a tree tests");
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
