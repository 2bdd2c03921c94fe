// One model's inputs, outputs and accepted sizes, in terms that it shares with another model.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "dimsat/infer.h"

namespace dimsat::analysis {

class Interface {
 public:
  // `inputs` and `outputs` are in the order that the two models share.
  Interface(const Graph& graph, Inference& inference, std::vector<ValueId> inputs,
            std::vector<ValueId> outputs, Solver& shared)
      : graph(graph),
        inference(inference),
        inputs(std::move(inputs)),
        outputs(std::move(outputs)),
        shared_(shared) {}

  // The extents of the inputs, each followed by the elements that the user has named.
  std::vector<Dim> Slots() const;
  // `variables` has one for each slot. Symbols that depend on data are numbered as the outputs
  // meet them, and computed ones are told apart by `computed`, which the two models share.
  void Express(const std::vector<Dim>& variables, std::map<std::string, Dim>& computed);

  Dim Shared(const Dim& dim) { return shared_.ToDim(rename_(dim)).value_or(NoDim()); }
  Predicate Shared(const Predicate& claim) {
    return shared_.ToPredicate(rename_(claim)).value_or(Predicate::Unknown());
  }
  // Its own input sizes, at some of the variables.
  Binding SizesAt(const Binding& variables) const;

  const Graph& graph;
  Inference& inference;
  const std::vector<ValueId> inputs;
  const std::vector<ValueId> outputs;
  // After Express: what its declared shapes say of the variables, and then its requirements too.
  std::vector<Predicate> declares;
  std::vector<Predicate> accepts;
  std::vector<const SymbolInfo*> data_symbols;

 private:
  void NumberDataSymbols(const Dim& dim);

  Solver& shared_;
  std::map<std::string, Dim> names_;
  Fold<Expr> rename_{[this](const Expr& part, const std::vector<Expr>& operands) {
    if (part.op() != Operator::kName) return operands.empty() ? part : part.With(operands);
    const auto found = names_.find(part.name());
    return Expr(found != names_.end() ? found->second : NoDim());
  }};
};

}  // namespace dimsat::analysis
