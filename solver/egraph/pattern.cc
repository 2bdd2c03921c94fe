#include "egraph/pattern.h"

#include <algorithm>
#include <bit>
#include <iterator>

#include "absl/strings/str_format.h"
#include "dimsat/status_macros.h"

namespace dimsat::internal {
namespace {

constexpr std::string_view kLetters = "abcdefghijklmnopqrstuvwxyz";

uint32_t BitOf(char letter) { return uint32_t{1} << (letter - 'a'); }
bool IsLetter(std::string_view name) {
  return name.size() == 1 && kLetters.find(name) != kLetters.npos;
}

bool GivesCondition(std::span<const Instruction> code) {
  const Instruction& last = code.back();
  return last.op >= Op::kEqual || last.op == Op::kBoolean ||
         (last.op == Op::kName && IsConditionVariable(last.name[0]));
}

// Gives each variable a letter: its own, if it is one.
absl::Status RenameVariables(CompiledRule& rule) {
  uint32_t taken = BitOf('c') | BitOf('k') | BitOf('p') | BitOf('q');
  for (const Instruction& step : rule.left) {
    if (step.op == Op::kName && IsLetter(step.name)) taken |= BitOf(step.name[0]);
  }
  for (std::vector<Instruction>* code : {&rule.left, &rule.right, &rule.guard}) {
    for (Instruction& step : *code) {
      if (step.op != Op::kName) continue;
      auto found =
          std::ranges::find(rule.variables, step.name, &std::pair<char, std::string_view>::second);
      if (found == rule.variables.end()) {
        if (code != &rule.left) {
          return absl::InvalidArgumentError(
              absl::StrFormat("'%s' is not on the left side", step.name));
        }
        const auto unused = static_cast<size_t>(std::countr_one(taken));
        if (!IsLetter(step.name) && unused == kLetters.size()) {
          return absl::InvalidArgumentError("it has too many variables");
        }
        const char letter = IsLetter(step.name) ? step.name[0] : kLetters[unused];
        taken |= BitOf(letter);
        found = rule.variables.emplace(found, letter, step.name);
      }
      step.name = kLetters.substr(kLetters.find(found->first), 1);
    }
  }
  return absl::OkStatus();
}

Pattern Minus(Pattern a, Pattern b) {
  if (b.op == Op::kNumber && b.value == 0) return a;
  if (a.op == Op::kNumber && a.value == 0) return {Op::kNegate, 0, 0, {std::move(b)}};
  return {Op::kSubtract, 0, 0, {std::move(a), std::move(b)}};
}

// Says it with the operators that terms have.
Pattern AsInTerms(Pattern pattern) {
  const Op op = pattern.op;
  std::vector<Pattern>& x = pattern.operands;
  if (op == Op::kNegate && x[0].op == Op::kNumber) return {Op::kNumber, -x[0].value};
  if (op == Op::kAbs) return {Op::kMax, 0, 0, {{Op::kNegate, 0, 0, x}, x[0]}};
  if (op < Op::kEqual || op > Op::kGreaterEqual) return pattern;
  if (op == Op::kLess || op == Op::kLessEqual) std::swap(x[0], x[1]);
  Pattern difference = Minus(std::move(x[0]), std::move(x[1]));
  if (op == Op::kLess || op == Op::kGreater)
    difference = Minus(std::move(difference), {Op::kNumber, 1});
  return {op > Op::kNotEqual ? Op::kGreaterEqual : op, 0, 0, {std::move(difference)}};
}

absl::StatusOr<Pattern> PatternOf(std::span<const Instruction> code, const TermStore* terms) {
  constexpr size_t kMaxParts = 200;
  if (code.size() > kMaxParts) return absl::InvalidArgumentError("the left side is too long");
  std::vector<Pattern> stack;
  stack.reserve(code.size());
  for (const Instruction& step : code) {
    if (step.op == Op::kTruncDiv || step.op == Op::kCount || step.op == Op::kNot ||
        step.op == Op::kBoolean) {
      return absl::InvalidArgumentError(
          "the left side cannot have truncdiv, not, True, False or a condition used as a number");
    }
    if (step.op == Op::kAbs && std::ranges::count(code, Op::kAbs, &Instruction::op) > 4) {
      return absl::InvalidArgumentError("the left side is too long");
    }
    const auto first = stack.end() - static_cast<ptrdiff_t>(OperandCount(step));
    Pattern pattern{step.op,
                    step.value,
                    step.op == Op::kName ? step.name[0] : '\0',
                    {std::make_move_iterator(first), std::make_move_iterator(stack.end())}};
    if (step.op == Op::kCall) {
      pattern.operands.insert(pattern.operands.begin(),
                              {Op::kNumber, *terms->FindFunction(step.name)});
    }
    stack.erase(first, stack.end());
    stack.push_back(AsInTerms(std::move(pattern)));
  }
  return std::move(stack[0]);
}

// Those that bind a variable which the earlier ones do not.
void CollectAnchors(const Pattern& pattern, uint32_t& bound, std::vector<const Pattern*>& anchors) {
  if (pattern.is_arithmetic()) {
    for (const Pattern& operand : pattern.operands) CollectAnchors(operand, bound, anchors);
  } else if (!pattern.operands.empty() &&
             (anchors.empty() || (pattern.Variables() & ~bound) != 0)) {
    bound |= pattern.Variables();
    anchors.push_back(&pattern);
  }
}

}  // namespace

uint32_t Pattern::Variables() const {
  uint32_t letters = op == Op::kName ? BitOf(variable) : 0;
  for (const Pattern& operand : operands) letters |= operand.Variables();
  return letters;
}

bool CompiledRule::CanMatch(Kind kind) const {
  if (kind == Kind::kSum || kind == Kind::kProduct) return !anchors.empty();
  return kind == KindMatchedBy(pattern.op) || (kind == Kind::kDiv && pattern.op == Op::kCeilDiv);
}

absl::StatusOr<std::unique_ptr<CompiledRule>> CompileRule(UserRule text, RuleOrigin origin,
                                                          const TermStore* terms) {
  auto rule = std::make_unique<CompiledRule>();
  rule->text = std::move(text);
  rule->origin = origin;
  const auto parse = [&](const char* part, std::string_view source,
                         std::vector<Instruction>& code) {
    code.reserve(source.size() / 2);
    const absl::Status status = ParseText(source, Grammar::kRule, code, terms);
    if (!status.ok())
      return absl::InvalidArgumentError(absl::StrFormat("%s, %s", part, status.message()));
    for (const Instruction& step : code) {
      if (step.op != Op::kCall) continue;
      const Int index = *terms->FindFunction(step.name);
      if (terms->function(index).is_open()) rule->open_functions.push_back(index);
    }
    return absl::OkStatus();
  };
  DIMSAT_RETURN_IF_ERROR(parse("left side", rule->text.left, rule->left));
  DIMSAT_RETURN_IF_ERROR(parse("right side", rule->text.right, rule->right));
  DIMSAT_RETURN_IF_ERROR(parse("guard", rule->text.guard, rule->guard));
  DIMSAT_RETURN_IF_ERROR(RenameVariables(*rule));
  if (!GivesCondition(rule->guard))
    return absl::InvalidArgumentError("the guard is not a condition");
  if (GivesCondition(rule->left) != GivesCondition(rule->right)) {
    return absl::InvalidArgumentError("one side is a number, and the other a condition");
  }
  DIMSAT_ASSIGN_OR_RETURN(rule->pattern, PatternOf(rule->left, terms));
  const Pattern& pattern = rule->pattern;
  if (pattern.is_arithmetic() || pattern.hides_quotient() || pattern.operands.empty()) {
    uint32_t bound = 0;
    CollectAnchors(pattern, bound, rule->anchors);
    if (rule->anchors.empty() || bound != pattern.Variables()) {
      return absl::InvalidArgumentError(
          "each variable on the left side must occur under an operator other than +, - and *");
    }
  }
  return rule;
}

Partial Instantiate(TermStore& terms, std::span<const Instruction> code, const Match& match,
                    std::vector<Operand>& stack, Remainders remainders) {
  Lower(
      terms, code, [&](std::string_view variable) { return match[variable[0]]; }, stack,
      remainders);
  return stack[0].Finish(terms);
}

Kind KindMatchedBy(Op op) {
  const KindInfo* kind = InfoOf(op).kind;
  return kind != nullptr && kind->kind > Kind::kSymbol ? kind->kind : Kind::kSum;
}

}  // namespace dimsat::internal
