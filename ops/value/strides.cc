#include "value/strides.h"

#include <algorithm>
#include <span>
#include <utility>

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

void ForEachIndex(const Shape& shape, absl::FunctionRef<void(const Index&)> visit) {
  const int64_t count = TrackedCount(shape).value_or(0);
  if (count == 0) return;
  const std::vector<Stride> strides = StridesOf(shape);
  Index index(strides.size());
  for (int64_t offset = 0; offset < count; ++offset) {
    for (size_t i = 0; i < index.size(); ++i)
      index[i] = offset / strides[i].step % strides[i].count;
    visit(index);
  }
}

std::optional<size_t> OffsetOf(const Shape& shape, const Index& index) {
  if (index.size() != shape.dims().size() || !TrackedCount(shape)) return std::nullopt;
  int64_t offset = 0;
  for (size_t i = 0; i < index.size(); ++i) {
    const int64_t size = shape.dims()[i].AsConstant().value_or(0);
    if (index[i] < 0 || index[i] >= size) return std::nullopt;
    offset = offset * size + index[i];
  }
  return static_cast<size_t>(offset);
}

Element ElementAt(const Symbolic& x, const Index& index) {
  const std::optional<size_t> offset = OffsetOf(x.shape(), index);
  return offset && *offset < x.elements().size() ? x.elements()[*offset] : Element();
}

Symbolic Generated(DType dtype, Shape shape, absl::FunctionRef<Element(const Index&)> element_at) {
  std::vector<Element> elements;
  ForEachIndex(shape, [&](const Index& index) { elements.push_back(element_at(index)); });
  if (std::ranges::none_of(elements, &Element::known)) elements.clear();
  return Symbolic::Tensor(dtype, std::move(shape), std::move(elements));
}

}  // namespace dimsat
