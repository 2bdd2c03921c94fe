// Users' functions and rules.
#include "absl/strings/str_format.h"
#include "api/core.h"
#include "dimsat/status_macros.h"
#include "ladder/rule_check.h"
#include "text/lexer.h"
#include "text/rule_file.h"

namespace dimsat {
namespace internal {
namespace {

absl::Status Declare(TermStore& terms, const TermStore& with_symbols, UserFunction function) {
  constexpr size_t kMaxArity = 64;
  const std::string& name = function.name;
  const auto refuse = [&](std::string_view cause) {
    return absl::InvalidArgumentError(absl::StrFormat("function '%s': %s", name, cause));
  };
  if (!IsSymbolName(name) || FunctionNamed(name) || name == "signed") {
    return refuse("the name is reserved, or is not an identifier");
  }
  if (with_symbols.FindSymbol(name)) return refuse("a symbol has that name");
  if (terms.FindFunction(name)) return refuse("it is already declared");
  if (function.arity == 0 || function.arity > kMaxArity) {
    return refuse(absl::StrFormat("it must have from 1 to %d arguments", kMaxArity));
  }
  if (function.range.min.value_or(INT64_MIN) > function.range.max.value_or(INT64_MAX)) {
    return refuse("its range is empty");
  }
  terms.AddFunction(std::make_shared<UserFunction>(std::move(function)));
  return absl::OkStatus();
}

// Lets `add` extend a workspace that has the solver's functions and rules but none of its symbols,
// and keeps what it added only if it succeeds.
absl::Status Extend(Core& core, absl::FunctionRef<absl::Status(Workspace&)> add) {
  constexpr int64_t kEffort = 10;
  const auto scratch = std::make_unique<Workspace>();
  for (const auto& function : core.terms.functions()) scratch->terms.AddFunction(function);
  scratch->rules = core.rules;
  scratch->terms.interruption().wanted = core.terms.interruption().wanted;
  auto& [rewrites, samples, linear_steps, smt_rlimit, smt_timeout_ms] = scratch->budgets;
  for (int64_t* budget : {&rewrites, &samples, &linear_steps, &smt_rlimit, &smt_timeout_ms})
    *budget *= kEffort;
  if (core.budgets.smt_rlimit <= 0) smt_rlimit = 0;
  return Query(core, [&] {
    DIMSAT_RETURN_IF_ERROR(add(*scratch));
    for (const auto& function : scratch->terms.functions().subspan(core.terms.functions().size())) {
      core.terms.AddFunction(function);
    }
    core.rules = scratch->rules;
    core.prover.AssumeAgain();
    KeepTermsSoFar(core, 0);
    return absl::OkStatus();
  });
}

}  // namespace
}  // namespace internal

using internal::Access;
using internal::Fault;
using internal::Workspace;

absl::Status Solver::DeclareFunction(std::string_view name, FunctionSpec spec) {
  internal::TermStore& terms = root_->core->terms;
  return internal::Declare(terms, terms, {std::move(spec), std::string(name)});
}

absl::Status Solver::AddRule(const UserRule& rule) {
  return internal::Extend(*root_->core,
                          [&](Workspace& scratch) { return CheckAndAdd(scratch, rule); });
}

absl::Status Solver::AddRules(std::string_view text) {
  return internal::Extend(*root_->core, [&](Workspace& scratch) {
    return internal::ForEachLine(text, [&](std::string_view line) -> absl::Status {
      DIMSAT_ASSIGN_OR_RETURN(const internal::RuleLine parsed, internal::ParseRuleLine(line));
      if (const auto* rule = std::get_if<UserRule>(&parsed)) return CheckAndAdd(scratch, *rule);
      const auto* function = std::get_if<internal::UserFunction>(&parsed);
      return function != nullptr ? internal::Declare(scratch.terms, root_->core->terms, *function)
                                 : absl::OkStatus();
    });
  });
}

absl::Status Solver::RemoveRule(std::string_view name) {
  return internal::Extend(*root_->core, [&](Workspace& scratch) {
    const std::optional<size_t> index = scratch.rules.Find(name);
    if (!index) return absl::InvalidArgumentError(absl::StrFormat("there is no rule '%s'", name));
    scratch.rules.Turn(*index, /*on=*/false);
    return absl::OkStatus();
  });
}

Dim Solver::Call(std::string_view function, const std::vector<Dim>& arguments) {
  internal::Core& core = *root_->core;
  const std::optional<internal::Int> index = core.terms.FindFunction(function);
  if (!index || core.terms.function(*index).arity != arguments.size()) {
    return Access::Failed<Dim>(Fault::kBadFunction);
  }
  try {
    std::vector<internal::Operand> operands = {internal::Operand(*index)};
    for (const Dim& argument : arguments) {
      const Fault fault = Access::FaultIn(core, argument);
      if (fault != Fault::kNone) return Access::Failed<Dim>(fault);
      operands.emplace_back(core.terms, Access::Read(core, argument));
    }
    Apply(core.terms, Operator::kCall, operands);
    return Access::Wrap<Dim>(core, operands[0].Finish(core.terms));
  } catch (const internal::LimitExceeded& limit) {
    return Access::Failed<Dim>(limit.fault);
  }
}

}  // namespace dimsat
