// Lets code that recurses over its input run on a thread with a small stack.
#pragma once

#include <pthread.h>

#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <optional>
#include <system_error>
#include <utility>

// Only dimsat's own sources use it, and they are built with exceptions.
#ifdef __cpp_exceptions

namespace dimsat::internal {

// More than the deepest expression or graph within the limits takes.
inline constexpr size_t kStackRoom = size_t{3} << 20;

inline bool HasStackRoom() {
  struct Bounds {
    uintptr_t low = 0;
    uintptr_t high = UINTPTR_MAX;
  };
  thread_local const Bounds stack = [] {
    pthread_attr_t attributes;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0) return Bounds();
    void* low = nullptr;
    size_t size = 0;
    pthread_attr_getstack(&attributes, &low, &size);
    pthread_attr_destroy(&attributes);
    return Bounds{reinterpret_cast<uintptr_t>(low), reinterpret_cast<uintptr_t>(low) + size};
  }();
  // A fiber's stack is outside the bounds, and taken to be small.
  const auto here = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  return here >= stack.low + kStackRoom && here <= stack.high;
}

[[gnu::noinline]] inline void RunOnLargeStack(std::function<void()> work) {
  struct Job {
    std::function<void()> work;
    std::exception_ptr thrown;
  } job{std::move(work), nullptr};
  const auto start = [](void* argument) -> void* {
    Job& given = *static_cast<Job*>(argument);
    try {
      given.work();
    } catch (...) {
      given.thrown = std::current_exception();
    }
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 4 * kStackRoom);
  pthread_t thread;
  const int error = pthread_create(&thread, &attributes, start, &job);
  pthread_attr_destroy(&attributes);
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot start a thread");
  pthread_join(thread, nullptr);
  if (job.thrown) std::rethrow_exception(job.thrown);
}

// What `work` returns. If this thread is short of stack, it waits while another does the work.
template <typename Work>
auto WithStackRoom(const Work& work) {
  if (HasStackRoom()) [[likely]] {
    return work();
  }
  if constexpr (std::is_void_v<decltype(work())>) {
    RunOnLargeStack(std::cref(work));
  } else {
    std::optional<decltype(work())> result;
    RunOnLargeStack([&] { result.emplace(work()); });
    return *std::move(result);
  }
}

}  // namespace dimsat::internal

#endif
