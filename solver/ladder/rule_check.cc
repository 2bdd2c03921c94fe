#include "ladder/rule_check.h"

#include <algorithm>
#include <random>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "dimsat/status_macros.h"
#include "egraph/matcher.h"
#include "ladder/explain.h"
#include "terms/normal_form.h"
#include "text/printer.h"

namespace dimsat::internal {
namespace {

class RuleCheck {
 public:
  RuleCheck(Workspace& scratch, const CompiledRule& rule)
      : workspace_(scratch), terms_(scratch.terms), rule_(rule) {}

  // Why the rule is not proved; empty if it is. Fails if it is false, or could never fire.
  absl::StatusOr<std::string> Run() {
    DIMSAT_RETURN_IF_ERROR(TrySamples());
    for (const auto& [letter, name] : rule_.variables) {
      symbols_[letter] = terms_.Declare(std::string(name), Domain::kSigned, Origin::kNamed);
      if (IsConditionVariable(letter)) {
        symbols_[letter] = MakeNonZero(terms_, Polynomial::Single(symbols_[letter]));
      }
    }
    DIMSAT_ASSIGN_OR_RETURN(std::string doubt, TryProof());
    DIMSAT_RETURN_IF_ERROR(CheckThatItMatches());
    return doubt;
  }

 private:
  Partial At(std::span<const Instruction> code, const Match& match) {
    return Instantiate(terms_, code, match, stack_);
  }

  // What the rule says.
  Id ClaimAt(const Match& match) {
    const Partial guard = At(rule_.guard, match);
    const Partial left = At(rule_.left, match);
    const Partial right = At(rule_.right, match);
    const Id equal = terms_[left.term].is_predicate()
                         ? MakeOr(terms_, MakeAnd(terms_, left.term, right.term),
                                  MakeNot(terms_, MakeOr(terms_, left.term, right.term)))
                         : MakeZero(terms_, Expand(terms_, left.term) - Expand(terms_, right.term));
    return MakeOr(terms_, MakeNot(terms_, MakeAnd(terms_, guard.defined, guard.term)),
                  MakeJunction(terms_, Kind::kAnd, std::array{left.defined, right.defined, equal}));
  }

  // Fails if the rule is false at these values, whatever the functions without an evaluator are.
  absl::Status TryAt(absl::FunctionRef<Int(std::string_view name)> value_of) try {
    constexpr int kMaxProofs = 32;
    const ScratchTerms scratch(terms_);
    Match match;
    std::string where;
    for (const auto& [letter, name] : rule_.variables) {
      const Int value = value_of(name);
      match[letter] = !IsConditionVariable(letter) ? terms_.Number(value)
                      : value != 0                 ? kTrue
                                                   : kFalse;
      absl::StrAppendFormat(&where, "%s%s = %s", where.empty() ? " at " : ", ", name,
                            Print(terms_, match[letter]));
    }
    const Id claim = ClaimAt(match);
    if (claim == kTrue) return absl::OkStatus();
    if (claim != kFalse &&
        (++proofs_ > kMaxProofs || !Prover(workspace_).Proves({MakeNot(terms_, claim)}))) {
      return absl::OkStatus();
    }
    const auto outcome = [&](std::span<const Instruction> side) {
      const Partial value = At(side, match);
      return value.defined == kFalse ? "divides by zero" : "is " + Print(terms_, value.term);
    };
    return absl::InvalidArgumentError(
        absl::StrFormat("it is false%s, where the left side %s and the right side %s", where,
                        outcome(rule_.left), outcome(rule_.right)));
  } catch (const LimitExceeded&) {
    return absl::OkStatus();
  }

  // Small values first, so that a counterexample is easy to follow.
  absl::Status TrySamples() {
    constexpr size_t kSamples = 1500;
    constexpr Int kValues[] = {0, 1,  2,  -1, 3,  4,  -2, 5,    8,    -3,           7,
                               6, 16, -8, 9,  12, 31, 64, 1000, -257, (1 << 24) + 1};
    std::mt19937 random;
    for (size_t i = 0; i < kSamples; ++i) {
      const size_t choices = std::min(1 + i / 16, std::size(kValues));
      // A proof is worth trying only at new values.
      if (i % 16 > 2 && !rule_.open_functions.empty()) continue;
      DIMSAT_RETURN_IF_ERROR(TryAt([&](std::string_view) { return kValues[random() % choices]; }));
    }
    return absl::OkStatus();
  }

  absl::StatusOr<std::string> TryProof() {
    Verdict verdict;
    try {
      // A proof from a trusted rule would be none.
      const RulesOff untrusting(workspace_.rules, workspace_.rules.Trusted());
      Prover prover(workspace_);
      const Partial claim = {ClaimAt(symbols_)};
      verdict = prover.Prove(claim);
      if (verdict.refuted()) ShrinkWitness(prover, claim, verdict.witness);
    } catch (const LimitExceeded& limit) {
      verdict.reason = Describe(limit.fault);
    }
    if (verdict.proved()) return "";
    if (!verdict.refuted()) return verdict.reason;
    proofs_ = 0;
    DIMSAT_RETURN_IF_ERROR(
        TryAt([&](std::string_view name) { return verdict.witness.find(name)->second; }));
    if (rule_.open_functions.empty())
      return absl::InvalidArgumentError("it is " + Explanation{verdict}.ToString());
    return "for some functions it is " + Explanation{verdict}.ToString();
  }

  absl::Status CheckThatItMatches() try {
    Match generic = symbols_;
    for (const auto& [letter, name] : rule_.variables) {
      if (IsConstantVariable(letter)) generic[letter] = terms_.Number(letter == 'c' ? 3 : 8);
    }
    const Id left = At(rule_.left, generic).term;
    const auto is_itself = [&](const Match& match, const Site&) {
      return At(rule_.left, match).term == left;
    };
    if (left == At(rule_.right, generic).term ||
        (rule_.CanMatch(terms_[left].kind) && !terms_[left].is_constant() &&
         ForEachMatch(EGraph(terms_), rule_, left, Remainders::kExpanded, Partners(terms_[left]),
                      is_itself))) {
      return absl::OkStatus();
    }
    return absl::InvalidArgumentError(absl::StrFormat(
        "it would never fire, since the left side does not match its own normal form, such as %s",
        Print(terms_, left)));
  } catch (const LimitExceeded& limit) {
    return absl::InvalidArgumentError(std::string(Describe(limit.fault)));
  }

  Workspace& workspace_;
  TermStore& terms_;
  const CompiledRule& rule_;
  Match symbols_;
  std::vector<Operand> stack_;
  int proofs_ = 0;
};

absl::Status CheckAndAddUnnamed(Workspace& scratch, UserRule rule) {
  const auto is_allowed = [](char c) {
    return absl::ascii_isalnum(c) || c == '_' || c == '-' || c == '.';
  };
  if (rule.name.empty() || !std::ranges::all_of(rule.name, is_allowed)) {
    return absl::InvalidArgumentError("a name has letters, digits, '_', '-' and '.'");
  }
  constexpr Reason kProcedures[] = {kByAssumption, kByCongruence, kByBounds,
                                    kByEquation,   kByCancelling, kByLinearReasoning};
  if (scratch.rules.Find(rule.name) || std::ranges::count(kProcedures, rule.name) > 0) {
    return absl::InvalidArgumentError("the name is taken");
  }
  DIMSAT_ASSIGN_OR_RETURN(std::unique_ptr<CompiledRule> compiled,
                          CompileRule(std::move(rule), RuleOrigin::kUser, &scratch.terms));
  const ScratchTerms symbols(scratch.terms);
  DIMSAT_ASSIGN_OR_RETURN(const std::string doubt, RuleCheck(scratch, *compiled).Run());
  if (scratch.terms.interruption().fired) return absl::CancelledError("the call was interrupted");
  if (!doubt.empty() && !compiled->text.trusted) {
    return absl::FailedPreconditionError(
        absl::StrFormat("it cannot be proved (%s); mark it as trusted if it is true", doubt));
  }
  compiled->text.trusted = !doubt.empty();
  scratch.rules.Add(std::move(compiled));
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckAndAdd(Workspace& scratch, UserRule rule) {
  const std::string name = rule.name;
  const absl::Status status = CheckAndAddUnnamed(scratch, std::move(rule));
  if (status.ok()) return status;
  return {status.code(), absl::StrFormat("rule '%s': %s", name, status.message())};
}

}  // namespace dimsat::internal
