// Sequences and tensor arrays. Items are known one by one while the length is a small constant,
// and after that by what they have in common. Positions may be negative.
#pragma once

#include "dimsat/op.h"

namespace dimsat {

// Each requires that the position exists.
Symbolic ItemAt(Op& op, const Symbolic& list, const Element& position);
Symbolic InsertItem(Op& op, const Symbolic& list, const Element& position, const Symbolic& item);
Symbolic EraseItem(Op& op, const Symbolic& list, const Element& position);
// list[position] = item, where a position past the end makes the list longer.
Symbolic WriteItem(Op& op, const Symbolic& list, const Element& position, const Symbolic& item);

// `x` cut along `axis` into pieces of `size`, which is positive. The last may be shorter.
Symbolic Chunked(Op& op, const Symbolic& x, int64_t axis, const Dim& size);

// Concatenates the items, or stacks them along a new axis. Requires at least one.
Symbolic JoinItems(Op& op, const Symbolic& list, int64_t axis, bool new_axis);

// A fresh symbol if it is not known.
Dim LengthOf(Op& op, const Symbolic& list);
// What all items have in common, with NoDim() where they differ.
Symbolic TypicalItem(Op& op, const Symbolic& list);

}  // namespace dimsat
