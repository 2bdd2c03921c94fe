// A compiler's question: does a loop over n elements, in tiles of 4, need a tail?
#include <dimsat/solver.h>

#include <iostream>

namespace {

void PlanLoop(dimsat::Solver& solver, const dimsat::Dim& n) {
  const dimsat::Dim tiles = CeilDiv(n, 4);
  const dimsat::Verdict exact = solver.Prove(tiles * 4 == n);
  if (exact.proved()) {
    std::cout << "no tail loop, " << solver.Simplify(tiles) << " tiles\n";
  } else if (exact.refuted()) {
    std::cout << "needs a tail loop at n = " << exact.witness.at("n") << "\n";
  } else {
    std::cout << "keeps the tail loop to be safe\n";
  }
}

}  // namespace

int main() {
  dimsat::Solver solver;
  const dimsat::Dim n = solver.Symbol("n");

  std::cout << "any n: ";
  PlanLoop(solver, n);

  const dimsat::Solver::Scope aligned(solver);
  solver.Assume(Mod(n, 8) == 0);
  std::cout << "n % 8 == 0: ";
  PlanLoop(solver, n);
}
