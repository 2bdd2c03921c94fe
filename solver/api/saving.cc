// Solvers and expressions as text. Terms are listed one to a line, operands first, because their
// printed form does not keep the condition under which they are defined.
//
//   dimsat solver 1
//   budgets 400 256 400000 200000 100
//   rule function offset(i)           A line of a rule file.
//   term and                          Term 0, which is True.
//   term symbol x signed              Term 1.
//   term sum -3 2 1                   Term 2: -3 + 2 * (term 1).
//   term non-negative 2
//   assume 3 0                        Term 3, which is defined where term 0 holds.
//   expression 2 0
//   end
#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/strip.h"
#include "api/core.h"
#include "dimsat/status_macros.h"
#include "terms/normal_form.h"
#include "text/rule_file.h"

namespace dimsat {
namespace internal {
namespace {

constexpr std::string_view kHeading = "dimsat solver ";

class Saver {
 public:
  explicit Saver(const Core& core) : core_(core), terms_(core.terms) {}

  // Without `whole`, only what the expressions need.
  absl::StatusOr<std::string> Save(bool whole, const std::vector<DimOrPredicate>& expressions) {
    std::vector<Id> roots = whole ? StatedTerms(core_) : std::vector<Id>();
    for (const DimOrPredicate& expression : expressions) {
      const Handle& handle = HandleOf(expression);
      if (const Fault fault = Access::FaultIn(core_, handle); fault != Fault::kNone) {
        return absl::InvalidArgumentError(std::string(Describe(fault)));
      }
      if (Access::CoreOf(handle) == nullptr) continue;
      roots.insert(roots.end(), {Access::Unpack(handle).term, Access::Unpack(handle).defined});
    }
    const std::vector<Id> parts = terms_.PartsOf(roots);
    absl::StrAppendFormat(&text_, "%s1\n", kHeading);
    WriteFunctions(whole, parts);
    if (whole) WriteSettings();
    for (const Id id : parts) WriteTerm(terms_[id]);
    for (const Partial& fact : whole ? core_.prover.assumptions() : std::span<const Partial>()) {
      text_ += IsUnusable(fact) ? "unusable\n" : Line("assume", fact);
    }
    for (const DimOrPredicate& expression : expressions) {
      const Handle& handle = HandleOf(expression);
      text_ +=
          Access::CoreOf(handle) != nullptr
              ? Line("expression", Access::Unpack(handle))
              : std::visit(
                    [](const auto& constant) { return "constant " + constant.ToString() + "\n"; },
                    expression);
    }
    return text_ + "end\n";
  }

 private:
  static const Handle& HandleOf(const DimOrPredicate& expression) {
    return std::visit([](const Handle& handle) -> const Handle& { return handle; }, expression);
  }

  std::string Line(const char* keyword, Partial value) const {
    return absl::StrFormat("%s %d %d\n", keyword, numbers_.at(value.term),
                           numbers_.at(value.defined));
  }

  void WriteFunctions(bool whole, const std::vector<Id>& parts) {
    for (const auto& function : terms_.functions()) {
      const auto calls_it = [&](Id id) {
        return terms_[id].kind == Kind::kCall && &terms_.function_of(terms_[id]) == function.get();
      };
      if (!whole && std::ranges::none_of(parts, calls_it)) continue;
      absl::StrAppend(&text_, function->is_open() ? "rule " : "evaluated ", LineOf(*function),
                      "\n");
    }
  }

  void WriteSettings() {
    const auto [rewrites, samples, linear_steps, smt_rlimit, smt_timeout_ms] = core_.budgets;
    absl::StrAppendFormat(&text_, "budgets %d %d %d %d %d\n", rewrites, samples, linear_steps,
                          smt_rlimit, smt_timeout_ms);
    for (size_t i = 0; i < core_.rules.size(); ++i) {
      const CompiledRule& rule = core_.rules[i];
      if (core_.rules.is_on(i) != (rule.origin == RuleOrigin::kUser)) continue;
      text_ += core_.rules.is_on(i) ? "rule " + LineOf(rule.text) + "\n"
                                    : "without " + rule.text.name + "\n";
    }
    for (const auto& [prefix, count] : core_.fresh_counts)
      absl::StrAppend(&text_, "fresh ", prefix, " ", count, "\n");
    EndedSymbols ended = core_.ended_signed;
    for (const std::string& name : ended.names()) absl::StrAppend(&text_, "ended ", name, "\n");
  }

  void WriteTerm(const Term& term) {
    numbers_.emplace(term.id, numbers_.size());
    text_.append("term ").append(InfoOf(term.kind).name);
    if (term.kind == Kind::kSymbol) {
      const Symbol& symbol = terms_.symbol(term.id);
      absl::StrAppend(&text_, " ", symbol.name, symbol.domain == Domain::kSigned ? " signed" : "",
                      symbol.origin == Origin::kFresh ? " fresh" : "");
    }
    if (term.kind == Kind::kSum) text_ += " " + ToDecimal(term.constant);
    if (term.kind == Kind::kCall) text_ += " " + terms_.function_of(term).name;
    for (size_t i = term.kind == Kind::kCall ? 1 : 0; i < term.operand_count; ++i) {
      if (term.kind == Kind::kSum) text_ += " " + ToDecimal(term.coefficients[i]);
      absl::StrAppend(&text_, " ", numbers_.at(term.operand(i)));
    }
    text_ += "\n";
  }

  const Core& core_;
  const TermStore& terms_;
  absl::flat_hash_map<Id, size_t> numbers_;
  std::string text_;
};

// Trusts nothing: terms go through the normal form, and rules are checked again.
class Loader {
 public:
  Loader(Solver& solver, Core& core, const Evaluators& evaluators)
      : solver_(solver), core_(core), evaluators_(evaluators) {}

  absl::StatusOr<std::vector<DimOrPredicate>> Load(std::string_view text) {
    DIMSAT_RETURN_IF_ERROR(ForEachLine(text, [&](std::string_view line) {
      try {
        return line.empty() ? absl::OkStatus() : ReadLine(line);
      } catch (const Malformed& error) {
        return absl::InvalidArgumentError(absl::StrCat("expected ", error.expected));
      } catch (const LimitExceeded& limit) {
        return absl::InvalidArgumentError(std::string(Describe(limit.fault)));
      }
    }));
    if (!ended_) return absl::InvalidArgumentError("the text is cut short: it has no line 'end'");
    return std::move(expressions_);
  }

 private:
  struct Malformed {
    const char* expected;
  };

  absl::Status ReadLine(std::string_view line) {
    if (!std::exchange(begun_, true)) {
      if (!line.starts_with(kHeading)) throw Malformed{"'dimsat solver 1'"};
      if (line.substr(kHeading.size()) == "1") return absl::OkStatus();
      return absl::InvalidArgumentError("this release reads only version 1");
    }
    if (ended_) throw Malformed{"nothing after 'end'"};
    rest_ = line;
    const std::string_view keyword = Word();
    if (keyword == "rule") return WithoutLineNumber(solver_.AddRules(rest_));
    if (keyword == "evaluated") return ReadEvaluated();
    if (keyword == "without") {
      // A later release may have dropped the rule.
      solver_.RemoveRule(Word()).IgnoreError();
    } else if (keyword == "budgets") {
      solver_.set_budgets({Int64(), Int64(), Int64(), Int64(), Int64()});
    } else if (keyword == "fresh") {
      const std::string prefix(Word());
      core_.fresh_counts[prefix] = std::clamp<int64_t>(Int64(), 0, INT64_MAX / 2);
    } else if (keyword == "ended") {
      core_.ended_signed.Add(Word());
    } else if (keyword == "term") {
      terms_.push_back(ReadTerm());
    } else if (keyword == "assume") {
      core_.prover.Assume({Reference(/*is_condition=*/true), Reference(/*is_condition=*/true)});
    } else if (keyword == "unusable") {
      core_.prover.Assume(UnusableFact(Fault::kUnknown));
    } else if (keyword == "expression" || keyword == "constant") {
      expressions_.push_back(keyword == "constant" ? ReadConstant() : ReadExpression());
    } else if (keyword == "end") {
      ended_ = true;
    } else {
      throw Malformed{"a keyword such as 'term'"};
    }
    if (!rest_.empty()) throw Malformed{"the end of the line"};
    return absl::OkStatus();
  }

  static absl::Status WithoutLineNumber(const absl::Status& status) {
    return {status.code(), absl::StripPrefix(status.message(), "line 1: ")};
  }

  absl::Status ReadEvaluated() {
    DIMSAT_ASSIGN_OR_RETURN(RuleLine line, ParseRuleLine(rest_));
    auto* function = std::get_if<UserFunction>(&line);
    if (function == nullptr) throw Malformed{"a function"};
    const auto found = evaluators_.find(function->name);
    if (found == evaluators_.end() || found->second == nullptr) {
      return absl::FailedPreconditionError(absl::StrFormat(
          "the function '%s' had an evaluator, and needs it again", function->name));
    }
    function->evaluate = found->second;
    return solver_.DeclareFunction(function->name, *function);
  }

  DimOrPredicate ReadConstant() {
    if (rest_ == "True" || rest_ == "False") return Predicate(Word() == "True");
    return Dim(Int64());
  }

  DimOrPredicate ReadExpression() {
    const Partial value = {Reference(std::nullopt), Reference(/*is_condition=*/true)};
    if (core_.terms[value.term].is_predicate()) return Access::Wrap<Predicate>(core_, value);
    return Access::Wrap<Dim>(core_, value);
  }

  Id ReadSymbol() {
    const std::string_view name = Word();
    const auto take = [&](std::string_view word) {
      return rest_.starts_with(word) && Word() == word;
    };
    const Domain domain = take("signed") ? Domain::kSigned : Domain::kNonNegative;
    const std::optional<Id> symbol =
        SymbolNamed(core_, name, domain, take("fresh") ? Origin::kFresh : Origin::kNamed);
    if (!symbol) throw LimitExceeded{Fault::kBadSymbol};
    return *symbol;
  }

  Id ReadTerm() {
    const std::string_view name = Word();
    const auto found = std::ranges::find(kKinds, name, &KindInfo::name);
    if (found == kKinds.end() || (*found)->kind == Kind::kRemainder)
      throw Malformed{"a kind of term"};
    const KindInfo& kind = **found;
    if (kind.kind == Kind::kSymbol) return ReadSymbol();
    Ids operands;
    if (kind.kind == Kind::kSum) {
      const Int constant = Number();
      std::vector<Int> coefficients;
      while (!rest_.empty()) {
        coefficients.push_back(Number());
        operands.push_back(Reference(/*is_condition=*/false));
      }
      return MakeSum(core_.terms, constant, operands, coefficients);
    }
    size_t arity = kind.arity;
    if (kind.kind == Kind::kCall) {
      const std::optional<Int> index = core_.terms.FindFunction(Word());
      if (!index) throw LimitExceeded{Fault::kBadFunction};
      operands.push_back(core_.terms.Number(*index));
      arity = core_.terms.function(*index).arity + 1;
    }
    const bool is_junction = kind.kind >= Kind::kAnd;
    while (!rest_.empty())
      operands.push_back(Reference(is_junction || operands.size() < InfoOf(kind.op).conditions));
    if (arity == kAnyArity ? !is_junction && operands.size() < 2 : operands.size() != arity) {
      throw LimitExceeded{Fault::kBadOperands};
    }
    return Make(core_.terms, kind.kind, operands);
  }

  std::string_view Word() {
    if (rest_.empty()) throw Malformed{"more on the line"};
    const std::string_view word = rest_.substr(0, rest_.find(' '));
    rest_.remove_prefix(std::min(rest_.find_first_not_of(' ', word.size()), rest_.size()));
    return word;
  }

  Int Number() {
    std::string_view digits = Word();
    const bool negative = digits.starts_with('-');
    digits.remove_prefix(negative ? 1 : 0);
    if (digits.empty() || digits.find_first_not_of("0123456789") != digits.npos)
      throw Malformed{"an integer"};
    Int value = 0;
    for (const char digit : digits) value = Checked(value * 10 + (digit - '0'));
    return negative ? -value : value;
  }

  int64_t Int64() {
    const Int value = Number();
    if (!Fits64(value)) throw LimitExceeded{Fault::kOverflow};
    return static_cast<int64_t>(value);
  }

  Id Reference(std::optional<bool> is_condition) {
    const Int number = Number();
    if (number < 0 || number >= std::ssize(terms_))
      throw Malformed{"the number of an earlier term"};
    const Id id = terms_[static_cast<size_t>(number)];
    if (is_condition && core_.terms[id].is_predicate() != *is_condition)
      throw LimitExceeded{Fault::kBadOperands};
    return id;
  }

  Solver& solver_;
  Core& core_;
  const Evaluators& evaluators_;
  std::vector<Id> terms_;
  std::vector<DimOrPredicate> expressions_;
  std::string_view rest_;
  bool begun_ = false;
  bool ended_ = false;
};

}  // namespace
}  // namespace internal

absl::StatusOr<std::string> Solver::Save(const std::vector<DimOrPredicate>& expressions) const {
  return internal::Saver(*root_->core).Save(/*whole=*/true, expressions);
}

absl::StatusOr<std::string> Solver::SaveExpressions(
    const std::vector<DimOrPredicate>& expressions) const {
  return internal::Saver(*root_->core).Save(/*whole=*/false, expressions);
}

absl::StatusOr<LoadedSolver> Solver::Load(std::string_view text, const Evaluators& evaluators) {
  Solver solver;
  DIMSAT_ASSIGN_OR_RETURN(
      std::vector<DimOrPredicate> expressions, internal::WithStackRoom([&] {
        return internal::Loader(solver, *solver.root_->core, evaluators).Load(text);
      }));
  return LoadedSolver{std::move(solver), std::move(expressions)};
}

Evaluators Solver::evaluators() const {
  Evaluators all;
  for (const auto& function : root_->core->terms.functions()) {
    if (!function->is_open()) all[function->name] = function->evaluate;
  }
  return all;
}

absl::StatusOr<std::vector<DimOrPredicate>> Solver::LoadExpressions(std::string_view text) {
  DIMSAT_ASSIGN_OR_RETURN(LoadedSolver loaded, Load(text, evaluators()));
  for (DimOrPredicate& expression : loaded.expressions) {
    const std::string_view problem =
        std::visit([&](auto& value) { return (value = Import(value)).problem(); }, expression);
    if (!problem.empty()) return absl::InvalidArgumentError(std::string(problem));
  }
  return std::move(loaded.expressions);
}

}  // namespace dimsat
