#include "apps/viewer/plot_thread.h"

#include <algorithm>

namespace trine::viewer {

void PlotThread::request_frame(PlotJob job, VkExtent2D size, float em) {
    static constexpr int rest =
        4;  // idle for this multiple of a picture's time, so plots use at most a fifth of a core
    waiting_ = [this, make = std::move(job), size, em] {
        const Clock::time_point began = Clock::now();
        canvas_.resize(std::size_t{4} * size.width * size.height);
        plots::Canvas canvas(canvas_, int(size.width), int(size.height));
        plots::draw_row(make(), canvas, em);
        std::ranges::transform(canvas_, std::as_writable_bytes(pictures_.draft().on_host(gpu_, size)).begin(),
                               [](float value) { return std::byte(std::clamp(int(256 * value), 0, 255)); });
        pictures_.post();
        rested_ = Clock::now() + rest * std::min<Clock::duration>(Clock::now() - began, std::chrono::milliseconds(100));
    };
}

const PixelBuffer* PlotThread::collect() {
    is_idle_ = !worker_.is_busy();
    if (waiting_ && is_idle_ && Clock::now() >= rested_.load()) {
        worker_.submit_latest(std::exchange(waiting_, nullptr));
        is_idle_ = false;
    }
    return pictures_.collect();
}

}  // namespace trine::viewer
