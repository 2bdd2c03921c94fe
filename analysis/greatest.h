// Compares formulas of the input sizes: by their values at sample sizes, and then by proof.
#pragma once

#include <vector>

#include "dimsat/cost.h"

namespace dimsat::analysis {

class Ranking {
 public:
  explicit Ranking(Inference& inference);

  // The greatest first, at typical sizes.
  void Sort(std::vector<NodeCost>& all) const;
  // The same, without those that are proved never to exceed all the others.
  std::vector<NodeCost> Undominated(std::vector<NodeCost> all);

 private:
  using Values = std::vector<int64_t>;

  // For each amount, its value at each sample.
  std::vector<Values> Evaluate(const std::vector<NodeCost>& all) const;
  bool IsAtLeast(const Dim& a, const Dim& b);

  Inference& inference_;
  std::vector<Dim> inputs_;
  std::vector<std::vector<int64_t>> samples_;  // The first is typical.
};

}  // namespace dimsat::analysis
