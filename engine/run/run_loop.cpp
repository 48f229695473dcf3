#include "engine/run/run_loop.h"

#include "engine/run/batch_sizer.h"

namespace trine::engine {
namespace {

using Clock = std::chrono::steady_clock;

double seconds_in(Clock::duration duration) { return std::chrono::duration<double>(duration).count(); }

class Loop {
public:
    Loop(Stepper& stepper, const Course& course, RunClaim& claim, Supervisor& supervisor)
        : stepper_(stepper),
          course_(course),
          claim_(claim),
          supervisor_(supervisor),
          interval_(claim.target().checkpoint_every),
          checkpoints_(claim, course.series, stepper.queue(), stepper.ranks(),
                       [this](Archive& archive) { serialise(archive); }) {}

    RunProgress run() {
        begin();
        while (stepper_.steps() < course_.last) {
            const Wish wish = supervisor_.hear(stepper_.steps());
            if (wish == Wish::stop) return end(true);
            wished_ = wished_ || wish == Wish::checkpoint;
            tend_checkpoints();
            advance();
        }
        return end(wished_);
    }

private:
    void serialise(Archive& archive) {
        count_time();
        archive.serialise("seconds", progress_.seconds);
        archive.serialise("stepping_seconds", progress_.stepping_seconds);
        stepper_.serialise(archive);
    }

    void count_time() {
        const Clock::time_point now = Clock::now();
        progress_.seconds += seconds_in(now - std::exchange(counted_until_, now));
    }

    // A checkpoint is taken after its step has been recorded.
    void begin() {
        checkpoints_.restore();
        const bool restored = checkpoints_.latest().has_value();
        if (restored && checkpoints_.latest() != stepper_.steps()) {
            throw input_error("cannot resume from {}: it holds step {}",
                              checkpoints_.path_of(*checkpoints_.latest()).string(), stepper_.steps());
        }
        if (claim_.resumes()) {
            stepper_.take_up(stepper_.steps() + int(restored));
            claim_.reopen();
            supervisor_.resumed(stepper_.steps(), claim_.aside());
        }
        if (!restored || stepper_.steps() == course_.last) stepper_.record();
    }

    void advance() {
        const std::int64_t done = stepper_.steps();
        std::int64_t count = std::min<std::int64_t>(pace_.steps(), course_.last - done);
        for (const std::int64_t period : {course_.every, interval_}) {
            if (period > 0) count = std::min(count, period - done % period);
        }
        const Clock::time_point launched = Clock::now();
        give(stepper_.ranks(), {Order::step, count});
        stepper_.step(int(count));
        stepper_.queue().finish();
        const Clock::duration took = Clock::now() - launched;
        pace_.learn(int(count), took);
        progress_.stepping_seconds += seconds_in(took);
        stepper_.record();
    }

    // The steps never wait for the disk. While it is busy, a checkpoint that is due is skipped, and a wish is put off.
    void tend_checkpoints() {
        const std::int64_t done = stepper_.steps();
        const bool due = interval_ > 0 && done > 0 && done % interval_ == 0 && checkpoints_.latest() != done;
        if (!checkpoints_.is_idle()) {
            progress_.checkpoints_skipped += int(due);
            return;
        }
        announce();
        if (!due && !wished_) return;
        announces_ = std::exchange(wished_, false);
        save();
    }

    void save() {
        if (checkpoints_.latest() != stepper_.steps()) checkpoints_.save(stepper_.steps(), stepper_.flush());
    }

    void announce() {
        if (std::exchange(announces_, false))
            supervisor_.saved(checkpoints_.path_of(checkpoints_.latest().value_or(0)));
    }

    // A run that has checkpoints gets one at its end, from which it can be made longer.
    RunProgress end(bool wished) {
        checkpoints_.wait();
        announce();
        if (wished || interval_ > 0 || checkpoints_.latest()) save();
        if (const Pending output = stepper_.flush(); output.valid()) output.get();
        checkpoints_.wait();
        announces_ = wished;
        announce();
        count_time();
        progress_.steps = stepper_.steps();
        return progress_;
    }

    Stepper& stepper_;
    const Course& course_;
    RunClaim& claim_;
    Supervisor& supervisor_;
    std::int64_t interval_;
    Pace pace_;
    RunProgress progress_;
    Clock::time_point counted_until_ = Clock::now();
    bool wished_ = false, announces_ = false;  // for a checkpoint that is still to be taken, or is being written
    Checkpoints checkpoints_;
};

}  // namespace

RunProgress run_course(Stepper& stepper, const Course& course, RunClaim& claim, Supervisor& supervisor) {
    return Loop(stepper, course, claim, supervisor).run();
}

void serve(Stepper& stepper) {
    Ranks& ranks = stepper.ranks();
    RankState state(stepper.queue(), ranks, [&](Archive& archive) { stepper.serialise(archive); });
    const auto carry_out = [&](const Message& message) {
        switch (message.order) {
            case Order::step: stepper.step(int(message.number)); return stepper.queue().finish();
            case Order::save: return save_share(state);
            case Order::restore: return restore_share(state, message.text);
            default: return stepper.obey(message.order);
        }
    };
    // An error ends the job from here, because unwinding would wait for a checkpoint that may never be received.
    or_end_job(ranks, [&] {
        for (Message message = take(ranks); message.order != Order::dismiss; message = take(ranks)) carry_out(message);
    });
}

}  // namespace trine::engine
