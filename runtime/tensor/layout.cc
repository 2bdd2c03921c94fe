#include "tensor/layout.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "tensor/elementwise.h"
#include "tensor/indexing.h"

namespace dimsat::runtime {
namespace {

// The element that padding repeats at `place`, which may be outside [0, extent).
int64_t PaddingSource(Padding mode, int64_t place, int64_t extent) {
  if (mode == Padding::kEdge || extent == 1) return std::clamp<int64_t>(place, 0, extent - 1);
  const int64_t period = mode == Padding::kWrap ? extent : 2 * (extent - 1);
  const int64_t phase = (place % period + period) % period;
  return phase < extent ? phase : period - phase;
}

bool IsBlock(const Tensor& x, int64_t block) {
  return x.Require(x.rank() == 4, "the input has 4 axes") &&
         x.Require(block >= 1 && block <= kMaxExtent, "the block size is positive");
}

}  // namespace

Tensor Reshape(const Tensor& x, Dims target, bool zero_copies) {
  int64_t* open = nullptr;
  for (int64_t axis = 0; axis < std::ssize(target); ++axis) {
    int64_t& extent = target[axis];
    x.Require(extent >= -1, "no extent is below -1");
    if (extent == -1) {
      x.Require(open == nullptr, "at most one extent is -1");
      open = &extent;
      extent = 1;
    } else if (extent == 0 && zero_copies) {
      x.Require(axis < x.rank(), "a 0 has an extent to copy");
      extent = x.dim(axis);
    }
  }
  if (open != nullptr && x.Require(Count(target) > 0, "the extents beside a -1 are not 0")) {
    *open = x.size() / Count(target);
  }
  return x.As(std::move(target));
}

Tensor Squeeze(const Tensor& x, const Dims& axes) {
  const auto dropped = x.Mask(axes, x.rank());
  if (!dropped) return {};
  Dims dims;
  for (int64_t axis = 0; axis < x.rank(); ++axis) {
    if (!(*dropped)[axis]) dims.push_back(x.dim(axis));
    x.Require(!(*dropped)[axis] || x.dim(axis) == 1, "a squeezed axis has extent 1");
  }
  return x.As(dims);
}

Tensor Unsqueeze(const Tensor& x, const Dims& axes) {
  const auto added = x.Mask(axes, x.rank() + std::ssize(axes));
  if (!added) return {};
  Dims dims;
  int64_t next = 0;
  for (const bool unit : *added) dims.push_back(unit ? 1 : x.dim(next++));
  return x.As(dims);
}

Dims UnitAxes(const Tensor& x) {
  Dims axes = AllAxes(x);
  std::erase_if(axes, [&x](int64_t axis) { return x.dim(axis) != 1; });
  return axes;
}

Dims AllAxes(const Tensor& x) {
  Dims axes(x.rank());
  std::iota(axes.begin(), axes.end(), 0);
  return axes;
}

Tensor Transpose(const Tensor& x, const Dims& order) {
  if (!x.Require(std::ssize(order) == x.rank(), "the order names every axis") ||
      !x.Mask(order, x.rank())) {
    return {};
  }
  if (order == AllAxes(x)) return x;
  const Dims from = StridesOf(x.dims());
  Dims dims;
  Dims strides;
  for (const int64_t axis : order) {
    dims.push_back(x.dim(axis));
    strides.push_back(from[axis < 0 ? axis + x.rank() : axis]);
  }
  return ReadStrided(x, dims, strides);
}

Tensor MoveAxis(const Tensor& x, int64_t from, int64_t to) {
  const auto source = x.Axis(from);
  const auto target = x.Axis(to);
  if (!source || !target) return {};
  Dims order = AllAxes(x);
  order.erase(order.begin() + *source);
  order.insert(order.begin() + *target, *source);
  return Transpose(x, order);
}

Tensor Narrow(const Tensor& x, int64_t axis, int64_t start, int64_t count, int64_t step) {
  const auto at = x.Axis(axis);
  if (!at || !x.Require(count >= 0 && count <= x.dim(*at), "the part fits the axis")) return {};
  if (count == 0) return x.New(x.With(*at, 0));
  if (count == 1) step = 1;
  const auto exists = [&](int64_t index) { return index >= 0 && index < x.dim(*at); };
  if (!x.Require(exists(start) && exists(start + (count - 1) * step), "the part fits the axis")) {
    return {};
  }
  Dims strides = StridesOf(x.dims());
  const int64_t offset = start * strides[*at];
  strides[*at] *= step;
  return ReadStrided(x, x.With(*at, count), strides, offset);
}

Tensor Select(const Tensor& x, int64_t axis, int64_t index) {
  return Squeeze(Narrow(x, axis, index, 1), {axis});
}

Tensor Slice(const Tensor& x, int64_t axis, int64_t start, int64_t end, int64_t step) {
  if (!x.Axis(axis) || !x.Require(step != 0, "no step is 0")) return {};
  const int64_t extent = x.dim(axis);
  if (extent == 0) return x;
  const int64_t back = step < 0 ? 1 : 0;
  start = std::clamp<int64_t>(start < 0 ? start + extent : start, 0, extent - back);
  end = std::clamp<int64_t>(end < 0 ? end + extent : end, -back, extent - back);
  step = std::clamp(step, -extent, extent);
  int64_t count = 0;
  for (int64_t at = start; step > 0 ? at < end : at > end; at += step) ++count;
  return Narrow(x, axis, start, count, step);
}

Tensor Slice(const Tensor& x, const Dims& axes, const Dims& starts, const Dims& ends,
             const Dims& steps) {
  const size_t count = axes.size();
  if (!x.Require(starts.size() == count && ends.size() == count && steps.size() == count,
                 "each axis has a start, an end and a step") ||
      !x.Mask(axes, x.rank())) {
    return {};
  }
  Tensor part = x;
  for (size_t i = 0; i < count; ++i) part = Slice(part, axes[i], starts[i], ends[i], steps[i]);
  return part;
}

Tensor Flip(const Tensor& x, int64_t axis) {
  return Narrow(x, axis, x.dim(axis) - 1, x.dim(axis), -1);
}

std::vector<Tensor> Split(const Tensor& x, int64_t axis, const Dims& sizes) {
  std::vector<Tensor> parts;
  int64_t start = 0;
  for (const int64_t size : sizes) {
    parts.push_back(Narrow(x, axis, start, size));
    if (x.ok()) start += size;
  }
  x.Require(start == x.dim(axis), "the parts add up to the axis");
  return parts;
}

std::vector<Tensor> SplitEvenly(const Tensor& x, int64_t axis, int64_t parts) {
  if (!x.Require(parts >= 1, "there is a part") || !x.Affords(Times(parts, 16))) return {};
  return Split(x, axis, Dims(parts, x.dim(axis) / parts));
}

Tensor Concat(const std::vector<Tensor>& parts, int64_t axis) {
  const Tensor& first = parts[0];
  const auto at = first.Axis(axis);
  if (!at) return {};
  int64_t total = 0;
  for (const Tensor& part : parts) {
    part.Require(part.dtype() == first.dtype(), "the types agree");
    part.Require(part.With(*at, 0) == first.With(*at, 0), "the other axes agree");
    total += part.dim(*at);
  }
  Tensor whole = first.New(first.With(*at, total));
  if (!whole.ok()) return {};
  int64_t offset = 0;
  for (const Tensor& part : parts) {
    WriteBlock(whole, offset, part);
    offset += Count(part.dims(*at));
  }
  return whole;
}

Tensor Stack(std::vector<Tensor> parts, int64_t axis) {
  for (Tensor& part : parts) part = Unsqueeze(part, {axis});
  return Concat(parts, axis);
}

Tensor Tile(const Tensor& x, const Dims& repeats) {
  if (!x.Require(std::ssize(repeats) == x.rank(), "each axis has a count")) return {};
  const Dims from = StridesOf(x.dims());
  Dims dims;
  Dims pairs;
  Dims strides;
  for (int64_t axis = 0; axis < x.rank(); ++axis) {
    dims.push_back(Times(repeats[axis], x.dim(axis)));
    pairs.insert(pairs.end(), {repeats[axis], x.dim(axis)});
    strides.insert(strides.end(), {0, from[axis]});
  }
  return ReadStrided(x, pairs, strides).As(dims);
}

Tensor Pad(const Tensor& x, int64_t axis, int64_t low, int64_t high, Padding mode,
           const Tensor& value) {
  const auto at = x.Axis(axis);
  if (!at || (low == 0 && high == 0)) return x;
  const int64_t extent = x.dim(*at);
  low = std::clamp(low, -kMaxElements, kMaxElements);
  high = std::clamp(high, -kMaxElements, kMaxElements);
  const int64_t size = low + extent + high;
  if (!x.Require(size >= 0, "no more is cropped than there is")) return {};
  const Tensor kept = Slice(x, *at, std::max<int64_t>(-low, 0),
                            std::max<int64_t>(extent + std::min<int64_t>(high, 0), 0), 1);
  const int64_t before = std::max<int64_t>(low, 0);
  if (mode == Padding::kConstant) {
    Tensor out = BroadcastTo(Cast(value, x.dtype()).As({}), x.With(*at, size));
    if (out.ok()) WriteBlock(out, Times(before, Count(x.dims(*at + 1))), kept);
    return out;
  }
  if (Count(x.With(*at, size)) == 0) return x.New(x.With(*at, size));
  if (!x.Require(kept.dim(*at) > 0, "there is an element to repeat") || !x.Affords(size)) {
    return {};
  }
  Dims sources(size);
  for (int64_t i = 0; i < size; ++i) sources[i] = PaddingSource(mode, i - before, kept.dim(*at));
  return Take(kept, x.Indices(sources), *at);
}

Tensor DepthToSpace(const Tensor& x, int64_t block, bool block_first) {
  if (!IsBlock(x, block)) return {};
  const int64_t n = x.dim(0);
  const int64_t c = x.dim(1) / (block * block);
  const int64_t h = x.dim(2);
  const int64_t w = x.dim(3);
  x.Require(c * block * block == x.dim(1), "the channels fill whole blocks");
  const Tensor moved = block_first
                           ? Transpose(x.As({n, block, block, c, h, w}), {0, 3, 4, 1, 5, 2})
                           : Transpose(x.As({n, c, block, block, h, w}), {0, 1, 4, 2, 5, 3});
  return moved.As({n, c, h * block, w * block});
}

Tensor SpaceToDepth(const Tensor& x, int64_t block, bool block_first) {
  if (!IsBlock(x, block)) return {};
  x.Require(x.dim(2) % block == 0 && x.dim(3) % block == 0, "the image fills whole blocks");
  const int64_t h = x.dim(2) / block;
  const int64_t w = x.dim(3) / block;
  return Transpose(x.As({x.dim(0), x.dim(1), h, block, w, block}),
                   block_first ? Dims{0, 3, 5, 1, 2, 4} : Dims{0, 1, 3, 5, 2, 4})
      .As({x.dim(0), Times(x.dim(1), block * block), h, w});
}

Tensor Triangle(const Tensor& x, int64_t diagonal, bool upper) {
  if (!x.Require(x.rank() >= 2, "the input has at least 2 axes")) return {};
  const Tensor distance = Iota(x, x.dim(-1)) - Iota(x, x.dim(-2)).As({x.dim(-2), 1});
  const Tensor keep =
      Map(upper ? Fn::kGreaterEqual : Fn::kLessEqual, {distance, x.Indices({diagonal})});
  return Map(Fn::kWhere, {keep, x, x.Scalar(0)});
}

}  // namespace dimsat::runtime
