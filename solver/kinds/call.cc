// A call of a user's function. The first operand is the function's index, as a number, so calls are
// matched and remade like any other atom, and congruence needs no code of its own in the e-graph.
// Its value depends on the function, so a Tape evaluates it.
#include <z3++.h>

#include <algorithm>

#include "absl/functional/function_ref.h"
#include "terms/kind_info.h"
#include "terms/normal_form.h"

namespace dimsat::internal {
namespace {

// A function that has an evaluator is bounded by trying all its arguments, if there are this few.
constexpr Int kMaxTabulated = 64;

// False if there are too many.
bool ForEachPoint(std::span<const ValueSet> ranges,
                  absl::FunctionRef<void(std::span<const Int>)> visit) {
  Int count = 1;
  absl::InlinedVector<Int, 4> point;
  for (const ValueSet& range : ranges) {
    if (range.empty() || !Fits64(range.low) || !Fits64(range.high)) return false;
    count *= (range.high - range.low) / range.modulus + 1;
    if (count > kMaxTabulated) return false;
    point.push_back(range.Snap(range.low));
  }
  for (; count > 0; --count) {
    visit(point);
    for (size_t i = 0; i < point.size() && (point[i] += ranges[i].modulus) > ranges[i].high; ++i) {
      point[i] = ranges[i].Snap(ranges[i].low);
    }
  }
  return true;
}

Id MakeCall(TermStore& terms, std::span<const Id> operands) {
  const UserFunction& function = terms.function(terms[operands[0]].constant);
  absl::InlinedVector<Int, 4> arguments;
  for (const Id operand : operands.subspan(1)) {
    if (!terms[operand].is_number()) return terms.Intern(Kind::kCall, operands);
    arguments.push_back(terms[operand].constant);
  }
  const Int value = function.ValueAt(arguments);
  return value == kOverflowed ? terms.Intern(Kind::kCall, operands) : terms.Number(value);
}

ValueSet CallBounds(const TermStore& terms, std::span<const ValueSet> operands) {
  const UserFunction& function = terms.function(operands[0].low);
  const ValueSet stated = function.values();
  if (function.is_open()) return stated;
  ValueSet found{1, 0};
  const bool tabulated = ForEachPoint(operands.subspan(1), [&](std::span<const Int> point) {
    const Int value = function.ValueAt(point);
    found = Union(found, value == kOverflowed ? stated : ValueSet::Exactly(value));
  });
  return tabulated ? found : stated;
}

// Equal arguments give equal values.
void DefineCall(TermStore& terms, const Term& call, Definition& definition) {
  const Ids known(definition.variables().begin(), definition.variables().end());
  for (const Id id : known) {
    const Term& other = terms[id];
    if (id == call.id || other.kind != Kind::kCall || other.operand(0) != call.operand(0)) continue;
    Ids cases = {MakeZero(terms, Polynomial::Single(call.id) - Polynomial::Single(id))};
    for (size_t i = 1; i < call.operand_count; ++i) {
      cases.push_back(
          MakeNonZero(terms, Expand(terms, call.operand(i)) - Expand(terms, other.operand(i))));
    }
    definition.Holds(MakeJunction(terms, Kind::kOr, cases));
  }
  definition.Bounded(call.id);
}

z3::expr EncodeCall(const std::vector<z3::expr>& operands, std::span<const ValueSet> values) {
  z3::context& context = operands[0].ctx();
  z3::sort_vector domain(context);
  z3::expr_vector arguments(context);
  for (size_t i = 1; i < operands.size(); ++i) {
    domain.push_back(context.int_sort());
    arguments.push_back(operands[i]);
  }
  const std::string name = "f" + ToDecimal(values[0].low);
  return context.function(name.c_str(), domain, context.int_sort())(arguments);
}

}  // namespace

constinit const KindInfo kCallKind = {
    .kind = Kind::kCall,
    .op = Operator::kCall,
    .name = "call",
    .length = 1,
    .make = MakeCall,
    .bounds = CallBounds,
    .define = DefineCall,
    .encode = EncodeCall,
};

}  // namespace dimsat::internal
