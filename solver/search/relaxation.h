// A problem with each monomial read as a variable of its own. What the atoms mean is kept as rows
// where that is linear, and as disjunctions to split on where it is not.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "search/omega.h"
#include "search/problem.h"
#include "terms/kind_info.h"

namespace dimsat::internal {

class Relaxation final : private Definition {
 public:
  struct Row {
    Polynomial value;  // At least 0, or 0.
    Causes causes;
    bool is_equation = false;
    bool is_lemma = false;
  };
  struct Disjunction {
    Id formula;
    Causes causes;
  };
  struct Mark {
    size_t rows;
    size_t disjunctions;
    size_t variables;
  };

  Relaxation(const EGraph& graph, int64_t steps)
      : graph_(graph), terms_(graph.terms()), steps_(steps) {}

  const EGraph& graph() const { return graph_; }
  std::span<const Row> rows() const { return rows_; }
  std::span<const Disjunction> disjunctions() const { return disjunctions_; }
  std::span<const Id> variables() const override { return variables_; }
  bool IsVariable(Id monomial) const { return columns_.contains(monomial); }

  void Assert(Id formula, Causes causes);
  void AddRow(Row row);
  // Adds `zero`, which is 0 at every binding, to a row. Not undone by Rewind.
  void Rewrite(size_t row, const Polynomial& zero);

  // Solves the rows, ignoring the disjunctions.
  Feasibility Solve();
  // Whether the rows imply `value >= 0`; if so, adds the reasons to `causes`.
  bool Implies(const Polynomial& value, Causes& causes);

  // At the last solution. Variables have the values that it gave them, right or not.
  Int ValueOf(Id term) const;
  Int ValueOf(const Polynomial& polynomial) const;
  // What `monomial` is from the values of its operands.
  Int ComputedValueOf(Id monomial) const;

  // Throws OutOfSteps.
  void Spend(size_t steps);

  Mark mark() const { return {rows_.size(), disjunctions_.size(), variables_.size()}; }
  void Rewind(const Mark& mark);

 private:
  void Declare(Id monomial);
  void Define(const Term& monomial);
  // Definitions are true in every case, so they have no causes.
  void AtLeastZero(Polynomial value) override { AddRow({std::move(value), 0}); }
  void Holds(Id formula) override { Assert(formula, 0); }
  void Bounded(Id monomial) override;
  ValueSet ValuesOf(Id term) const override { return graph_.ValuesOf(term); }
  LinearSystem System() const;
  void Append(const Row& row, LinearSystem& system) const;

  const EGraph& graph_;
  TermStore& terms_;
  int64_t steps_;
  std::vector<Row> rows_;
  std::vector<Disjunction> disjunctions_;
  std::vector<Id> variables_;
  absl::flat_hash_map<Id, size_t> columns_;
  std::vector<Int> solution_;
};

}  // namespace dimsat::internal
