// Sequences and tensor arrays. Items are known one by one while the length is a small constant,
// and after that by what they have in common. Positions may be negative.
#pragma once

#include "dimsat/op.h"

namespace dimsat {

// A list that grows past this is no longer known item by item.
inline constexpr int64_t kMaxItems = 256;

// Each requires that the position exists.
Symbolic ItemAt(Op& op, const Symbolic& list, const Element& position);
Symbolic InsertItem(Op& op, const Symbolic& list, const Element& position, const Symbolic& item);
Symbolic EraseItem(Op& op, const Symbolic& list, const Element& position);
// list[position] = item, where a position past the end makes the list longer.
Symbolic WriteItem(Op& op, const Symbolic& list, const Element& position, const Symbolic& item);

// Concatenates the items, or stacks them along a new axis. Requires at least one.
Symbolic JoinItems(Op& op, const Symbolic& list, int64_t axis, bool new_axis);

// `list`, made an optional if `model` is one.
Symbolic SameKindAs(const Symbolic& model, Symbolic list);
// A fresh symbol if it is not known.
Dim LengthOf(Op& op, const Symbolic& list);
// What all items have in common, with NoDim() where they differ.
Symbolic TypicalItem(Op& op, const Symbolic& list);
// What a declaration says of every value of its type. Labels do not count: the tensors in a
// sequence need not agree.
Symbolic TypicalOf(const Type& type);
// Whether it is a tensor with no NoDim().
bool IsComplete(const Symbolic& typical);
// One item of which `typical` is true, with a fresh symbol for each NoDim().
Symbolic Instantiate(Op& op, const Symbolic& typical);

}  // namespace dimsat
