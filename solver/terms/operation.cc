#include "terms/operation.h"

#include <algorithm>
#include <array>
#include <utility>

#include "terms/normal_form.h"

namespace dimsat {
namespace internal {
namespace {

using Operands = std::span<Operand>;

Id WhenDefined(TermStore& terms, Op op, std::span<const Operand> operands) {
  const Operand& first = operands[0];
  Id defined = first.defined;
  for (size_t i = 1; i < operands.size(); ++i) {
    Id needed = operands[i].defined;
    if (needed == kTrue) continue;
    if (op == Op::kAnd || (op == Op::kSelect && i == 1)) {
      needed = MakeOr(terms, MakeNot(terms, first.truth), needed);
    } else if (op == Op::kOr || op == Op::kSelect) {
      needed = MakeOr(terms, first.truth, needed);
    }
    defined = MakeAnd(terms, defined, needed);
  }
  if (IsDivision(op)) {
    const Polynomial& divisor = operands[1].number;
    if (!divisor.is_number() || divisor.is_zero()) {
      defined = MakeAnd(terms, defined, MakeNonZero(terms, divisor));
    }
  }
  return defined;
}

void ApplyMultiply(TermStore& terms, Operands x) {
  if (x[1].number.is_number()) {
    x[0].number.Scale(x[1].number.constant);
  } else {
    x[0].number = Multiply(terms, x[0].number, x[1].number);
  }
}

void ApplyFloorDiv(TermStore& terms, Operands x) {
  x[0].number = MakeDivByNonZero(terms, std::move(x[0].number), std::move(x[1].number));
}

void ApplyCeilDiv(TermStore& terms, Operands x) {
  x[0].number = -MakeDivByNonZero(terms, -std::move(x[0].number), std::move(x[1].number));
}

void ApplyTruncDiv(TermStore& terms, Operands x) {
  Polynomial& a = x[0].number;
  Polynomial& b = x[1].number;
  CancelFactors(terms, a, b);
  const auto both_non_negative = [&](const Polynomial& y, const Polynomial& z) {
    return MakeAnd(terms, MakeNonNegative(terms, y), MakeNonNegative(terms, z));
  };
  const Id rounds_down = MakeOr(terms, both_non_negative(a, b), both_non_negative(-a, -b));
  a = Expand(terms, MakeSelect(terms, rounds_down, Intern(terms, MakeDivByNonZero(terms, a, b)),
                               Intern(terms, -MakeDivByNonZero(terms, -a, b))));
}

void ApplyMod(TermStore& terms, Operands x) {
  const Polynomial& divisor = x[1].number;
  x[0].number.Add(Multiply(terms, divisor, MakeDivByNonZero(terms, x[0].number, divisor)), -1);
}

void ApplyAbs(TermStore& terms, Operands x) {
  InfoOf(Kind::kMax).make_from_sums(terms, x[0].number, -x[0].number);
}

void ApplySelect(TermStore& terms, Operands x) {
  x[0].number = Expand(terms, MakeSelect(terms, std::exchange(x[0].truth, kNoTerm),
                                         Intern(terms, x[1].number), Intern(terms, x[2].number)));
}

void ApplyCount(TermStore& terms, Operands x) {
  x[0].number =
      Expand(terms, MakeSelect(terms, std::exchange(x[0].truth, kNoTerm), kOneTerm, kZeroTerm));
}

// Compares kSign * (a - b) + kOffset with 0.
template <Id (*kMake)(TermStore&, Polynomial), int kSign = 1, int kOffset = 0>
void ApplyComparison(TermStore& terms, Operands x) {
  Polynomial& difference = x[0].number.Add(x[1].number, -1);
  if (kSign != 1) difference.Scale(kSign);
  x[0].truth = kMake(terms, std::move(difference.Add(kOffset)));
}

template <Id (*kMake)(TermStore&, Id, Id)>
void ApplyJunction(TermStore& terms, Operands x) {
  x[0].truth = kMake(terms, x[0].truth, x[1].truth);
}

void ApplyAtom(TermStore& terms, const KindInfo& kind, Operands x) {
  if (kind.make_from_sums != nullptr) return kind.make_from_sums(terms, x[0].number, x[1].number);
  Ids operands;
  for (const Operand& operand : x) operands.push_back(Intern(terms, operand.number));
  x[0].number = Expand(terms, kind.make(terms, operands));
}

// The operators that are more, or less, than the name of one kind of atom.
constexpr OperatorInfo kOperators[] = {
    {Op::kNumber, "number"},
    {Op::kName, "symbol"},
    {Op::kBoolean, "boolean"},
    {Op::kNegate, "negate", 1, [](TermStore&, Operands x) { x[0].number.Scale(-1); }, "-",
     Binds::kSum},
    {Op::kAdd, "add", 2, [](TermStore&, Operands x) { x[0].number.Add(x[1].number); }, " + ",
     Binds::kSum},
    {Op::kSubtract, "subtract", 2, [](TermStore&, Operands x) { x[0].number.Add(x[1].number, -1); },
     " - ", Binds::kSum},
    {Op::kMultiply, "multiply", 2, ApplyMultiply, " * ", Binds::kProduct},
    {Op::kFloorDiv, "floordiv", 2, ApplyFloorDiv, " // ", Binds::kQuotient},
    {Op::kMod, "mod", 2, ApplyMod, " % ", Binds::kQuotient},
    {Op::kCeilDiv, "ceildiv", 2, ApplyCeilDiv},
    {Op::kTruncDiv, "truncdiv", 2, ApplyTruncDiv},
    {Op::kAbs, "abs", 1, ApplyAbs},
    {.op = Op::kSelect, .name = "select", .arity = 3, .apply = ApplySelect, .conditions = 1},
    {.op = Op::kCount, .name = "count", .arity = 1, .apply = ApplyCount, .conditions = 1},
    {Op::kEqual, "equal", 2, ApplyComparison<MakeZero>, " == ", Binds::kComparison},
    {Op::kNotEqual, "not_equal", 2, ApplyComparison<MakeNonZero>, " != ", Binds::kComparison},
    {Op::kLess, "less", 2, ApplyComparison<MakeNonNegative, -1, -1>, " < ", Binds::kComparison},
    {Op::kLessEqual, "less_equal", 2, ApplyComparison<MakeNonNegative, -1>,
     " <= ", Binds::kComparison},
    {Op::kGreater, "greater", 2, ApplyComparison<MakeNonNegative, 1, -1>, " > ",
     Binds::kComparison},
    {Op::kGreaterEqual, "greater_equal", 2, ApplyComparison<MakeNonNegative>,
     " >= ", Binds::kComparison},
    {Op::kNot, "not", 1,
     [](TermStore& terms, Operands x) { x[0].truth = MakeNot(terms, x[0].truth); }, "not ",
     Binds::kNot, 1},
    {Op::kAnd, "and", 2, ApplyJunction<MakeAnd>, " and ", Binds::kAnd, 2},
    {Op::kOr, "or", 2, ApplyJunction<MakeOr>, " or ", Binds::kOr, 2},
};

}  // namespace

OperatorTable DescribeOperators() {
  OperatorTable all;
  for (const OperatorInfo& info : kOperators) all[static_cast<size_t>(info.op)] = info;
  for (const KindInfo* kind : kKinds) {
    OperatorInfo& info = all[static_cast<size_t>(kind->op)];
    if (info.name.empty())
      info = {kind->op, kind->name, kind->arity == kAnyArity ? 2 : kind->arity};
    info.kind = kind;
  }
  return all;
}

Operand::Operand(const TermStore& terms, Partial partial) : defined(partial.defined) {
  if (terms[partial.term].is_predicate()) {
    truth = partial.term;
  } else {
    number.Assign(terms[partial.term]);
  }
}

Partial Operand::Finish(TermStore& terms) const {
  return {truth != kNoTerm ? truth : Intern(terms, number), defined};
}

void Apply(TermStore& terms, Op op, std::span<Operand> operands, Remainders remainders) {
  const OperatorInfo& info = InfoOf(op);
  if (operands.size() > 2 || operands.back().defined != kTrue || IsDivision(op)) {
    operands[0].defined = WhenDefined(terms, op, operands);
  }
  if (info.apply == nullptr || (remainders == Remainders::kWhole && op == Op::kMod)) {
    return ApplyAtom(terms, *info.kind, operands);
  }
  info.apply(terms, operands);
}

bool ApplyToNumber(TermStore& terms, Op op, Polynomial& a, Int b) {
  if (op == Op::kAdd || op == Op::kSubtract) {
    a.Add(op == Op::kAdd ? b : -b);
  } else if (op == Op::kMultiply) {
    a.Scale(b);
  } else if (op == Op::kFloorDiv && b != 0) {
    DivideByNumber(terms, a, b);
  } else {
    return false;
  }
  return true;
}

}  // namespace internal

std::string_view Name(Operator op) { return internal::InfoOf(op).name; }

std::optional<Operator> OperatorNamed(std::string_view name) {
  const auto& all = internal::AllOperators();
  const auto found = std::ranges::find(all, name, &internal::OperatorInfo::name);
  return found == all.end() ? std::nullopt : std::optional(found->op);
}

}  // namespace dimsat
