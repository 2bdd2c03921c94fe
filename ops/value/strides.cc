#include "value/strides.h"

#include <span>

namespace dimsat {
namespace {

void WalkFrom(const std::vector<Element>& elements, int64_t offset, std::span<const Stride> strides,
              std::vector<Element>& out) {
  if (strides.empty()) return out.push_back(elements[static_cast<size_t>(offset)]);
  for (int64_t i = 0; i < strides[0].count; ++i) {
    WalkFrom(elements, offset + i * strides[0].step, strides.subspan(1), out);
  }
}

}  // namespace

std::optional<int64_t> TrackedCount(const Shape& shape) {
  int64_t count = 1;
  for (const Dim& dim : shape) {
    const int64_t size = dim.AsConstant().value_or(0);
    if (size < 1 || size > kMaxTrackedElements || (count *= size) > kMaxTrackedElements) {
      return std::nullopt;
    }
  }
  return shape.rank() <= kMaxRank ? std::optional(count) : std::nullopt;
}

std::vector<Element> ElementsOrUnknown(const Symbolic& x) {
  if (!x.elements().empty()) return x.elements();
  return std::vector<Element>(static_cast<size_t>(TrackedCount(x.shape()).value_or(0)));
}

std::vector<Stride> StridesOf(const Shape& shape) {
  std::vector<Stride> strides(shape.dims().size());
  int64_t step = 1;
  for (size_t i = strides.size(); i-- > 0;) {
    strides[i] = {shape.dims()[i].AsConstant().value_or(1), step};
    step *= strides[i].count;
  }
  return strides;
}

std::vector<Element> Walk(const std::vector<Element>& elements, int64_t offset,
                          const std::vector<Stride>& strides) {
  int64_t count = 1;
  for (const Stride& stride : strides) count *= stride.count;
  std::vector<Element> out;
  out.reserve(static_cast<size_t>(count));
  WalkFrom(elements, offset, strides, out);
  return out;
}

std::vector<Element> BroadcastElements(const Symbolic& x, const Shape& shape) {
  const auto count = static_cast<size_t>(TrackedCount(shape).value_or(0));
  if (x.elements().size() == count) return x.elements();
  if (x.elements().size() <= 1) {
    return std::vector<Element>(count, x.elements().empty() ? Element() : x.elements()[0]);
  }
  const std::vector<Stride> own = StridesOf(x.shape());
  std::vector<Stride> strides = StridesOf(shape);
  for (size_t i = 1; i <= strides.size(); ++i) {
    Stride& stride = strides[strides.size() - i];
    const bool varies = i <= own.size() && own[own.size() - i].count == stride.count;
    stride.step = varies ? own[own.size() - i].step : 0;
  }
  return Walk(x.elements(), 0, strides);
}

}  // namespace dimsat
