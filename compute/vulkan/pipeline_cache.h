// Compiled pipelines, kept on disk between runs.
#pragma once

#include <filesystem>

#include "compute/vulkan/vulkan_device.h"

namespace trine::vulkan {

/// That of one pipeline. Each has a file of its own, so that processes which run side by side have nothing to merge.
class PipelineCache {
public:
    PipelineCache(const VulkanDevice& device, std::span<const std::uint32_t> spirv,
                  std::span<const std::uint32_t> constants);

    [[nodiscard]] VkPipelineCache handle() const { return cache_.get(); }
    [[nodiscard]] bool was_on_disk() const { return was_on_disk_; }
    /// A cache that cannot be written is no error.
    void save() const;

private:
    VkDevice device_;
    Owned<VkPipelineCache, &vkDestroyPipelineCache> cache_;
    std::filesystem::path path_;
    bool was_on_disk_ = false;
};

}  // namespace trine::vulkan
