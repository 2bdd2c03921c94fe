// Reads an expression into type-checked postfix code.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "dimsat/notation.h"
#include "terms/operation.h"

namespace dimsat::internal {

inline constexpr int kMaxNesting = 400;
inline constexpr size_t kMaxInstructions = 200000;

// The value of a kName that was written `signed(name)`.
inline constexpr Int kSignedName = 1;

using notation::Grammar;
using notation::Instruction;

inline size_t OperandCount(const Instruction& step) {
  return step.op == Op::kCall ? static_cast<size_t>(step.value) : InfoOf(step.op).arity;
}

// Replaces the contents of `code`. The text may call the functions of `terms`, if that is given. An
// error gives the column and the cause.
absl::Status ParseText(std::string_view text, Grammar grammar, std::vector<Instruction>& code,
                       const TermStore* terms = nullptr);

// `code` leaves one value.
Expr TreeOf(std::span<const Instruction> code,
            absl::FunctionRef<Domain(std::string_view)> domain_of);

// The symbols and functions of `expr` must be declared.
Partial Lower(TermStore& terms, const Expr& expr);
// One step of that.
Operand LowerPart(TermStore& terms, const Expr& part, std::vector<Operand> operands,
                  Remainders remainders = Remainders::kExpanded);

// The value of a number, a truth value or a name.
Operand LowerLeaf(const TermStore& terms, const Instruction& leaf,
                  absl::FunctionRef<Id(std::string_view)> resolve_name);
// Builds the terms of `code`, leaving its values on `stack`.
void Lower(TermStore& terms, std::span<const Instruction> code,
           absl::FunctionRef<Id(std::string_view)> resolve_name, std::vector<Operand>& stack,
           Remainders remainders = Remainders::kExpanded);

}  // namespace dimsat::internal
