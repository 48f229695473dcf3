// What is open: a content, with its camera, and the threads that draw it.
#pragma once

#include "apps/viewer/content.h"
#include "apps/viewer/ui/layout.h"
#include "apps/viewer/ui/notices.h"

namespace trine::viewer {

/// They outlast a document, so the old picture stays until the next one's first.
struct Textures {
    explicit Textures(Gpu& gpu) : scene(gpu, true), plots(gpu, true) {}

    Texture scene, plots;
    bool changed = false;
};

class Document {
public:
    /// It takes as long as loading does, and may be made and destroyed on any thread.
    Document(const Request& request, const Gpu& gpu, const std::function<void()>& wake, Progress& progress);

    [[nodiscard]] const Request& request() const { return request_; }
    [[nodiscard]] const DeviceInfo& device() const { return device_; }
    [[nodiscard]] Content& content() { return *content_; }
    [[nodiscard]] Navigator& navigator() { return navigator_; }
    [[nodiscard]] Painter& painter() { return painter_; }
    [[nodiscard]] const engine::Playback& playback() const { return playback_; }
    /// Null until the first has come.
    [[nodiscard]] const Frame* frame() const { return frame_; }
    /// The free one, at the picture's full size.
    [[nodiscard]] const Camera& camera() const { return camera_; }
    [[nodiscard]] bool has_plots() const { return has_plots_; }
    /// Whether what is on the screen is of the present state, and as fine as can be.
    [[nodiscard]] bool is_final() const { return painter_.is_final() && plotter_.is_final(); }
    [[nodiscard]] bool is_easing() const { return is_easing_; }

    /// Frames it for the room that it has.
    void begin(const Layout& layout);
    /// The camera, and the settings that differ from the file's own.
    [[nodiscard]] Json view();
    void restore(const Json& view);

    /// Takes the mouse and keys, orders what has changed, and draws the picture, its overlay and the plots.
    void show(const Layout& layout, const Input& keys, Textures& textures, Notices& notices);
    void frame_content() { content_->frame(navigator_, playback_.moment.get(), false); }
    void report(Json& json) const;

private:
    void list_camera(Settings& settings);
    void steer(const Input& keys);
    void order(const Layout& layout);
    void collect(Textures& textures, Notices& notices);

    Request request_;
    DeviceInfo device_;
    std::unique_ptr<Content> content_;
    Navigator navigator_;
    Painter painter_;
    Plotter plotter_;
    Viewport viewport_;
    engine::Playback playback_;
    Json defaults_;
    const Frame* frame_ = nullptr;
    Probe pivot_;
    bool has_plots_ = false, shows_plots_ = false, is_easing_ = false;

    // What was last ordered:
    Json settings_;
    MomentPtr moment_;
    Camera camera_;
    VkExtent2D plots_size_{};
};

}  // namespace trine::viewer
