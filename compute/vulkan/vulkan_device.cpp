#include "compute/vulkan/vulkan_device.h"

#include <algorithm>
#include <array>
#include <utility>

#include "compute/vulkan/lower_doubles.h"
#include "compute/vulkan/pipeline_cache.h"
#include "foundation/notice.h"

namespace trine::vulkan {
namespace {

/// Each size of scratch is a pipeline of its own, and a big kernel takes seconds to compile. So sizes are rounded up to
/// a few. NVIDIA's driver gives a core's workgroups 100 KiB in all, and these are the largest at which a core holds 16,
/// 12, 8, 6, 5, 4 and 3 teams. Lavapipe gains nothing from a tight fit.
int rounded_scratch(int floats, const DeviceInfo& device) {
    constexpr std::array sizes{1600, 2128, 3072, 4096, 5120, 6144, 8512};
    constexpr int quad = 4, room_for_arrays = 1024;
    const int most = int(device.shared_bytes / sizeof(float));
    if (floats == 0) return quad;
    if (device.software) return floats <= most - room_for_arrays ? most - room_for_arrays : most;
    return floats > sizes.back() ? most : std::min(*std::ranges::lower_bound(sizes, floats), most);
}

VkDevice open_adapter(const Adapter& adapter) {
    VkPhysicalDeviceShaderAtomicFloatFeaturesEXT atomics{
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_FEATURES_EXT};
    VkPhysicalDeviceWorkgroupMemoryExplicitLayoutFeaturesKHR aliases{
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_WORKGROUP_MEMORY_EXPLICIT_LAYOUT_FEATURES_KHR};
    VkPhysicalDeviceVulkan13Features v13{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES};
    if (adapter.float_atomics) atomics.pNext = std::exchange(v13.pNext, &atomics);
    if (adapter.info.aliases_scratch) aliases.pNext = std::exchange(v13.pNext, &aliases);
    VkPhysicalDeviceVulkan12Features v12{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, &v13};
    VkPhysicalDeviceVulkan11Features v11{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES, &v12};
    VkPhysicalDeviceFeatures2 features{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &v11};
    vkGetPhysicalDeviceFeatures2(adapter.handle, &features);
    if (v12.scalarBlockLayout == VK_FALSE) throw make_error("{} lacks scalarBlockLayout", adapter.info.name);

    // Everything that the device offers is on, but for what slows kernels down.
    features.features.robustBufferAccess = VK_FALSE;
    features.features.shaderFloat64 = VkBool32(adapter.info.has_doubles);
    v12.bufferDeviceAddressCaptureReplay = VK_FALSE;
    v13.robustImageAccess = VK_FALSE;

    std::vector<const char*> extensions;
    if (adapter.float_atomics) extensions.push_back(VK_EXT_SHADER_ATOMIC_FLOAT_EXTENSION_NAME);
    if (adapter.info.aliases_scratch) extensions.push_back(VK_KHR_WORKGROUP_MEMORY_EXPLICIT_LAYOUT_EXTENSION_NAME);
    if (adapter.shares_memory) extensions.push_back(VK_KHR_EXTERNAL_MEMORY_FD_EXTENSION_NAME);
    return create_device(adapter.handle, adapter.queue_family, extensions, &features, adapter.info.name);
}

}  // namespace

// A module begins with five words of header, and then declares its capabilities, in two words each.
std::string_view missing_feature(std::span<const std::uint32_t> spirv, const DeviceInfo& device) {
    constexpr std::uint32_t declaration = 2 << 16 | 17, float64 = 10, int64_atomics = 12, explicit_layout = 4428;
    for (std::size_t i = 5; spirv[i] == declaration; i += 2) {
        if (spirv[i + 1] == float64 && !device.has_doubles && !has_soft_doubles(spirv)) return "doubles";
        if (spirv[i + 1] == int64_atomics && !device.has_wide_atomics) return "64-bit atomics";
        if (spirv[i + 1] == explicit_layout && !device.aliases_scratch)
            return VK_KHR_WORKGROUP_MEMORY_EXPLICIT_LAYOUT_EXTENSION_NAME;
    }
    return {};
}

VulkanDevice::VulkanDevice(const Adapter& adapter)
    : Device(adapter.info),
      adapter_(adapter),
      device_(open_adapter(adapter)),
      set_layout_(handle()),
      pipeline_layout_(handle()) {
    vkGetDeviceQueue(handle(), adapter.queue_family, 0, &queue_);

    const std::array<VkDescriptorSetLayoutBinding, 2> bindings{
        {{large_arguments_binding, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT},
         {watchdog_binding, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT}}};
    const VkDescriptorSetLayoutCreateInfo set{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                              .bindingCount = bindings.size(),
                                              .pBindings = bindings.data()};
    check(vkCreateDescriptorSetLayout(handle(), &set, nullptr, set_layout_.slot()), info().name);

    const VkPushConstantRange range{VK_SHADER_STAGE_COMPUTE_BIT, 0, small_argument_bytes};
    const VkPipelineLayoutCreateInfo layout{.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                            .setLayoutCount = 1,
                                            .pSetLayouts = set_layout_.slot(),
                                            .pushConstantRangeCount = 1,
                                            .pPushConstantRanges = &range};
    check(vkCreatePipelineLayout(handle(), &layout, nullptr, pipeline_layout_.slot()), info().name);
}

std::unique_ptr<Memory> VulkanDevice::allocate(std::size_t bytes) {
    return std::make_unique<VulkanMemory>(std::static_pointer_cast<VulkanDevice>(shared_from_this()), bytes,
                                          VulkanMemory::Place::device);
}

std::unique_ptr<Memory> VulkanDevice::import_memory(const ExportedMemory& exported, std::size_t bytes) {
    if (!adapter_.shares_memory) return Device::import_memory(exported, bytes);
    return std::make_unique<VulkanMemory>(std::static_pointer_cast<VulkanDevice>(shared_from_this()), exported, bytes);
}

Workgroup VulkanDevice::workgroup_for(const KernelImage& image, int scratch_floats) const {
    const int rounded = rounded_scratch(scratch_floats, info());
    // One pipeline serves any number of teams, since another might round differently. Lavapipe's barriers are too wide
    // for several teams in a workgroup, and so are those of a subgroup that holds two warps.
    const int teams =
        info().software || halves_subgroups() ? 1 : image.teams_per_block(sizeof(float) * rounded, info().shared_bytes);
    return {std::uint32_t(teams), std::uint32_t(rounded / 4)};
}

VkPipeline VulkanDevice::pipeline(const KernelImage& image, Workgroup group, std::string_view name) {
    const std::scoped_lock lock(pipelines_mutex_);
    auto& pipeline = pipelines_.try_emplace({&image, group.scratch_quads}, handle()).first->second;
    if (pipeline.get() == VK_NULL_HANDLE) compile(pipeline.slot(), image, group, name);
    return pipeline.get();
}

void VulkanDevice::compile(VkPipeline* pipeline, const KernelImage& image, Workgroup group, std::string_view name) {
    const std::string where = fmt::format("compiling '{}' for {}", name, info().name);
    if (const std::string_view missing = missing_feature(image.spirv, info()); !missing.empty())
        throw make_error("{} lacks {}, which '{}' needs; use the cpu backend", info().name, missing, name);
    const bool emulates_doubles = !info().has_doubles && has_soft_doubles(image.spirv);
    const auto spirv =
        emulates_doubles ? lower_doubles(image.spirv) : std::vector(image.spirv.begin(), image.spirv.end());
    const VkShaderModuleCreateInfo code{.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                        .codeSize = std::span(spirv).size_bytes(),
                                        .pCode = spirv.data()};
    Owned<VkShaderModule, &vkDestroyShaderModule> shader(handle());
    check(vkCreateShaderModule(handle(), &code, nullptr, shader.slot()), where);

    // In the order of dialect/glsl.h's constant_id.
    const std::uint32_t warp_size = info().warp, lanes = group.teams * image.team_size(info().warp);
    const std::array<std::uint32_t, 7> constants{lanes,
                                                 warp_size,
                                                 group.scratch_quads,
                                                 info().software ? 1U : 0U,
                                                 group.teams,
                                                 std::uint32_t(info().shared_bytes),
                                                 halves_subgroups() ? 1U : 0U};
    std::array<VkSpecializationMapEntry, constants.size()> entries{};
    for (std::uint32_t i = 0; i < entries.size(); ++i) entries[i] = {i, i * 4, 4};
    const VkSpecializationInfo specialization{entries.size(), entries.data(), sizeof constants, constants.data()};

    const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo subgroup{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO,
        .requiredSubgroupSize = adapter_.subgroup};
    const VkFlags full_subgroups = VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT;
    const VkComputePipelineCreateInfo create{.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                             .flags = VK_PIPELINE_CREATE_DISPATCH_BASE_BIT,
                                             .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                                       .pNext = adapter_.chooses_subgroup ? &subgroup : nullptr,
                                                       .flags = lanes % adapter_.subgroup == 0 ? full_subgroups : 0,
                                                       .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                                                       .module = shader.get(),
                                                       .pName = "main",
                                                       .pSpecializationInfo = &specialization},
                                             .layout = pipeline_layout()};

    constexpr std::size_t slow_to_compile = 100'000;  // words
    const PipelineCache cache(*this, spirv, constants);
    if (!cache.was_on_disk() && !info().software && spirv.size() > slow_to_compile)
        notify_once(where + ", which later runs will not repeat");
    check(vkCreateComputePipelines(handle(), cache.handle(), 1, &create, nullptr, pipeline), where);
    cache.save();
}

VkResult VulkanDevice::submit(VkCommandBuffer commands, VkFence fence) {
    const VkSubmitInfo batch{
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands};
    const std::scoped_lock lock(queue_mutex_);
    return vkQueueSubmit(queue_, 1, &batch, fence);
}

}  // namespace trine::vulkan

std::shared_ptr<trine::Device> trine::open_vulkan(const DeviceInfo& info) {
    return std::make_shared<vulkan::VulkanDevice>(vulkan::adapter(info.index));
}
