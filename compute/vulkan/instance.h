// The process's Vulkan instance, the devices that it can use, and Vulkan's errors.
#pragma once

#include <volk.h>

#include "compute/backends.h"

namespace trine::vulkan {

/// Throws Error unless `result` is VK_SUCCESS. `where` names the device or the action.
void check(VkResult result, std::string_view where);

/// Throws Error with the validation layer's first complaint since the last call, if it made one.
/// The layer is on when the environment sets TRINE_VULKAN_VALIDATION.
void check_validation();

/// What a physical device is and can do.
struct Adapter {
    DeviceInfo info;
    VkPhysicalDevice handle = nullptr;
    VkPhysicalDeviceLimits limits{};
    VkPhysicalDeviceMemoryProperties memory{};
    std::uint64_t max_buffer_bytes = 0;
    std::uint32_t queue_family = 0;
    bool chooses_warp = false;  ///< pipelines must ask for their subgroup size
    bool float_atomics = false;
    bool wide_numbers = false;  ///< doubles, and 64-bit integers with atomics
};

const Adapter& adapter(int index);

}  // namespace trine::vulkan
