// The last rung. Z3 is started on first use, since that takes longer than most queries.
#pragma once

#include <memory>
#include <string_view>

#include "dimsat/verdict.h"
#include "search/problem.h"

namespace dimsat::internal {

class Smt {
 public:
  Smt();
  ~Smt();

  // A solution is Z3's word alone: it knows only the bounds of scale32, and no evaluator.
  SearchResult Solve(const Problem& problem, const Budgets& budgets);
  // After kGaveUp, the budget that ran out.
  std::string_view exhausted() const { return exhausted_; }

 private:
  struct Session;
  std::unique_ptr<Session> session_;
  std::string_view exhausted_;
};

}  // namespace dimsat::internal
