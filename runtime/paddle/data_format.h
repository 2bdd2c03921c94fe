// Paddle's images may have their channels last. The shared kernels want them on axis 1.
#pragma once

#include "executor/call.h"
#include "tensor/layout.h"

namespace dimsat::runtime::paddle {

inline bool ChannelsLast(const Call& c) {
  return c.node().String("data_format", "NCHW").ends_with('C');
}

inline Tensor ChannelsFirst(const Call& c, const Tensor& x) {
  return ChannelsLast(c) ? MoveAxis(x, -1, 1) : x;
}

inline Tensor RestoreChannels(const Call& c, const Tensor& y) {
  return ChannelsLast(c) ? MoveAxis(y, 1, -1) : y;
}

}  // namespace dimsat::runtime::paddle
