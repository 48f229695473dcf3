// The images that a window shows in turn.
#pragma once

#include <deque>

#include "apps/viewer/display/compositor.h"

namespace trine::viewer {

class Swapchain {
public:
    /// Throws Error if the GPU cannot present there after all.
    Swapchain(Gpu& gpu, VkSurfaceKHR surface, VkExtent2D size);
    Swapchain(const Swapchain&) = delete;
    Swapchain& operator=(const Swapchain&) = delete;
    ~Swapchain();

    [[nodiscard]] Compositor& compositor() { return compositor_; }
    /// False if the window could not take it, as while it changes size.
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
    std::deque<Compositor::Sheet> sheets_;
    VkExtent2D size_{};  // that was asked for; none once the chain is out of date
};

/// A surface's GPU, and its images.
struct Screen {
    Screen(const Gpu::Choice& choice, VkSurfaceKHR surface, VkExtent2D size)
        : gpu(choice), swapchain(gpu, surface, size) {}

    /// With the first GPU that proves able. NVIDIA's driver claims remote and virtual displays, and then fails on them.
    static std::unique_ptr<Screen> open(VkSurfaceKHR surface, VkExtent2D size, const Uuid& preferred);

    Gpu gpu;
    Swapchain swapchain;
};

}  // namespace trine::viewer
