// The walk over a graph: finds each node's rule and runs it.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "context/context.h"
#include "dimsat/dialect.h"
#include "infer/recipe.h"
#include "infer/twins.h"

namespace dimsat::internal {

class Walker final : RegionInferrer {
 public:
  Walker(const Graph& graph, const Recipe& recipe, Solver& solver,
         const std::map<const Node*, bool>& branches);

  Context& context() { return context_; }
  const Recipe& recipe() const { return recipe_; }
  const DialectRules& dialect() const { return dialect_; }
  const std::set<std::string>& unsupported() const { return unsupported_; }
  // Whether declared sizes may stand in for what no rule gives.
  void set_trust_declared(bool trust) { trust_declared_ = trust; }

  // Infers the nodes of `region`, whose arguments are already defined.
  void Run(const Region& region);
  std::vector<Symbolic> TakeValues();

 private:
  std::vector<Symbolic> Enter(const Node& owner, const Region& region,
                              const std::vector<Symbolic>& arguments) override;
  void Visit(const Node& node);
  // False if there is no rule.
  bool Dispatch(Op& op);
  void CallFunction(Op& op);
  void Conclude(const Op& op, bool has_rule);
  bool OperandsAreAsDeclared(const Node& node);
  Symbolic Fallback(const Node& node, const Type& declared, bool trust_rank);
  void ForgetPassedRegions(const Region& region);

  const Recipe& recipe_;
  const DialectRules& dialect_;
  Context context_;
  const Graph& graph_ = context_.graph;
  Position& position_ = context_.position;
  ValueTable& values_ = context_.values;
  Ledger& ledger_ = context_.ledger;
  Twins twins_{graph_, dialect_, values_};
  std::set<std::string> unsupported_;
  bool trust_declared_ = false;
};

}  // namespace dimsat::internal
