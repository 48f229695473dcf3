// Pixels on their way to the screen: from a buffer that another thread fills, into a texture.
#pragma once

#include "apps/viewer/display/gpu.h"
#include "compute/queue.h"

namespace trine::viewer {

class HostBuffer {
public:
    HostBuffer(const Gpu& gpu, std::size_t bytes);

    [[nodiscard]] VkBuffer handle() const { return allocation_.buffer.get(); }
    [[nodiscard]] std::span<std::byte> bytes() const { return bytes_; }

private:
    vulkan::Allocation allocation_;
    std::span<std::byte> bytes_;
};

/// A picture in RGBA8, for the display GPU to read. It reuses its memory while that is large enough.
class PixelBuffer {
public:
    /// Blocks until the copy is done. If the queue's device is the display GPU, the pixels never leave it. Always pass
    /// the same queue.
    void fill(const Gpu& gpu, Queue& queue, const Buffer<std::uint32_t>& pixels, VkExtent2D size);
    /// Host memory for the caller to fill.
    std::span<std::uint32_t> on_host(const Gpu& gpu, VkExtent2D size);

    [[nodiscard]] VkExtent2D size() const { return size_; }
    [[nodiscard]] bool is_shared() const { return shared_ != nullptr; }
    [[nodiscard]] VkBuffer handle() const { return shared_ ? shared_->own.buffer.get() : host_->handle(); }

private:
    /// The display's own memory, which the computing device has imported.
    struct Shared {
        Shared(const Gpu& gpu, Device& device, std::size_t pixels);

        vulkan::Allocation own;
        Buffer<std::uint32_t> imported;
    };

    VkExtent2D size_{};
    std::unique_ptr<Shared> shared_;
    std::optional<HostBuffer> host_;
    bool was_refused_ = false;
};

/// A Vulkan image with its memory.
class Image {
public:
    Image(const Gpu& gpu, VkExtent2D size, VkFormat format, VkImageUsageFlags usage);

    [[nodiscard]] VkImage handle() const { return image_.get(); }
    [[nodiscard]] VkExtent2D size() const { return size_; }

private:
    Owned<VkDeviceMemory, &vkFreeMemory> memory_;
    Owned<VkImage, &vkDestroyImage> image_;
    VkExtent2D size_;
};

class ImageView : public Owned<VkImageView, &vkDestroyImageView> {
public:
    ImageView(const Gpu& gpu, VkImage image, VkFormat format, bool opaque = false);
};

class Texture {
public:
    /// An opaque one ignores its alpha.
    Texture(Gpu& gpu, bool opaque);

    /// Copies the buffer, which may be reused once this returns.
    void take(const PixelBuffer& buffer);
    [[nodiscard]] bool is_empty() const { return !image_; }
    [[nodiscard]] VkDescriptorSet descriptor() const { return descriptor_; }

private:
    void resize(VkExtent2D size);

    Gpu& gpu_;
    bool opaque_;
    Owned<VkDescriptorPool, &vkDestroyDescriptorPool> pool_;
    VkDescriptorSet descriptor_ = VK_NULL_HANDLE;
    std::unique_ptr<Image> image_;
    std::unique_ptr<ImageView> view_;
};

inline bool operator==(VkExtent2D a, VkExtent2D b) { return a.width == b.width && a.height == b.height; }

inline VkBufferImageCopy whole_copy(VkExtent2D size) {
    return {.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1}, .imageExtent = {size.width, size.height, 1}};
}

}  // namespace trine::viewer
