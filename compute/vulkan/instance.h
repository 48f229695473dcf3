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

/// Made on first use. Throws Error if there is no loader or no driver.
VkInstance instance();

/// Calls one of Vulkan's count-then-fill functions.
template <class T, class Function, class... Leading>
std::vector<T> enumerate(Function function, Leading... leading) {
    std::uint32_t count = 0;
    function(leading..., &count, nullptr);
    std::vector<T> items(count);
    function(leading..., &count, items.data());
    items.resize(count);
    return items;
}

bool has_extension(VkPhysicalDevice handle, std::string_view name);

/// With one queue of that family. `name` is for errors.
VkDevice create_device(VkPhysicalDevice handle, std::uint32_t family, const std::vector<const char*>& extensions,
                       const VkPhysicalDeviceFeatures2* features, std::string_view name);

/// The first of the allowed types that has the best properties, or else the needed ones. Throws Error if none has.
std::uint32_t memory_type(const VkPhysicalDeviceMemoryProperties& memory, std::uint32_t allowed,
                          VkMemoryPropertyFlags best, VkMemoryPropertyFlags needed);

/// What a physical device is and can do.
struct Adapter {
    DeviceInfo info;
    VkPhysicalDevice handle = nullptr;
    VkPhysicalDeviceLimits limits{};
    VkPhysicalDeviceMemoryProperties memory{};
    std::uint64_t max_buffer_bytes = 0;
    std::array<std::uint8_t, VK_UUID_SIZE> pipeline_cache_uuid{};
    std::uint32_t queue_family = 0;
    std::uint32_t subgroup = 0;     ///< its lanes: those of one warp, or of two
    bool chooses_subgroup = false;  ///< pipelines must ask for that size
    bool float_atomics = false;
    bool shares_memory = false;
};

const Adapter& adapter(int index);

}  // namespace trine::vulkan
