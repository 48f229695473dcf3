// Screenshots and video of the scene and its plots. Files are written on another thread.
#pragma once

#include <atomic>
#include <set>

#include "apps/viewer/display/compositor.h"
#include "apps/viewer/ui/notices.h"
#include "apps/viewer/worker.h"
#include "engine/pictures/video.h"

namespace trine::viewer {

class Capture {
public:
    Capture(std::filesystem::path folder, std::function<void()> wake)
        : folder_(std::move(folder)), worker_(std::move(wake)) {}
    /// Finishes what is being written.
    ~Capture();

    /// The first unused name of the form DOCUMENT-001ENDING. It creates the folder.
    std::filesystem::path next_name(const std::filesystem::path& document, std::string_view ending);

    void request_screenshot(const std::filesystem::path& document) { screenshot_ = next_name(document, ".png"); }
    [[nodiscard]] bool wants_screenshot() const { return !screenshot_.empty(); }
    void start_video(const std::filesystem::path& document);
    void end_video();
    [[nodiscard]] bool is_recording_video() const { return video_ != nullptr; }

    /// Call it in every frame of the window, once the draw list is complete. A screenshot waits until the picture
    /// `is_fine`, that is, at full quality.
    void take(Compositor& compositor, const ImDrawList& list, const ui::Box& part, bool is_fine);
    void report(Notices& notices);

private:
    using Clock = std::chrono::steady_clock;

    struct VideoJob {
        engine::VideoSettings settings;
        std::optional<engine::Video> video;  // only the worker uses it
        std::atomic<int> waiting = 0;        // frames that the worker has not written
        std::atomic<bool> failed = false;
        VkExtent2D size{};
        Clock::time_point began;
        int frames = 0;
    };

    void film(const std::function<engine::Pixels()>& capture, VkExtent2D size);
    void note_saved(const std::filesystem::path& file);

    std::filesystem::path folder_, screenshot_;
    std::set<std::filesystem::path> named_;  // names that have been handed out; some are not written yet
    std::shared_ptr<VideoJob> video_;
    std::mutex mutex_;
    std::vector<std::filesystem::path> saved_;
    Worker worker_;
};

}  // namespace trine::viewer
