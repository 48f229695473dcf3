#include "apps/viewer/render_thread.h"

namespace trine::viewer {
namespace {

using namespace std::chrono_literals;

struct Rung {
    float scale;  // of each side
    float cost;   // of a picture, against one at full size
};

/// By coarseness. The first has several rays to a pixel.
constexpr std::array<Rung, 6> ladder{{{1, 4}, {1, 1}, {0.71f, 0.5f}, {0.5f, 0.25f}, {0.35f, 0.125f}, {0.25f, 0.0625f}}};
constexpr int full_size = 1, half_size = 3;

// A frame that takes longer than the first is made coarser. It is made finer if it would then take less than the
// second.
constexpr double slow_seconds = 0.05, quick_seconds = 0.035, smooth_seconds = 0.007;
constexpr double fixed_share = 0.4;  // pixels that add less to what is fixed are always worth it
// Stillness before each finer picture, which cannot be interrupted.
constexpr auto wait_for_full_size = 200ms, wait_for_smooth = 700ms;

Camera scaled(Camera camera, float scale) {
    scale = std::min(scale, float(Camera::longest_side) / float(std::max(camera.width, camera.height)));
    const auto shrink = [scale](int& pixels, float& focal, float& centre) {
        const int fewer = std::max(1, int(std::lround(scale * float(pixels))));
        const float ratio = float(fewer) / float(std::exchange(pixels, fewer));
        focal *= ratio;
        centre *= ratio;
    };
    shrink(camera.width, camera.fx, camera.cx);
    shrink(camera.height, camera.fy, camera.cy);
    return camera;
}

int first_coarseness(const DeviceInfo& device) {
    return device.backend == Backend::cpu || device.software ? half_size : full_size;
}

}  // namespace

Painter::Painter(const Gpu& gpu, std::shared_ptr<engine::Stage> stage, std::function<void()> done)
    : gpu_(gpu),
      stage_(std::move(stage)),
      moving_coarseness_(first_coarseness(stage_->queue().device().info())),
      worker_(std::move(done)) {}

void Painter::order(Shot shot, const Camera& camera, std::shared_ptr<const engine::Moment> moment) {
    shot_ = std::move(shot);
    camera_ = camera;
    moment_ = std::move(moment);
    ordered_ = Clock::now();
    ++orders_;
    const int coarsest = least_detail == Detail::finest ? 0
                         : least_detail == Detail::full ? full_size
                                                        : moving_coarseness_;
    paint(std::max(std::min(moving_coarseness_, coarsest), finest()));
}

void Painter::paint(int coarseness) {
    asked_coarseness_ = coarseness;
    worker_.offer([this, coarseness, shot = shot_, camera = scaled(camera_, ladder[coarseness].scale), moment = moment_,
                   order = orders_, timed = times_kernels] {
        Queue& queue = stage_->queue();
        queue.time_kernels(timed);
        if (shot.prepare) shot.prepare();
        const Clock::time_point began = Clock::now();
        const engine::Exposure exposure = shot.draw(camera, coarseness == 0);
        const Clock::time_point drawn = Clock::now();

        Frame& frame = frames_.draft();
        frame.parcel.fill(gpu_, queue, exposure.pixels, {std::uint32_t(camera.width), std::uint32_t(camera.height)});
        frame.camera = exposure.camera;
        frame.moment = moment;
        frame.coarseness = coarseness;
        frame.order = order;
        frame.drawing_seconds = std::chrono::duration<double>(drawn - began).count();
        frame.handing_seconds = std::chrono::duration<double>(Clock::now() - drawn).count();
        frame.times = queue.take_kernel_times();
        frames_.post();
    });
}

// A picture takes t = fixed + c p, where c is its rung's cost. Sorting splats is fixed, and may be most of it.
void Painter::learn(const Frame& frame) {
    const double cost = ladder[frame.coarseness].cost;
    if (frame.order == shown_order_ && frame.coarseness == full_size && shown_coarseness_ > full_size) {
        const double less = ladder[shown_coarseness_].cost;
        fixed_seconds_ =
            std::clamp((shown_seconds_ - less * frame.drawing_seconds) / (1 - less), 0.0, frame.drawing_seconds);
    }
    int& rung = moving_coarseness_;
    if (frame.coarseness != std::max(rung, finest())) return;

    rung = frame.coarseness;
    const double fixed = std::min(fixed_seconds_, frame.drawing_seconds), excuse = fixed_share * fixed;
    const auto for_pixels = [&](int other) { return (frame.drawing_seconds - fixed) * ladder[other].cost / cost; };
    const auto fits = [&](int other, double seconds) {
        return fixed + for_pixels(other) < seconds || (other > 0 && for_pixels(other) < excuse);
    };
    if (!fits(rung, rung == 0 ? 2 * smooth_seconds : slow_seconds)) {
        rung = std::min(rung + 1, int(ladder.size()) - 1);
    } else if (rung > finest() && fits(rung - 1, rung == full_size ? smooth_seconds : quick_seconds)) {
        --rung;
    }
}

const Frame* Painter::collect() {
    const bool is_idle = !worker_.is_busy();
    const Frame* frame = frames_.collect();
    if (frame != nullptr) {
        learn(*frame);
        shown_seconds_ = frame->drawing_seconds;
        shown_order_ = frame->order;
        shown_coarseness_ = frame->coarseness;
    }
    if (!is_idle || orders_ == 0 || asked_coarseness_ == finest()) return frame;
    const Clock::duration still = Clock::now() - ordered_;
    if (least_detail == Detail::finest || (asked_coarseness_ == full_size && still >= wait_for_smooth)) {
        paint(finest());
    } else if (asked_coarseness_ > full_size && still >= wait_for_full_size) {
        paint(full_size);
    }
    return frame;
}

std::future<std::optional<engine::Hit>> Painter::probe(const Eigen::Vector2f& place) {
    const auto answer = std::make_shared<std::promise<std::optional<engine::Hit>>>();
    worker_.insist([this, answer, place] {
        try {
            answer->set_value(stage_->probe(place));
        } catch (...) {
            answer->set_value(std::nullopt);
            throw;
        }
    });
    return answer->get_future();
}

}  // namespace trine::viewer
