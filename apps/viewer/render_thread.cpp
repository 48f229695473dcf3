#include "apps/viewer/render_thread.h"

#include "foundation/assert.h"
#include "splatting/cameras/lens_model.h"

namespace trine::viewer {
namespace {

using namespace std::chrono_literals;

struct QualityLevel {
    float scale;  // of each side
    float cost;   // relative to a picture at full size
};

/// Indexed by coarseness. The first is supersampled.
constexpr std::array<QualityLevel, 6> quality_levels{
    {{1, 4}, {1, 1}, {0.71f, 0.5f}, {0.5f, 0.25f}, {0.35f, 0.125f}, {0.25f, 0.0625f}}};
constexpr int full_size = 1, half_size = 3;

// A frame that takes longer than slow_seconds is made coarser. It is made finer if it would then take less than
// quick_seconds, or less than smooth_seconds for supersampling.
constexpr double slow_seconds = 0.05, quick_seconds = 0.035, smooth_seconds = 0.007;
constexpr double fixed_share =
    0.4;  // a level is always affordable if its pixels cost less than this fraction of the fixed time
// How long the view must be still before each finer picture, which cannot be interrupted.
constexpr auto wait_for_full_size = 200ms, wait_for_smooth = 700ms;

Camera scaled(Camera camera, float scale) {
    scale = std::min(scale, float(Camera::longest_side) / float(std::max(camera.width, camera.height)));
    const auto fewer = [scale](int pixels) { return std::max(1, int(std::lround(scale * float(pixels)))); };
    splatting::resize(camera, fewer(camera.width), fewer(camera.height));
    return camera;
}

int first_coarseness(const DeviceInfo& device) {
    return device.backend == Backend::cpu || device.software ? half_size : full_size;
}

}  // namespace

RenderThread::RenderThread(const Gpu& gpu, std::shared_ptr<engine::SceneRenderer> renderer, std::function<void()> done)
    : gpu_(gpu),
      renderer_(std::move(renderer)),
      interactive_coarseness_(first_coarseness(renderer_->queue().device().info())),
      worker_(std::move(done)) {}

void RenderThread::request_frame(RenderJob render_job, const Camera& camera,
                                 std::shared_ptr<const engine::Snapshot> snapshot) {
    job_ = std::move(render_job);
    camera_ = camera;
    snapshot_ = std::move(snapshot);
    requested_at_ = Clock::now();
    ++requests_;
    const int coarsest = min_detail == Detail::finest ? 0
                         : min_detail == Detail::full ? full_size
                                                      : interactive_coarseness_;
    submit_job(std::max(std::min(interactive_coarseness_, coarsest), finest()));
}

void RenderThread::submit_job(int coarseness) {
    TRINE_ASSERT(coarseness >= finest() && coarseness < std::ssize(quality_levels));
    asked_coarseness_ = coarseness;
    worker_.submit_latest([this, coarseness, render_job = job_,
                           camera = scaled(camera_, quality_levels[coarseness].scale), snapshot = snapshot_,
                           request = requests_, timed = times_kernels] {
        Queue& queue = renderer_->queue();
        queue.time_kernels(timed);
        if (render_job.prepare) render_job.prepare();
        const Clock::time_point began = Clock::now();
        const engine::RenderedImage image = render_job.draw(camera, coarseness == 0);
        const Clock::time_point drawn = Clock::now();

        Frame& frame = frames_.draft();
        frame.buffer.fill(gpu_, queue, image.pixels, {std::uint32_t(camera.width), std::uint32_t(camera.height)});
        frame.camera = image.camera;
        frame.snapshot = snapshot;
        frame.coarseness = coarseness;
        frame.request = request;
        frame.drawing_seconds = std::chrono::duration<double>(drawn - began).count();
        frame.transfer_seconds = std::chrono::duration<double>(Clock::now() - drawn).count();
        frame.times = queue.take_kernel_times();
        frames_.post();
    });
}

// The model is t = fixed + c p, where c is the quality level's cost. Sorting splats is part of the fixed time, and may
// dominate.
void RenderThread::adapt_quality(const Frame& frame) {
    const double cost = quality_levels[frame.coarseness].cost;
    if (frame.request == shown_request_ && frame.coarseness == full_size && shown_coarseness_ > full_size) {
        const double less = quality_levels[shown_coarseness_].cost;
        fixed_seconds_ =
            std::clamp((shown_seconds_ - less * frame.drawing_seconds) / (1 - less), 0.0, frame.drawing_seconds);
    }
    int& level = interactive_coarseness_;
    if (frame.coarseness != std::max(level, finest())) return;

    level = frame.coarseness;
    const double fixed = std::min(fixed_seconds_, frame.drawing_seconds), allowance = fixed_share * fixed;
    const auto for_pixels = [&](int other) {
        return (frame.drawing_seconds - fixed) * quality_levels[other].cost / cost;
    };
    const auto fits = [&](int other, double seconds) {
        return fixed + for_pixels(other) < seconds || (other > 0 && for_pixels(other) < allowance);
    };
    if (!fits(level, level == 0 ? 2 * smooth_seconds : slow_seconds)) {
        level = std::min(level + 1, int(quality_levels.size()) - 1);
    } else if (level > finest() && fits(level - 1, level == full_size ? smooth_seconds : quick_seconds)) {
        --level;
    }
}

const Frame* RenderThread::collect() {
    const bool is_idle = !worker_.is_busy();
    const Frame* frame = frames_.collect();
    if (frame != nullptr) {
        adapt_quality(*frame);
        shown_seconds_ = frame->drawing_seconds;
        shown_request_ = frame->request;
        shown_coarseness_ = frame->coarseness;
    }
    if (!is_idle || requests_ == 0 || asked_coarseness_ == finest()) return frame;
    const Clock::duration still = Clock::now() - requested_at_;
    if (min_detail == Detail::finest || (asked_coarseness_ == full_size && still >= wait_for_smooth)) {
        submit_job(finest());
    } else if (asked_coarseness_ > full_size && still >= wait_for_full_size) {
        submit_job(full_size);
    }
    return frame;
}

std::future<std::optional<engine::Hit>> RenderThread::probe(const Eigen::Vector2f& place) {
    const auto answer = std::make_shared<std::promise<std::optional<engine::Hit>>>();
    worker_.submit([this, answer, place] {
        try {
            answer->set_value(renderer_->probe(place));
        } catch (...) {
            answer->set_value(std::nullopt);
            throw;
        }
    });
    return answer->get_future();
}

}  // namespace trine::viewer
