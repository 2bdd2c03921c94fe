// Where the executor runs its kernels.
#pragma once

#include <cstdint>
#include <string_view>

#include "absl/status/status.h"

namespace dimsat {

enum class Device : uint8_t { kCpu, kCuda };

// "cpu" or "cuda".
std::string_view Name(Device device);

// Ok if kernels can run there; else Unavailable, with the cause. Asking about kCuda loads the
// plug-in. Nothing ever falls back on another device.
absl::Status CheckDevice(Device device);

}  // namespace dimsat
