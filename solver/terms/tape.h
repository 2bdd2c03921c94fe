// Terms flattened into straight-line code, for evaluation at many bindings.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "terms/term_store.h"

namespace dimsat::internal {

// What a term evaluates to when a step on the way overflows.
inline constexpr Int kOverflowed = kIntLimit;

// The value of a term that is neither a sum nor a symbol. Predicates are 0 or 1.
Int Compute(Kind kind, std::span<const Int> operands);

// For one binding; a Tape is faster for many.
Int EvaluateTerm(const TermStore& terms, Id term, absl::FunctionRef<Int(Id)> value_of_symbol);

// Holds no reference to the store.
class Tape {
 public:
  Tape(const TermStore& terms, std::span<const Id> roots);

  // The symbols to give values for, in the order in which Run takes them.
  std::span<const Id> symbols() const { return symbols_; }
  // The constants that occur in the roots, for the sampler to try.
  std::vector<Int> Constants() const;

  void Run(std::span<const Int> symbol_values);
  Int result(size_t root) const { return values_[roots_[root]]; }

 private:
  struct Step {
    Int constant;  // For a symbol, its place in symbols().
    uint32_t first_input;
    uint32_t input_count;
    Kind kind;
  };
  struct Input {
    Int coefficient;
    uint32_t step;
  };

  uint32_t Compile(const TermStore& terms, Id id, absl::flat_hash_map<Id, uint32_t>& compiled);

  std::vector<Step> steps_;
  std::vector<Input> inputs_;
  std::vector<uint32_t> roots_;
  Ids symbols_;
  std::vector<Int> values_;
  std::vector<Int> gathered_;
};

}  // namespace dimsat::internal
