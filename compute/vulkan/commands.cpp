#include "compute/vulkan/commands.h"

namespace trine::vulkan {
namespace {

struct Scope {
    VkPipelineStageFlags stages;
    VkAccessFlags writes, reads;
};

constexpr Scope kernels{VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_ACCESS_SHADER_WRITE_BIT, VK_ACCESS_SHADER_READ_BIT};
constexpr Scope all_work{VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT,
                         VK_ACCESS_MEMORY_WRITE_BIT, VK_ACCESS_MEMORY_READ_BIT};
constexpr Scope host{VK_PIPELINE_STAGE_HOST_BIT, 0, VK_ACCESS_HOST_READ_BIT};

void order(VkCommandBuffer commands, Scope earlier, Scope later) {
    const VkMemoryBarrier barrier{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, earlier.writes,
                                  later.reads | later.writes};
    vkCmdPipelineBarrier(commands, earlier.stages, later.stages, 0, 1, &barrier, 0, nullptr, 0, nullptr);
}

}  // namespace

Commands::Commands(const VulkanDevice& device, VkCommandBufferLevel level) : pool_(device.handle()) {
    const VkCommandPoolCreateInfo pool{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                       .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                                       .queueFamilyIndex = device.adapter().queue_family};
    check(vkCreateCommandPool(device.handle(), &pool, nullptr, pool_.slot()), device.info().name);
    const VkCommandBufferAllocateInfo allocate{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr, pool_.get(),
                                               level, 1};
    check(vkAllocateCommandBuffers(device.handle(), &allocate, &buffer_), device.info().name);
}

void Commands::begin(VkCommandBufferUsageFlags usage) {
    const VkCommandBufferInheritanceInfo nothing{VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO};
    const VkCommandBufferBeginInfo info{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, nullptr, usage, &nothing};
    check(vkBeginCommandBuffer(buffer_, &info), "recording commands");
    latest_ = Work::other;
}

// Between two kernels a compute-to-compute barrier suffices: the full barrier before the first covered transfers.
VkCommandBuffer Commands::next(Work work) {
    const bool narrow = std::exchange(latest_, work) == Work::kernel && work == Work::kernel;
    const Scope earlier = narrow ? kernels : all_work;
    order(buffer_, earlier, work == Work::host ? host : earlier);
    return buffer_;
}

void Commands::end() { check(vkEndCommandBuffer(buffer_), "recording commands"); }

Batch::Batch(const VulkanDevice& device)
    : commands(device, VK_COMMAND_BUFFER_LEVEL_PRIMARY), done(device.handle()), timestamps(device.handle()) {
    const VkFenceCreateInfo fence{VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    check(vkCreateFence(device.handle(), &fence, nullptr, done.slot()), device.info().name);
    const VkQueryPoolCreateInfo queries{
        .sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, .queryType = VK_QUERY_TYPE_TIMESTAMP, .queryCount = 2};
    check(vkCreateQueryPool(device.handle(), &queries, nullptr, timestamps.slot()), device.info().name);
}

}  // namespace trine::vulkan
