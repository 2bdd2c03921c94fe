// The calls that take or give an Expr.
#include "absl/strings/str_format.h"
#include "api/core.h"
#include "codegen/c_code.h"
#include "codegen/cheapest.h"
#include "dimsat/status_macros.h"
#include "ladder/definedness.h"
#include "text/expr_node.h"
#include "text/printer.h"

namespace dimsat {
namespace internal {
namespace {

// Whether the printed form of `value` has a value wherever `value` has.
bool PrintsSafely(Core& core, Partial value) {
  const Id needed = DefinedAsPrinted(core.terms, value.term);
  if (MakeAnd(core.terms, value.defined, needed) == value.defined) return true;
  // The solver's own assumptions may have ended by the time that the form is used.
  Prover prover(core);
  return prover.Proves({needed, value.defined});
}

// `handle` is not a constant.
Expr FormOf(const Handle& handle) {
  if (!handle.ok()) return ExprNode::Failed(Access::FaultOf(handle));
  Core& core = *Access::CoreOf(handle);
  const Partial value = Access::Unpack(handle);
  return Query(core, [&] {
    const ScratchTerms scratch(core.terms);
    try {
      const bool is_safe = !core.terms[value.term].may_be_undefined || PrintsSafely(core, value);
      return PrintedForm(core.terms, is_safe ? value.term : GuardDivisions(core.terms, value.term));
    } catch (const LimitExceeded& limit) {
      return ExprNode::Failed(limit.fault);
    }
  });
}

template <typename T>
absl::StatusOr<T> Normalised(Core& core, const Expr& expr) {
  DIMSAT_RETURN_IF_ERROR(Admit(core, expr));
  if (expr.is_condition() != std::same_as<T, Predicate>) {
    return absl::InvalidArgumentError(expr.is_condition()
                                          ? "expected a number, but this is a condition"
                                          : "expected a condition, but this is a number");
  }
  return WithStackRoom([&]() -> absl::StatusOr<T> {
    try {
      return Access::Wrap<T>(core, Lower(core.terms, expr));
    } catch (const LimitExceeded& limit) {
      return absl::ResourceExhaustedError(std::string(Describe(limit.fault)));
    }
  });
}

absl::Status AdmitPart(Core& core, const Expr& part) {
  const std::string& name = part.name();
  if (part.op() == Op::kCall) {
    const std::optional<Int> index = core.terms.FindFunction(name);
    if (index && core.terms.function(*index).arity == part.operands().size())
      return absl::OkStatus();
    return absl::InvalidArgumentError(absl::StrFormat(
        "no function '%s' of %d arguments is declared", name, part.operands().size()));
  }
  if (part.op() != Op::kName || SymbolNamed(core, name, part.domain())) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrFormat("'%s' is used as a %s symbol, but is declared otherwise", name,
                      part.domain() == Domain::kSigned ? "signed" : "non-negative"));
}

}  // namespace

absl::Status Admit(Core& core, const Expr& expr) {
  if (!expr.ok()) return absl::InvalidArgumentError(std::string(expr.problem()));
  absl::Status status;
  Fold<int>([&](const Expr& part, const std::vector<int>& /*operands*/) {
    if (status.ok()) status = AdmitPart(core, part);
    return 0;
  })(expr);
  return status;
}

}  // namespace internal

Expr::Expr(const Dim& dim)
    : Expr(dim.AsConstant() ? internal::ExprNode::Number(*dim.AsConstant())
                            : internal::FormOf(dim)) {}

Expr::Expr(const Predicate& predicate)
    : Expr(predicate.IsTrue() || predicate.IsFalse()
               ? internal::ExprNode::Make(Operator::kBoolean, {}, predicate.IsTrue() ? 1 : 0)
               : internal::FormOf(predicate)) {}

absl::StatusOr<Dim> Solver::ToDim(const Expr& expr) {
  return internal::Normalised<Dim>(*root_->core, expr);
}

absl::StatusOr<Predicate> Solver::ToPredicate(const Expr& expr) {
  return internal::Normalised<Predicate>(*root_->core, expr);
}

Expr Solver::Cheapest(const Expr& expr, const Costs& costs) {
  internal::Core& core = *root_->core;
  if (!expr.ok()) return expr;
  if (!Admit(core, expr).ok()) {
    return internal::ExprNode::Failed(internal::Fault::kBadName);
  }
  return Query(core, [&] { return FindCheapest(core.prover, expr, costs); });
}

absl::StatusOr<CCode> Solver::ToC(const Expr& expr, const COptions& options) {
  internal::Core& core = *root_->core;
  DIMSAT_RETURN_IF_ERROR(Admit(core, expr));
  return Query(core, [&] { return WriteC(core.prover, expr, options); });
}

bool Solver::FitsInt32(const Expr& expr) {
  internal::Core& core = *root_->core;
  return Admit(core, expr).ok() &&
         Query(core, [&] { return internal::FitsInt32(core.prover, expr); });
}

}  // namespace dimsat
