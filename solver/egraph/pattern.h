// Rewrite rules compiled from their text, once for the process.
#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "dimsat/rules.h"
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

struct Pattern {
  Op op;
  Int value = 0;
  char variable = 0;
  std::vector<Pattern> operands;

  bool is_constant_variable() const {
    return op == Op::kName && (variable == 'c' || variable == 'k');
  }
  bool is_arithmetic() const { return op >= Op::kNegate && op <= Op::kMultiply; }
};

struct CompiledRule {
  size_t index;  // In AllRewriteRules().
  std::string_view name;
  Pattern pattern;
  std::vector<Instruction> left;
  std::vector<Instruction> right;
  std::vector<Instruction> guard;
};

// The kind of term that a pattern's operator matches. Sums and products are both kSum.
Kind KindMatchedBy(Op op);

// The rules whose left side can match a term of this kind.
std::span<const CompiledRule> RulesFor(Kind kind);

}  // namespace dimsat::internal
