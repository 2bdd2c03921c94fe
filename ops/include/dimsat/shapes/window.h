// Convolution, pooling and resizing, one spatial axis at a time.
#pragma once

#include <cstdint>

#include "dimsat/op.h"

namespace dimsat {

struct Window {
  enum class Rounding : uint8_t {
    kFloor,
    // Rounds up, but drops a last window that would start after the input.
    kCeilInside,
    // Pads as needed for ceildiv(extent, stride) windows.
    kSame,
  };

  Dim size = 1;
  // The op is malformed unless these two are positive.
  int64_t stride = 1;
  int64_t dilation = 1;
  Dim pad_low = 0;
  Dim pad_high = 0;
  Rounding rounding = Rounding::kFloor;
};

// From the first element of a window to its last, inclusive.
Dim Span(Op& op, const Window& window);
// The number of windows by the plain formula, which may give 0 or less.
Dim CountWindows(Op& op, const Dim& extent, const Window& window);
// The same, required to be at least 1.
Dim SlideWindow(Op& op, const Dim& extent, const Window& window);
// The extent that a transposed convolution gives. With kSame, that is extent * stride.
Dim SpreadWindow(Op& op, const Dim& extent, const Window& window, const Dim& output_padding = 0);

// The floor of the float32 product. An unknown scale gives a fresh symbol.
Dim ScaleExtent(Op& op, const Dim& extent, const Element& scale);

}  // namespace dimsat
