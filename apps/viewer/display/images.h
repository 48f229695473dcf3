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

/// RGBA, with a byte each. It keeps its memory for as long as that is large enough.
class Parcel {
public:
    /// Waits. If the queue's device is the GPU itself, the pixels never leave it. Always give it the same queue.
    void fill(const Gpu& gpu, Queue& queue, const Buffer<std::uint32_t>& pixels, VkExtent2D size);
    /// For the caller to fill.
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

/// An image to draw into, or to draw with.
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

    /// The parcel is free again when it returns.
    void take(const Parcel& parcel);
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
