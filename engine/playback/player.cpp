#include "engine/playback/player.h"

#include <cmath>

namespace trine::engine {
namespace {

using namespace std::chrono_literals;
using Seconds = std::chrono::duration<double>;

constexpr auto tick = 8ms;  // between looks, and the length of a batch of steps
constexpr auto poll_period = 250ms, counting_period = 500ms;
constexpr auto longest_silence = 5s;   // of a run that is still being written
constexpr double longest_debt = 0.25;  // s of lost time that are made up for
constexpr int steps_per_look = 2;      // in time, at the least

}  // namespace

Player::Player(std::unique_ptr<Live> live, std::function<void()> changed)
    : live_(std::move(live)),
      changed_(std::move(changed)),
      playback_{.moment = live_->look(), .tempo = live_->tempo()},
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
        const bool awaits_more = live_->tempo().grows && Clock::now() < grew_ + longest_silence;
        if (on && steps_left() == 0 && !awaits_more) live_->reset();
        playing_ = on;
        owed_steps_ = reached_speed_ = 0;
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
        const std::int64_t earliest = live_->tempo().seeks ? 0 : live_->step();
        live_->go_to(std::max(live_->step() + std::min(steps, steps_left()), earliest));
    });
}

void Player::seek(std::int64_t step) {
    post([this, step] { live_->go_to(std::clamp<std::int64_t>(step, 0, live_->step() + steps_left())); }, "seek");
}

void Player::reset() {
    post([this] { live_->reset(); }, "reset");
}

void Player::record(const std::filesystem::path& folder) {
    post([this, folder] {
        if (steps_left() == 0) live_->reset();
        live_->start_recording(folder);
    });
}

void Player::time_kernels(bool on) {
    post([this, on] { timing_ = on; });
}

void Player::post(std::function<void()> work, std::string topic) {
    {
        const std::scoped_lock lock(mutex_);
        if (!topic.empty() && !errands_.empty() && errands_.back().topic == topic) errands_.pop_back();
        errands_.push_back({std::move(work), std::move(topic)});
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
    return std::max<std::int64_t>(live_->tempo().last_step.value_or(endless) - live_->step(), 0);
}

void Player::take_due_steps() {
    const Tempo tempo = live_->tempo();
    const Clock::time_point now = Clock::now();
    const double rate = speed_ * tempo.steps_per_second, passed = Seconds(now - std::exchange(ticked_, now)).count();
    owed_steps_ = std::isinf(rate) ? most_steps_ : std::min(owed_steps_ + rate * passed, rate * longest_debt + 1);
    const auto due = std::int64_t(std::min(owed_steps_, most_steps_));
    const std::int64_t steps = std::min(due, tempo.loops ? *tempo.last_step : steps_left());
    if (steps > 0) {
        live_->go_to(tempo.loops ? (live_->step() + steps) % (*tempo.last_step + 1) : live_->step() + steps);
        most_steps_ = std::clamp(double(steps) * (tick / Seconds(Clock::now() - now)), 1.0, 2.0 * double(steps));
        owed_steps_ -= double(steps);
        counted_steps_ += steps;
        stale_ = true;
    }
    if (steps_left() == 0 && !tempo.loops) {
        owed_steps_ = 0;
        playing_ = tempo.grows;
        stale_ = stale_ || !playing_;
    }
    if (Clock::now() - counted_since_ >= counting_period && counted_steps_ > 0) {
        const Seconds span = Clock::now() - std::exchange(counted_since_, Clock::now());
        reached_speed_ = double(std::exchange(counted_steps_, 0)) / span.count() / tempo.steps_per_second;
    }
}

// A folder that has gone fails at every poll, and is told of once.
void Player::poll() {
    next_poll_ = Clock::now() + poll_period;
    const std::int64_t left = steps_left();
    try {
        stale_ = live_->poll() || stale_;
    } catch (const std::exception&) {
        if (!std::exchange(poll_failed_, true)) throw;
        return;
    }
    poll_failed_ = false;
    if (steps_left() > left) grew_ = Clock::now();
}

void Player::publish() {
    stale_ = false;
    const Clock::time_point began = Clock::now();
    Playback latest{live_->look(), live_->tempo(), playing_, live_->is_recording(), reached_speed_};
    next_look_ = began + std::max<Clock::duration>(tick, (1 + steps_per_look) * (Clock::now() - began));
    {
        const std::scoped_lock lock(mutex_);
        if (!errands_.empty()) latest.playing = playback_.playing;  // they may know better
        playback_ = std::move(latest);
        for (Queue* queue : live_->queues()) add(times_, queue->take_kernel_times());
    }
    changed_();
}

void Player::run() {
    for (bool ending = false; !ending;) {
        std::deque<Errand> errands;
        {
            std::unique_lock lock(mutex_);
            const bool hurries = playing_ && steps_left() > 0 && (owed_steps_ >= 1 || std::isinf(speed_));
            const Clock::time_point until = hurries ? ticked_ : playing_ ? ticked_ + tick : next_poll_;
            wake_.wait_until(lock, until, [this] { return ending_ || !errands_.empty(); });
            errands.swap(errands_);
            ending = ending_;
        }
        for (const Errand& errand : errands) attempt(errand.work);
        stale_ = stale_ || !errands.empty();
        for (Queue* queue : live_->queues()) queue->time_kernels(timing_);
        if (Clock::now() >= next_poll_) attempt([this] { poll(); });
        if (playing_ && !ending) attempt([this] { take_due_steps(); });
        if (stale_ && !ending && (!playing_ || Clock::now() >= next_look_)) attempt([this] { publish(); });
    }
    attempt([this] { live_->stop_recording(); });
    for (const std::string& error : take_errors()) fmt::print(stderr, "trine: {}\n", error);  // nobody else will
}

}  // namespace trine::engine
