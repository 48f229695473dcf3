// The time of moving splats, from 0 to 1, as a recording that loops. The splats themselves move as they are drawn.
#pragma once

#include "engine/playback/timeline.h"

namespace trine::engine {

class SplatClock final : public Recording {
public:
    /// Splats that are no sequence have no frames of their own, and take five seconds.
    explicit SplatClock(int frames)
        : last_(frames > 0 ? frames - 1 : smooth_frames), rate_(frames > 0 ? film_rate : smooth_rate) {}

    [[nodiscard]] Tempo tempo() const override {
        return {.steps_per_second = rate_, .time_unit = "", .last_step = last_, .seeks = true, .loops = true};
    }

    [[nodiscard]] std::shared_ptr<const Moment> look() override {
        auto moment = std::make_shared<Moment>();
        moment->step = step();
        moment->time = double(step()) / last_;
        return moment;
    }

private:
    static constexpr int smooth_frames = 300, smooth_rate = 60, film_rate = 30;

    int last_;
    double rate_;
};

}  // namespace trine::engine
