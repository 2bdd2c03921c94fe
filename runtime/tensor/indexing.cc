#include "tensor/indexing.h"

#include <vector>

#include "tensor/elementwise.h"
#include "tensor/layout.h"

namespace dimsat::runtime {
namespace {

Tensor Whole(const Tensor& witness, int64_t value) { return witness.Indices({value}).As({}); }

int64_t* Int64s(const Tensor& x) { return static_cast<int64_t*>(x.view().data); }

// The row-major place in `x` of each element that GatherElements reads.
Tensor ElementPlaces(const Tensor& x, const Tensor& indices, int64_t axis) {
  const auto at = x.Axis(axis);
  if (!at || !x.Require(indices.rank() == x.rank(), "the indices have the data's rank")) return {};
  const Dims strides = StridesOf(x.dims());
  Tensor places = CheckIndices(indices, x.dim(*at)) * Whole(x, strides[*at]);
  for (int64_t other = 0; other < x.rank(); ++other) {
    if (other == *at) continue;
    x.Require(indices.dim(other) <= x.dim(other), "the indices fit the data's other axes");
    const Tensor along = Iota(x, indices.dim(other)) * Whole(x, strides[other]);
    places = places + along.As(Join({indices.dim(other)}, Dims(x.rank() - other - 1, 1)));
  }
  return places;
}

// For each tuple of `indices`, the row-major place that it names among x's leading axes.
Tensor TuplePlaces(const Tensor& x, const Tensor& indices, int64_t batch_axes) {
  const int64_t length = indices.dim(-1);
  x.Require(batch_axes >= 0 && batch_axes < indices.rank(), "the indices have a last axis");
  if (!x.ok() || !x.Require(batch_axes + length <= x.rank(), "a tuple fits the data's rank") ||
      !x.Require(x.dims(0, batch_axes) == indices.dims(0, batch_axes), "the batch axes agree")) {
    return {};
  }
  const Dims batch = x.dims(0, batch_axes);
  Tensor places = Iota(x, Count(batch)).As(Join(batch, Dims(indices.rank() - 1 - batch_axes, 1)));
  for (int64_t k = 0; k < length; ++k) {
    const int64_t extent = x.dim(batch_axes + k);
    places = places * Whole(x, extent) + CheckIndices(Select(indices, -1, k), extent);
  }
  return BroadcastTo(places, indices.dims(0, -1));
}

struct Sorted {
  Tensor keys;   // As a vector.
  Tensor order;  // Where each came from.
};

// Sorts int64 `keys` along their last axis. Equal ones keep their order.
Sorted SortRows(const Tensor& keys) {
  const int64_t length = keys.dim(-1);
  const Tensor places = BroadcastTo(Iota(keys, length), keys.dims());
  const Sorted sorted{keys.New({keys.size()}), keys.New(keys.dims())};
  if (!keys.ok() || keys.size() == 0) return sorted;
  const int64_t segments = keys.size() / length;
  const Tensor offsets = Iota(keys, segments + 1) * Whole(keys, length);
  if (!offsets.ok()) return {};
  keys.machine().Check(keys.machine().backend().Sort(
      {static_cast<int>(segments), static_cast<int>(length), Int64s(offsets), Int64s(keys),
       Int64s(places), Int64s(sorted.keys), Int64s(sorted.order)}));
  return sorted;
}

// Each place names a run of `width` elements.
Tensor ScatterRuns(const Tensor& x, const Tensor& places, const Tensor& updates, int64_t width,
                   Fn combine) {
  x.Require(updates.dtype() == x.dtype(), "the types agree");
  const Tensor out = Map(Fn::kIdentity, {x});
  if (updates.size() == 0) return out;
  // Sorting brings the updates of one place together, so that no two threads write there.
  const Sorted sorted = SortRows(places.As({places.size()}));
  return out.Fill(ScanKernel{ScanKernel::Mode::kScatter, combine, out.view(), updates.view(),
                             places.size(), width, Int64s(sorted.keys), Int64s(sorted.order)},
                  {1, width});
}

}  // namespace

Tensor CheckIndices(const Tensor& indices, int64_t extent, bool wraps) {
  indices.Require(IsInteger(indices.dtype()), "the indices are integers");
  return Map(Fn::kWrapIndex, {Cast(indices, DType::kInt64), Whole(indices, extent),
                              Whole(indices, wraps ? -extent : 0)});
}

Tensor Take(const Tensor& x, const Tensor& indices, int64_t axis) {
  const Tensor out = x.New(Join(Join(x.dims(0, axis), indices.dims()), x.dims(axis + 1)));
  return out.Fill(TakeKernel{out.view(), x.view(), indices.view(), indices.size(), x.dim(axis)},
                  {Times(Count(x.dims(0, axis)), indices.size()), Count(x.dims(axis + 1))});
}

Tensor Gather(const Tensor& x, const Tensor& indices, int64_t axis) {
  const auto at = x.Axis(axis);
  return at ? Take(x, CheckIndices(indices, x.dim(*at)), *at) : Tensor();
}

Tensor GatherElements(const Tensor& x, const Tensor& indices, int64_t axis) {
  return Take(x.As({x.size()}), ElementPlaces(x, indices, axis), 0);
}

Tensor GatherNd(const Tensor& x, const Tensor& indices, int64_t batch_axes) {
  const Tensor places = TuplePlaces(x, indices, batch_axes);
  if (!places.ok()) return {};
  const int64_t indexed = batch_axes + indices.dim(-1);
  return Take(x.As(Join({Count(x.dims(0, indexed))}, x.dims(indexed))), places, 0);
}

Tensor ScatterElements(const Tensor& x, const Tensor& indices, const Tensor& updates, int64_t axis,
                       Fn combine) {
  x.Require(updates.dims() == indices.dims(), "each index has an update");
  return ScatterRuns(x, ElementPlaces(x, indices, axis), updates, 1, combine);
}

Tensor ScatterNd(const Tensor& x, const Tensor& indices, const Tensor& updates, Fn combine) {
  const Tensor places = TuplePlaces(x, indices, 0);
  const Dims block = x.dims(indices.dim(-1));
  x.Require(updates.dims() == Join(places.dims(), block), "each tuple has an update");
  return ScatterRuns(x, places, updates, Count(block), combine);
}

Tensor FindSet(const Tensor& x) {
  const Tensor flags = Cast(x, DType::kBool);
  Tensor places = Iota(x, x.size());
  if (x.size() == 0) return places;
  const Tensor selected = places.New(places.dims());
  const Tensor count = places.New({1});
  if (!count.ok()) return {};
  x.machine().Check(x.machine().backend().Compact(
      {static_cast<int>(x.size()), static_cast<const uint8_t*>(flags.view().data), Int64s(places),
       Int64s(selected), Int64s(count)}));
  const Dims found = count.Ints();
  return x.ok() ? Narrow(selected, 0, 0, found[0]) : Tensor();
}

Tensor NonZero(const Tensor& x) {
  const Tensor places = FindSet(x);
  const Dims column = {x.rank(), 1};
  return Map(Fn::kMod,
             {places / x.Indices(StridesOf(x.dims())).As(column), x.Indices(x.dims()).As(column)});
}

Ranked TopK(const Tensor& x, int64_t axis, int64_t k, bool largest) {
  if (!x.Axis(axis) || !x.Require(k >= 0 && k <= x.dim(axis), "the axis has k elements")) return {};
  Tensor keys = Map(Fn::kSortKey, {MoveAxis(x, axis, -1)});
  if (largest) keys = Map(Fn::kBitNot, {keys});
  const Tensor indices = MoveAxis(Narrow(SortRows(keys).order, -1, 0, k), -1, axis);
  return {GatherElements(x, indices, axis), indices};
}

}  // namespace dimsat::runtime
