// Values that meet the assumptions, or the news that none do. Groups of premises that share no
// symbol are searched one by one, so that no group makes another harder.
#pragma once

#include <optional>
#include <vector>

#include "dimsat/verdict.h"
#include "egraph/premises.h"
#include "search/problem.h"
#include "search/smt.h"

namespace dimsat::internal {

class Model {
 public:
  // Searches without Z3.
  Model(const EGraph& graph, const Premises& premises, const Budgets& budgets);
  // Asks Z3, once, about the groups that are still open.
  void Finish(const EGraph& graph, Smt& smt, const Budgets& budgets);

  // It lacks the symbols of the groups that are open.
  const Point& point() const { return point_; }
  std::optional<Rung> ruled_out_by() const { return ruled_out_by_; }

 private:
  bool Settles(const SearchResult& result, Rung rung);

  Point point_;
  std::vector<std::vector<Id>> open_;
  std::optional<Rung> ruled_out_by_;
};

}  // namespace dimsat::internal
