// Paddle's ops that make, reshape and index tensors.

#include <algorithm>

#include "executor/adapters.h"
#include "paddle/data_format.h"
#include "tensor/indexing.h"
#include "tensor/layout.h"

namespace dimsat::runtime::paddle {
namespace {

DType DTypeOf(const Call& c) { return c.Type("dtype", DType::kFloat32); }

Tensor Filled(const Call& c, const Tensor& value, const Dims& dims) {
  return BroadcastTo(Cast(value, c.Type("dtype", value.dtype())).As({}), dims);
}

void Full(Call& c) {
  c.Return(Filled(c, c.machine().Floats({c.Float("value", 0)}, DTypeOf(c)), c.Ints("shape")));
}

void AssignValue(Call& c) {
  const Tensor values =
      c.node().Ints("values")
          ? c.machine().Ints(c.Ints("values"), DTypeOf(c))
          : c.machine().Floats(c.node().Floats("values").value_or(std::vector<double>()),
                               DTypeOf(c));
  c.Supports(values.size() == Count(c.Ints("shape")), "the values fill the shape");
  c.Return(values.As(c.Ints("shape")));
}

// Paddle does not check the other axes, and reads beyond the operand where they are too long.
void TakeAlongAxis(Call& c) {
  const int64_t axis = c.Int("axis", 0);
  const int64_t rank = c[0].rank();
  bool inside = c[1].rank() == rank && axis >= -rank && axis < rank;
  for (int64_t i = 0; i < rank; ++i) {
    inside = inside && (i == axis || i == axis + rank || c[1].dim(i) <= c[0].dim(i));
  }
  c.Supports(inside, "the indices stay inside the operand");
  c.Return(GatherElements(c[0], c[1], axis));
}

// An older program has a second result, which holds the input's shape after a 0.
void ReturnReshaped(Call& c, const Tensor& y) { c.ReturnAll({y, y.New(Join({0}, c[0].dims()))}); }

void Flatten(Call& c) {
  const Tensor x = c[0];
  if (x.rank() == 0) return ReturnReshaped(c, x.As({1}));
  const int64_t first = x.Axis(c.Int("start_axis", 1)).value_or(0);
  const int64_t end = x.Axis(c.Int("stop_axis", 1)).value_or(0) + 1;
  c.Require(first < end, "the axes are in order");
  ReturnReshaped(c,
                 x.As(Join(Join(x.dims(0, first), Dims{Count(x.dims(first, end))}), x.dims(end))));
}

// Paddle leaves an axis alone if its extent is not 1.
void SqueezeOp(Call& c) {
  const Tensor x = c[0];
  const Dims named = c.Ints(1);
  for (const int64_t axis : named) x.Axis(axis, std::max<int64_t>(x.rank(), 1));
  Dims axes = UnitAxes(x);
  std::erase_if(axes, [&](int64_t axis) {
    return !named.empty() && std::none_of(named.begin(), named.end(), [&](int64_t given) {
      return given == axis || given == axis - x.rank();
    });
  });
  ReturnReshaped(c, Squeeze(x, axes));
}

void UnsqueezeOp(Call& c) {
  Tensor y = c[0];
  for (const int64_t axis : c.Ints(1)) y = Unsqueeze(y, {axis});
  ReturnReshaped(c, y);
}

void ExpandOp(Call& c) {
  Dims target = c.Ints(1);
  for (int64_t back = -std::ssize(target); back < 0; ++back) {
    int64_t& extent = target.end()[back];
    if (extent == -1) extent = c[0].dim(back);
  }
  c.Return(BroadcastTo(c[0], target));
}

void TileOp(Call& c) {
  const Dims repeats = c.Ints(1);
  const size_t rank = std::max(repeats.size(), c[0].dims().size());
  c.Return(Tile(c[0].As(Join(Dims(rank - c[0].rank(), 1), c[0].dims())),
                Join(Dims(rank - repeats.size(), 1), repeats)));
}

void SliceOp(Call& c) {
  const Dims axes = c.Ints("axes");
  const Dims steps = c.Has(3) ? c.Ints(3) : Dims(axes.size(), 1);
  c.Return(Squeeze(Slice(c[0], axes, c.Ints(1), c.Ints(2), steps), c.Ints("decrease_axis")));
}

void SplitOp(Call& c) {
  const int64_t axis = c.Int(2);
  Dims sizes = c.Ints(1);
  int64_t rest = c[0].dim(axis);
  for (const int64_t size : sizes) rest -= std::clamp<int64_t>(size, 0, kMaxExtent);
  if (const auto open = std::find(sizes.begin(), sizes.end(), -1); open != sizes.end()) {
    c.Require(rest > 0, "something is left for the -1");
    *open = rest;
  }
  c.Return(List{Split(c[0], axis, sizes)});
}

std::vector<Tensor> Unstacked(const Call& c) {
  const int64_t axis = c.Int("axis", 0);
  std::vector<Tensor> parts = SplitEvenly(c[0], axis, c[0].dim(axis));
  for (Tensor& part : parts) part = Squeeze(part, {axis});
  return parts;
}

void FlipOp(Call& c) {
  Tensor y = c[0];
  for (const int64_t axis : c.Ints("axis")) y = Flip(y, axis);
  c.Return(y);
}

void PadOp(Call& c) {
  Tensor y = c[0];
  const Dims pads = c.Ints("paddings");
  if (!c.Require(std::ssize(pads) == 2 * y.rank(), "each axis has two pads")) return;
  for (int64_t axis = 0; axis < c[0].rank(); ++axis) {
    y = Pad(y, axis, pads[2 * axis], pads[2 * axis + 1], Padding::kConstant, c[1]);
  }
  c.Return(y);
}

// The pads run from the last pixel axis to the first.
void Pad3d(Call& c) {
  Tensor y = c[0];
  const Dims pads = c.Ints(1);
  const auto mode = c.Choose<Padding>("mode", {{"constant", Padding::kConstant},
                                               {"replicate", Padding::kEdge},
                                               {"reflect", Padding::kReflect},
                                               {"circular", Padding::kWrap}});
  if (!c.Require(y.rank() == 5 && pads.size() == 6, "there are 5 axes and 6 pads")) return;
  for (int64_t i = 0; i < 3; ++i) {
    const int64_t axis = (ChannelsLast(c) ? 3 : 4) - i;
    c.Require(mode != Padding::kReflect || std::max(pads[2 * i], pads[2 * i + 1]) < y.dim(axis),
              "a reflection is shorter than its axis");
    y = Pad(y, axis, pads[2 * i], pads[2 * i + 1], mode, y.Scalar(c.Float("pad_value", 0)));
  }
  c.Return(y);
}

void GatherOp(Call& c) {
  const Tensor indices = c[1].rank() == 2 ? Squeeze(c[1], {1}) : c[1];
  c.Require(indices.rank() <= 1, "the indices are a vector");
  c.Return(Gather(c[0], indices, c.Int(2)));
}

void Embedding(Call& c) {
  const Tensor ids = CheckIndices(c[0], c[1].dim(0), /*wraps=*/false);
  c.Require(c[1].rank() == 2, "the table is a matrix");
  const Tensor padding = ids.Indices({c.Int("padding_idx", -1)});
  c.Return(Map(Fn::kWhere, {Map(Fn::kEqual, {Unsqueeze(ids, {-1}), padding}), c[1].Scalar(0),
                            Take(c[1], ids, 0)}));
}

void MaskedSelect(Call& c) {
  const Tensor x = Expand(c[0], c[1].dims());
  c.Return(Take(x.As({x.size()}), FindSet(Expand(c[1], x.dims())), 0));
}

void ReturnTop(Call& c, int64_t k, bool largest) {
  const Ranked top = TopK(c[0], c.Int("axis", -1), k, largest);
  c.ReturnAll({top.values, top.indices});
}

template <Tensor (*kMove)(const Tensor&, int64_t, bool)>
void ShufflePixels(Call& c) {
  const int64_t block = c.Int("upscale_factor", c.Int("downscale_factor", 1));
  c.Return(RestoreChannels(c, kMove(ChannelsFirst(c, c[0]), block, /*block_first=*/false)));
}

constexpr Adapter kArrayAdapters[] = {
    {"arange", [](Call& c) { c.Return(Arange(c, DTypeOf(c))); }},
    {"argsort", [](Call& c) { ReturnTop(c, c[0].dim(c.Int("axis", -1)), c.Flag("descending")); }},
    {"assign_value", AssignValue},
    {"cast", [](Call& c) { c.Return(Cast(c[0], DTypeOf(c))); }},
    {"concat", [](Call& c) { c.Return(Concat(c.Parts(0), c.Int(1))); }},
    {"embedding", Embedding},
    {"expand", ExpandOp},
    {"flatten", Flatten},
    {"flip", FlipOp},
    {"full", Full},
    {"full_int_array", [](Call& c) { c.Return(c.machine().Ints(c.Ints("value"), DTypeOf(c))); }},
    {"full_like", [](Call& c) { c.Return(Filled(c, c[1], c[0].dims())); }},
    {"full_with_tensor", [](Call& c) { c.Return(Filled(c, c[0], c.Ints(1))); }},
    {"gather", GatherOp},
    {"gather_nd", [](Call& c) { c.Return(GatherNd(c[0], c[1], 0)); }},
    {"index_select",
     [](Call& c) { c.Return(Gather(c[0], c[1].As({c[1].dim(0)}), c.Int("axis", 0))); }},
    {"masked_select", MaskedSelect},
    {"nonzero", [](Call& c) { c.Return(MoveAxis(NonZero(c[0]), 0, 1)); }},
    {"numel", [](Call& c) { c.Return(c[0].Indices({c[0].size()}).As({})); }},
    {"pad", PadOp},
    {"pad3d", Pad3d},
    {"pixel_shuffle", ShufflePixels<DepthToSpace>},
    {"pixel_unshuffle", ShufflePixels<SpaceToDepth>},
    {"reshape", [](Call& c) { ReturnReshaped(c, Reshape(c[0], c.Ints(1), /*zero_copies=*/true)); }},
    {"scatter_nd_add", [](Call& c) { c.Return(ScatterNd(c[0], c[1], c[2], Fn::kAdd)); }},
    {"shape", [](Call& c) { c.Return(c.machine().Ints(c[0].dims(), DType::kInt32)); }},
    {"shape64", [](Call& c) { c.Return(c.machine().Ints(c[0].dims())); }},
    {"slice", SliceOp},
    {"split", SplitOp},
    {"split_with_num",
     [](Call& c) { c.Return(List{SplitEvenly(c[0], c.Int(1), c.Int("num", 1))}); }},
    {"squeeze", SqueezeOp},
    {"stack", [](Call& c) { c.Return(Stack(c.Parts(0), c.Int("axis", 0))); }},
    {"strided_slice", SliceOp},
    {"take_along_axis", TakeAlongAxis},
    {"tile", TileOp},
    {"topk", [](Call& c) { ReturnTop(c, c.Int(1), c.Flag("largest", true)); }},
    {"transpose", [](Call& c) { c.Return(Transpose(c[0], c.Ints("perm"))); }},
    {"tril", [](Call& c) { c.Return(Triangle(c[0], c.Int("diagonal", 0), /*upper=*/false)); }},
    {"triu", [](Call& c) { c.Return(Triangle(c[0], c.Int("diagonal", 0), /*upper=*/true)); }},
    {"unbind", [](Call& c) { c.Return(List{Unstacked(c)}); }},
    {"unsqueeze", UnsqueezeOp},
    {"unstack", [](Call& c) { c.Return(List{Unstacked(c)}); }},
};

}  // namespace

Adapters ArrayAdapters() { return kArrayAdapters; }

}  // namespace dimsat::runtime::paddle
