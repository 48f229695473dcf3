// The Vulkan backend: a team is a workgroup, and kernels reach buffers by address.
#pragma once

#include <map>
#include <mutex>

#include "compute/kernel.h"
#include "compute/vulkan/instance.h"

namespace trine::vulkan {

/// Owns one object of a VkDevice. `Destroy` points to volk's function for it.
template <class Handle, auto* Destroy>
class Owned {
public:
    explicit Owned(VkDevice device) : device_(device) {}
    Owned(const Owned&) = delete;
    Owned& operator=(const Owned&) = delete;
    ~Owned() { (*Destroy)(device_, handle_, nullptr); }

    [[nodiscard]] Handle get() const { return handle_; }
    /// Where a vkCreate function puts the object.
    Handle* slot() { return &handle_; }

private:
    VkDevice device_;
    Handle handle_ = VK_NULL_HANDLE;
};

struct DestroyDevice {
    void operator()(VkDevice device) const { vkDestroyDevice(device, nullptr); }
};

/// The bindings of the one descriptor set, as dialect/glsl.h declares them.
enum Binding : std::uint32_t { large_arguments_binding, watchdog_binding };

struct Allocation {
    explicit Allocation(VkDevice device) : memory(device), buffer(device) {}

    Owned<VkDeviceMemory, &vkFreeMemory> memory;
    Owned<VkBuffer, &vkDestroyBuffer> buffer;
};

/// Keeps allocations whose owners have gone for as long as queued commands may use them. Queues that hold
/// commands lock it, as they would a shared mutex.
class Retired {
public:
    void add(std::unique_ptr<Allocation> allocation);
    void lock();
    void unlock();

private:
    std::mutex mutex_;
    int holders_ = 0;
    std::vector<std::unique_ptr<Allocation>> allocations_;
};

/// The first of a kernel's optional features that the device does not have, or else nothing.
std::string_view missing_feature(std::span<const std::uint32_t> spirv, const DeviceInfo& device);

/// What a pipeline is specialised for.
struct Workgroup {
    std::uint32_t teams, scratch_quads;  ///< scratch_quads is for each team
};

class VulkanDevice final : public Device {
public:
    explicit VulkanDevice(const Adapter& adapter);

    std::unique_ptr<Memory> allocate(std::size_t bytes) override;
    std::unique_ptr<Memory> import_memory(const ExportedMemory& exported, std::size_t bytes) override;
    std::unique_ptr<Queue> make_queue() override;

    [[nodiscard]] const Adapter& adapter() const { return adapter_; }
    [[nodiscard]] VkDevice handle() const { return device_.get(); }
    [[nodiscard]] VkDescriptorSetLayout set_layout() const { return set_layout_.get(); }
    [[nodiscard]] VkPipelineLayout pipeline_layout() const { return pipeline_layout_.get(); }

    /// Compiled on first use.
    VkPipeline pipeline(const KernelImage& image, Workgroup group, std::string_view name);
    [[nodiscard]] Workgroup workgroup_for(const KernelImage& image, int scratch_floats) const;
    VkResult submit(VkCommandBuffer commands, VkFence fence);

    Retired& retired() { return retired_; }

private:
    [[nodiscard]] bool halves_subgroups() const { return adapter_.subgroup > std::uint32_t(info().warp); }
    void compile(VkPipeline* pipeline, const KernelImage& image, Workgroup group, std::string_view name);

    const Adapter& adapter_;
    std::unique_ptr<VkDevice_T, DestroyDevice> device_;
    Owned<VkDescriptorSetLayout, &vkDestroyDescriptorSetLayout> set_layout_;
    Owned<VkPipelineLayout, &vkDestroyPipelineLayout> pipeline_layout_;
    std::map<std::pair<const KernelImage*, std::uint32_t>, Owned<VkPipeline, &vkDestroyPipeline>> pipelines_;
    VkQueue queue_ = nullptr;
    Retired retired_;
    std::mutex pipelines_mutex_, queue_mutex_;
};

class VulkanMemory final : public Memory {
public:
    enum class Place { device, host };

    VulkanMemory(std::shared_ptr<VulkanDevice> device, std::size_t bytes, Place place);
    /// It serves only for copies, and has no address.
    VulkanMemory(std::shared_ptr<VulkanDevice> device, const ExportedMemory& exported, std::size_t bytes);
    VulkanMemory(const VulkanMemory&) = delete;
    VulkanMemory& operator=(const VulkanMemory&) = delete;
    ~VulkanMemory() override { device_->retired().add(std::move(allocation_)); }

    [[nodiscard]] void* address() const override { return address_; }
    [[nodiscard]] VkBuffer buffer() const { return allocation_->buffer.get(); }
    [[nodiscard]] bool is_imported() const { return address_ == nullptr; }
    /// For Place::host.
    [[nodiscard]] void* mapped() const { return mapped_; }

private:
    std::shared_ptr<VulkanDevice> device_;
    std::unique_ptr<Allocation> allocation_;
    void* address_ = nullptr;
    void* mapped_ = nullptr;
};

}  // namespace trine::vulkan
