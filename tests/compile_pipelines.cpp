// Compiles each kernel for the default Vulkan device, and runs none. `other_gpus` says how to do without the device.
#include "compute/vulkan/vulkan_device.h"
#include "foundation/stopwatch.h"

namespace trine::kernel {
#define KERNEL(name) extern const KernelImage name##_image;
#include "all_kernels.inc"
#undef KERNEL
}  // namespace trine::kernel

namespace trine::vulkan {
namespace {

/// Returns whether every kernel compiled, of those whose features the device has.
bool compile_all(VulkanDevice& device) {
    const std::map<std::string_view, const KernelImage*> images{
#define KERNEL(name) {#name, &kernel::name##_image},
#include "all_kernels.inc"
#undef KERNEL
    };
    constexpr int robots_scratch = 3000;  // floats
    const Stopwatch watch;
    std::map<std::string_view, int> lacking;
    int compiled = 0, failed = 0;
    for (const auto& [name, image] : images) {
        if (const std::string_view feature = missing_feature(image->spirv, device.info()); !feature.empty()) {
            ++lacking[feature];
            continue;
        }
        try {
            device.pipeline(*image, device.workgroup_for(*image, image->max_teams_per_block > 1 ? robots_scratch : 0),
                            name);
            ++compiled;
        } catch (const Error& error) {
            fmt::print("{}\n", error.what());
            ++failed;
        }
    }
    fmt::print("{}, with subgroups of {}: {} kernels compiled in {:.0f} s, and {} failed\n", device.info().name,
               device.info().warp, compiled, watch.seconds(), failed);
    for (const auto& [feature, count] : lacking) fmt::print("  {} need {}, which it lacks\n", count, feature);
    return failed == 0;
}

}  // namespace
}  // namespace trine::vulkan

int main() {
    using namespace trine;
    try {
        const std::shared_ptr<Device> device = open_device({.backend = Backend::vulkan});
        return vulkan::compile_all(dynamic_cast<vulkan::VulkanDevice&>(*device)) ? 0 : 1;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s\n", error.what());
        return 1;
    }
}
