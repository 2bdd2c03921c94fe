// ONNX's sequences.

#include <algorithm>
#include <utility>

#include "executor/adapters.h"
#include "onnx/shared.h"
#include "tensor/layout.h"

namespace dimsat::runtime::onnx {
namespace {

// Operand `i` as a place among `places`, which defaults to the last of them.
int64_t Position(const Call& c, size_t i, const List& list, int64_t places) {
  int64_t position = c.Has(i) ? c.Int(i) : places - 1;
  if (position < 0) position += std::ssize(list.items);
  c.machine().Require(position >= 0 && position < places, "the position is in the sequence",
                      absl::StatusCode::kOutOfRange);
  return position;
}

void SequenceAt(Call& c) {
  const List list = c.Items(0);
  const int64_t position = Position(c, 1, list, std::ssize(list.items));
  if (c.ok()) c.Return(list.items[position]);
}

void SequenceInsert(Call& c) {
  List list = c.Items(0);
  const int64_t position = Position(c, 2, list, std::ssize(list.items) + 1);
  if (c.ok()) list.items.insert(list.items.begin() + position, c[1]);
  list.dtype = c[1].dtype();
  c.Return(std::move(list));
}

void SequenceErase(Call& c) {
  List list = c.Items(0);
  const int64_t position = Position(c, 1, list, std::ssize(list.items));
  if (c.ok()) list.items.erase(list.items.begin() + position);
  c.Return(std::move(list));
}

void SplitToSequence(Call& c) {
  const Tensor x = c[0];
  const int64_t axis = c.Int("axis", 0);
  Dims sizes = c.Ints(1);
  const bool singly = sizes.empty();
  const bool chunked = singly || c[1].rank() == 0;
  if (chunked) {
    const int64_t chunk = singly ? 1 : sizes[0];
    if (!c.Require(chunk >= 1, "the chunks are not empty") || !x.Affords(16 * x.dim(axis))) return;
    sizes.clear();
    for (int64_t left = x.dim(axis); left > 0; left -= chunk)
      sizes.push_back(std::min(left, chunk));
  }
  List list{Split(x, axis, sizes), x.dtype()};
  if ((singly || (chunked && c.as_onnxruntime())) && !c.Flag("keepdims", true)) {
    for (Tensor& item : list.items) item = Squeeze(item.As(item.With(axis, 1)), {axis});
  }
  c.Return(std::move(list));
}

void ConcatFromSequence(Call& c) {
  const int64_t axis = c.Int("axis", 0);
  std::vector<Tensor> parts = c.Parts(0);
  for (Tensor& part : parts) part = c.Flag("new_axis") ? Unsqueeze(part, {axis}) : part;
  c.Return(ConcatParts(c, std::move(parts), axis));
}

constexpr Adapter kSequenceAdapters[] = {
    {"ConcatFromSequence", ConcatFromSequence},
    {"SequenceAt", SequenceAt},
    {"SequenceConstruct", [](Call& c) { c.Return(List{c.All(), c[0].dtype()}); }},
    {"SequenceEmpty", [](Call& c) { c.Return(List{{}, c.Type("dtype", DType::kFloat32)}); }},
    {"SequenceErase", SequenceErase},
    {"SequenceInsert", SequenceInsert},
    {"SequenceLength",
     [](Call& c) { c.Return(c.machine().Ints({std::ssize(c.Items(0).items)}).As({})); }},
    {"SplitToSequence", SplitToSequence},
};

}  // namespace

Adapters SequenceAdapters() { return kSequenceAdapters; }

}  // namespace dimsat::runtime::onnx
