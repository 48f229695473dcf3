// The Vulkan device that puts pictures and the interface on a screen. It computes nothing.
#pragma once

#include <functional>

#include "compute/vulkan/vulkan_device.h"

namespace trine::viewer {

using vulkan::Owned;

// Buffers are shared with the compute device as file descriptors.
inline constexpr VkExternalMemoryHandleTypeFlagBits by_descriptor = VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT;
inline constexpr VkBufferUsageFlags for_copies = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;

/// Any thread may make and destroy its objects. One thread runs its commands.
class Gpu {
public:
    struct Choice {
        DeviceInfo info;
        VkPhysicalDevice handle = nullptr;
        std::uint32_t family = 0;
        bool presents = false, exports = false;
    };

    /// The devices that report support for the surface, if there is one. The preferred one is first, and software ones
    /// last.
    static std::vector<Choice> choices(VkSurfaceKHR surface, const Uuid& preferred);

    explicit Gpu(Choice choice);
    /// With no window.
    explicit Gpu(const Uuid& preferred) : Gpu(choices(VK_NULL_HANDLE, preferred).at(0)) {}

    [[nodiscard]] const DeviceInfo& info() const { return choice_.info; }
    [[nodiscard]] VkPhysicalDevice physical() const { return choice_.handle; }
    [[nodiscard]] VkDevice handle() const { return device_.get(); }
    [[nodiscard]] VkQueue queue() const { return queue_; }
    [[nodiscard]] std::uint32_t family() const { return choice_.family; }
    /// Whether that device can write to our memory.
    [[nodiscard]] bool shares_with(const DeviceInfo& device) const;
    /// Of a descriptor set that has one texture.
    [[nodiscard]] VkDescriptorSetLayout texture_layout() const { return texture_layout_.get(); }

    void check(VkResult result) const { vulkan::check(result, info().name); }
    /// Returns the memory's type.
    std::uint32_t allocate(VkDeviceMemory* memory, const VkMemoryRequirements& needs, VkMemoryPropertyFlags best,
                           VkMemoryPropertyFlags needed, const void* more = nullptr) const;
    /// Records commands, runs them once `after` is signalled, and waits for them.
    void run(const std::function<void(VkCommandBuffer)>& record, VkSemaphore after = VK_NULL_HANDLE);

private:
    Choice choice_;
    std::unique_ptr<VkDevice_T, vulkan::DestroyDevice> device_;
    VkQueue queue_ = nullptr;
    Owned<VkCommandPool, &vkDestroyCommandPool> pool_;
    VkCommandBuffer commands_ = nullptr;
    Owned<VkFence, &vkDestroyFence> done_;
    Owned<VkSampler, &vkDestroySampler> sampler_;
    Owned<VkDescriptorSetLayout, &vkDestroyDescriptorSetLayout> texture_layout_;
};

/// After all earlier commands, and before all later ones.
void change_layout(VkCommandBuffer commands, VkImage image, VkImageLayout from, VkImageLayout to);

}  // namespace trine::viewer
