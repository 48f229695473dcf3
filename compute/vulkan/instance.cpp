#include "compute/vulkan/instance.h"

#include <algorithm>
#include <cstdlib>
#include <mutex>

namespace trine::vulkan {
namespace {

constexpr std::uint32_t widest_warp = 32;                        // a ballot is one word
constexpr std::uint64_t widest_offset = std::uint64_t{1} << 32;  // shaders index buffers with 32-bit offsets
constexpr int first_mesa_without_loop_cap = 25;

std::mutex complaint_mutex;
std::string complaint;

VKAPI_ATTR VkBool32 VKAPI_CALL note_complaint(VkDebugUtilsMessageSeverityFlagBitsEXT /*severity*/,
                                              VkDebugUtilsMessageTypeFlagsEXT /*type*/,
                                              const VkDebugUtilsMessengerCallbackDataEXT* data, void* /*user*/) {
    const std::scoped_lock lock(complaint_mutex);
    if (complaint.empty()) complaint = data->pMessage;
    return VK_FALSE;
}

bool is_among(const std::vector<VkExtensionProperties>& all, std::string_view name) {
    return std::ranges::any_of(all, [&](const VkExtensionProperties& one) { return one.extensionName == name; });
}

/// The instance extensions that a window, or a test of one, may need.
std::vector<const char*> surface_extensions() {
    const auto offered = enumerate<VkExtensionProperties>(vkEnumerateInstanceExtensionProperties, nullptr);
    std::vector<const char*> found;
    for (const char* name : {"VK_KHR_surface", "VK_KHR_xcb_surface", "VK_KHR_xlib_surface", "VK_KHR_wayland_surface",
                             "VK_EXT_headless_surface"}) {
        if (is_among(offered, name)) found.push_back(name);
    }
    return found;
}

/// Mesa's device-selection layer prints errors if it cannot look for a Wayland desktop. Trine chooses its own device,
/// so the layer is then disabled while this object exists, unless the user has given it a choice to make.
class QuietMesa {
public:
    QuietMesa() {
        if (disables_) setenv(disable, "1", 1);
    }
    QuietMesa(const QuietMesa&) = delete;
    QuietMesa& operator=(const QuietMesa&) = delete;
    ~QuietMesa() {
        if (disables_) unsetenv(disable);
    }

private:
    static constexpr const char* disable = "NODEVICE_SELECT";

    static bool is_needed() {
        const char* runtime = std::getenv("XDG_RUNTIME_DIR");
        const auto is_set = [](const char* name) { return std::getenv(name) != nullptr; };
        return (runtime == nullptr || runtime[0] != '/') &&
               std::ranges::none_of(std::array{disable, "MESA_VK_DEVICE_SELECT", "DRI_PRIME"}, is_set);
    }

    bool disables_ = is_needed();
};

VkInstance create_instance() {
    const QuietMesa quiet;
    if (volkInitialize() != VK_SUCCESS) throw make_error("the Vulkan loader (libvulkan.so.1) is not installed");

    const bool validate = std::getenv("TRINE_VULKAN_VALIDATION") != nullptr;
    const char* layer = "VK_LAYER_KHRONOS_validation";
    std::vector<const char*> extensions = surface_extensions();
    if (validate) extensions.push_back(VK_EXT_DEBUG_UTILS_EXTENSION_NAME);
    const VkApplicationInfo application{
        .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .pEngineName = "Trine", .apiVersion = VK_API_VERSION_1_3};
    const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                    .pApplicationInfo = &application,
                                    .enabledLayerCount = validate ? 1U : 0U,
                                    .ppEnabledLayerNames = &layer,
                                    .enabledExtensionCount = std::uint32_t(extensions.size()),
                                    .ppEnabledExtensionNames = extensions.data()};
    VkInstance instance = nullptr;
    const VkResult result = vkCreateInstance(&info, nullptr, &instance);
    if (result == VK_ERROR_INCOMPATIBLE_DRIVER) {
        throw make_error("no Vulkan driver could be loaded (NVIDIA's also needs the package libegl1)");
    }
    if (result == VK_ERROR_LAYER_NOT_PRESENT) {
        throw make_error("TRINE_VULKAN_VALIDATION is set, and the validation layer is not installed");
    }
    check(result, "creating the instance");
    volkLoadInstance(instance);

    if (validate) {
        const VkDebugUtilsMessengerCreateInfoEXT listen{
            .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
            .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
            .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
            .pfnUserCallback = note_complaint};
        VkDebugUtilsMessengerEXT messenger = nullptr;
        check(vkCreateDebugUtilsMessengerEXT(instance, &listen, nullptr, &messenger), "starting validation");
    }
    return instance;
}

/// A compute-only queue family if there is one: on NVIDIA GPUs, launches and shared memory are faster there.
std::uint32_t compute_family(VkPhysicalDevice handle, std::string_view name) {
    const auto families = enumerate<VkQueueFamilyProperties>(vkGetPhysicalDeviceQueueFamilyProperties, handle);
    for (const VkQueueFlags unwanted : {VkQueueFlags(VK_QUEUE_GRAPHICS_BIT), VkQueueFlags(0)}) {
        for (std::uint32_t i = 0; i < families.size(); ++i) {
            if ((families[i].queueFlags & (VK_QUEUE_COMPUTE_BIT | unwanted)) == VK_QUEUE_COMPUTE_BIT) return i;
        }
    }
    throw make_error("{} has no compute queue", name);
}

void read_features(VkPhysicalDevice handle, DeviceInfo& info) {
    VkPhysicalDeviceVulkan12Features v12{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES};
    VkPhysicalDeviceFeatures2 all{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &v12};
    vkGetPhysicalDeviceFeatures2(handle, &all);
    info.has_doubles = all.features.shaderFloat64 != VK_FALSE;
    info.has_wide_atomics = (all.features.shaderInt64 & v12.shaderBufferInt64Atomics) != VK_FALSE;
    info.aliases_scratch = has_extension(handle, VK_KHR_WORKGROUP_MEMORY_EXPLICIT_LAYOUT_EXTENSION_NAME);
}

/// For tests: TRINE_VULKAN_SMALL makes every device a small integrated GPU, with 32 KiB of shared memory and no
/// doubles.
void impose_small_gpu(DeviceInfo& info) {
    info.shared_bytes = std::min<std::size_t>(info.shared_bytes, 32 << 10);
    info.has_doubles = false;
}

/// Intel's threads have the same registers and scratch at any width, so the narrowest subgroup spills least. With 16
/// lanes its compiler takes many minutes over the step, and with 32 it fails.
std::uint32_t preferred_warp(const VkPhysicalDeviceProperties& device) {
    constexpr std::uint32_t intel = 0x8086;
    return device.vendorID == intel ? 8 : widest_warp;
}

/// Lavapipe's driver information reads "Mesa 22.3.6 (LLVM 15.0.6)".
bool caps_loops(const VkPhysicalDeviceVulkan12Properties& driver) {
    const std::string_view text = driver.driverInfo;
    const std::string_view prefix = "Mesa ";
    return driver.driverID == VK_DRIVER_ID_MESA_LLVMPIPE && text.starts_with(prefix) &&
           std::strtol(&driver.driverInfo[prefix.size()], nullptr, 10) < first_mesa_without_loop_cap;
}

/// Throws Error if the device cannot run our kernels.
Adapter inspect(VkPhysicalDevice handle, int index) {
    VkPhysicalDeviceProperties basic{};
    vkGetPhysicalDeviceProperties(handle, &basic);
    if (basic.apiVersion < VK_API_VERSION_1_3) throw make_error("{} lacks Vulkan 1.3", basic.deviceName);

    VkPhysicalDeviceVulkan13Properties v13{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_PROPERTIES};
    VkPhysicalDeviceVulkan12Properties v12{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES, &v13};
    VkPhysicalDeviceVulkan11Properties v11{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES, &v12};
    VkPhysicalDeviceProperties2 all{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &v11};
    vkGetPhysicalDeviceProperties2(handle, &all);

    constexpr VkSubgroupFeatureFlags collectives = VK_SUBGROUP_FEATURE_VOTE_BIT | VK_SUBGROUP_FEATURE_ARITHMETIC_BIT |
                                                   VK_SUBGROUP_FEATURE_BALLOT_BIT | VK_SUBGROUP_FEATURE_SHUFFLE_BIT;
    if ((v11.subgroupSupportedOperations & collectives) != collectives) {
        throw make_error("{} lacks subgroup arithmetic, ballots or shuffles", basic.deviceName);
    }
    const bool chooses_subgroup = v13.minSubgroupSize < v13.maxSubgroupSize &&
                                  (v13.requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT) != 0;
    const std::uint32_t subgroup = chooses_subgroup
                                       ? std::clamp(preferred_warp(basic), v13.minSubgroupSize, v13.maxSubgroupSize)
                                       : v11.subgroupSize;
    if (subgroup > 2 * widest_warp)
        throw make_error("{} has no subgroup size of {} or less", basic.deviceName, 2 * widest_warp);
    const bool halves_subgroups = subgroup > widest_warp || std::getenv("TRINE_VULKAN_HALF_SUBGROUPS") != nullptr;

    Adapter found{.info = {.backend = Backend::vulkan,
                           .index = index,
                           .name = basic.deviceName,
                           .shared_bytes = basic.limits.maxComputeSharedMemorySize,
                           .warp = int(halves_subgroups ? subgroup / 2 : subgroup),
                           .software = basic.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU,
                           .integrated = basic.deviceType == VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU,
                           .caps_loops = caps_loops(v12),
                           .uuid = std::to_array(v11.deviceUUID)},
                  .handle = handle,
                  .limits = basic.limits,
                  .max_buffer_bytes = std::min(v11.maxMemoryAllocationSize, widest_offset),
                  .pipeline_cache_uuid = std::to_array(basic.pipelineCacheUUID),
                  .queue_family = compute_family(handle, basic.deviceName),
                  .subgroup = subgroup,
                  .chooses_subgroup = chooses_subgroup,
                  .float_atomics = has_extension(handle, VK_EXT_SHADER_ATOMIC_FLOAT_EXTENSION_NAME),
                  .shares_memory = has_extension(handle, VK_KHR_EXTERNAL_MEMORY_FD_EXTENSION_NAME)};
    read_features(handle, found.info);
    if (std::getenv("TRINE_VULKAN_SMALL") != nullptr) impose_small_gpu(found.info);
    vkGetPhysicalDeviceMemoryProperties(handle, &found.memory);
    for (std::uint32_t i = 0; i < found.memory.memoryHeapCount; ++i) {
        const VkMemoryHeap& heap = found.memory.memoryHeaps[i];
        if ((heap.flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT) != 0) {
            found.info.memory_bytes = std::max(found.info.memory_bytes, heap.size);
        }
    }
    return found;
}

struct Adapters {
    std::vector<Adapter> usable;
    std::string problem;
};

Adapters find_adapters() {
    Adapters found;
    std::vector<VkPhysicalDevice> handles;
    try {
        handles = enumerate<VkPhysicalDevice>(vkEnumeratePhysicalDevices, instance());
        if (handles.empty()) found.problem = "the Vulkan loader found no device";
    } catch (const Error& error) {
        found.problem = error.what();
    }
    for (VkPhysicalDevice handle : handles) {
        try {
            found.usable.push_back(inspect(handle, int(found.usable.size())));
        } catch (const Error& error) {
            found.problem = error.what();
        }
    }
    return found;
}

const Adapters& adapters() {
    static const Adapters found = find_adapters();
    return found;
}

}  // namespace

VkInstance instance() {
    // It lives as long as the process: drivers do not survive being unloaded at exit.
    static VkInstance one = create_instance();
    return one;
}

bool has_extension(VkPhysicalDevice handle, std::string_view name) {
    return is_among(enumerate<VkExtensionProperties>(vkEnumerateDeviceExtensionProperties, handle, nullptr), name);
}

VkDevice create_device(VkPhysicalDevice handle, std::uint32_t family, const std::vector<const char*>& extensions,
                       const VkPhysicalDeviceFeatures2* features, std::string_view name) {
    const float priority = 1;
    const VkDeviceQueueCreateInfo queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                        .queueFamilyIndex = family,
                                        .queueCount = 1,
                                        .pQueuePriorities = &priority};
    const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                  .pNext = features,
                                  .queueCreateInfoCount = 1,
                                  .pQueueCreateInfos = &queue,
                                  .enabledExtensionCount = std::uint32_t(extensions.size()),
                                  .ppEnabledExtensionNames = extensions.data()};
    VkDevice device = nullptr;
    check(vkCreateDevice(handle, &info, nullptr, &device), name);
    return device;
}

std::uint32_t memory_type(const VkPhysicalDeviceMemoryProperties& memory, std::uint32_t allowed,
                          VkMemoryPropertyFlags best, VkMemoryPropertyFlags needed) {
    for (const VkMemoryPropertyFlags wanted : {best | needed, needed}) {
        for (std::uint32_t type = 0; type < memory.memoryTypeCount; ++type) {
            if ((allowed >> type & 1) != 0 && (memory.memoryTypes[type].propertyFlags & wanted) == wanted) return type;
        }
    }
    throw make_error("the Vulkan device has no memory of the type that is needed");
}

void check(VkResult result, std::string_view where) {
    switch (result) {
        case VK_SUCCESS: return;
        case VK_ERROR_DEVICE_LOST:
            throw make_error(
                "the Vulkan device was lost ({}): a kernel faulted or ran too long, or the driver was reset", where);
        case VK_ERROR_OUT_OF_DEVICE_MEMORY: throw make_error("Vulkan ran out of device memory ({})", where);
        case VK_ERROR_OUT_OF_HOST_MEMORY: throw make_error("Vulkan ran out of host memory ({})", where);
        default: throw make_error("Vulkan failed with VkResult {} ({})", int(result), where);
    }
}

void check_validation() {
    const std::scoped_lock lock(complaint_mutex);
    if (!complaint.empty()) throw make_error("Vulkan validation: {}", std::exchange(complaint, {}));
}

const Adapter& adapter(int index) { return adapters().usable.at(index); }

}  // namespace trine::vulkan

trine::Survey trine::survey_vulkan() {
    Survey found{.problem = vulkan::adapters().problem};
    for (const vulkan::Adapter& one : vulkan::adapters().usable) found.devices.push_back(one.info);
    return found;
}
