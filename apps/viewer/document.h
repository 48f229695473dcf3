// An open file: its content, the camera, and the threads that draw it.
#pragma once

#include "apps/viewer/content.h"
#include "apps/viewer/ui/layout.h"
#include "apps/viewer/ui/notices.h"

namespace trine::viewer {

/// These outlive a document, so the old picture stays until the next document has drawn one.
struct Textures {
    explicit Textures(Gpu& gpu) : scene(gpu, true), plots(gpu, true) {}

    Texture scene, plots;
    bool changed = false;
};

class Document {
public:
    /// Blocks while the file loads. Any thread may construct and destroy it.
    Document(const Request& request, const Gpu& gpu, const std::function<void()>& wake, Progress& progress);

    [[nodiscard]] const Request& request() const { return request_; }
    [[nodiscard]] const DeviceInfo& device() const { return device_; }
    [[nodiscard]] Content& content() { return *content_; }
    [[nodiscard]] Navigator& navigator() { return navigator_; }
    [[nodiscard]] RenderThread& render_thread() { return render_thread_; }
    [[nodiscard]] const engine::Playback& playback() const { return playback_; }
    /// The latest picture; null until the first has arrived.
    [[nodiscard]] const Frame* frame() const { return frame_; }
    /// The free camera, at the picture's full size.
    [[nodiscard]] const Camera& camera() const { return camera_; }
    [[nodiscard]] bool has_plots() const { return has_plots_; }
    /// Whether the screen shows the current state at full quality.
    [[nodiscard]] bool is_final() const { return render_thread_.is_final() && plot_thread_.is_final(); }
    [[nodiscard]] bool is_easing() const { return is_easing_; }

    /// Frames the content for the viewport's aspect ratio.
    void begin(const Layout& layout);
    /// The camera, and the settings that differ from the file's own.
    [[nodiscard]] Json view();
    void restore(const Json& view);

    /// Handles the mouse and keys, requests new pictures if needed, and draws the picture, its overlay and the plots.
    void show(const Layout& layout, const Input& keys, Textures& textures, Notices& notices);
    void frame_content() { content_->frame(navigator_, playback_.snapshot.get(), false); }
    void report(Json& json) const;

private:
    void serialise_camera(Settings& settings);
    void handle_camera_input(const Input& keys);
    void request_pictures(const Layout& layout);
    void collect(Textures& textures, Notices& notices);

    Request request_;
    DeviceInfo device_;
    std::unique_ptr<Content> content_;
    Navigator navigator_;
    RenderThread render_thread_;
    PlotThread plot_thread_;
    Viewport viewport_;
    engine::Playback playback_;
    Json defaults_;
    const Frame* frame_ = nullptr;
    Probe pivot_;
    bool has_plots_ = false, shows_plots_ = false, is_easing_ = false;

    // What was last requested:
    Json settings_;
    SnapshotPtr snapshot_;
    Camera camera_;
    VkExtent2D plots_size_{};
};

}  // namespace trine::viewer
