// The strip of plots.
#pragma once

#include <atomic>

#include "apps/viewer/display/images.h"
#include "apps/viewer/worker.h"
#include "engine/plots/plot.h"

namespace trine::viewer {

using PlotJob = std::function<std::vector<plots::Plot>()>;

/// Builds and draws plots on its own thread.
class PlotThread {
public:
    PlotThread(const Gpu& gpu, std::function<void()> done) : gpu_(gpu), worker_(std::move(done)) {}

    void request_frame(PlotJob job, VkExtent2D size, float em);
    /// Call it in every frame of the window. Returns any new picture.
    const PixelBuffer* collect();
    [[nodiscard]] bool is_final() const { return !waiting_ && is_idle_; }
    std::string take_error() { return worker_.take_error(); }

private:
    using Clock = std::chrono::steady_clock;

    const Gpu& gpu_;
    std::function<void()> waiting_;
    bool is_idle_ = true;
    std::atomic<Clock::time_point> rested_;
    std::vector<float> canvas_;
    TripleBuffer<PixelBuffer> pictures_;
    Worker worker_;
};

}  // namespace trine::viewer
