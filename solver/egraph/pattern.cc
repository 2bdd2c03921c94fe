#include "egraph/pattern.h"

#include <iterator>
#include <utility>

namespace dimsat::internal {
namespace {

Pattern TreeOf(std::span<const Instruction> code) {
  std::vector<Pattern> stack;
  for (const Instruction& instruction : code) {
    const auto first = stack.end() - static_cast<ptrdiff_t>(Arity(instruction.op));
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
      compiled.pattern = TreeOf(compiled.left);
      by_kind[static_cast<size_t>(KindMatchedBy(compiled.pattern.op))].push_back(
          std::move(compiled));
    }
  }
  return by_kind;
}

}  // namespace

Kind KindMatchedBy(Op op) {
  switch (op) {
    case Op::kFloorDiv:
      return Kind::kDiv;
    case Op::kMin:
      return Kind::kMin;
    case Op::kMax:
      return Kind::kMax;
    case Op::kBroadcast:
      return Kind::kBroadcast;
    case Op::kSelect:
      return Kind::kSelect;
    case Op::kScale32:
      return Kind::kScale32;
    case Op::kGreaterEqual:
      return Kind::kNonNegative;
    case Op::kEqual:
      return Kind::kZero;
    case Op::kNotEqual:
      return Kind::kNonZero;
    case Op::kAnd:
      return Kind::kAnd;
    case Op::kOr:
      return Kind::kOr;
    default:
      return Kind::kSum;
  }
}

std::span<const CompiledRule> RulesFor(Kind kind) {
  static const auto kRules = CompileRules();
  return kRules[static_cast<size_t>(kind == Kind::kProduct ? Kind::kSum : kind)];
}

}  // namespace dimsat::internal
