// Chooses input sizes: ones that a model accepts, and ones that it only just does not.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "dimsat/binder.h"
#include "dimsat/graph.h"
#include "dimsat/infer.h"
#include "dimsat/solver.h"
#include "validator/random.h"

namespace dimsat::validator {

// "batch=2, height=40"
std::string ToString(const Binding& binding);

// It has a solver of its own, since that of the inference has assumed every requirement and so
// cannot be asked to break one.
class SizePicker {
 public:
  // `fixed` holds sizes by symbol or label. Fails if it names no input, or breaks a requirement.
  // `inference` must outlive it.
  static absl::StatusOr<SizePicker> Create(const Graph& graph, const Inference& inference,
                                           const Binding& fixed);

  // Up to `count` different ones: the smallest, odd, prime, at each upper limit, and then random.
  std::vector<Binding> Accepted(int count, Random& random);
  // A few that break requirement `index` of the inference, next to accepted ones if possible, and
  // that meet the others if possible.
  std::vector<Binding> Outside(size_t index, const std::vector<Binding>& accepted);

 private:
  enum class Style : uint8_t { kSmallest, kOdd, kPrime, kRandom };

  struct Size {
    std::string name;
    Dim symbol;
    int64_t spread = 0;  // How far above its least value to look.
  };

  SizePicker() = default;
  absl::Status Fix(const Inference& inference, const Binding& fixed);

  std::optional<Binding> Mended(std::optional<Binding> sizes);
  std::vector<Binding> OutsideComputed(size_t index, const std::vector<Binding>& accepted) const;

  // These take the assumptions in scope as given.
  std::optional<Binding> Find(const Predicate& condition);
  std::optional<int64_t> Least(const Size& size, int64_t floor, const Predicate& also = true);
  std::optional<int64_t> Choose(const Size& size, Style style, int64_t position, Random& random);
  std::optional<Binding> Pick(Style style, Random& random);
  std::optional<Binding> Smallest(const Predicate& condition);
  std::optional<Binding> AtUpperLimit(const Size& size);

  Solver solver_;
  std::vector<Size> sizes_;
  std::vector<Predicate> premises_;  // Assumed throughout.
  std::vector<Predicate> requirements_;
  // The solver knows nothing of computed symbols. A requirement with one is True in the list above,
  // and sizes are moved until this accepts them.
  const Inference* inference_ = nullptr;
  std::optional<Binder> binder_;
};

}  // namespace dimsat::validator
