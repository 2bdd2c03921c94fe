// The ops of com.microsoft.nchwc, which onnxruntime's optimiser writes for the processor that it
// runs on. A tensor is declared [n, c, h, w] and stored as [n, c / block, h, w, block]. The model
// does not say how long a block is. These kernels take AVX2's 8, which gives the right shapes for
// AVX-512's 16 too.

#include "executor/adapters.h"
#include "onnx/shared.h"
#include "tensor/layout.h"

namespace dimsat::runtime::onnx {
namespace {

constexpr int64_t kBlock = 8;

bool IsBlocked(const Tensor& x) {
  return x.Require(x.rank() == 4 && x.dim(1) % kBlock == 0, "the channels fill whole blocks");
}

Tensor Unblock(const Tensor& x) {
  if (!IsBlocked(x)) return {};
  return MoveAxis(x.As({x.dim(0), x.dim(1) / kBlock, x.dim(2), x.dim(3), kBlock}), 4, 2)
      .As(x.dims());
}

Tensor Block(const Tensor& x) {
  if (!IsBlocked(x)) return {};
  return MoveAxis(x.As({x.dim(0), x.dim(1) / kBlock, kBlock, x.dim(2), x.dim(3)}), 2, 4)
      .As(x.dims());
}

// A filter's outputs are always in blocks, and its inputs if they fill any. The first convolution
// of a model has too few channels for that, and takes a plain image.
void BlockedConv(Call& c) {
  const Tensor stored = c[1];
  if (!c.Require(stored.rank() == 4 && stored.dim(0) % kBlock == 0,
                 "the outputs fill whole blocks"))
    return;
  const int64_t inputs = stored.dim(1) % kBlock == 0 ? kBlock : 1;
  const Tensor filter = Transpose(stored.As({stored.dim(0) / kBlock, stored.dim(1) / inputs,
                                             Count(stored.dims(2)), inputs, kBlock}),
                                  {0, 4, 1, 3, 2})
                            .As(stored.dims());
  const Tensor x = c[0].dim(1) % kBlock == 0 ? Unblock(c[0]) : c[0];
  const Tensor y = WithChannelBias(c, Convolution(c, x, filter));
  c.Require(!c.Has(3) || c[3].dims() == y.dims(), "the addend has the result's shape");
  c.Return(FusedActivation(c, c.Has(3) ? Block(y) + c[3] : Block(y)));
}

template <Tensor (*kPool)(const Call&, Fn, const Tensor&), Fn kFn>
void BlockedPool(Call& c) {
  c.Return(Block(kPool(c, kFn, Unblock(c[0]))));
}

void ReorderInput(Call& c) {
  const Tensor x = c.Flag("channels_last") ? MoveAxis(c[0], -1, 1) : c[0];
  const int64_t missing = -x.dim(1) & 15;
  c.Supports(missing < kBlock, "blocks of either length give the same shape");
  c.Return(Block(Pad(x, 1, 0, missing, Padding::kConstant, x.Scalar(0))));
}

void ReorderOutput(Call& c) {
  c.Require(c[0].dim(1) - 2 * kBlock < c.Int("channels", 0), "`channels` ends in the last block");
  const Tensor y = Narrow(Unblock(c[0]), 1, 0, c.Int("channels", 0));
  c.Return(c.Flag("channels_last") ? MoveAxis(y, 1, -1) : y);
}

constexpr Adapter kBlockedAdapters[] = {
    {"com.microsoft.nchwc.AveragePool", BlockedPool<Pool, Fn::kAdd>},
    {"com.microsoft.nchwc.Conv", BlockedConv},
    {"com.microsoft.nchwc.GlobalAveragePool", BlockedPool<PoolWhole, Fn::kAdd>},
    {"com.microsoft.nchwc.GlobalMaxPool", BlockedPool<PoolWhole, Fn::kMax>},
    {"com.microsoft.nchwc.MaxPool", BlockedPool<Pool, Fn::kMax>},
    {"com.microsoft.nchwc.ReorderInput", ReorderInput},
    {"com.microsoft.nchwc.ReorderOutput", ReorderOutput},
};

}  // namespace

Adapters BlockedAdapters() { return kBlockedAdapters; }

}  // namespace dimsat::runtime::onnx
