#include "codegen/part_prover.h"

#include <algorithm>

#include "terms/normal_form.h"
#include "text/syntax.h"

namespace dimsat::internal {

PartProver::PartProver(Prover& prover)
    : prover_(prover),
      terms_(prover.workspace().terms),
      aside_(prover),
      lowered_([this](const Expr& part, const std::vector<Operand>& operands) {
        return LowerPart(terms_, part, operands);
      }) {}

void PartProver::AssumeDefined(const Expr& whole) {
  if (const std::optional<Partial> value = ValueOf(whole)) prover_.Assume({value->defined});
}

bool PartProver::IsAtLeast(const Expr& part, Int low) {
  const std::optional<Partial> value = ValueOf(part);
  return value && prover_.Proves({MakeNonNegative(terms_, Expand(terms_, value->term) - low)});
}

bool PartProver::IsNonZero(const Expr& part) {
  const std::optional<Partial> value = ValueOf(part);
  return value && prover_.Proves({MakeNonZero(terms_, Expand(terms_, value->term))});
}

bool PartProver::FitsInt64(const Expr& part) {
  return std::ranges::all_of(IsWithin(part, INT64_MIN, INT64_MAX),
                             [&](Partial end) { return prover_.Proves(end); });
}

bool PartProver::AllPartsFitInt32(const Expr& part) {
  const std::span<const Expr> operands = ComputedOperands(part);
  for (size_t i = 0; i < operands.size(); ++i) {
    if (!AtOperand(part, i, [&] { return AllPartsFitInt32(operands[i]); })) return false;
  }
  return part.is_condition() ||
         std::ranges::all_of(IsWithin(part, INT32_MIN, INT32_MAX), [&](Partial end) {
           return prover_.Proves(end) || prover_.Prove(end).proved();
         });
}

Id PartProver::WhenEvaluated(const Expr& part, size_t index) {
  if (index == 0 || InfoOf(part.op()).conditions == 0) return kTrue;
  const std::optional<Partial> test = ValueOf(part.operands()[0]);
  if (!test) return kTrue;
  return index == 2 || part.op() == Op::kOr ? MakeNot(terms_, test->term) : test->term;
}

std::optional<Partial> PartProver::ValueOf(const Expr& part) try {
  return lowered_(part).Finish(terms_);
} catch (const LimitExceeded&) {
  return std::nullopt;
}

std::array<Partial, 2> PartProver::IsWithin(const Expr& part, Int low, Int high) {
  const std::optional<Partial> value = ValueOf(part);
  if (!value) return {{{kFalse}, {kFalse}}};
  const Polynomial sum = Expand(terms_, value->term);
  return {{{MakeNonNegative(terms_, -sum + high)}, {MakeNonNegative(terms_, sum - low)}}};
}

std::span<const Expr> ComputedOperands(const Expr& part) {
  const KindInfo* kind = InfoOf(part.op()).kind;
  return part.operands().first(part.operands().size() -
                               (kind != nullptr && kind->has_factor ? 2 : 0));
}

}  // namespace dimsat::internal
