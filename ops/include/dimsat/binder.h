// Turns input sizes into the concrete shape of every value, for a serving loop.
//
//   DIMSAT_ASSIGN_OR_RETURN(Binder binder, Binder::Compile(inference));
//   const int64_t sizes[] = {1, 64, 100};  // In the order of binder.symbols().
//   if (binder.Bind(sizes)) Allocate(binder.ShapeOf(id));
//   else Report(binder.Explain(sizes)->ToString());
//
// A Binder does not depend on the inference afterwards. Give each thread a copy. It knows only the
// formulas; where those cannot tell, InferAt has the last word.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "dimsat/formulas.h"
#include "dimsat/graph.h"
#include "dimsat/infer.h"
#include "dimsat/verdict.h"

namespace dimsat {

// Why a model fails at some input sizes, or why its inferred shapes do not apply there.
struct Rejection {
  std::string node;     // The first to fail. Empty if an assumption is broken.
  std::string claim;    // The requirement or assumption that is false: a formula, or else words.
  std::string message;  // With the sizes that clash.
  // Nearby sizes that work, closest first. Each holds only the symbols that have to change.
  std::vector<Binding> nearest;

  // Several lines for a person.
  std::string ToString() const;
};

class Binder {
 public:
  // In place of an extent that the input sizes do not determine.
  static constexpr int64_t kDynamic = -1;

  enum class Fit : uint8_t {
    kAccepted,
    kRejected,
    // The sizes are outside an assumption, or meet requirements that may have gaps.
    kCannotTell,
  };

  // Fails if the inference ended in a conflict.
  static absl::StatusOr<Binder> Compile(const Inference& inference);

  // The names of the input symbols.
  const std::vector<std::string>& symbols() const;
  // One size for each of symbols(), from a binding by symbol or label. Names what is missing or
  // not an input dimension.
  absl::StatusOr<std::vector<int64_t>> Order(const Binding& binding) const;

  // Whether `sizes` has one size for each symbol, and meets the assumptions and requirements.
  // Allocates nothing.
  [[nodiscard]] bool Bind(std::span<const int64_t> sizes);
  // Bind, and what its outcome says about the model. Allocates nothing.
  [[nodiscard]] Fit Check(std::span<const int64_t> sizes);
  // After a Bind that succeeded. Nothing for what is not a tensor of known rank. Allocates
  // nothing; the next Bind changes what the span holds.
  std::optional<std::span<const int64_t>> ShapeOf(ValueId value) const;

  // Nothing if Bind accepts `sizes`.
  std::optional<Rejection> Explain(std::span<const int64_t> sizes) const;

 private:
  struct Plan;
  Binder(std::shared_ptr<const Plan> plan, Formulas conditions, Formulas extents);

  std::shared_ptr<const Plan> plan_;
  Formulas conditions_;
  Formulas extents_;
  std::vector<int64_t> scratch_;
  std::vector<int64_t> dims_;
};

// One of `rejection` and `inference` is set.
struct SizedInference {
  // It names a node, unless the sizes break an assumption that the user stated.
  std::optional<Rejection> rejection;
  // With the sizes in place of their symbols, and among `assumes`.
  std::optional<Inference> inference;
  // Whether the sizes are within the assumptions of the symbolic inference.
  bool formulas_apply = false;
};

// The model at some or all of its input sizes, given by symbol or label. Unless a requirement rules
// them out, `graph` is inferred again with the numbers, which needs none of the assumptions about
// them. `inference` must be of `graph`. Fails on a name that is no input dimension.
absl::StatusOr<SizedInference> InferAt(const Graph& graph, Inference& inference,
                                       const Binding& sizes);

}  // namespace dimsat
