#include "shapes/computed.h"

#include <algorithm>
#include <cmath>

#include "context/context.h"

namespace dimsat {
namespace {

using Interval = Computation::Interval;

// Integers up to this are exact in float64.
constexpr int kMostBits = 53;
// A limit on the integers that is lower than this is not worth assuming.
constexpr int kFewestBits = 8;

Interval IntervalOf(Op& op, const Dim& integer) {
  const Range range = op.context().solver.Bounds(integer);
  Interval interval = {range.min ? static_cast<double>(*range.min) : -HUGE_VAL,
                       range.max ? static_cast<double>(*range.max) : HUGE_VAL};
  for (const int64_t least : {0, 1}) {
    if (interval.low < static_cast<double>(least) && op.Proves(integer >= least))
      interval.low = static_cast<double>(least);
  }
  return interval;
}

// Bounds of `value`. It assumes the loosest limit on the integers under which there are any.
std::optional<Interval> AssumeFinite(Op& op, const Computation& value) {
  const std::vector<Dim>& integers = value.integers();
  std::vector<Interval> known;
  known.reserve(integers.size());
  for (const Dim& integer : integers) known.push_back(IntervalOf(op, integer));
  for (int bits = kMostBits; bits >= kFewestBits; --bits) {
    const double limit = std::ldexp(1, bits);
    std::vector<Interval> limited = known;
    for (Interval& x : limited) x = {std::max(x.low, -limit), std::min(x.high, limit)};
    if (std::ranges::any_of(limited, [](const Interval& x) { return x.low > x.high; })) break;
    const std::optional<Interval> bounds = value.Bounds(limited);
    if (!bounds || std::max(-bounds->low, bounds->high) > 0x1p62) continue;
    Predicate within = true;
    for (const Dim& x : integers)
      within = within && x <= int64_t{1} << bits && -x <= int64_t{1} << bits;
    return op.TryAssume(within) ? bounds : std::nullopt;
  }
  return std::nullopt;
}

}  // namespace

Dim ComputedSize(Op& op, const Computation& value, const Dim& near) {
  internal::Context& context = op.context();
  internal::SymbolTable& symbols = context.symbols;
  std::vector<int64_t> constants;
  for (const Dim& integer : value.integers()) {
    if (!symbols.OverInputs(integer)) return NoDim();
    if (integer.AsConstant()) constants.push_back(*integer.AsConstant());
  }
  if (constants.size() == value.integers().size()) {
    const std::optional<int64_t> number = Computation::Evaluate(value.code(), constants);
    return number ? Dim(*number) : NoDim();
  }
  const std::optional<Interval> bounds = op.ok() ? AssumeFinite(op, value) : std::nullopt;
  if (!bounds) return NoDim();
  const auto low = static_cast<int64_t>(bounds->low);
  const auto high = static_cast<int64_t>(bounds->high);
  if (low == high) return low;

  size_t index = symbols.IndexOfValue(value);
  if (index == symbols.size()) {
    // It has a value in every run, and so may claim nothing that holds only in a branch.
    const bool lasting = context.position.lasting();
    const Dim symbol = context.solver.FreshSymbol(
        "u", lasting && low >= 0 ? Domain::kNonNegative : Domain::kSigned);
    SymbolInfo info = {.name = symbol.ToString(),
                       .symbol = symbol,
                       .origin = Origin::kUnknown,
                       .node = context.position.NameOf(op.node()),
                       .value = value};
    if (lasting) {
      info.min = (near - 1).ok() ? near - 1 : low;
      info.max = (near + 1).ok() ? near + 1 : high;
    }
    symbols.Add(std::move(info));
  }
  const Dim symbol = symbols[index].symbol;
  for (const Predicate& bound :
       {symbol >= low, symbol <= high, symbol >= near - 1, symbol <= near + 1}) {
    if (!op.Proves(bound)) context.ledger.AssumeBound(bound);
  }
  return op.Simplify(symbol);
}

}  // namespace dimsat
