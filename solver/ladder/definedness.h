// A term is total, but its printed form raises in Python wherever it divides by zero.
#pragma once

#include "terms/term_store.h"

namespace dimsat::internal {

// The condition under which the printed form of `term` has a value.
Id DefinedAsPrinted(TermStore& terms, Id term);

// An equal term whose printed form always has one.
Id GuardDivisions(TermStore& terms, Id term);

}  // namespace dimsat::internal
