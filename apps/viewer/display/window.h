// The window, with the GPU that draws in it and Dear ImGui's state. All lengths are in its pixels.
#pragma once

#include <chrono>

#include "apps/viewer/display/input.h"
#include "apps/viewer/display/swapchain.h"

namespace trine::viewer {

class Window {
public:
    /// The size is at a scale of 1. Throws Error, pointing to `trine render`, if there is no display.
    Window(int width, int height, std::optional<float> scale, const Uuid& preferred_gpu);

    [[nodiscard]] Gpu& gpu() { return screen_->gpu; }
    [[nodiscard]] Compositor& compositor() { return screen_->swapchain.compositor(); }
    /// The interface's scale: as given, or else the desktop's.
    [[nodiscard]] float scale() const;
    [[nodiscard]] bool should_close() const;
    [[nodiscard]] bool has_events() const { return events_.are_waiting(); }
    void hide();
    void set_title(const std::string& title);
    /// After Dear ImGui's fonts have changed.
    void upload_fonts();

    /// Sleeps until there is input, `wake` is called, or the time has passed.
    void wait(std::chrono::duration<double> longest);
    /// From any thread, while the window lasts.
    static void wake();

    const Input& begin_frame();
    /// It draws nothing if nothing has changed.
    void end_frame(bool textures_changed);

private:
    using Clock = std::chrono::steady_clock;

    /// GLFW's window and its surface.
    struct Native {
        Native(int width, int height, std::optional<float> scale);
        Native(const Native&) = delete;
        Native& operator=(const Native&) = delete;
        ~Native();

        GLFWwindow* window = nullptr;
        VkSurfaceKHR surface = VK_NULL_HANDLE;
    };

    Native native_;
    Events events_;
    std::optional<float> given_scale_;
    std::unique_ptr<Screen> screen_;
    Texture font_;
    std::unique_ptr<ImGuiContext, void (*)(ImGuiContext*)> imgui_;

    VkExtent2D size_{};
    Clock::time_point began_frame_ = Clock::now();
    std::size_t drawn_hash_ = 0;
    int unsettled_frames_ = 0;  // Dear ImGui needs a few frames to lay out what an event has changed
    bool must_draw_ = true;
};

}  // namespace trine::viewer
