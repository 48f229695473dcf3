#include "engine/playback/player.h"

#include <cmath>

#include "foundation/assert.h"

namespace trine::engine {
namespace {

using namespace std::chrono_literals;
using Seconds = std::chrono::duration<double>;

constexpr auto tick = 8ms;  // the least time between snapshots, and the target length of a batch of steps
constexpr auto poll_period = 250ms, counting_period = 500ms;
constexpr auto growth_timeout = 5s;       // after this long without new frames, a growing run counts as stopped
constexpr double max_lag = 0.25;          // s; the most lost time that playback catches up on
constexpr int stepping_per_snapshot = 2;  // the least ratio of time spent stepping to time spent taking snapshots

}  // namespace

Player::Player(std::unique_ptr<Timeline> timeline, std::function<void()> changed)
    : timeline_(std::move(timeline)),
      changed_(std::move(changed)),
      playback_{.snapshot = timeline_->take_snapshot(), .timeline = timeline_->info()},
      thread_(&Player::run, this) {}

Player::~Player() {
    {
        const std::scoped_lock lock(mutex_);
        ending_ = true;
    }
    wake_.notify_one();
    thread_.join();
}

Playback Player::playback() const {
    const std::scoped_lock lock(mutex_);
    return playback_;
}

std::vector<std::string> Player::take_errors() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(errors_, {});
}

KernelTimes Player::take_kernel_times() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(times_, {});
}

void Player::play(bool on) {
    post([this, on] {
        const bool awaits_more = timeline_->info().is_growing && Clock::now() < grew_ + growth_timeout;
        if (on && steps_left() == 0 && !awaits_more) timeline_->reset();
        playing_ = on;
        due_steps_ = reached_speed_ = 0;
        counted_steps_ = 0;
        ticked_ = counted_since_ = Clock::now();
    });
    const std::scoped_lock lock(mutex_);
    playback_.playing = on;  // at once, even in the middle of a long step
}

void Player::set_speed(double multiple) {
    post([this, multiple] { speed_ = multiple; }, "speed");
}

void Player::step_by(std::int64_t steps) {
    post([this, steps] {
        playing_ = false;
        const std::int64_t earliest = timeline_->info().can_seek ? 0 : timeline_->step();
        timeline_->go_to(std::max(timeline_->step() + std::min(steps, steps_left()), earliest));
    });
}

void Player::seek(std::int64_t step) {
    post([this, step] { timeline_->go_to(std::clamp<std::int64_t>(step, 0, timeline_->step() + steps_left())); },
         "seek");
}

void Player::reset() {
    post([this] { timeline_->reset(); }, "reset");
}

void Player::record(const std::filesystem::path& folder) {
    post([this, folder] {
        if (steps_left() == 0) timeline_->reset();
        timeline_->start_recording(folder);
    });
}

void Player::time_kernels(bool on) {
    post([this, on] { timing_ = on; });
}

void Player::post(std::function<void()> work, std::string topic) {
    {
        const std::scoped_lock lock(mutex_);
        if (!topic.empty() && !commands_.empty() && commands_.back().topic == topic) commands_.pop_back();
        commands_.push_back({std::move(work), std::move(topic)});
    }
    wake_.notify_one();
}

void Player::attempt(const std::function<void()>& work) {
    try {
        work();
    } catch (const std::exception& error) {
        playing_ = false;
        {
            const std::scoped_lock lock(mutex_);
            errors_.emplace_back(error.what());
            playback_.playing = false;
        }
        changed_();
    }
}

std::int64_t Player::steps_left() const {
    constexpr std::int64_t endless = std::int64_t{1} << 60;
    return std::max<std::int64_t>(timeline_->info().last_step.value_or(endless) - timeline_->step(), 0);
}

void Player::take_due_steps() {
    const TimelineInfo info = timeline_->info();
    TRINE_ASSERT(!info.loops || info.last_step);
    const Clock::time_point now = Clock::now();
    const double rate = speed_ * info.steps_per_second, passed = Seconds(now - std::exchange(ticked_, now)).count();
    due_steps_ = std::isinf(rate) ? batch_limit_ : std::min(due_steps_ + rate * passed, rate * max_lag + 1);
    const auto due = std::int64_t(std::min(due_steps_, batch_limit_));
    const std::int64_t steps = std::min(due, info.loops ? *info.last_step : steps_left());
    if (steps > 0) {
        timeline_->go_to(info.loops ? (timeline_->step() + steps) % (*info.last_step + 1) : timeline_->step() + steps);
        batch_limit_ = std::clamp(double(steps) * (tick / Seconds(Clock::now() - now)), 1.0, 2.0 * double(steps));
        due_steps_ -= double(steps);
        counted_steps_ += steps;
        snapshot_is_stale_ = true;
    }
    if (steps_left() == 0 && !info.loops) {
        due_steps_ = 0;
        playing_ = info.is_growing;
        snapshot_is_stale_ = snapshot_is_stale_ || !playing_;
    }
    if (Clock::now() - counted_since_ >= counting_period && counted_steps_ > 0) {
        const Seconds span = Clock::now() - std::exchange(counted_since_, Clock::now());
        reached_speed_ = double(std::exchange(counted_steps_, 0)) / span.count() / info.steps_per_second;
    }
}

// A folder that has been deleted fails at every poll, and is reported only once.
void Player::poll() {
    next_poll_ = Clock::now() + poll_period;
    const std::int64_t left = steps_left();
    try {
        snapshot_is_stale_ = timeline_->poll() || snapshot_is_stale_;
    } catch (const std::exception&) {
        if (!std::exchange(poll_failed_, true)) throw;
        return;
    }
    poll_failed_ = false;
    if (steps_left() > left) grew_ = Clock::now();
}

void Player::publish() {
    snapshot_is_stale_ = false;
    const Clock::time_point began = Clock::now();
    Playback latest{timeline_->take_snapshot(), timeline_->info(), playing_, timeline_->is_recording(), reached_speed_};
    next_snapshot_ = began + std::max<Clock::duration>(tick, (1 + stepping_per_snapshot) * (Clock::now() - began));
    {
        const std::scoped_lock lock(mutex_);
        if (!commands_.empty()) latest.playing = playback_.playing;  // a queued command may have changed it
        playback_ = std::move(latest);
        for (Queue* queue : timeline_->queues()) add(times_, queue->take_kernel_times());
    }
    changed_();
}

void Player::run() {
    for (bool ending = false; !ending;) {
        std::deque<QueuedCommand> commands;
        {
            std::unique_lock lock(mutex_);
            const bool is_behind = playing_ && steps_left() > 0 && (due_steps_ >= 1 || std::isinf(speed_));
            const Clock::time_point until = is_behind ? ticked_ : playing_ ? ticked_ + tick : next_poll_;
            wake_.wait_until(lock, until, [this] { return ending_ || !commands_.empty(); });
            commands.swap(commands_);
            ending = ending_;
        }
        for (const QueuedCommand& command : commands) attempt(command.work);
        snapshot_is_stale_ = snapshot_is_stale_ || !commands.empty();
        for (Queue* queue : timeline_->queues()) queue->time_kernels(timing_);
        if (Clock::now() >= next_poll_) attempt([this] { poll(); });
        if (playing_ && !ending) attempt([this] { take_due_steps(); });
        if (snapshot_is_stale_ && !ending && (!playing_ || Clock::now() >= next_snapshot_))
            attempt([this] { publish(); });
    }
    attempt([this] { timeline_->stop_recording(); });
    for (const std::string& error : take_errors())
        fmt::print(stderr, "trine: {}\n", error);  // the window no longer collects them
}

}  // namespace trine::engine
