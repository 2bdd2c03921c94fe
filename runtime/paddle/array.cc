// Paddle's ops that make, reshape and index tensors.

#include <algorithm>

#include "executor/adapters.h"
#include "paddle/data_format.h"
#include "paddle/empty.h"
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
  c.Return(c[0].size() == 0 ? Zeros(c[0], c[1].dims()) : GatherElements(c[0], c[1], axis));
}

// An older program has a second result, which holds the input's shape after a 0.
void ReturnReshaped(Call& c, const Tensor& y) { c.ReturnAll({y, y.New(Join({0}, c[0].dims()))}); }

// For an empty operand a 0 is a 0. If the target has as many, a -1 balances the other extents.
void ReshapeOp(Call& c) {
  Dims target = c.Ints(1);
  const auto open = std::ranges::find(target, -1);
  if (c[0].size() == 0 && open != target.end() && std::ranges::count(target, 0) > 0) {
    Dims from = c[0].dims();
    Dims to = target;
    const size_t zeros = std::erase(from, 0);
    const size_t kept = std::erase(to, 0);
    c.Require(kept <= zeros, "the target has no more zeros than the operand");
    std::erase(to, -1);
    const bool divides = Count(to) > 0 && Count(from) % Count(to) == 0;
    c.Require(kept < zeros || divides, "the other extents divide those of the operand");
    *open = kept == zeros && divides ? Count(from) / Count(to) : 0;
  }
  ReturnReshaped(c, Reshape(c[0], target, /*zero_copies=*/c[0].size() > 0));
}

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
  const Dims dropped = c.Ints("decrease_axis");
  const Dims starts = c.Ints(1);
  Dims ends = c.Ints(2);
  for (size_t i = 0; i < std::min({axes.size(), starts.size(), ends.size(), steps.size()}); ++i) {
    const int64_t extent = c[0].dim(axes[i]);
    // x[-1] is saved as the slice from -1 to 0.
    if (starts[i] == -1 && ends[i] == 0 && std::ranges::count(dropped, axes[i]) > 0)
      ends[i] = extent;
    // As in Python, stepping back from before the first element gives nothing.
    if (steps[i] < 0 && starts[i] < -extent) ends[i] = 0;
  }
  c.Return(Squeeze(Slice(c[0], axes, starts, ends, steps), dropped));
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
  auto mode = c.Choose<Padding>("mode", {{"constant", Padding::kConstant},
                                         {"replicate", Padding::kEdge},
                                         {"reflect", Padding::kReflect},
                                         {"circular", Padding::kWrap}});
  if (!c.Require(y.rank() == 5 && pads.size() == 6, "there are 5 axes and 6 pads")) return;
  if (y.size() == 0) mode = Padding::kConstant;
  c.Supports(mode == Padding::kConstant || std::ranges::min(pads) >= 0, "no padding is negative");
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
  const Tensor picked = c[0].size() == 0 ? Zeros(indices, indices.dims()) : indices;
  c.Return(Gather(WithOneToPick(c[0], {c.Int(2)}), picked, c.Int(2)));
}

void GatherNdOp(Call& c) {
  if (c[0].size() > 0) return c.Return(GatherNd(c[0], c[1], 0));
  if (!c.Require(c[1].rank() >= 1, "the indices have an axis")) return;
  Dims indexed = AllAxes(c[0]);
  indexed.resize(std::min(c[1].dim(-1), c[0].rank()));
  c.Return(GatherNd(WithOneToPick(c[0], indexed), Zeros(c[1], c[1].dims()), 0));
}

void ScatterNdAdd(Call& c) {
  c.Return(c[0].size() == 0 ? c[0] : ScatterNd(c[0], c[1], c[2], Fn::kAdd));
}

void Embedding(Call& c) {
  c.Require(c[1].rank() == 2, "the table is a matrix");
  // The padding index, if there is one, is never looked up.
  const Tensor given = Cast(c[0], DType::kInt64);
  const int64_t padding = c.Int("padding_idx", -1);
  const Tensor padded = Map(Fn::kEqual, {given, given.Indices({padding}).As({})});
  const Tensor read = padding == -1 ? given : Map(Fn::kWhere, {padded, given.Scalar(0), given});
  const Tensor rows = Take(c[1], CheckIndices(read, c[1].dim(0), /*wraps=*/false), 0);
  c.Return(Map(Fn::kWhere, {Unsqueeze(padded, {-1}), c[1].Scalar(0), rows}));
}

void MaskedSelect(Call& c) {
  const Tensor x = Expand(c[0], c[1].dims());
  c.Return(Take(x.As({x.size()}), FindSet(Expand(c[1], x.dims())), 0));
}

void ReturnTop(Call& c, int64_t k, bool largest) {
  if (c[0].rank() == 0) return c.ReturnAll({c[0], c[0].Indices({0}).As({})});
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
    {"gather_nd", GatherNdOp},
    {"index_select",
     [](Call& c) { c.Return(Gather(c[0], c[1].As({c[1].dim(0)}), c.Int("axis", 0))); }},
    {"masked_select", MaskedSelect},
    {"nonzero", [](Call& c) { c.Return(MoveAxis(NonZero(c[0]), 0, 1)); }},
    {"numel", [](Call& c) { c.Return(c[0].Indices({c[0].size()}).As({})); }},
    {"pad", PadOp},
    {"pad3d", Pad3d},
    {"pixel_shuffle", ShufflePixels<DepthToSpace>},
    {"pixel_unshuffle", ShufflePixels<SpaceToDepth>},
    {"reshape", ReshapeOp},
    {"scatter_nd_add", ScatterNdAdd},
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
