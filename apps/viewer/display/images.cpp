#include "apps/viewer/display/images.h"

namespace trine::viewer {
namespace {

constexpr VkFormat texture_format = VK_FORMAT_R8G8B8A8_UNORM;

VkMemoryRequirements create_buffer(const Gpu& gpu, vulkan::Allocation& made, std::size_t bytes,
                                   VkBufferUsageFlags usage, const void* more = nullptr) {
    const VkBufferCreateInfo info{
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .pNext = more, .size = bytes, .usage = usage};
    gpu.check(vkCreateBuffer(gpu.handle(), &info, nullptr, made.buffer.slot()));
    VkMemoryRequirements needs{};
    vkGetBufferMemoryRequirements(gpu.handle(), made.buffer.get(), &needs);
    return needs;
}

/// Over-allocates, so that a window that is being enlarged seldom needs a new buffer.
std::size_t with_room(std::size_t size) { return size + size / 4; }

}  // namespace

HostBuffer::HostBuffer(const Gpu& gpu, std::size_t bytes) : allocation_(gpu.handle()) {
    constexpr VkBufferUsageFlags usage =
        for_copies | VK_BUFFER_USAGE_VERTEX_BUFFER_BIT | VK_BUFFER_USAGE_INDEX_BUFFER_BIT;
    gpu.allocate(allocation_.memory.slot(), create_buffer(gpu, allocation_, bytes, usage),
                 VK_MEMORY_PROPERTY_HOST_CACHED_BIT,
                 VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
    gpu.check(vkBindBufferMemory(gpu.handle(), handle(), allocation_.memory.get(), 0));
    void* mapped = nullptr;
    gpu.check(vkMapMemory(gpu.handle(), allocation_.memory.get(), 0, VK_WHOLE_SIZE, 0, &mapped));
    bytes_ = {static_cast<std::byte*>(mapped), bytes};
}

PixelBuffer::Shared::Shared(const Gpu& gpu, Device& device, std::size_t pixels) : own(gpu.handle()) {
    const VkExternalMemoryBufferCreateInfo external{VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_BUFFER_CREATE_INFO, nullptr,
                                                    by_descriptor};
    const VkMemoryRequirements needs = create_buffer(gpu, own, pixels * sizeof(std::uint32_t), for_copies, &external);
    const VkExportMemoryAllocateInfo exporting{VK_STRUCTURE_TYPE_EXPORT_MEMORY_ALLOCATE_INFO, nullptr, by_descriptor};
    ExportedMemory exported{
        .bytes = needs.size,
        .memory_type = gpu.allocate(own.memory.slot(), needs, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, 0, &exporting)};
    gpu.check(vkBindBufferMemory(gpu.handle(), own.buffer.get(), own.memory.get(), 0));
    const VkMemoryGetFdInfoKHR wanted{VK_STRUCTURE_TYPE_MEMORY_GET_FD_INFO_KHR, nullptr, own.memory.get(),
                                      by_descriptor};
    gpu.check(vkGetMemoryFdKHR(gpu.handle(), &wanted, &exported.descriptor));
    imported = {device, pixels, exported};
}

void PixelBuffer::fill(const Gpu& gpu, Queue& queue, const Buffer<std::uint32_t>& pixels, VkExtent2D size) {
    const bool can_share = !was_refused_ && gpu.shares_with(queue.device().info());
    if (can_share && (!shared_ || shared_->imported.size() < pixels.size())) {
        shared_.reset();
        try {
            shared_ = std::make_unique<Shared>(gpu, queue.device(), with_room(pixels.size()));
        } catch (const Error&) {
            was_refused_ = true;  // copying through the host is only slower, and the viewer shows which path is used
        }
    }
    if (!shared_) return queue.download(on_host(gpu, size), pixels);
    size_ = size;
    queue.copy(shared_->imported, pixels);
    queue.finish();
}

std::span<std::uint32_t> PixelBuffer::on_host(const Gpu& gpu, VkExtent2D size) {
    const std::size_t pixels = std::size_t(size.width) * size.height, bytes = pixels * sizeof(std::uint32_t);
    if (!host_ || host_->bytes().size() < bytes) host_.emplace(gpu, with_room(bytes));
    size_ = size;
    return {reinterpret_cast<std::uint32_t*>(host_->bytes().data()), pixels};
}

Image::Image(const Gpu& gpu, VkExtent2D size, VkFormat format, VkImageUsageFlags usage)
    : memory_(gpu.handle()), image_(gpu.handle()), size_(size) {
    const VkImageCreateInfo info{.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                 .imageType = VK_IMAGE_TYPE_2D,
                                 .format = format,
                                 .extent = {size.width, size.height, 1},
                                 .mipLevels = 1,
                                 .arrayLayers = 1,
                                 .samples = VK_SAMPLE_COUNT_1_BIT,
                                 .usage = usage};
    gpu.check(vkCreateImage(gpu.handle(), &info, nullptr, image_.slot()));
    VkMemoryRequirements needs{};
    vkGetImageMemoryRequirements(gpu.handle(), handle(), &needs);
    gpu.allocate(memory_.slot(), needs, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, 0);
    gpu.check(vkBindImageMemory(gpu.handle(), handle(), memory_.get(), 0));
}

ImageView::ImageView(const Gpu& gpu, VkImage image, VkFormat format, bool opaque) : Owned(gpu.handle()) {
    const VkImageViewCreateInfo info{
        .sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
        .image = image,
        .viewType = VK_IMAGE_VIEW_TYPE_2D,
        .format = format,
        .components = {.a = opaque ? VK_COMPONENT_SWIZZLE_ONE : VK_COMPONENT_SWIZZLE_IDENTITY},
        .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
    gpu.check(vkCreateImageView(gpu.handle(), &info, nullptr, slot()));
}

Texture::Texture(Gpu& gpu, bool opaque) : gpu_(gpu), opaque_(opaque), pool_(gpu.handle()) {
    const VkDescriptorPoolSize one{VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 1};
    const VkDescriptorPoolCreateInfo pool{
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, .maxSets = 1, .poolSizeCount = 1, .pPoolSizes = &one};
    gpu.check(vkCreateDescriptorPool(gpu.handle(), &pool, nullptr, pool_.slot()));
    VkDescriptorSetLayout layout = gpu.texture_layout();
    const VkDescriptorSetAllocateInfo set{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr, pool_.get(), 1,
                                          &layout};
    gpu.check(vkAllocateDescriptorSets(gpu.handle(), &set, &descriptor_));
}

void Texture::resize(VkExtent2D size) {
    auto made = std::make_unique<Image>(gpu_, size, texture_format,
                                        VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT);
    view_ = std::make_unique<ImageView>(gpu_, made->handle(), texture_format, opaque_);
    image_ = std::move(made);  // replaced last, so that the old picture stays if allocation fails
    const VkDescriptorImageInfo image{VK_NULL_HANDLE, view_->get(), VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL};
    const VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                     .dstSet = descriptor_,
                                     .descriptorCount = 1,
                                     .descriptorType = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
                                     .pImageInfo = &image};
    vkUpdateDescriptorSets(gpu_.handle(), 1, &write, 0, nullptr);
}

void Texture::take(const PixelBuffer& buffer) {
    if (!image_ || image_->size() != buffer.size()) resize(buffer.size());
    gpu_.run([&](VkCommandBuffer commands) {
        const VkBufferMemoryBarrier acquire{.sType = VK_STRUCTURE_TYPE_BUFFER_MEMORY_BARRIER,
                                            .dstAccessMask = VK_ACCESS_TRANSFER_READ_BIT,
                                            .srcQueueFamilyIndex = VK_QUEUE_FAMILY_EXTERNAL,
                                            .dstQueueFamilyIndex = gpu_.family(),
                                            .buffer = buffer.handle(),
                                            .size = VK_WHOLE_SIZE};
        if (buffer.is_shared()) {
            vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 0,
                                 nullptr, 1, &acquire, 0, nullptr);
        }
        VkImage image = image_->handle();
        const VkBufferImageCopy all = whole_copy(buffer.size());
        change_layout(commands, image, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL);
        vkCmdCopyBufferToImage(commands, buffer.handle(), image, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, 1, &all);
        change_layout(commands, image, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL);
    });
}

}  // namespace trine::viewer
