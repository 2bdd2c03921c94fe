#include "shapes/join.h"

#include <utility>
#include <vector>

#include "dimsat/shapes/lists.h"
#include "value/strides.h"

namespace dimsat {
namespace {

Symbolic JoinLists(Op& op, const Symbolic& a, const Symbolic& b, const Joiner& joiner) {
  if (a.typical() == nullptr && b.typical() == nullptr && a.items().size() == b.items().size()) {
    std::vector<Symbolic> items;
    items.reserve(a.items().size());
    for (size_t i = 0; i < a.items().size(); ++i) {
      items.push_back(Join(op, a.items()[i], b.items()[i], joiner));
    }
    return Symbolic::List(std::move(items), a.dtype());
  }
  return Symbolic::Repeated(joiner.extents(a.length(), b.length()),
                            CommonItem(op, a, b).value_or(Symbolic::Unranked(a.dtype())));
}

}  // namespace

Symbolic Join(Op& op, const Symbolic& a, const Symbolic& b, const Joiner& joiner) {
  if (a.kind() != b.kind()) return {};
  if (a.is_list()) return SameKindAs(a, JoinLists(op, a, b, joiner));
  if (!a.is_tensor()) return a;
  const DType dtype = a.dtype() == b.dtype() ? a.dtype() : DType::kUnknown;
  if (!a.ranked() || !b.ranked() || a.shape().rank() != b.shape().rank()) {
    return Symbolic::Unranked(dtype);
  }
  Shape shape;
  for (int64_t i = 0; i < a.shape().rank(); ++i) {
    shape.Append(joiner.extents(a.shape()[i], b.shape()[i]));
  }
  std::vector<Element> elements;
  if (a.shape().SameAs(b.shape()) && !(a.elements().empty() && b.elements().empty())) {
    elements = ElementsOrUnknown(a);
    const std::vector<Element> others = ElementsOrUnknown(b);
    for (size_t i = 0; i < elements.size(); ++i) {
      const bool same =
          elements[i].number() && elements[i].number() == others[i].number() && IsFloat(dtype);
      if (!same) elements[i] = joiner.elements(elements[i], others[i], dtype);
    }
  }
  return Symbolic::Tensor(dtype, std::move(shape), std::move(elements));
}

Symbolic Common(Op& op, const Symbolic& a, const Symbolic& b) {
  const auto extents = [&](const Dim& x, const Dim& y) {
    return x.SameAs(y) || op.Proves(x == y) ? x : NoDim();
  };
  const auto elements = [&](const Element& x, const Element& y, DType) {
    return Element(extents(x.AsDim(), y.AsDim()));
  };
  return Join(op, a, b, {extents, elements});
}

std::optional<Symbolic> CommonItem(Op& op, const Symbolic& a, const Symbolic& b) {
  const bool a_empty = a.length().AsConstant() == 0;
  const bool b_empty = b.length().AsConstant() == 0;
  if (a_empty && b_empty) return std::nullopt;
  if (a_empty || b_empty) return TypicalItem(op, a_empty ? b : a);
  return Common(op, TypicalItem(op, a), TypicalItem(op, b));
}

}  // namespace dimsat
