// The ops of ai.onnx.ml that scikit-learn's pipelines of trees come to.

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <utility>

#include "executor/adapters.h"
#include "tensor/indexing.h"
#include "tensor/layout.h"
#include "tensor/reduce.h"

namespace dimsat::runtime::onnx {
namespace {

std::vector<double> Reals(const Call& c, std::string_view attribute) {
  return c.node().Floats(attribute).value_or(std::vector<double>());
}

// An attribute with one number for each feature, or one for all.
Tensor PerFeature(const Call& c, std::string_view attribute, const Tensor& x) {
  c.Require(x.rank() >= 1, "there are features");
  c.Supports(x.rank() <= 2, "the samples are along one axis");
  return BroadcastTo(c.machine().Floats(Reals(c, attribute), x.dtype()), x.dims(-1));
}

void Imputer(Call& c) {
  const Tensor x = c[0];
  const bool real = x.view().real();
  const double gap = c.Float(real ? "replaced_value_float" : "replaced_value_int64", 0);
  const std::string_view values = real ? "imputed_value_floats" : "imputed_value_int64s";
  // Unless each feature has a value, the first serves all.
  const std::vector<double> given = Reals(c, values);
  if (!c.Require(!given.empty() && x.rank() >= 1, "there are features and a value")) return;
  const Tensor missing =
      std::isnan(gap) ? Map(Fn::kIsNan, {x}) : Map(Fn::kEqual, {x, x.Scalar(gap)});
  c.Return(
      Map(Fn::kWhere,
          {missing, std::ssize(given) == x.dim(-1) ? PerFeature(c, values, x) : x.Scalar(given[0]),
           x}));
}

void Scaler(Call& c) {
  const Tensor x = Cast(c[0], DType::kFloat32);
  c.Return((x - PerFeature(c, "offset", x)) * PerFeature(c, "scale", x));
}

// The trees are a table of branches with a column in each attribute, and are walked on the host.
class Forest {
 public:
  explicit Forest(const Call& c)
      : c_(c),
        trees_(c.Ints("nodes_treeids")),
        features_(c.Ints("nodes_featureids")),
        if_true_(c.Ints("nodes_truenodeids")),
        if_false_(c.Ints("nodes_falsenodeids")),
        missing_is_true_(c.Ints("nodes_missing_value_tracks_true")),
        thresholds_(Reals(c, "nodes_values")),
        modes_(c.node().Strings("nodes_modes").value_or(std::span<const std::string_view>())) {
    const Dims ids = c.Ints("nodes_nodeids");
    missing_is_true_.resize(ids.size());
    for (const size_t size : {trees_.size(), features_.size(), if_true_.size(), if_false_.size(),
                              thresholds_.size(), modes_.size()}) {
      if (!c.Supports(size == ids.size(), "each list of numbers covers the branches")) return;
    }
    for (size_t row = 0; row < ids.size(); ++row) {
      rows_[{trees_[row], ids[row]}] = row;
      if (row == 0 || trees_[row] != trees_[row - 1]) roots_.push_back(row);
    }
  }

  // [samples, classes]: the weights of the leaves that each sample reaches, added up.
  Tensor Score(const Tensor& x, int64_t classes) const {
    const Dims trees = c_.Ints("class_treeids");
    const Dims leaves = c_.Ints("class_nodeids");
    const Dims ids = c_.Ints("class_ids");
    const std::vector<double> weights = Reals(c_, "class_weights");
    c_.Supports(
        trees.size() == ids.size() && leaves.size() == ids.size() && weights.size() == ids.size(),
        "each list of numbers covers the leaves");
    std::multimap<std::optional<size_t>, size_t> votes;
    for (size_t i = 0; c_.ok() && i < ids.size(); ++i) {
      c_.Require(ids[i] >= 0 && ids[i] < classes, "each vote is for a class");
      votes.emplace(Row(trees[i], leaves[i]), i);
    }
    for (const int64_t feature : features_) {
      c_.Require(feature >= 0 && feature < x.dim(1), "the samples have every feature");
    }
    if (!x.Affords(Times(x.dim(0), classes))) return {};
    const std::vector<double> samples = x.Floats();
    std::vector<double> scores(x.dim(0) * classes);
    for (int64_t n = 0; n < x.dim(0); ++n) {
      for (const size_t root : roots_) {
        const auto [first, last] = votes.equal_range(Leaf(root, samples.data() + n * x.dim(1)));
        for (auto vote = first; vote != last; ++vote) {
          scores[n * classes + ids[vote->second]] += weights[vote->second];
        }
      }
    }
    return c_.machine().Floats(scores, DType::kFloat32).As({x.dim(0), classes});
  }

 private:
  std::optional<size_t> Row(int64_t tree, int64_t id) const {
    const auto found = rows_.find({tree, id});
    return found == rows_.end() ? std::nullopt : std::optional(found->second);
  }

  bool Passes(size_t row, double x) const {
    if (std::isnan(x) && missing_is_true_[row] != 0) return true;
    const double threshold = thresholds_[row];
    if (modes_[row] == "BRANCH_LEQ") return x <= threshold;
    if (modes_[row] == "BRANCH_LT") return x < threshold;
    if (modes_[row] == "BRANCH_GTE") return x >= threshold;
    if (modes_[row] == "BRANCH_GT") return x > threshold;
    return (x == threshold) == (modes_[row] == "BRANCH_EQ");
  }

  std::optional<size_t> Leaf(size_t root, const double* sample) const {
    std::optional<size_t> row = root;
    for (size_t depth = 0; row && depth < rows_.size(); ++depth) {
      if (modes_[*row] == "LEAF") return row;
      row = Row(trees_[*row], (Passes(*row, sample[features_[*row]]) ? if_true_ : if_false_)[*row]);
    }
    c_.Require(false, "each branch leads to a leaf");
    return std::nullopt;
  }

  const Call& c_;
  Dims trees_;
  Dims features_;
  Dims if_true_;
  Dims if_false_;
  Dims missing_is_true_;
  std::vector<double> thresholds_;
  std::span<const std::string_view> modes_;
  std::map<std::pair<int64_t, int64_t>, size_t> rows_;
  std::vector<size_t> roots_;
};

void TreeEnsembleClassifier(Call& c) {
  const Dims labels = c.Ints("classlabels_int64s");
  const Dims voted = c.Ints("class_ids");
  const Tensor x = c[0].rank() == 1 ? Unsqueeze(c[0], {0}) : c[0];
  if (!c.Supports(!labels.empty() && !voted.empty(), "the labels are numbers") ||
      !c.Require(x.rank() == 2, "the samples are the rows of a matrix")) {
    return;
  }
  const Fn transform =
      c.Choose<Fn>("post_transform",
                   {{"NONE", Fn::kIdentity}, {"LOGISTIC", Fn::kSigmoid}, {"SOFTMAX", Fn::kExp}});
  Tensor scores = Forest(c).Score(x, std::ssize(labels));
  const std::vector<double> base = Reals(c, "base_values");
  if (!base.empty()) scores = scores + c.machine().Floats(base, DType::kFloat32);
  // Of two classes, one may have all the votes: a probability, or a margin if any is negative.
  if (labels.size() == 2 && std::ranges::count(voted, voted[0]) == std::ssize(voted)) {
    const Tensor second = Narrow(scores, 1, voted[0] == 1 ? 1 : 0, 1);
    const bool margin =
        std::ranges::any_of(Reals(c, "class_weights"), [](double w) { return w < 0; });
    scores = Concat({second * -1 + (margin ? 0 : 1), second}, 1);
  }
  c.ReturnAll({Take(x.Indices(labels), FindBest(Fn::kGreater, scores, 1, /*keep=*/false), 0),
               transform == Fn::kExp ? Softmax(scores, 1) : Map(transform, {scores})});
}

constexpr Adapter kLearnerAdapters[] = {
    {"ai.onnx.ml.Imputer", Imputer},
    {"ai.onnx.ml.Scaler", Scaler},
    {"ai.onnx.ml.TreeEnsembleClassifier", TreeEnsembleClassifier},
};

}  // namespace

Adapters LearnerAdapters() { return kLearnerAdapters; }

}  // namespace dimsat::runtime::onnx
