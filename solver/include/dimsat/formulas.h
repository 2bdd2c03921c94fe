// Expressions compiled once, to be evaluated at many bindings without allocation.
//
//   auto formulas = Formulas::Compile({h, w}, {FloorDiv(h, 2) * w, Select(h >= 8, 1, 0)});
//   int64_t results[2];
//   formulas->Evaluate(std::array<int64_t, 2>{9, 5}, results);  // {20, 1}
//
// It does not depend on the solver afterwards. Evaluate uses scratch space inside the object, so
// give each thread a copy.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "dimsat/computation.h"
#include "dimsat/dim.h"

namespace dimsat {

class Formulas {
 public:
  // The result of a formula that divides by zero or leaves 64 bits.
  static constexpr int64_t kUndefined = std::numeric_limits<int64_t>::min();

  // Fails if a formula is not ok(), or uses a symbol that is not in `symbols` or a function that
  // has no evaluator.
  static absl::StatusOr<Formulas> Compile(const std::vector<Dim>& symbols,
                                          const std::vector<Dim>& formulas);
  // The formulas may also use `computed` symbols, each of which may use those before it. One whose
  // computation has no value counts as 0.
  static absl::StatusOr<Formulas> Compile(const std::vector<Dim>& symbols,
                                          const std::vector<Dim>& formulas,
                                          const std::vector<ComputedSymbol>& computed);

  Formulas(const Formulas& other);
  Formulas(Formulas&& other) noexcept;
  Formulas& operator=(Formulas other) noexcept;
  ~Formulas();

  size_t symbol_count() const;
  size_t size() const;

  // Takes one value for each symbol and writes one result for each formula. False if a span has
  // another length, or if any result is kUndefined.
  bool Evaluate(std::span<const int64_t> values, std::span<int64_t> results);

 private:
  struct Program;
  explicit Formulas(std::unique_ptr<Program> program);

  std::unique_ptr<Program> program_;
};

}  // namespace dimsat
