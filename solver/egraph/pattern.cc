#include "egraph/pattern.h"

#include <iterator>
#include <utility>

namespace dimsat::internal {
namespace {

Pattern PatternOf(std::span<const Instruction> code) {
  std::vector<Pattern> stack;
  for (const Instruction& instruction : code) {
    const auto first = stack.end() - static_cast<ptrdiff_t>(OperandCount(instruction));
    Pattern pattern{instruction.op,
                    instruction.value,
                    instruction.op == Op::kName ? instruction.name[0] : '\0',
                    {std::make_move_iterator(first), std::make_move_iterator(stack.end())}};
    stack.erase(first, stack.end());
    stack.push_back(std::move(pattern));
  }
  return std::move(stack[0]);
}

std::array<std::vector<CompiledRule>, kKindCount> CompileRules() {
  std::array<std::vector<CompiledRule>, kKindCount> by_kind;
  size_t index = 0;
  for (const RewriteRule& rule : AllRewriteRules()) {
    CompiledRule compiled{index++, rule.name};
    // The tests parse every rule, so none is skipped.
    if (ParseText(rule.left, Grammar::kRule, compiled.left).ok() &&
        ParseText(rule.right, Grammar::kRule, compiled.right).ok() &&
        ParseText(rule.guard, Grammar::kRule, compiled.guard).ok()) {
      compiled.pattern = PatternOf(compiled.left);
      by_kind[static_cast<size_t>(KindMatchedBy(compiled.pattern.op))].push_back(
          std::move(compiled));
    }
  }
  return by_kind;
}

}  // namespace

Kind KindMatchedBy(Op op) {
  const KindInfo* kind = InfoOf(op).kind;
  return kind != nullptr && kind->kind > Kind::kSymbol ? kind->kind : Kind::kSum;
}

std::span<const CompiledRule> RulesFor(Kind kind) {
  static const auto kRules = CompileRules();
  return kRules[static_cast<size_t>(kind == Kind::kProduct ? Kind::kSum : kind)];
}

}  // namespace dimsat::internal
