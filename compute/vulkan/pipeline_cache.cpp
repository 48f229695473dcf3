// A file holds the driver's data, and then the hash of that in hexadecimal, since drivers may crash on damaged data.
#include "compute/vulkan/pipeline_cache.h"

#include <fstream>
#include <sstream>

#include "foundation/atomic_files.h"
#include "foundation/user_cache.h"

namespace trine::vulkan {
namespace {

constexpr std::size_t digest_size = 16, max_files = 512;

std::string digest_of(const auto& range) {
    const std::span bytes = std::as_bytes(std::span(range));
    return fmt::format("{:016x}",
                       std::hash<std::string_view>()({reinterpret_cast<const char*>(bytes.data()), bytes.size()}));
}

/// Empty if the file is missing or damaged.
std::string read_data(const std::filesystem::path& path) {
    const std::string whole = (std::ostringstream() << std::ifstream(path, std::ios::binary).rdbuf()).str();
    const std::string data = whole.substr(0, whole.size() - std::min(whole.size(), digest_size));
    return whole.ends_with(digest_of(data)) ? data : "";
}

}  // namespace

PipelineCache::PipelineCache(const VulkanDevice& device, std::span<const std::uint32_t> spirv,
                             std::span<const std::uint32_t> constants)
    : device_(device.handle()), cache_(device_) {
    if (const std::filesystem::path folder = user_cache_folder("pipelines"); !folder.empty())
        path_ = folder / (digest_of(device.adapter().pipeline_cache_uuid) + digest_of(spirv) + digest_of(constants));
    const std::string data = read_data(path_);
    was_on_disk_ = !data.empty();
    const VkPipelineCacheCreateInfo create{.sType = VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO,
                                           .initialDataSize = data.size(),
                                           .pInitialData = data.data()};
    check(vkCreatePipelineCache(device_, &create, nullptr, cache_.slot()), device.info().name);
}

void PipelineCache::save() const {
    std::size_t size = 0;
    if (was_on_disk_ || path_.empty() || vkGetPipelineCacheData(device_, handle(), &size, nullptr) != VK_SUCCESS)
        return;
    std::string data(size, 0);
    if (size <= sizeof(VkPipelineCacheHeaderVersionOne)) return;  // as under lavapipe
    if (vkGetPipelineCacheData(device_, handle(), &size, data.data()) != VK_SUCCESS) return;
    data.resize(size);
    try {
        make_folder(path_.parent_path());
        publish_text(path_, data + digest_of(data));
        remove_oldest_files(path_.parent_path(), max_files);
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the next run compiles again
    }
}

}  // namespace trine::vulkan
