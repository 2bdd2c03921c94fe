#include "dimsat/shapes/lists.h"

#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "dimsat/shapes/layout.h"
#include "shapes/join.h"
#include "value/index_range.h"

namespace dimsat {
namespace {

bool IsItemised(const Symbolic& list) { return list.is_list() && list.typical() == nullptr; }

const internal::IndexRange::Chunks* ChunksOf(const Symbolic& list) {
  return list.range() != nullptr && list.range()->chunks ? &*list.range()->chunks : nullptr;
}

std::vector<Symbolic> CopyItems(const Symbolic& list) {
  return {list.items().begin(), list.items().end()};
}

// Requires -length <= position < length + spare. Gives the index, if it and the items are known.
std::optional<ptrdiff_t> Locate(Op& op, const Symbolic& list, const Element& position, int spare) {
  constexpr std::string_view kExists = "the position is in the list";
  op.Check(!list.is_tensor(), "the operand is a list");
  const Dim place = position.AsDim();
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

Symbolic ItemAt(Op& op, const Symbolic& list, const Element& position) {
  if (const std::optional<ptrdiff_t> index = Locate(op, list, position, 0)) {
    return list.items().begin()[*index];
  }
  Symbolic typical = TypicalItem(op, list);
  if (const auto* chunks = ChunksOf(list)) {
    const Dim place = position.AsDim();
    const Dim start = op.Choose(place < 0, place + list.length(), place) * chunks->size;
    const Dim left = chunks->total - start;
    const Dim extent = place.AsConstant() == -1 ? left : Min(chunks->size, left);
    typical = typical.Reshaped(typical.shape().With(chunks->axis, op.Simplify(extent)));
  }
  return op.Instantiate(typical);
}

Symbolic Chunked(Op& op, const Symbolic& x, int64_t axis, const Dim& size) {
  const Dim total = x.shape()[axis];
  const Dim count = op.Simplify(CeilDiv(total, size));
  if (const int64_t known = count.AsConstant().value_or(0); known >= 1 && known <= kMaxItems) {
    const Shape sizes = std::vector<Dim>(static_cast<size_t>(known), size);
    return Symbolic::List(Split(op, x, axis, sizes.With(-1, total - size * (known - 1))));
  }
  const bool is_even = op.Proves(Mod(total, size) == 0);
  Symbolic list = Symbolic::Repeated(
      count, Symbolic::Tensor(x.dtype(), x.shape().With(axis, is_even ? size : NoDim())));
  if (is_even) return list;
  list.set_range(std::make_shared<const internal::IndexRange>(
      internal::IndexRange{.chunks = {{axis, size, total}}}));
  return list;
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
  const Dim place = position.AsDim();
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
  if (const auto* chunks = ChunksOf(list); chunks != nullptr && !new_axis && chunks->axis == axis)
    shape.Set(axis, chunks->total);
  return op.Instantiate(Symbolic::Tensor(typical.dtype(), std::move(shape)));
}

}  // namespace dimsat
