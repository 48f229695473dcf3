// Draws the scene on a thread of its own, at as many pixels as keep it moving.
#pragma once

#include <future>

#include "apps/viewer/display/images.h"
#include "apps/viewer/worker.h"
#include "engine/robots/live/robot_renderer.h"

namespace trine::viewer {

/// One picture's work, which holds copies of all that it reads.
struct Shot {
    std::function<engine::Exposure(const Camera& camera, bool smooth)> draw;
    std::function<void()> prepare;  ///< what takes as long at any resolution
    bool can_smooth = false;
};

struct Frame {
    Parcel parcel;
    Camera camera;
    std::shared_ptr<const engine::Moment> moment;
    int coarseness = 0;
    int order = 0;  ///< the count of orders, when it was ordered
    double drawing_seconds = 0, handing_seconds = 0;
    KernelTimes times;
};

class Painter {
public:
    Painter(const Gpu& gpu, std::shared_ptr<engine::Stage> stage, std::function<void()> done);

    /// Something has changed. The camera has the full size.
    void order(Shot shot, const Camera& camera, std::shared_ptr<const engine::Moment> moment);
    /// Call it in every frame of the window. Once nothing has changed for a while, it orders a finer picture.
    /// Returns any new frame.
    const Frame* collect();
    /// Whether the latest frame is of the latest order, and as fine as can be.
    [[nodiscard]] bool is_final() const { return shown_order_ == orders_ && shown_coarseness_ == finest(); }

    std::future<std::optional<engine::Hit>> probe(const Eigen::Vector2f& place);
    std::string take_error() { return worker_.take_error(); }

    enum class Detail { adaptive, full, finest };
    Detail least_detail = Detail::adaptive;
    bool times_kernels = false;

private:
    using Clock = std::chrono::steady_clock;

    [[nodiscard]] int finest() const { return shot_.can_smooth ? 0 : 1; }
    void paint(int coarseness);
    void learn(const Frame& frame);

    const Gpu& gpu_;
    std::shared_ptr<engine::Stage> stage_;
    Shot shot_;
    Camera camera_;
    std::shared_ptr<const engine::Moment> moment_;
    Clock::time_point ordered_;
    int orders_ = 0, shown_order_ = -1;
    int moving_coarseness_, asked_coarseness_ = 0, shown_coarseness_ = 0;
    double shown_seconds_ = 0, fixed_seconds_ = 0;
    Mailbox<Frame> frames_;
    Worker worker_;
};

}  // namespace trine::viewer
