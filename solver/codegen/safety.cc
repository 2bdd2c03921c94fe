#include "codegen/safety.h"

#include <algorithm>

#include "terms/normal_form.h"

namespace dimsat::internal {
namespace {

// Whether the input's own result counts as a bound on new ones.
bool IsIntermediate(Op op) { return (op >= Op::kAdd && op <= Op::kFloorDiv) || op == Op::kMod; }

// Whether the result can be greater in magnitude than every operand, or is a division.
bool Computes(const Form& form) {
  if (form.operands.empty() || form.op >= Op::kCall || form.op == Op::kSelect) return false;
  return form.op == Op::kAdd || form.op == Op::kMultiply || InfoOf(form.op).kind == nullptr ||
         InfoOf(form.op).kind->arity != kAnyArity;
}

}  // namespace

Safety::Safety(Prover& prover, FormGraph& forms)
    : prover_(prover), graph_(prover.facts().graph()), terms_(graph_.terms()), forms_(forms) {
  for (size_t i = 0; i < forms_.size(); ++i) {
    Form& form = forms_[i];
    if (form.operands.empty() || (form.is_given && !IsIntermediate(form.op))) continue;
    for (size_t k = 0; k < std::min<size_t>(form.operands.size(), 2); ++k) {
      if (Bounds(form, k)) form.bounded_operands |= 1 << k;
    }
  }
  absl::flat_hash_set<Id> exceeded;
  for (size_t i = 0; i < forms_.size() && forms_[i].is_given; ++i) {
    const Form& form = forms_[i];
    if (form.operands.empty() || !IsIntermediate(form.op)) continue;
    if (intermediates_.insert(form.owner).second) covers_.insert(covers_.begin(), form.owner);
    for (size_t k = 0; k < 2; ++k) {
      const Id operand = form.operands[k];
      if (operand != form.owner && !exceeded.contains(form.owner) && PlaceOf(form, k).is_bounded)
        exceeded.insert(operand);
      if (IsDivision(form.op) && graph_.ValuesOf(operand).low < 0) {
        input_is_negative_ = MakeOr(terms_, input_is_negative_,
                                    MakeNonNegative(terms_, -Expand(terms_, operand) - 1));
      }
    }
  }
  std::erase_if(covers_, [&](Id cover) { return exceeded.contains(cover); });
}

// Whether the operand is no greater in magnitude than the result.
bool Safety::Bounds(const Form& form, size_t operand) const {
  if (form.op == Op::kNegate || form.op == Op::kAbs) return true;
  if (form.op != Op::kAdd && form.op != Op::kSubtract && form.op != Op::kMultiply) return false;
  const ValueSet own = graph_.ValuesOf(form.operands[operand]);
  ValueSet other = graph_.ValuesOf(form.operands[1 - operand]);
  if (form.op == Op::kMultiply) return !other.Contains(0);
  if (form.op == Op::kSubtract) other = Multiple(other, -1);
  return (own.low >= 0 && other.low >= 0) || (own.high <= 0 && other.high <= 0);
}

bool Safety::Check(Id root) {
  checked_.clear();
  return CheckPlace({root});
}

void Safety::BanUntried() {
  for (size_t i = 0; i < forms_.size(); ++i) {
    Form& form = forms_[i];
    form.is_banned |= !form.is_given && !form.has_passed;
  }
}

bool Safety::CheckPlace(Place place) {
  if (!checked_.emplace(place.owner, place.is_bounded).second) return true;
  Form& form = forms_[*forms_.ChoiceOf(place)];
  if (!form.is_given && IsDivision(form.op) && !HasSafeSigns(form)) {
    form.is_banned = true;
    return false;
  }
  if (!form.is_given && !place.is_bounded && Computes(form) && !ShrinksAnIntermediate(form) &&
      !IsBounded(form.owner)) {
    form.needs_bound = true;
    // The value is the same in every form.
    for (size_t i = 0; i < forms_.size(); ++i) {
      Form& other = forms_[i];
      if (other.owner == form.owner && !other.is_given && Computes(other) && !IsDivision(other.op))
        other.needs_bound = true;
    }
    return false;
  }
  form.has_passed = true;
  bool is_safe = true;
  for (size_t k = 0; k < form.operands.size(); ++k) is_safe &= CheckPlace(PlaceOf(form, k));
  return is_safe;
}

// A quotient is no greater than its dividend, nor a remainder than its divisor; and if those are
// intermediates, they are checked in their turn.
bool Safety::ShrinksAnIntermediate(const Form& form) {
  if (!IsDivision(form.op)) return false;
  const auto is_intermediate = [&](size_t operand) {
    return IsIntermediate(forms_[*forms_.ChoiceOf(PlaceOf(form, operand))].op);
  };
  if (form.op != Op::kMod) return is_intermediate(0);
  return is_intermediate(1) || (is_intermediate(0) && input_is_negative_ == kFalse);
}

bool Safety::HasSafeSigns(const Form& form) {
  const auto is_safe = [&](Id operand) {
    const Id claim = MakeNonNegative(terms_, Expand(terms_, operand));
    return Proves(claim) ||
           (input_is_negative_ != kFalse && Proves(MakeOr(terms_, claim, input_is_negative_)));
  };
  return is_safe(form.operands[0]) && is_safe(form.operands[1]) &&
         Proves(MakeNonZero(terms_, Expand(terms_, form.operands[1])));
}

bool Safety::IsBounded(Id value) {
  if (intermediates_.contains(value)) return true;
  if (const auto found = bounded_.find(value); found != bounded_.end()) return found->second;
  const Polynomial sum = Expand(terms_, value);
  const ValueSet values = graph_.ValuesOf(value);
  return bounded_[value] = (values.high <= INT32_MAX || IsCovered(sum)) &&
                           (values.low >= -INT32_MAX || IsCovered(-sum));
}

// Whether `value` is at most 2^31 - 1, or at most the magnitude of one of the input's
// intermediates.
bool Safety::IsCovered(const Polynomial& value) {
  std::vector<Id> claims = {MakeNonNegative(terms_, -value + INT32_MAX)};
  for (const Id cover : covers_) {
    const ValueSet values = graph_.ValuesOf(cover);
    if (values.high > 0) claims.push_back(MakeNonNegative(terms_, Expand(terms_, cover) - value));
    if (values.low < 0) claims.push_back(MakeNonNegative(terms_, -Expand(terms_, cover) - value));
  }
  return std::ranges::any_of(claims, [&](Id claim) { return graph_.ValuesOf(claim).low == 1; }) ||
         std::ranges::any_of(claims, [&](Id claim) { return Proves(claim); });
}

bool Safety::Proves(Id claim) {
  if (const ValueSet truth = graph_.ValuesOf(claim); truth.is_point()) return truth.low == 1;
  return proofs_left_-- > 0 && prover_.Holds(claim);
}

}  // namespace dimsat::internal
