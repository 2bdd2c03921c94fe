// Reads an expression into type-checked postfix code.
#pragma once

#include <cstdint>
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

struct Instruction {
  Int value = 0;          // Of kNumber, kBoolean and kName.
  std::string_view name;  // Of kName. Points into the text.
  Op op = Op::kNumber;
};

size_t Arity(Op op);

enum class Grammar : uint8_t {
  kDim,
  kPredicate,
  kEither,
  kShape,  // A bracketed list of dims: the code leaves one value for each.
  kRule,   // Either; p and q are predicates, and scale32 takes its factor as two integers.
};

// Replaces the contents of `code`. An error gives the column and the cause.
absl::Status ParseText(std::string_view text, Grammar grammar, std::vector<Instruction>& code);

// Builds the terms of `code`, leaving its values on `stack`.
void Lower(TermStore& terms, std::span<const Instruction> code,
           absl::FunctionRef<Id(std::string_view)> resolve_name, std::vector<Operand>& stack);

}  // namespace dimsat::internal
