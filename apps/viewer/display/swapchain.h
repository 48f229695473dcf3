// The window's Vulkan swapchain.
#pragma once

#include <deque>

#include "apps/viewer/display/compositor.h"

namespace trine::viewer {

class Swapchain {
public:
    /// Throws Error if the GPU turns out to be unable to present to the surface.
    Swapchain(Gpu& gpu, VkSurfaceKHR surface, VkExtent2D size);
    Swapchain(const Swapchain&) = delete;
    Swapchain& operator=(const Swapchain&) = delete;
    ~Swapchain();

    [[nodiscard]] Compositor& compositor() { return compositor_; }
    /// False if the frame could not be presented, as during a resize.
    bool present(DrawLists lists, VkExtent2D size);

private:
    using Chain = Owned<VkSwapchainKHR, &vkDestroySwapchainKHR>;

    bool remake(VkExtent2D size);

    Gpu& gpu_;
    VkSurfaceKHR surface_;
    VkSurfaceFormatKHR format_;
    Compositor compositor_;
    Owned<VkSemaphore, &vkDestroySemaphore> acquired_;
    std::unique_ptr<Chain> chain_;
    std::deque<Compositor::RenderTarget> targets_;
    VkExtent2D size_{};  // as requested; zero once the swapchain is out of date
};

/// A surface's GPU, and its images.
struct Screen {
    Screen(const Gpu::Choice& choice, VkSurfaceKHR surface, VkExtent2D size)
        : gpu(choice), swapchain(gpu, surface, size) {}

    /// Uses the first GPU that can really present. NVIDIA's driver reports support for remote and virtual displays, and
    /// then fails on them.
    static std::unique_ptr<Screen> open(VkSurfaceKHR surface, VkExtent2D size, const Uuid& preferred);

    Gpu gpu;
    Swapchain swapchain;
};

}  // namespace trine::viewer
