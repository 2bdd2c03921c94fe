// Reads an expression into type-checked postfix code.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "terms/operation.h"

namespace dimsat::internal {

inline constexpr int kMaxNesting = 400;
inline constexpr size_t kMaxInstructions = 200000;

// The value of a kName that was written `signed(name)`.
inline constexpr Int kSignedName = 1;

using notation::Grammar;
using notation::Instruction;

// Replaces the contents of `code`. An error gives the column and the cause.
absl::Status ParseText(std::string_view text, Grammar grammar, std::vector<Instruction>& code);

// Builds the terms of `code`, leaving its values on `stack`.
void Lower(TermStore& terms, std::span<const Instruction> code,
           absl::FunctionRef<Id(std::string_view)> resolve_name, std::vector<Operand>& stack);

}  // namespace dimsat::internal
