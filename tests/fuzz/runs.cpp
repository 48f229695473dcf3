// The manifests and summaries of runs. Each input takes their place in a small run, which is read, exported and
// resumed.
#include "engine/plasma/history_export.h"
#include "engine/plasma/plasma_run.h"
#include "engine/robots/robot_simulation.h"
#include "engine/robots/run_export.h"
#include "engine/tokamak/tokamak_reader.h"
#include "engine/tokamak/tokamak_run.h"
#include "tests/fuzz/target.h"

namespace trine::fuzz {
namespace {

namespace fs = std::filesystem;
using engine::Json, engine::RunFiles;

struct Absent final : engine::Supervisor {
    engine::Wish hear(std::int64_t /*steps*/) override { return engine::Wish::go_on; }
    void resumed(std::int64_t /*step*/, const fs::path& /*aside*/) override {}
    void saved(const fs::path& /*checkpoint*/) override {}
};

void run_robots(const engine::RunTarget& target, Device& device, engine::Supervisor& supervisor) {
    write("cartpole.xml", asset("control/cartpole.xml"));
    const engine::RobotSettings settings{
        .file = write("filmed.toml", "model = 'cartpole.xml'\ncamera.a = {target = [1, 0, 0], size = [2, 2]}"),
        .steps = 0,
        .record = {"qpos", "poses", "rgb"}};
    engine::RobotRun(settings, device, Ranks::alone()).run(target, supervisor);
}

void run_plasma(const engine::RunTarget& target, Device& device, engine::Supervisor& supervisor) {
    const particles::Deck deck = particles::parse_deck(R"(
        grid = {cells = [8], upper = [8]}
        time = {dt = 0.1, steps = 1}
        species.a = {density = 1, per_cell = 1})");
    engine::record(*particles::make_simulation(deck, device.make_queue()), target, supervisor);
}

void run_orbits(const engine::RunTarget& target, Device& device, engine::Supervisor& supervisor) {
    const tokamak::Deck deck = tokamak::read_deck(write("orbits.toml", R"(
        equilibrium = {minor_radius = 0.36, q = 2}
        ions = {rho_star = 0.01}
        orbits = {r = [0.3], speed = [1], pitch = [0.9]}
        output = {every = 1}
        time = {dt = 0.1, steps = 1})"));
    const std::unique_ptr<Queue> queue = device.make_queue();
    tokamak::OrbitFollower follower(deck, *queue);
    engine::TokamakWriter writer(target, deck, device.info(), {});
    engine::follow(follower, writer, supervisor);
    writer.finish(engine::describe(writer.save_orbits(follower.orbits())));
}

void export_robots(const fs::path& run, const fs::path& file) {
    const engine::RunReader reader(run);
    reader.read([](const engine::Frames& /*with_images*/) {});
    engine::export_run(reader, file, [](std::size_t /*frames*/) {});
}

void export_plasma(const fs::path& run, const fs::path& file) {
    engine::export_history(engine::PlasmaReader(run), file);
}

void export_orbits(const fs::path& run, const fs::path& file) { engine::TokamakReader(run).export_to(file); }

/// The parts are the manifest, and the summary if there is one.
class SmallRun {
public:
    using Make = void (*)(const engine::RunTarget&, Device&, engine::Supervisor&);

    SmallRun(const RunFiles& kind, Make make) : kind_(kind), target_{.folder = scratch_folder() / kind.format} {
        Absent supervisor;
        make(target_, *open_device({.backend = Backend::cpu, .threads = 1}), supervisor);
        target_.opening = engine::Opening::resume;
        manifest_ = engine::read_manifest(target_.folder, kind);
        if (manifest_["inputs"].contains("model")) manifest_["inputs"]["model"] = {{"nq", 2}};  // of hundreds
        manifest_["resumed_from"] = Json::array();
        seed_ = {manifest_.dump(), contents(target_.folder / kind.summary)};
    }

    [[nodiscard]] const Parts& seed() const { return seed_; }

    [[nodiscard]] fs::path with(const Parts& parts) const {
        write(fs::path(kind_.format) / kind_.manifest, parts[0]);
        const fs::path summary = write(fs::path(kind_.format) / kind_.summary, parts[1]);
        if (parts[1].empty()) fs::remove(summary);
        return target_.folder;
    }

    void resume() const {
        engine::interval_to_resume(target_, kind_);
        engine::RunClaim claim(target_, kind_, manifest_);
        if (!claim.is_complete() || !claim.repeats()) claim.reopen();
    }

private:
    const RunFiles& kind_;
    engine::RunTarget target_;
    Json manifest_;
    Parts seed_;
};

template <const RunFiles& kind, SmallRun::Make make>
const SmallRun& small_run() {
    static const SmallRun run(kind, make);
    return run;
}

void add_readers(std::vector<Reader>& readers, const SmallRun& (*run)(),
                 void (*export_to)(const fs::path&, const fs::path&)) {
    const Seeds seeds = [run] { return std::vector<Parts>{run().seed(), {run().seed()[0]}}; };
    readers.push_back({[=](const Parts& parts) { export_to(run().with(parts), scratch_folder() / "a.csv"); }, seeds});
    const auto resume = [run](const Parts& parts) {
        std::ignore = run().with(parts);
        run().resume();
    };
    readers.push_back({resume, seeds});
}

}  // namespace

Targets run_targets() {
    std::vector<Reader> readers;
    add_readers(readers, small_run<engine::robot_files, run_robots>, export_robots);
    add_readers(readers, small_run<engine::plasma_files, run_plasma>, export_plasma);
    add_readers(readers, small_run<engine::tokamak_files, run_orbits>, export_orbits);
    return {{"manifest", readers}};
}

}  // namespace trine::fuzz
