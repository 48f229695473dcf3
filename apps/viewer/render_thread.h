// Draws the scene on its own thread, with dynamic resolution to keep the frame rate up.
#pragma once

#include <future>

#include "apps/viewer/display/images.h"
#include "apps/viewer/worker.h"
#include "engine/playback/scene_renderer.h"
#include "engine/playback/timeline.h"

namespace trine::viewer {

/// The work for one picture. It holds copies of all that it reads.
struct RenderJob {
    std::function<engine::RenderedImage(const Camera& camera, bool smooth)> draw;
    std::function<void()> prepare;  ///< work that does not depend on the resolution
    bool can_smooth = false;
};

struct Frame {
    PixelBuffer buffer;
    Camera camera;
    std::shared_ptr<const engine::Snapshot> snapshot;
    int coarseness = 0;
    int request = 0;  ///< the number of the request that it answers
    double drawing_seconds = 0, transfer_seconds = 0;
    KernelTimes times;
};

class RenderThread {
public:
    RenderThread(const Gpu& gpu, std::shared_ptr<engine::SceneRenderer> renderer, std::function<void()> done);

    /// Requests a new picture. The camera has the viewport's full size.
    void request_frame(RenderJob render_job, const Camera& camera, std::shared_ptr<const engine::Snapshot> snapshot);
    /// Call it in every frame of the window. Once nothing has changed for a while, it requests a finer picture. Returns
    /// any new frame.
    const Frame* collect();
    /// Whether the latest frame answers the latest request, at the finest quality.
    [[nodiscard]] bool is_final() const { return shown_request_ == requests_ && shown_coarseness_ == finest(); }

    std::future<std::optional<engine::Hit>> probe(const Eigen::Vector2f& place);
    std::string take_error() { return worker_.take_error(); }

    enum class Detail { adaptive, full, finest };
    Detail min_detail = Detail::adaptive;
    bool times_kernels = false;

private:
    using Clock = std::chrono::steady_clock;

    [[nodiscard]] int finest() const { return job_.can_smooth ? 0 : 1; }
    void submit_job(int coarseness);
    void adapt_quality(const Frame& frame);

    const Gpu& gpu_;
    std::shared_ptr<engine::SceneRenderer> renderer_;
    RenderJob job_;
    Camera camera_;
    std::shared_ptr<const engine::Snapshot> snapshot_;
    Clock::time_point requested_at_;
    int requests_ = 0, shown_request_ = -1;
    int interactive_coarseness_, asked_coarseness_ = 0, shown_coarseness_ = 0;
    double shown_seconds_ = 0, fixed_seconds_ = 0;
    TripleBuffer<Frame> frames_;
    Worker worker_;
};

}  // namespace trine::viewer
