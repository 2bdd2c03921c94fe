// Tests a shape function for every input size at once.
#include <dimsat/matchers.h>
#include <gtest/gtest.h>

#include <vector>

namespace {

using dimsat::Dim;
using dimsat::testing::IsDim;
using dimsat::testing::IsProvedBy;
using dimsat::testing::IsShape;

// The code under test: a window of 3 with a stride of 2 and padding of 1, on the last axis.
std::vector<Dim> PooledShape(std::vector<Dim> shape) {
  shape.back() = FloorDiv(shape.back() + 2 - 3, 2) + 1;
  return shape;
}

TEST(Pooling, HalvesAndRoundsUp) {
  dimsat::Solver solver;
  const Dim h = solver.Symbol("h");
  const std::vector<Dim> pooled = PooledShape({solver.Symbol("n"), 3, h});
  EXPECT_THAT(pooled, IsShape(solver, "[n, 3, ceildiv(h, 2)]"));
  EXPECT_THAT(pooled[2] <= h, IsProvedBy(solver));

  solver.Assume(Mod(h, 2) == 0);
  EXPECT_THAT(pooled[2] * 2, IsDim(solver, h));
}

}  // namespace
