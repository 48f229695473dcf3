#include "apps/viewer/display/gpu.h"

#include <algorithm>

namespace trine::viewer {
namespace {

bool can_export(VkPhysicalDevice handle) {
    const VkPhysicalDeviceExternalBufferInfo buffer{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTERNAL_BUFFER_INFO,
                                                    .usage = for_copies,
                                                    .handleType = by_descriptor};
    VkExternalBufferProperties found{VK_STRUCTURE_TYPE_EXTERNAL_BUFFER_PROPERTIES};
    vkGetPhysicalDeviceExternalBufferProperties(handle, &buffer, &found);
    constexpr VkExternalMemoryFeatureFlags both_ways =
        VK_EXTERNAL_MEMORY_FEATURE_EXPORTABLE_BIT | VK_EXTERNAL_MEMORY_FEATURE_IMPORTABLE_BIT;
    return vulkan::has_extension(handle, VK_KHR_EXTERNAL_MEMORY_FD_EXTENSION_NAME) &&
           found.externalMemoryProperties.externalMemoryFeatures == both_ways;
}

std::optional<Gpu::Choice> inspect(VkPhysicalDevice handle, VkSurfaceKHR surface) {
    VkPhysicalDeviceIDProperties identity{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES};
    VkPhysicalDeviceProperties2 all{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &identity};
    vkGetPhysicalDeviceProperties2(handle, &all);
    if (all.properties.apiVersion < VK_API_VERSION_1_1) return std::nullopt;
    if (surface != VK_NULL_HANDLE && !vulkan::has_extension(handle, VK_KHR_SWAPCHAIN_EXTENSION_NAME))
        return std::nullopt;

    const auto families = vulkan::enumerate<VkQueueFamilyProperties>(vkGetPhysicalDeviceQueueFamilyProperties, handle);
    for (std::uint32_t family = 0; family < families.size(); ++family) {
        VkBool32 presents = VK_TRUE;
        if (surface != VK_NULL_HANDLE) vkGetPhysicalDeviceSurfaceSupportKHR(handle, family, surface, &presents);
        if ((families[family].queueFlags & VK_QUEUE_GRAPHICS_BIT) == 0 || presents == VK_FALSE) continue;
        return Gpu::Choice{{.backend = Backend::vulkan,
                            .name = all.properties.deviceName,
                            .software = all.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU,
                            .uuid = std::to_array(identity.deviceUUID)},
                           handle,
                           family,
                           surface != VK_NULL_HANDLE,
                           can_export(handle)};
    }
    return std::nullopt;
}

VkDevice create_device(const Gpu::Choice& choice) {
    std::vector<const char*> extensions;
    if (choice.presents) extensions.push_back(VK_KHR_SWAPCHAIN_EXTENSION_NAME);
    if (choice.exports) extensions.push_back(VK_KHR_EXTERNAL_MEMORY_FD_EXTENSION_NAME);
    return vulkan::create_device(choice.handle, choice.family, extensions, nullptr, choice.info.name);
}

}  // namespace

std::vector<Gpu::Choice> Gpu::choices(VkSurfaceKHR surface, const Uuid& preferred) {
    std::vector<Choice> all;
    for (VkPhysicalDevice handle :
         vulkan::enumerate<VkPhysicalDevice>(vkEnumeratePhysicalDevices, vulkan::instance())) {
        if (auto choice = inspect(handle, surface)) all.push_back(*choice);
    }
    std::ranges::stable_sort(
        all, {}, [&](const Choice& one) { return std::pair(one.info.uuid != preferred, one.info.software); });
    return all;
}

Gpu::Gpu(Choice choice)
    : choice_(std::move(choice)),
      device_(create_device(choice_)),
      pool_(handle()),
      done_(handle()),
      sampler_(handle()),
      texture_layout_(handle()) {
    vkGetDeviceQueue(handle(), family(), 0, &queue_);
    const VkCommandPoolCreateInfo pool{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr,
                                       VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT, family()};
    check(vkCreateCommandPool(handle(), &pool, nullptr, pool_.slot()));
    const VkCommandBufferAllocateInfo commands{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr, pool_.get(),
                                               VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
    check(vkAllocateCommandBuffers(handle(), &commands, &commands_));
    const VkFenceCreateInfo fence{VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    check(vkCreateFence(handle(), &fence, nullptr, done_.slot()));

    const VkSamplerCreateInfo sampler{.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
                                      .magFilter = VK_FILTER_LINEAR,
                                      .minFilter = VK_FILTER_LINEAR,
                                      .addressModeU = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE,
                                      .addressModeV = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE};
    check(vkCreateSampler(handle(), &sampler, nullptr, sampler_.slot()));
    const VkDescriptorSetLayoutBinding binding{0, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 1,
                                               VK_SHADER_STAGE_FRAGMENT_BIT, sampler_.slot()};
    const VkDescriptorSetLayoutCreateInfo layout{
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, .bindingCount = 1, .pBindings = &binding};
    check(vkCreateDescriptorSetLayout(handle(), &layout, nullptr, texture_layout_.slot()));
}

bool Gpu::shares_with(const DeviceInfo& device) const {
    if (!choice_.exports || device.backend == Backend::cpu) return false;
    // One card may have two Vulkan drivers, which cannot share.
    return device.backend == Backend::cuda ? device.uuid == info().uuid
                                           : vulkan::adapter(device.index).handle == physical();
}

std::uint32_t Gpu::allocate(VkDeviceMemory* memory, const VkMemoryRequirements& needs, VkMemoryPropertyFlags best,
                            VkMemoryPropertyFlags needed, const void* more) const {
    VkPhysicalDeviceMemoryProperties types{};
    vkGetPhysicalDeviceMemoryProperties(physical(), &types);
    const VkMemoryAllocateInfo wanted{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, more, needs.size,
                                      vulkan::memory_type(types, needs.memoryTypeBits, best, needed)};
    check(vkAllocateMemory(handle(), &wanted, nullptr, memory));
    return wanted.memoryTypeIndex;
}

void Gpu::run(const std::function<void(VkCommandBuffer)>& record, VkSemaphore after) {
    const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, nullptr,
                                         VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    check(vkBeginCommandBuffer(commands_, &begin));
    record(commands_);
    const VkMemoryBarrier for_host{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, VK_ACCESS_TRANSFER_WRITE_BIT,
                                   VK_ACCESS_HOST_READ_BIT};
    vkCmdPipelineBarrier(commands_, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &for_host, 0,
                         nullptr, 0, nullptr);
    check(vkEndCommandBuffer(commands_));

    const VkPipelineStageFlags renderer = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    const VkSubmitInfo batch{
        VK_STRUCTURE_TYPE_SUBMIT_INFO, nullptr, after != VK_NULL_HANDLE ? 1U : 0U, &after, &renderer, 1, &commands_};
    check(vkQueueSubmit(queue_, 1, &batch, done_.get()));
    check(vkWaitForFences(handle(), 1, done_.slot(), VK_TRUE, UINT64_MAX));
    check(vkResetFences(handle(), 1, done_.slot()));
    vulkan::check_validation();
}

void change_layout(VkCommandBuffer commands, VkImage image, VkImageLayout from, VkImageLayout to) {
    const VkImageMemoryBarrier barrier{.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                       .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                       .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
                                       .oldLayout = from,
                                       .newLayout = to,
                                       .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                       .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                       .image = image,
                                       .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0,
                         nullptr, 0, nullptr, 1, &barrier);
}

}  // namespace trine::viewer
