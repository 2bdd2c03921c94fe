// Holds the solver's answers to random queries against brute force and Z3.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "dimsat/solver.h"
#include "oracle/index_queries.h"
#include "oracle/oracle.h"
#include "oracle/random_queries.h"

namespace dimsat::oracle {

// What the solver said about a query.
struct Answers {
  Verdict verdict;
  bool proves = false;
  std::string simplified;
  Range bounds;
};

// Takes the query's symbols and assumptions to be in place already.
Answers AskInPlace(Solver& solver, const Query& query);
// Asks within a scope of its own.
Answers Ask(Solver& solver, const Query& query);

// Empty if nothing contradicts the answers. Z3 is asked about proofs if it is given.
std::string FindFault(const Query& query, const Answers& answers, Z3* z3);
// The same for a verdict on indices, which have too many symbols to try every binding.
std::string FindFault(const IndexQuery& query, const Verdict& verdict, IndexQueries& source);
Verdict Prove(Solver& solver, const Query& query);

}  // namespace dimsat::oracle
