// A rewrite rule, compiled from its text.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "dimsat/user_rule.h"
#include "text/syntax.h"

namespace dimsat::internal {

// The terms that a rule's one-letter variables stand for.
class Match {
 public:
  Match() { terms_.fill(kNoTerm); }
  Id& operator[](char variable) { return terms_[static_cast<size_t>(variable - 'a')]; }
  Id operator[](char variable) const { return terms_[static_cast<size_t>(variable - 'a')]; }

 private:
  std::array<Id, 26> terms_;
};

inline bool IsConstantVariable(char variable) { return variable == 'c' || variable == 'k'; }
inline bool IsConditionVariable(char variable) { return variable == 'p' || variable == 'q'; }

// A left side. Its comparisons are `e >= 0`, `e == 0` and `e != 0`, and a call's first operand is
// the function's index, as in terms.
struct Pattern {
  Op op;
  Int value = 0;
  char variable = 0;
  std::vector<Pattern> operands;

  bool is_constant_variable() const { return op == Op::kName && IsConstantVariable(variable); }
  bool is_arithmetic() const { return op >= Op::kNegate && op <= Op::kMultiply; }
  // Whether the normal form makes of it a sum around a quotient.
  bool hides_quotient() const { return op == Op::kMod || op == Op::kCeilDiv; }
  // A bit for each letter in it.
  uint32_t Variables() const;
};

enum class RuleOrigin : uint8_t {
  kBuiltIn,
  kIndices,  // Built in, and used only in the search for a cheapest form.
  kUser,
};

// Its parts point into each other, so it stays where it was made.
struct CompiledRule {
  UserRule text;
  RuleOrigin origin = RuleOrigin::kBuiltIn;
  Pattern pattern;
  // For a left side that is a sum or product: the operators in it that are matched with atoms.
  std::vector<const Pattern*> anchors;
  std::vector<Instruction> left;
  std::vector<Instruction> right;
  std::vector<Instruction> guard;
  // Each letter, and the name that it had in the text.
  std::vector<std::pair<char, std::string_view>> variables;
  // The indices of the functions that it calls and that have no evaluator.
  std::vector<Int> open_functions;

  // Its left side is matched in more ways, and it may lengthen a sum.
  bool is_thorough() const { return origin != RuleOrigin::kBuiltIn; }
  bool CanMatch(Kind kind) const;
};

// The rule may call the functions of `terms`. An error says which part is at fault.
absl::StatusOr<std::unique_ptr<CompiledRule>> CompileRule(UserRule text, RuleOrigin origin,
                                                          const TermStore* terms);

// One of the rule's three parts, at `match`. `stack` is scratch space.
Partial Instantiate(TermStore& terms, std::span<const Instruction> code, const Match& match,
                    std::vector<Operand>& stack, Remainders remainders = Remainders::kExpanded);

// The kind of term that a pattern's operator matches. Sums and products are both kSum.
Kind KindMatchedBy(Op op);

}  // namespace dimsat::internal
