// The loop that takes every kind of run to its end: through checkpoints, and from them.
#pragma once

#include "engine/run/checkpoints.h"
#include "engine/run/rank_commands.h"

namespace trine::engine {

/// A simulation, together with what records it.
class Stepper {
public:
    virtual ~Stepper() = default;

    [[nodiscard]] virtual Queue& queue() = 0;
    [[nodiscard]] virtual Ranks& ranks() = 0;
    [[nodiscard]] virtual std::int64_t steps() const = 0;
    virtual void step(int count) = 0;
    /// Records what is due at the present step, unless the folder has it.
    virtual void record() = 0;
    /// Starts to write all that has been recorded.
    virtual Pending flush() = 0;
    virtual void serialise(Archive& archive) = 0;
    /// Takes up the output of an earlier process. That has recorded the steps before this one, and perhaps more.
    /// Before it changes any file, it gives RunClaim::require_uncut the last of them.
    virtual void take_up(std::int64_t first_step) = 0;
    /// On the other ranks: the orders that its own recording gives.
    virtual void obey(Order /*order*/) {}
};

enum class Wish { go_on, checkpoint, stop };

/// Whoever follows a run, and may ask things of it.
class Supervisor {
public:
    virtual ~Supervisor() = default;

    /// Hears several times a second how many steps are done.
    virtual Wish hear(std::int64_t steps) = 0;
    /// `aside` is empty, unless later files have been moved there.
    virtual void resumed(std::int64_t step, const std::filesystem::path& aside) = 0;
    /// A checkpoint that it wished for is safe on disk.
    virtual void saved(const std::filesystem::path& checkpoint) = 0;
};

struct Course {
    std::int64_t last = 0;
    std::int64_t every = 0;       ///< no launch passes a multiple of this, unless it is 0
    std::string series = "step";  ///< names the checkpoints
};

/// The sums are over the whole run, with what came before its checkpoint.
struct RunProgress {
    std::int64_t steps = 0;
    double seconds = 0, stepping_seconds = 0;  ///< with and without the recording
    std::int64_t checkpoints_skipped = 0;      ///< in this process, because the one before was still being written
};

/// Returns at the last step, or when the supervisor wishes it, with every file written.
RunProgress run_course(Stepper& stepper, const Course& course, RunClaim& claim, Supervisor& supervisor);

/// What the other ranks do instead, until they are dismissed.
void serve(Stepper& stepper);

}  // namespace trine::engine
