// What a rule states: requirements, assumptions, fresh symbols and results.
#include "dimsat/op.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_format.h"
#include "context/context.h"

namespace dimsat {
namespace {

// How many operands a message shows.
constexpr int kShownOperands = 8;

}  // namespace

Runtime Op::runtime() const { return context_.stance.runtime; }

void Op::Stop(State state, std::string problem) {
  if (!ok()) return;
  state_ = state;
  problem_ = std::move(problem);
}

void Op::RequireRelation(const Predicate& claim, const Dim& left, const Dim& right,
                         std::string_view what) {
  if (!ok() || !claim.ok() || !context_.ledger.running()) return;
  if (Proves(claim) && !context_.ledger.MayRestOnData(claim)) return;
  Requirement check = context_.ledger.Need(node_, claim, what);
  if (left.ok() && right.ok()) check.sides = {left, right};
  for (int i = 0; i < std::min(input_count(), kShownOperands); ++i) {
    if (Peek(i).ranked()) check.operands.push_back(Peek(i).shape());
  }
  if (!context_.ledger.Admit(std::move(check))) Stop(State::kConflict, "");
}

void Op::Require(const Predicate& claim, std::string_view what) {
  if (!claim.IsTrue()) RequireRelation(claim, NoDim(), NoDim(), what);
}

Dim Op::RequireEqual(const Dim& a, const Dim& b, std::string_view what) {
  if (a.SameAs(b) || !b.ok()) return a;
  if (!a.ok()) return b;
  RequireRelation(a == b, a, b, what);
  if (a.AsConstant() || !ok()) return a;
  if (b.AsConstant()) return b;
  const internal::SymbolTable& symbols = context_.symbols;
  return Simplify(!symbols.OverInputs(a) && symbols.OverInputs(b) ? b : a);
}

Shape Op::RequireSame(const Shape& a, const Shape& b, std::string_view what) {
  RequireEqual(a.rank(), b.rank(), what);
  Shape result = a;
  for (int64_t i = 0; i < a.rank(); ++i) result.Set(i, RequireEqual(a[i], b[i], what));
  return result;
}

void Op::RequireAtMost(const Dim& low, const Dim& high, std::string_view what) {
  const std::optional<int64_t> constant = low.AsConstant();
  if (constant && AtLeast(*this, high, *constant) && !context_.ledger.has_checks_on_data()) return;
  RequireRelation(low <= high, low, high, what);
}

bool Op::Check(bool holds, std::string_view what) {
  if (!holds) Stop(State::kMalformed, absl::StrFormat("expected that %s", what));
  return ok();
}

void Op::GiveUp(std::string_view reason) {
  if (!reason.empty()) Warn(reason);
  Stop(State::kGaveUp, "");
}

void Op::Warn(std::string_view text) {
  if (!ok()) return;
  context_.ledger.findings().warnings.push_back(
      absl::StrFormat("%s (%s): %s", context_.position.NameOf(node_), node_.op, text));
}

void Op::Assume(const Predicate& fact) {
  if (!TryAssume(fact)) GiveUp();
}

bool Op::TryAssume(const Predicate& fact) {
  if (!ok()) return true;
  for (const Predicate& part : fact.Conjuncts()) {
    if (!part.ok() || Proves(part)) continue;
    if (context_.stance.unconditional) return false;
    context_.ledger.findings().assumes.push_back(part);
  }
  return true;
}

bool Op::Proves(const Predicate& claim) {
  return claim.IsTrue() || (claim.ok() && !claim.IsFalse() && context_.solver.Proves(claim));
}

std::optional<bool> Op::Decide(const Predicate& claim) {
  if (Proves(claim)) return true;
  if (Proves(!claim)) return false;
  return std::nullopt;
}

Dim Op::Simplify(const Dim& dim) {
  return dim.AsConstant() ? dim : context_.simplifier.Simplify(dim);
}

Dim Op::Choose(const Predicate& condition, const Dim& if_true, const Dim& if_false) {
  if (const std::optional<bool> decided = Decide(condition)) return *decided ? if_true : if_false;
  return Simplify(Select(condition, if_true, if_false));
}

Dim Op::Fresh(const Dim& min, const Dim& max) {
  return ok() ? context_.NewSymbol(node_, context_.provenance.OfFreshSize(node_),
                                   min.ok() ? min : 0, max)
              : 1;
}

Dim Op::FreshSigned() {
  return ok() ? context_.NewSymbol(node_, context_.provenance.OfFreshSize(node_), NoDim(), NoDim())
              : 1;
}

Dim Op::Unknown(const Dim& min, const Dim& max) {
  return ok() ? context_.NewSymbol(node_, Origin::kUnknown, min.ok() ? min : 0, max) : 1;
}

Symbolic Op::Instantiate(const Symbolic& typical) {
  if (typical.is_list() && typical.typical() == nullptr) {
    return MapItems(typical, typical.length(),
                    [this](const Symbolic& item) { return Instantiate(item); });
  }
  if (!typical.ranked() || IsComplete(typical)) return typical;
  Shape shape;
  for (const Dim& dim : typical.shape()) shape.Append(dim.ok() ? dim : Fresh());
  return Symbolic::Tensor(typical.dtype(), std::move(shape));
}

void Op::Set(int i, Symbolic value) {
  const ValueId id = node_.output(static_cast<size_t>(i));
  if (id == kAbsent) return;
  if (value.shape().rank() > kMaxRank) GiveUp("the rank is too large to follow");
  bool complete = true;
  for (const Dim& dim : value.shape()) {
    complete &=
        dim.ok() && !internal::Abbreviations::MayConcern(dim, context_.stance.unconditional);
    if (dim.AsConstant().value_or(0) < 0) RequireAtMost(0, dim, "no extent is negative");
  }
  if (!complete) {
    Shape shape;
    for (const Dim& dim : value.shape()) {
      if (!dim.ok() && !dim.IsUnknown()) {
        Warn(absl::StrFormat("an extent is left unknown: %s", dim.problem()));
      }
      shape.Append(dim.ok() ? context_.abbreviations.Of(*this, dim) : Unknown());
    }
    if (!shape.SameAs(value.shape()) || !IsComplete(value))
      value = Symbolic::Tensor(value.dtype(), std::move(shape));
  }
  if (!ok()) value = value.is_tensor() ? Symbolic::Unranked(value.dtype()) : Symbolic();
  context_.values.Define(id, std::move(value));
}

void Op::SetAll(std::vector<Symbolic> values) {
  for (size_t i = 0; i < values.size(); ++i) Set(static_cast<int>(i), std::move(values[i]));
}

const Symbolic& Op::Output(int i) const {
  return context_.values.Read(node_.output(static_cast<size_t>(i)));
}

const Type& Op::Declared(int i) const {
  static constexpr dimsat::Type kNone;
  const ValueId id = node_.output(static_cast<size_t>(i));
  return id != kAbsent ? context_.graph.values[static_cast<size_t>(id)].declared : kNone;
}

void Op::Overwrite(int i, Symbolic value) {
  if (!Has(i)) return;
  context_.values.Overwrite(node_.input(static_cast<size_t>(i)), node_.output(0),
                            ok() ? std::move(value) : Symbolic());
}

std::optional<int64_t> ConstantOf(Op& op, const Element& element) {
  const std::optional<Dim> dim = element.dim();
  return dim ? op.Simplify(*dim).AsConstant() : std::nullopt;
}

bool AtLeast(Op& op, const Dim& dim, int64_t bound) {
  if (const std::optional<int64_t> constant = dim.AsConstant()) return *constant >= bound;
  if (!dim.ok()) return false;
  const Range range = op.context().solver.Bounds(dim);
  if (range.min && *range.min >= bound) return true;
  return range.max.value_or(bound) >= bound && op.Proves(dim >= bound);
}

Predicate IsEmpty(Op& op, const Shape& shape) {
  Predicate empty = false;
  for (const Dim& dim : shape) {
    if (!AtLeast(op, dim, 1)) empty = empty || dim == 0;
  }
  return empty;
}

}  // namespace dimsat
