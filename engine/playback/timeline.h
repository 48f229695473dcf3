// Something that changes with time and can be watched: a simulation, or a recorded run.
#pragma once

#include <filesystem>

#include "compute/queue.h"

namespace trine::engine {

/// All that is shown of one step, on the host. It never changes, so any thread may keep it.
struct Moment {
    virtual ~Moment() = default;

    std::int64_t step = 0;
    double time = 0;
};

/// The steps of a recording are its frames.
struct Tempo {
    double steps_per_second = 1;  ///< at the usual speed
    std::string time_unit = "s";
    std::optional<std::int64_t> last_step;
    bool seeks = false;  ///< whether it can go to any step at once
    bool grows = false;  ///< whether more steps may come after the last
    bool loops = false;
    bool records = false;  ///< whether it can be written as a run
};

/// For what has no real time of its own: so many steps fill this long.
inline double pace_to_fill(std::int64_t steps) {
    constexpr double seconds = 20, slowest = 4;
    return std::max(double(steps) / seconds, slowest);
}

inline void add(KernelTimes& sums, const KernelTimes& more) {
    for (const auto& [name, time] : more)
        sums[name] = {sums[name].launches + time.launches, sums[name].seconds + time.seconds};
}

/// One thread at a time.
class Live {
public:
    virtual ~Live() = default;

    [[nodiscard]] virtual Tempo tempo() const = 0;
    [[nodiscard]] virtual std::int64_t step() const = 0;
    /// Waits until it is there. Unless it seeks, it only goes forward.
    virtual void go_to(std::int64_t step) = 0;
    virtual void reset() { go_to(0); }
    [[nodiscard]] virtual std::shared_ptr<const Moment> look() = 0;

    /// Takes in what another process has written since, and returns whether there was any.
    virtual bool poll() { return false; }
    [[nodiscard]] virtual std::vector<Queue*> queues() { return {}; }

    /// The folder must be new or empty. A reset ends the recording.
    virtual void start_recording(const std::filesystem::path& /*folder*/) {}
    virtual void stop_recording() {}
    [[nodiscard]] virtual bool is_recording() const { return false; }
};

/// What every recording does alike.
class Recording : public Live {
public:
    [[nodiscard]] std::int64_t step() const final { return frame_; }
    void go_to(std::int64_t frame) final { frame_ = frame; }

private:
    std::int64_t frame_ = 0;
};

}  // namespace trine::engine
