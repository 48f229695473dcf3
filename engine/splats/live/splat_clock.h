// The time of moving splats, from 0 to 1, as a looping timeline. The renderer evaluates the splats at that time.
#pragma once

#include "engine/playback/timeline.h"

namespace trine::engine {

class SplatClock final : public Replay {
public:
    /// `frames` is 0 for splats that move continuously, whose loop then takes five seconds.
    explicit SplatClock(int frames)
        : last_(frames > 0 ? frames - 1 : smooth_frames), rate_(frames > 0 ? film_rate : smooth_rate) {}

    [[nodiscard]] TimelineInfo info() const override {
        return {.steps_per_second = rate_, .time_unit = "", .last_step = last_, .can_seek = true, .loops = true};
    }

    [[nodiscard]] std::shared_ptr<const Snapshot> take_snapshot() override {
        auto snapshot = std::make_shared<Snapshot>();
        snapshot->step = step();
        snapshot->time = double(step()) / last_;
        return snapshot;
    }

private:
    static constexpr int smooth_frames = 300, smooth_rate = 60, film_rate = 30;

    int last_;
    double rate_;
};

}  // namespace trine::engine
