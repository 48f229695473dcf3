#include "engine/plasma/plasma_run.h"

#include "engine/pace.h"
#include "engine/plasma/plasma_writer.h"

namespace trine::engine {
namespace {

using Clock = std::chrono::steady_clock;

double seconds_in(Clock::duration duration) { return std::chrono::duration<double>(duration).count(); }

}  // namespace

PlasmaOutcome record(particles::Simulation& simulation, const std::filesystem::path& folder, bool overwrite,
                     const std::function<bool(std::int64_t)>& go_on) {
    const std::int64_t last = simulation.deck().steps, every = simulation.deck().output.every;
    PlasmaWriter writer(folder, simulation, overwrite);
    PlasmaOutcome outcome;
    Pace pace;
    const Clock::time_point began = Clock::now();
    writer.save_snapshot();
    for (std::int64_t& done = outcome.steps; done < last && go_on(done);) {
        const int steps = int(std::min<std::int64_t>({pace.steps(), every - done % every, last - done}));
        const Clock::time_point launched = Clock::now();
        simulation.step(steps);
        simulation.queue().finish();
        const Clock::duration took = Clock::now() - launched;
        pace.learn(steps, took);
        done += steps;
        outcome.stepping_seconds += seconds_in(took);
        outcome.particle_steps += double(simulation.particle_count()) * steps;

        writer.poll();
        if (done % every == 0 || done == last) writer.save_snapshot();
    }
    writer.flush();

    outcome.seconds = seconds_in(Clock::now() - began);
    outcome.snapshots = writer.snapshots();
    outcome.bytes = writer.bytes();
    if (outcome.steps < last) return outcome;
    writer.finish({{"seconds", outcome.seconds},
                   {"stepping_seconds", outcome.stepping_seconds},
                   {"particle_steps", outcome.particle_steps},
                   {"particles", simulation.particle_count()}});
    return outcome;
}

}  // namespace trine::engine
