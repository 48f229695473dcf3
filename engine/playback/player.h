// Plays a simulation or a recording on a thread of its own, so that no caller ever waits for a step.
#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "engine/playback/timeline.h"

namespace trine::engine {

struct Playback {
    std::shared_ptr<const Moment> moment;
    Tempo tempo;
    bool playing = false, recording = false;
    double reached_speed = 0;  ///< lately, as a multiple of the usual
};

class Player {
public:
    /// It starts paused. Its thread calls `changed` whenever the playback has.
    Player(std::unique_ptr<Live> live, std::function<void()> changed);
    /// Waits for the step that is under way, and ends any recording.
    ~Player();

    [[nodiscard]] Playback playback() const;
    /// What has failed since the last call. A failure pauses it.
    std::vector<std::string> take_errors();
    KernelTimes take_kernel_times();

    /// At the end, playing starts again.
    void play(bool on);
    /// An infinite speed is as fast as the device goes.
    void set_speed(double multiple);
    void step_by(std::int64_t steps);
    void seek(std::int64_t step);
    void reset();
    /// At the end, it starts again.
    void record(const std::filesystem::path& folder);
    void time_kernels(bool on);

    /// Has the thread change the simulation between steps, and look again. If the latest change still waits and has
    /// the same `topic`, this one replaces it.
    template <class Kind = Live>
    void change(std::function<void(Kind&)> how, std::string topic = "") {
        post([this, own = std::move(how)] { own(dynamic_cast<Kind&>(*live_)); }, std::move(topic));
    }

private:
    using Clock = std::chrono::steady_clock;

    struct Errand {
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

    // Only the thread uses these.
    std::unique_ptr<Live> live_;
    std::function<void()> changed_;
    bool playing_ = false, stale_ = false, timing_ = false, poll_failed_ = false;
    double speed_ = 1, owed_steps_ = 0, most_steps_ = 1, reached_speed_ = 0;
    Clock::time_point ticked_, next_look_, next_poll_, counted_since_, grew_;
    std::int64_t counted_steps_ = 0;

    mutable std::mutex mutex_;
    std::condition_variable wake_;
    std::deque<Errand> errands_;
    Playback playback_;
    std::vector<std::string> errors_;
    KernelTimes times_;
    bool ending_ = false;
    std::thread thread_;
};

}  // namespace trine::engine
