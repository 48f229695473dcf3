// What the viewer plays: a simulation (engine/run/simulation.h), or the replay of a recorded run.
#pragma once

#include <algorithm>
#include <filesystem>
#include <optional>

#include "compute/queue.h"

namespace trine::engine {

/// A host copy of all that the viewer shows of one step. It is immutable, so any thread may hold it.
struct Snapshot {
    virtual ~Snapshot() = default;

    std::int64_t step = 0;
    double time = 0;
};

/// In a replay, a step is one recorded frame.
struct TimelineInfo {
    double steps_per_second = 1;  ///< at a speed of 1
    std::string time_unit = "s";
    std::optional<std::int64_t> last_step;
    bool can_seek = false;    ///< whether it can jump to any step
    bool is_growing = false;  ///< whether another process may add steps after the last
    bool loops = false;
    bool can_record = false;  ///< whether it can be written as a run
};

/// Steps per second for a timeline with no real-time rate, so that playing all its steps takes about 20 s.
inline double default_step_rate(std::int64_t steps) {
    constexpr double seconds = 20, slowest = 4;
    return std::max(double(steps) / seconds, slowest);
}

inline void add(KernelTimes& sums, const KernelTimes& more) {
    for (const auto& [name, time] : more)
        sums[name] = {sums[name].launches + time.launches, sums[name].seconds + time.seconds};
}

/// Not thread-safe.
class Timeline {
public:
    virtual ~Timeline() = default;

    [[nodiscard]] virtual TimelineInfo info() const = 0;
    /// The current step.
    [[nodiscard]] virtual std::int64_t step() const = 0;
    /// Blocks until that step is reached. A timeline that cannot seek only moves forward.
    virtual void go_to(std::int64_t step) = 0;
    virtual void reset() { go_to(0); }
    [[nodiscard]] virtual std::shared_ptr<const Snapshot> take_snapshot() = 0;
    /// Reads what another process has written since the last call, and returns whether there was anything.
    virtual bool poll() { return false; }
    /// The queues whose kernels the viewer may time.
    [[nodiscard]] virtual std::vector<Queue*> queues() { return {}; }

    /// Writes a run from the current step on. The folder must be new or empty. A reset ends the recording.
    virtual void start_recording(const std::filesystem::path& /*folder*/) {}
    virtual void stop_recording() {}
    [[nodiscard]] virtual bool is_recording() const { return false; }
};

/// A timeline whose frames already exist, so that seeking only sets an index.
class Replay : public Timeline {
public:
    [[nodiscard]] std::int64_t step() const final { return frame_; }
    void go_to(std::int64_t frame) final { frame_ = frame; }

private:
    std::int64_t frame_ = 0;
};

}  // namespace trine::engine
