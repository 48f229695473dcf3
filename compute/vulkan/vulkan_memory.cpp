#include <unistd.h>

#include <bit>
#include <cstring>

#include "compute/vulkan/vulkan_device.h"

namespace trine::vulkan {
namespace {

/// Lavapipe makes a load even in a branch that no lane takes, if all lanes would share its address. So a loop over an
/// array reads just past one of its ends, and buffers are padded on both sides. An index that is read that way sends
/// the next load far away if it is stale, so new memory and its padding are zeroed.
constexpr std::size_t software_padding = 256;

std::uint32_t memory_type(const Adapter& adapter, std::uint32_t allowed, VulkanMemory::Place place) {
    constexpr VkMemoryPropertyFlags visible =
        VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    return place == VulkanMemory::Place::host
               ? vulkan::memory_type(adapter.memory, allowed, VK_MEMORY_PROPERTY_HOST_CACHED_BIT, visible)
               : vulkan::memory_type(adapter.memory, allowed, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, 0);
}

}  // namespace

VulkanMemory::VulkanMemory(std::shared_ptr<VulkanDevice> device, std::size_t bytes, Place place)
    : device_(std::move(device)), allocation_(std::make_unique<Allocation>(device_->handle())) {
    const Adapter& adapter = device_->adapter();
    const std::string& name = adapter.info.name;
    VkDevice handle = device_->handle();
    if (bytes > adapter.max_buffer_bytes) {
        throw make_error("{}, and Vulkan allows {} MiB in one buffer", out_of_memory(adapter.info, bytes).what(),
                         adapter.max_buffer_bytes >> 20);
    }

    const VkBufferCreateInfo create{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                    .size = bytes + (adapter.info.software ? software_padding : 0),
                                    .usage = VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT |
                                             VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
                                             VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    check(vkCreateBuffer(handle, &create, nullptr, allocation_->buffer.slot()), name);

    VkMemoryRequirements needs{};
    vkGetBufferMemoryRequirements(handle, buffer(), &needs);
    // Old lavapipe fails with a buffer that is bound at an offset.
    const bool pads_front = adapter.info.software && !adapter.info.caps_loops;
    const VkDeviceSize offset = pads_front ? std::max<VkDeviceSize>(software_padding, needs.alignment) : 0;
    const VkMemoryAllocateFlagsInfo flags{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                          .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    const VkMemoryAllocateInfo allocate{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &flags, offset + needs.size,
                                        memory_type(adapter, needs.memoryTypeBits, place)};
    const VkResult result = vkAllocateMemory(handle, &allocate, nullptr, allocation_->memory.slot());
    if (result == VK_ERROR_OUT_OF_DEVICE_MEMORY || result == VK_ERROR_OUT_OF_HOST_MEMORY) {
        throw out_of_memory(adapter.info, bytes);
    }
    check(result, name);
    check(vkBindBufferMemory(handle, buffer(), allocation_->memory.get(), offset), name);

    const VkBufferDeviceAddressInfo query{.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, .buffer = buffer()};
    address_ = std::bit_cast<void*>(vkGetBufferDeviceAddress(handle, &query));
    if (place == Place::host || adapter.info.software) {
        check(vkMapMemory(handle, allocation_->memory.get(), 0, VK_WHOLE_SIZE, 0, &mapped_), name);
    }
    if (adapter.info.software) {
        std::memset(mapped_, 0, offset + needs.size);
        mapped_ = static_cast<std::byte*>(mapped_) + offset;
    }
}

VulkanMemory::VulkanMemory(std::shared_ptr<VulkanDevice> device, const ExportedMemory& exported, std::size_t bytes)
    : device_(std::move(device)), allocation_(std::make_unique<Allocation>(device_->handle())) {
    constexpr VkExternalMemoryHandleTypeFlagBits kind = VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT;
    const std::string& name = device_->info().name;
    const VkImportMemoryFdInfoKHR source{VK_STRUCTURE_TYPE_IMPORT_MEMORY_FD_INFO_KHR, nullptr, kind,
                                         exported.descriptor};
    const VkMemoryAllocateInfo allocate{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &source, exported.bytes,
                                        exported.memory_type};
    const VkResult result = vkAllocateMemory(device_->handle(), &allocate, nullptr, allocation_->memory.slot());
    if (result != VK_SUCCESS) close(exported.descriptor);
    check(result, name);

    const VkExternalMemoryBufferCreateInfo external{VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_BUFFER_CREATE_INFO, nullptr,
                                                    kind};
    const VkBufferCreateInfo create{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                    .pNext = &external,
                                    .size = bytes,
                                    .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    check(vkCreateBuffer(device_->handle(), &create, nullptr, allocation_->buffer.slot()), name);
    check(vkBindBufferMemory(device_->handle(), buffer(), allocation_->memory.get(), 0), name);
}

void Retired::add(std::unique_ptr<Allocation> allocation) {
    const std::scoped_lock lock(mutex_);
    if (holders_ > 0) allocations_.push_back(std::move(allocation));
}

void Retired::lock() {
    const std::scoped_lock lock(mutex_);
    ++holders_;
}

void Retired::unlock() {
    const std::scoped_lock lock(mutex_);
    if (--holders_ == 0) allocations_.clear();
}

}  // namespace trine::vulkan
