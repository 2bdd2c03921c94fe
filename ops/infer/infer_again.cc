#include "dimsat/infer_again.h"

#include <utility>

#include "dimsat/status_macros.h"
#include "infer/recipe.h"
#include "infer/withheld.h"

namespace dimsat {

InferOptions OptionsOf(const Inference& inference) {
  if (inference.recipe == nullptr) return {};
  InferOptions options = inference.recipe->options;
  options.rules = &inference.recipe->rules;
  return options;
}

Binding SizesOf(const Inference& inference) {
  return inference.recipe != nullptr ? inference.recipe->sizes : Binding();
}

absl::StatusOr<Inference> InferLike(const Graph& graph, const Inference& like) {
  return InferBy(graph, internal::RecipeOf(like));
}

absl::StatusOr<Unconditional> InferUnconditionally(const Graph& graph, const Inference& like) {
  internal::Recipe recipe = internal::RecipeOf(like);
  recipe.unconditional = true;
  std::vector<internal::Dispute> disputes;
  DIMSAT_ASSIGN_OR_RETURN(Inference sure, InferBy(graph, std::move(recipe), &disputes));
  std::vector<bool> withheld = WithheldValues(graph, sure, disputes);
  return Unconditional{std::move(sure), std::move(withheld)};
}

absl::StatusOr<Inference> InferAsComputed(const Graph& graph, const Inference& like) {
  internal::Recipe recipe = internal::RecipeOf(like);
  recipe.as_computed = true;
  return InferBy(graph, std::move(recipe));
}

}  // namespace dimsat
