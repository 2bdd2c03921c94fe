// The last word on given sizes: the formulas first, and then inference again with the numbers.
#include <utility>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "dimsat/binder.h"
#include "dimsat/status_macros.h"
#include "infer/recipe.h"

namespace dimsat {
namespace {

// `sizes`, which are by symbol or label, by symbol.
absl::StatusOr<Binding> BySymbol(const Inference& inference, const Binding& sizes) {
  Binding resolved;
  std::vector<std::string> names;
  Binding unused = sizes;
  for (const SymbolInfo& symbol : inference.symbols) {
    if (symbol.origin != Origin::kInput) continue;
    names.push_back(symbol.name);
    for (const std::string& key : {symbol.name, symbol.label}) {
      const auto given = sizes.find(key);
      if (given == sizes.end()) continue;
      unused.erase(key);
      if (given->second < 0) {
        return absl::InvalidArgumentError(absl::StrFormat("'%s' cannot be negative", key));
      }
      if (resolved.emplace(symbol.name, given->second).first->second == given->second) continue;
      return absl::InvalidArgumentError(absl::StrFormat(
          "'%s' and '%s' are one dimension, but have two sizes", symbol.name, symbol.label));
    }
  }
  if (unused.empty()) return resolved;
  return absl::InvalidArgumentError(absl::StrFormat(
      "cannot bind '%s': the model's input dimensions are %s", unused.begin()->first,
      names.empty() ? "all constant" : absl::StrJoin(names, ", ")));
}

// The assumption or requirement that `sizes` break, if they do whatever the other sizes are.
absl::StatusOr<std::optional<Rejection>> FindBroken(Inference& inference, const Binding& sizes) {
  DIMSAT_ASSIGN_OR_RETURN(const Binder binder, Binder::Compile(inference));
  Binding all = sizes;
  if (sizes.size() < binder.symbols().size()) {
    Predicate here;
    for (const auto& [name, size] : sizes) here = here && inference.solver.Symbol(name) == size;
    if (!inference.solver.Prove(!here).proved()) return std::nullopt;
    // The other sizes come from an accepted input, so that they are not what gets the blame.
    all.merge(inference.solver.Explain(false).verdict.witness);
  }
  std::vector<int64_t> ordered;
  for (const std::string& name : binder.symbols()) {
    ordered.push_back(all.emplace(name, 1).first->second);
  }
  return binder.Explain(ordered);
}

absl::StatusOr<Inference> InferWith(const Graph& graph, const Inference& inference, Binding sizes) {
  internal::Recipe recipe = internal::RecipeOf(inference);
  sizes.merge(recipe.sizes);
  recipe.sizes = std::move(sizes);
  return internal::InferBy(graph, std::move(recipe));
}

// The first of the user's own assumptions that `sizes` break, or all if it takes several.
std::string BrokenAssumption(Inference& inference, const Binding& sizes) {
  const std::vector<std::string>& facts = inference.recipe->options.assume;
  for (const std::string& text : facts) {
    const Predicate fact = inference.solver.ParsePredicate(text).value_or(true);
    if (!Solver::Evaluate(fact, sizes).value_or(true)) return fact.ToString();
  }
  return absl::StrJoin(facts, " and ");
}

}  // namespace

absl::StatusOr<SizedInference> InferAt(const Graph& graph, Inference& inference,
                                       const Binding& given) {
  DIMSAT_ASSIGN_OR_RETURN(const Binding sizes, BySymbol(inference, given));
  DIMSAT_ASSIGN_OR_RETURN(std::optional<Rejection> rejection, FindBroken(inference, sizes));
  if (!rejection || rejection->node.empty()) {
    absl::StatusOr<Inference> sized = InferWith(graph, inference, sizes);
    if (sized.ok() && !sized->conflict) {
      return SizedInference{.inference = *std::move(sized), .formulas_apply = !rejection};
    }
    if (!sized.ok() && !absl::IsFailedPrecondition(sized.status())) return sized.status();
    if (!rejection) rejection.emplace();
    if (sized.ok()) {
      rejection->node = sized->conflict->nodes[0];
      rejection->claim = sized->conflict->what;
      rejection->message = sized->conflict->message;
    } else {
      rejection->claim = BrokenAssumption(inference, sizes);
      rejection->message = "the inferred shapes assume " + rejection->claim;
    }
  }
  // Where the requirements have gaps, sizes that meet them may yet fail.
  std::erase_if(rejection->nearest, [&](Binding near) {
    if (!inference.has_gaps) return false;
    near.insert(sizes.begin(), sizes.end());
    const absl::StatusOr<Inference> there = InferWith(graph, inference, std::move(near));
    return !there.ok() || there->conflict;
  });
  return SizedInference{.rejection = std::move(rejection)};
}

}  // namespace dimsat
