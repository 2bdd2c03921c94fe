// Terms flattened into straight-line code, for evaluation at many bindings.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "terms/term_store.h"

namespace dimsat::internal {

// The value of a term that is not a sum, a symbol or a call. Predicates are 0 or 1.
Int Compute(Kind kind, std::span<const Int> operands);

// For one binding; a Tape is faster for many.
Int EvaluateTerm(const TermStore& terms, Id term, absl::FunctionRef<Int(Id)> value_of_unknown,
                 Binding* calls = nullptr);

// kOverflowed if it needs a value that `binding` lacks.
Int EvaluateAt(const TermStore& terms, Id term, const Binding& binding);

// Holds no reference to the store.
class Tape {
 public:
  Tape(const TermStore& terms, std::span<const Id> roots);

  // What to give values for, in the order in which Run takes them: the symbols, and the calls of
  // functions that have no evaluator.
  std::span<const Id> unknowns() const { return unknowns_; }
  // How many terms a run computes.
  size_t size() const { return values_.size(); }
  // The constants that occur in the roots, for the sampler to try.
  std::span<const Int> constants() const { return constants_; }

  // The value given for a call counts only if `calls`, or else an earlier call in this run, has
  // none for those arguments. It is then added to `calls`, unless it is out of range.
  void Run(std::span<const Int> values, Binding* calls = nullptr);
  Int result(size_t root) const { return values_[roots_[root]]; }
  // A call that has had no value in some run, such as `offset(3)`; else empty.
  const std::string& lacked() const { return lacked_; }

 private:
  // Numbers take no step: their values are in place from the start.
  struct Step {
    Int constant;  // For an unknown, its place in unknowns().
    Int (*evaluate)(std::span<const Int>);
    uint32_t first_input;
    uint32_t input_count;
    uint32_t output;  // In values_.
    Kind kind;
    bool is_lazy;
  };
  struct Input {
    Int coefficient;
    uint32_t value;  // In values_.
  };

  uint32_t Compile(const TermStore& terms, Id id, absl::flat_hash_map<Id, uint32_t>& compiled);
  Int SumAt(const Step& step) const;
  Int CallValue(const Step& step, std::span<const Int> values, Binding& calls);

  std::vector<Step> steps_;
  std::vector<Input> inputs_;
  absl::InlinedVector<uint32_t, 8> roots_;
  Ids unknowns_;
  absl::InlinedVector<Int, 16> constants_;
  std::vector<std::shared_ptr<const UserFunction>> functions_;
  Binding own_calls_;
  std::string lacked_;
  std::vector<Int> values_;
  absl::InlinedVector<Int, 8> gathered_;
};

}  // namespace dimsat::internal
