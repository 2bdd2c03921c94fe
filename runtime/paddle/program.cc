// The ops that hold a Paddle program together: feeds, vectors and tensor arrays.

#include <algorithm>
#include <utility>

#include "executor/adapters.h"
#include "tensor/layout.h"

namespace dimsat::runtime::paddle {
namespace {

void ReturnItem(Call& c, int64_t index) {
  const List list = c.Items(0);
  if (c.machine().Require(index >= 0 && index < std::ssize(list.items), "the item exists",
                          absl::StatusCode::kOutOfRange)) {
    c.Return(list.items[index]);
  }
}

void ArrayWrite(Call& c) {
  List array = c.Items(0);
  const int64_t index = c.Int(2);
  if (!c.machine().Require(index >= 0, "the index is not negative",
                           absl::StatusCode::kOutOfRange) ||
      !c.Supports(index <= std::ssize(array.items), "the array has no gap")) {
    return;
  }
  if (index == std::ssize(array.items)) array.items.emplace_back();
  array.items[index] = c[1];
  c.Return(std::move(array));
}

// A negative index counts from the end.
int64_t FromEitherEnd(const Call& c, int64_t index) {
  return index < 0 ? index + std::ssize(c.Items(0).items) : index;
}

void ArrayPop(Call& c) {
  const int64_t index = FromEitherEnd(c, c.Int("index", -1));
  List rest = c.Items(0);
  if (index >= 0 && index < std::ssize(rest.items)) rest.items.erase(rest.items.begin() + index);
  c.Return(std::move(rest));
  ReturnItem(c, index);
}

void SliceArray(Call& c) {
  const List array = c.Items(0);
  List part{.dtype = array.dtype};
  const int64_t end = std::min<int64_t>(FromEitherEnd(c, c.Int(2)), std::ssize(array.items));
  for (int64_t i = std::max<int64_t>(FromEitherEnd(c, c.Int(1)), 0); i < end; ++i) {
    part.items.push_back(array.items[i]);
  }
  c.Return(std::move(part));
}

void ArrayToTensor(Call& c) {
  const std::vector<Tensor> items = c.Parts(0);
  const int64_t axis = c.Int("axis", 0);
  Dims extents;
  for (const Tensor& item : items) extents.push_back(item.dim(axis));
  c.Return(c.Flag("use_stack") ? Stack(items, axis) : Concat(items, axis));
  c.Return(c.machine().Ints(extents, DType::kInt32));
}

void SelectInput(Call& c) {
  const int64_t choice = c.Int(0);
  c.Return(c.Operand(choice >= 0 ? 1 + static_cast<size_t>(choice) : c.operands().size()));
}

constexpr Adapter kBuiltinAdapters[] = {
    {"combine", [](Call& c) { c.Return(c.operands().empty() ? List() : List{c.All()}); }},
    {"shadow_output", [](Call& /*c*/) {}},
    {"slice", [](Call& c) { ReturnItem(c, c.Int("index", 0)); }},
    {"split", [](Call& c) { c.ReturnAll(c.Items(0).items); }},
};

constexpr Adapter kProgramAdapters[] = {
    {"array_length", [](Call& c) { c.Return(c.machine().Ints({std::ssize(c.Items(0).items)})); }},
    {"array_pop", ArrayPop},
    {"array_read", [](Call& c) { ReturnItem(c, c.Int(1)); }},
    {"array_to_tensor", ArrayToTensor},
    {"array_write_", ArrayWrite},
    {"assign", Forward},
    {"assign_array", Forward},
    {"assign_out_", Forward},
    {"create_array", [](Call& c) { c.Return(List{{}, c.Type("dtype", DType::kFloat32)}); }},
    {"fetch", Forward},
    {"memcpy", Forward},
    {"select_input", SelectInput},
    {"shadow_feed", Forward},
    {"share_data_", Forward},
    {"slice_array", SliceArray},
    {"slice_array_dense", [](Call& c) { ReturnItem(c, FromEitherEnd(c, c.Int(1))); }},
};

}  // namespace

Adapters BuiltinAdapters() { return kBuiltinAdapters; }
Adapters ProgramAdapters() { return kProgramAdapters; }

}  // namespace dimsat::runtime::paddle
