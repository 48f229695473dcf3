// Command buffers in which each piece of work sees all that earlier ones wrote.
#pragma once

#include "compute/queue.h"
#include "compute/vulkan/vulkan_device.h"

namespace trine::vulkan {

enum class Work { kernel, other, host };

/// One command buffer in a pool of its own.
class Commands final : public Sequence {
public:
    Commands(const VulkanDevice& device, VkCommandBufferLevel level);

    [[nodiscard]] VkCommandBuffer get() const { return buffer_; }

    void begin(VkCommandBufferUsageFlags usage);
    /// Records the barrier that `work` needs, and returns the buffer.
    VkCommandBuffer next(Work work);
    void end();

private:
    Owned<VkCommandPool, &vkDestroyCommandPool> pool_;
    VkCommandBuffer buffer_ = nullptr;
    Work latest_ = Work::other;
};

/// Commands that are submitted together.
struct Batch {
    explicit Batch(const VulkanDevice& device);

    Commands commands;
    Owned<VkFence, &vkDestroyFence> done;
    std::unique_lock<Retired> kept_memory;  ///< from the first command until all have run
    int size = 0;

    Owned<VkQueryPool, &vkDestroyQueryPool> timestamps;  ///< of its start and its end
    std::vector<Pacer::Work> work;
    double predicted_seconds = 0;
};

}  // namespace trine::vulkan
