// Sizes that come from float arithmetic and have no integer formula.
#pragma once

#include "dimsat/computation.h"
#include "dimsat/op.h"

namespace dimsat {

// The symbol for `value`, which is an integer; equal computations get the same one. A number if it
// has no symbols. NoDim() if the input sizes do not determine it, or if it may not be finite.
// `near`, if it is ok(), is within 1 of it.
Dim ComputedSize(Op& op, const Computation& value, const Dim& near = NoDim());

}  // namespace dimsat
