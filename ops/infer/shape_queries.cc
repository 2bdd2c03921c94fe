#include "dimsat/shape_queries.h"

#include <algorithm>
#include <vector>

namespace dimsat {
namespace {

Dim ProductAt(const Symbolic& value, std::span<const int64_t> axes) {
  Dim product = value.ranked() ? 1 : NoDim();
  for (const int64_t axis : axes) product *= value.shape()[axis];
  return product;
}

// False if some rank or extent is not known at all.
bool CollectSymbols(const Symbolic& value, bool with_elements, std::vector<Dim>& symbols) {
  bool complete = true;
  const auto add = [&](const Dim& dim) {
    complete &= dim.ok();
    for (const Dim& symbol : dim.Symbols()) symbols.push_back(symbol);
  };
  ForEachPart(value, [&](const Symbolic& part) {
    complete &= part.ranked() || part.is_list();
    for (const Dim& dim : part.is_list() ? Shape{part.length()} : part.shape()) add(dim);
    for (const Element& element : part.elements())
      add(with_elements ? element.dim().value_or(0) : 0);
  });
  return complete;
}

}  // namespace

const Symbolic& ShapeQueries::At(ValueId value) const {
  static const Symbolic kNothing;
  const auto index = static_cast<size_t>(value);
  return index < inference_.values.size() ? inference_.values[index] : kNothing;
}

bool ShapeQueries::SameShape(ValueId a, ValueId b) {
  const Shape& x = At(a).shape();
  const Shape& y = At(b).shape();
  return At(a).ranked() && At(b).ranked() &&
         std::equal(x.begin(), x.end(), y.begin(), y.end(), [&](const Dim& p, const Dim& q) {
           return p.SameAs(q) || inference_.solver.Proves(p == q);
         });
}

bool ShapeQueries::SameElementCount(ValueId a, ValueId b) {
  return At(a).ranked() && At(b).ranked() &&
         inference_.solver.Proves(At(a).shape().Product() == At(b).shape().Product());
}

bool ShapeQueries::SameProduct(ValueId a, std::span<const int64_t> a_axes, ValueId b,
                               std::span<const int64_t> b_axes) {
  return inference_.solver.Proves(ProductAt(At(a), a_axes) == ProductAt(At(b), b_axes));
}

bool ShapeQueries::Broadcastable(ValueId a, ValueId b) {
  const Shape& x = At(a).shape();
  const Shape& y = At(b).shape();
  for (int64_t i = std::min(x.rank(), y.rank()); i > 0; --i) {
    if (!inference_.solver.Proves(dimsat::Broadcastable(x[-i], y[-i]))) return false;
  }
  return At(a).ranked() && At(b).ranked();
}

bool ShapeQueries::IntroducesSymbol(const Node& node) const {
  std::vector<Dim> used;
  for (const ValueId id : node.outputs) {
    if (id != kAbsent && !CollectSymbols(At(id), /*with_elements=*/false, used)) return true;
  }
  std::vector<Dim> given;
  for (const ValueId id : node.inputs) CollectSymbols(At(id), /*with_elements=*/true, given);
  for (const SymbolInfo& info : inference_.symbols) {
    if (info.origin == Origin::kInput || info.value) given.push_back(info.symbol);
  }
  return std::any_of(used.begin(), used.end(), [&](const Dim& symbol) {
    return std::none_of(given.begin(), given.end(), [&](const Dim& d) { return d.SameAs(symbol); });
  });
}

}  // namespace dimsat
