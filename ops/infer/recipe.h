// How an inference was made, so that it can be made again in another way.
#pragma once

#include <vector>

#include "absl/status/statusor.h"
#include "context/ledger.h"
#include "dimsat/infer.h"
#include "dimsat/op_rules.h"

namespace dimsat::internal {

struct Recipe {
  InferOptions options;  // Its `rules` are null.
  OpRules rules;
  // Input symbols that are numbers instead.
  Binding sizes;
  // Assumes nothing but what the user stated: input dimensions may be 0, and whatever would rest on
  // an assumption of a rule is unknown.
  bool unconditional = false;
  // Leaves each shape as its rule gave it.
  bool as_computed = false;
};

// That of `inference`.
inline Recipe RecipeOf(const Inference& inference) {
  return inference.recipe != nullptr ? *inference.recipe : Recipe();
}

// `disputes` are looked for only if the recipe is unconditional.
absl::StatusOr<Inference> InferBy(const Graph& graph, Recipe recipe,
                                  std::vector<Dispute>* disputes = nullptr);

}  // namespace dimsat::internal
