// Users' functions.
#include "absl/strings/str_format.h"
#include "api/core.h"
#include "text/lexer.h"

namespace dimsat {

using internal::Access;
using internal::Fault;

absl::Status Solver::DeclareFunction(std::string_view name, FunctionSpec spec) {
  constexpr size_t kMaxArity = 64;
  internal::TermStore& terms = root_->core->terms;
  const auto refuse = [&](std::string_view cause) {
    return absl::InvalidArgumentError(absl::StrFormat("function '%s': %s", name, cause));
  };
  if (!IsSymbolName(name) || internal::FunctionNamed(name) || name == "signed") {
    return refuse("the name is reserved, or is not an identifier");
  }
  if (terms.FindSymbol(name)) return refuse("a symbol has that name");
  if (terms.FindFunction(name)) return refuse("it is already declared");
  if (spec.arity == 0 || spec.arity > kMaxArity) {
    return refuse(absl::StrFormat("it must have from 1 to %d arguments", kMaxArity));
  }
  if (spec.range.min.value_or(INT64_MIN) > spec.range.max.value_or(INT64_MAX)) {
    return refuse("its range is empty");
  }
  terms.AddFunction(std::make_shared<internal::UserFunction>(
      internal::UserFunction{std::move(spec), std::string(name)}));
  return absl::OkStatus();
}

Dim Solver::Call(std::string_view function, const std::vector<Dim>& arguments) {
  internal::Core& core = *root_->core;
  const std::optional<internal::Int> index = core.terms.FindFunction(function);
  if (!index || core.terms.function(*index).arity != arguments.size()) {
    return Access::Failed<Dim>(Fault::kBadFunction);
  }
  try {
    std::vector<internal::Operand> operands = {{internal::Polynomial::Number(*index)}};
    for (const Dim& argument : arguments) {
      const Fault fault = Access::FaultIn(core, argument);
      if (fault != Fault::kNone) return Access::Failed<Dim>(fault);
      operands.push_back(internal::Operand::Of(core.terms, Access::Read(core, argument)));
    }
    Apply(core.terms, Operator::kCall, operands);
    return Access::Wrap<Dim>(core, operands[0].Finish(core.terms));
  } catch (const internal::LimitExceeded& limit) {
    return Access::Failed<Dim>(limit.fault);
  }
}

}  // namespace dimsat
