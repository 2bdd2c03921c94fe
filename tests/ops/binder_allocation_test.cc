#include <array>
#include <cstdlib>
#include <new>

#include "dimsat/binder.h"
#include "graph/support.h"
#include "ops/inferred.h"

namespace {
thread_local size_t allocations = 0;
}  // namespace

void* operator new(size_t size, const std::nothrow_t& /*tag*/) noexcept {
  ++allocations;
  return std::malloc(size == 0 ? 1 : size);
}
void* operator new(size_t size) {
  void* memory = operator new(size, std::nothrow);
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, size_t /*size*/) noexcept { std::free(memory); }

namespace dimsat {
namespace {

TEST(Binding, AllocatesNothing) {
  const Inferred model("x = float32[n, k]; y = Reshape(x, [-1, 8])");
  const size_t at_start = allocations;
  Binder binder = Must(Binder::Compile(model));
  const ValueId y = model.Id("y");
  const size_t compiled = allocations;
  int64_t rows = 0;
  for (int64_t n = 1; n <= 8; ++n) {
    const std::array<int64_t, 2> sizes = {n, 4};
    if (binder.Bind(sizes)) rows += binder.ShapeOf(y)->front();
  }
  EXPECT_EQ(allocations, compiled);
  EXPECT_GT(compiled, at_start);
  EXPECT_EQ(rows, 1 + 2 + 3 + 4);
}

}  // namespace
}  // namespace dimsat
