// The memory behind a Graph's views.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <memory_resource>
#include <span>
#include <string_view>
#include <type_traits>

namespace dimsat::internal {

// Objects live as long as the arena and are never destroyed. A reader derives from it to keep
// whatever else its views refer to.
class Arena {
 public:
  virtual ~Arena() = default;

  template <typename T>
  std::span<T> Array(size_t count) {
    T* first = Allocate<T>(count);
    std::uninitialized_value_construct_n(first, count);
    return {first, count};
  }

  template <typename Range, typename T = typename Range::value_type>
  std::span<T> Copy(const Range& items) {
    T* first = Allocate<T>(items.size());
    std::uninitialized_copy(items.begin(), items.end(), first);
    return {first, items.size()};
  }

  std::string_view Text(std::string_view text) { return {Copy(text).data(), text.size()}; }

  template <typename T>
  T* New(const T& object) {
    return std::construct_at(Allocate<T>(1), object);
  }

 private:
  static constexpr size_t kFirstBlock = size_t{16} << 10;

  template <typename T>
  T* Allocate(size_t count) {
    static_assert(std::is_trivially_destructible_v<T>);
    return count == 0 ? nullptr : static_cast<T*>(memory_.allocate(count * sizeof(T), alignof(T)));
  }

  std::pmr::monotonic_buffer_resource memory_{kFirstBlock};
};

}  // namespace dimsat::internal
