// Draws Dear ImGui's draw lists, including the scene's textures, into a swapchain image or into memory.
#pragma once

#include <imgui.h>

#include "apps/viewer/display/images.h"
#include "engine/pictures/picture.h"

namespace trine::viewer {

using DrawLists = std::span<const ImDrawList* const>;

inline ImTextureID id_of(const Texture& texture) { return reinterpret_cast<ImTextureID>(texture.descriptor()); }

class Compositor {
public:
    /// The format has a byte for each of RGBA or BGRA.
    Compositor(Gpu& gpu, VkFormat format);

    /// An image to draw into, with its framebuffer.
    class RenderTarget {
    public:
        RenderTarget(const Compositor& compositor, VkImage image, VkExtent2D size);

    private:
        friend class Compositor;
        VkImage image_;
        VkExtent2D size_;
        ImageView view_;
        Owned<VkFramebuffer, &vkDestroyFramebuffer> framebuffer_;
    };

    /// Draws once `after` is signalled, leaves the image ready to be presented, and waits.
    void draw(DrawLists lists, const RenderTarget& target, VkSemaphore after);
    /// The same picture, of a part of the window, in RGB.
    engine::Pixels capture(DrawLists lists, VkRect2D part);

private:
    void create_pass();
    void create_pipeline();
    /// Uploads the vertices and indices, and returns the byte offset of the indices.
    VkDeviceSize upload(DrawLists lists);
    void record(VkCommandBuffer commands, DrawLists lists, const RenderTarget& target, VkOffset2D corner,
                VkImageLayout then);

    Gpu& gpu_;
    VkFormat format_;
    Owned<VkRenderPass, &vkDestroyRenderPass> pass_;
    Owned<VkPipelineLayout, &vkDestroyPipelineLayout> layout_;
    Owned<VkPipeline, &vkDestroyPipeline> pipeline_;
    std::optional<HostBuffer> geometry_;
};

}  // namespace trine::viewer
