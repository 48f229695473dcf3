// Plays a Timeline on its own thread, so that no caller ever waits for a step.
#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "engine/playback/timeline.h"

namespace trine::engine {

struct Playback {
    std::shared_ptr<const Snapshot> snapshot;
    TimelineInfo timeline;
    bool playing = false, recording = false;
    double reached_speed = 0;  ///< measured, as a multiple of the timeline's normal rate
};

class Player {
public:
    /// It starts paused. Its thread calls `changed` whenever `playback()` has changed.
    Player(std::unique_ptr<Timeline> timeline, std::function<void()> changed);
    /// Waits for the current batch of steps, and ends any recording.
    ~Player();

    [[nodiscard]] Playback playback() const;
    /// The messages of the errors since the last call. An error pauses playback.
    std::vector<std::string> take_errors();
    KernelTimes take_kernel_times();

    /// Playing from the last step restarts the timeline.
    void play(bool on);
    /// An infinite speed is as fast as the device goes.
    void set_speed(double multiple);
    void step_by(std::int64_t steps);
    void seek(std::int64_t step);
    void reset();
    /// Starts recording. At the last step, it first restarts the timeline.
    void record(const std::filesystem::path& folder);
    void time_kernels(bool on);

    /// Has the thread call `edit` between steps, and then take a new snapshot. If the most recent command is still
    /// queued and has the same `topic`, this one replaces it.
    template <class Derived = Timeline>
    void change(std::function<void(Derived&)> edit, std::string topic = "") {
        post([this, apply = std::move(edit)] { apply(dynamic_cast<Derived&>(*timeline_)); }, std::move(topic));
    }

private:
    using Clock = std::chrono::steady_clock;

    struct QueuedCommand {
        std::function<void()> work;
        std::string topic;
    };

    void post(std::function<void()> work, std::string topic = "");
    void run();
    void attempt(const std::function<void()>& work);
    [[nodiscard]] std::int64_t steps_left() const;
    void take_due_steps();
    void poll();
    void publish();

    // Only the player's thread uses these.
    std::unique_ptr<Timeline> timeline_;
    std::function<void()> changed_;
    bool playing_ = false, snapshot_is_stale_ = false, timing_ = false, poll_failed_ = false;
    double speed_ = 1, due_steps_ = 0, batch_limit_ = 1, reached_speed_ = 0;
    Clock::time_point ticked_, next_snapshot_, next_poll_, counted_since_, grew_;
    std::int64_t counted_steps_ = 0;

    mutable std::mutex mutex_;
    std::condition_variable wake_;
    std::deque<QueuedCommand> commands_;
    Playback playback_;
    std::vector<std::string> errors_;
    KernelTimes times_;
    bool ending_ = false;
    std::thread thread_;
};

}  // namespace trine::engine
