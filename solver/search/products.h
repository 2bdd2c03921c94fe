// What linear reasoning knows about products. Each step rules out a solution of the relaxation
// that gives some product the wrong value.
#pragma once

#include <vector>

#include "search/relaxation.h"

namespace dimsat::internal {

// Where part of a row is a product that was multiplied out, names its factors.
void AddFactoredForms(Relaxation& relaxation);

// Adds the products of a row and a factor of known sign that the solution violates, where they
// need no new monomial. False if there are none.
bool AddProductLemmas(Relaxation& relaxation);

// Adds a * b <= c * d where the solution violates it although a <= c and b <= d are implied.
bool AddMonotonicity(Relaxation& relaxation);

// Adds products of rows that share a new monomial, and so might cancel it.
bool AddBridgingLemmas(Relaxation& relaxation);

// Cases that cover every binding, and in which the steps above learn more about `product`.
std::vector<Id> CasesFor(Relaxation& relaxation, Id product);

}  // namespace dimsat::internal
