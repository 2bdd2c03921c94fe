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

inline bool IsMarkedSigned(const Instruction& step) {
  return step.value == kSignedName && step.op == Op::kName;
}

// Reads a whole text, which may call the functions of `terms`, if that is given.
class SolverParser : public notation::Parser {
 public:
  SolverParser(std::string_view text, Grammar grammar, std::vector<Instruction>& code,
               const TermStore* terms)
      : Parser(text, 0, grammar, code), terms_(terms) {}

  // An error gives the column and the cause.
  absl::Status Run();

 private:
  std::optional<size_t> ArityOf(std::string_view name) const override;

  const TermStore* terms_;
};

// Replaces the contents of `code` with what a SolverParser makes of `text`.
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
// The same for a part of some code, whose earlier parts have left their values on `stack`.
void LowerOnto(TermStore& terms, std::span<const Instruction> code,
               absl::FunctionRef<Id(std::string_view)> resolve_name, std::vector<Operand>& stack,
               Remainders remainders = Remainders::kExpanded);

}  // namespace dimsat::internal
