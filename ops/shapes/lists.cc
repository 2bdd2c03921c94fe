#include "shapes/lists.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "shapes/join.h"
#include "shapes/layout.h"
#include "shapes/view.h"

namespace dimsat {
namespace {

bool IsItemised(const Symbolic& list) { return list.is_list() && list.typical() == nullptr; }

std::vector<Symbolic> CopyItems(const Symbolic& list) {
  return {list.items().begin(), list.items().end()};
}

// Requires -length <= position < length + spare. Gives the index, if it and the items are known.
std::optional<ptrdiff_t> Locate(Op& op, const Symbolic& list, const Element& position, int spare) {
  constexpr std::string_view kExists = "the position is in the list";
  op.Check(!list.is_tensor(), "the operand is a list");
  const Dim place = position.dim().value_or(NoDim());
  op.RequireAtMost(1 - spare, list.length(), kExists);
  op.RequireRelation(place >= -list.length() && place < list.length() + spare, place, list.length(),
                     kExists);
  const int64_t size = std::ssize(list.items());
  const int64_t index = ConstantOf(op, position).value_or(size + spare);
  if (!IsItemised(list) || index < -size || index >= size + spare) return std::nullopt;
  return index < 0 ? index + size : index;
}

// A list of that length, whose items are those of `list` and `item`.
Symbolic Including(Op& op, const Symbolic& list, const Symbolic& item, const Dim& length) {
  return Symbolic::Repeated(op.Simplify(length),
                            CommonItem(op, list, Symbolic::List({item})).value_or(item));
}

}  // namespace

Symbolic TypicalOf(const Type& type) {
  if (type.kind == Type::Kind::kTensor) {
    Shape shape;
    for (const Extent& extent : type.dims) shape.Append(extent.size >= 0 ? extent.size : NoDim());
    return type.ranked ? Symbolic::Tensor(type.dtype, shape) : Symbolic::Unranked(type.dtype);
  }
  if (type.members.size() != 1 || type.kind == Type::Kind::kTuple) return {};
  Symbolic list = Symbolic::Repeated(NoDim(), TypicalOf(type.members[0]));
  return type.kind == Type::Kind::kOptional ? Symbolic::Optional(std::move(list)) : list;
}

bool IsComplete(const Symbolic& typical) {
  const auto ok = [](const Dim& dim) { return dim.ok(); };
  return typical.ranked() && std::all_of(typical.shape().begin(), typical.shape().end(), ok);
}

Symbolic SameKindAs(const Symbolic& model, Symbolic list) {
  if (model.kind() != Symbolic::Kind::kOptional) return list;
  return Symbolic::Optional(std::move(list));
}

Dim LengthOf(Op& op, const Symbolic& list) {
  return list.length().ok() ? list.length() : op.Fresh();
}

Symbolic TypicalItem(Op& op, const Symbolic& list) {
  if (list.typical() != nullptr) return *list.typical();
  if (list.items().empty()) return Symbolic::Unranked(list.dtype());
  Symbolic typical = list.items()[0];
  for (const Symbolic& item : list.items().subspan(1)) typical = Common(op, typical, item);
  return typical;
}

Symbolic Instantiate(Op& op, const Symbolic& typical) {
  if (IsItemised(typical)) {
    std::vector<Symbolic> items = CopyItems(typical);
    for (Symbolic& item : items) item = Instantiate(op, item);
    return SameKindAs(typical, Symbolic::List(std::move(items), typical.dtype()));
  }
  if (!typical.ranked() || IsComplete(typical)) return typical;
  Shape shape;
  for (const Dim& dim : typical.shape()) shape.Append(dim.ok() ? dim : op.Fresh());
  return Symbolic::Tensor(typical.dtype(), std::move(shape));
}

Symbolic ItemAt(Op& op, const Symbolic& list, const Element& position) {
  if (const std::optional<ptrdiff_t> index = Locate(op, list, position, 0)) {
    return list.items().begin()[*index];
  }
  return Instantiate(op, TypicalItem(op, list));
}

Symbolic InsertItem(Op& op, const Symbolic& list, const Element& position, const Symbolic& item) {
  const std::optional<ptrdiff_t> index = Locate(op, list, position, 1);
  if (!index || std::ssize(list.items()) >= kMaxItems) {
    return Including(op, list, item, list.length() + 1);
  }
  std::vector<Symbolic> items = CopyItems(list);
  items.insert(items.begin() + *index, item);
  return Symbolic::List(std::move(items), list.dtype());
}

Symbolic EraseItem(Op& op, const Symbolic& list, const Element& position) {
  const std::optional<ptrdiff_t> index = Locate(op, list, position, 0);
  if (!index || std::ssize(list.items()) > kMaxItems) {
    return Symbolic::Repeated(list.length() - 1, TypicalItem(op, list));
  }
  std::vector<Symbolic> items = CopyItems(list);
  items.erase(items.begin() + *index);
  return Symbolic::List(std::move(items), list.dtype());
}

Symbolic WriteItem(Op& op, const Symbolic& list, const Element& position, const Symbolic& item) {
  const Dim place = position.dim().value_or(NoDim());
  if (op.Proves(place == list.length())) return InsertItem(op, list, list.length(), item);
  if (op.Proves(place < list.length())) {
    const std::optional<ptrdiff_t> index = Locate(op, list, position, 0);
    if (!index || std::ssize(list.items()) > kMaxItems) {
      return Including(op, list, item, list.length());
    }
    std::vector<Symbolic> items = CopyItems(list);
    items.begin()[*index] = item;
    return Symbolic::List(std::move(items), list.dtype());
  }
  // The places that are skipped hold no tensor, so a run that succeeds does not read them.
  return Including(op, list, item,
                   place.ok() ? Max(list.length(), place + 1) : op.Fresh(Max(list.length(), 1)));
}

Symbolic JoinItems(Op& op, const Symbolic& list, int64_t axis, bool new_axis) {
  op.Check(!list.is_tensor(), "the operand is a list");
  op.RequireAtMost(1, list.length(), "the list is not empty");
  if (IsItemised(list)) {
    return new_axis ? Stack(op, CopyItems(list), axis) : Concat(op, CopyItems(list), axis);
  }
  const Symbolic typical = TypicalItem(op, list);
  if (!typical.ranked()) return typical.Like();
  const Shape& item = typical.shape();
  axis = op.Axis(axis, item.rank() + (new_axis ? 1 : 0));
  const Dim length = LengthOf(op, list);
  Shape shape = new_axis ? item.Inserting(axis, length) : item.With(axis, item[axis] * length);
  return Instantiate(op, Symbolic::Tensor(typical.dtype(), std::move(shape)));
}

}  // namespace dimsat
