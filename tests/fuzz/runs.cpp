// The manifests and summaries of runs. Each input takes their place in a small run, which is read, exported and
// resumed.
#include "engine/kind/commands.h"
#include "engine/kind/registry.h"
#include "engine/output/output_folder.h"
#include "engine/plasma/kind.h"
#include "engine/robots/earlier_settings.h"
#include "engine/robots/kind.h"
#include "engine/robots/run_folder.h"
#include "engine/tokamak/kind.h"
#include "engine/training/kind.h"
#include "tests/fuzz/target.h"

namespace trine::fuzz {
namespace {

namespace fs = std::filesystem;

struct SilentConsole final : engine::Console {
    void write_message(std::string_view /*line*/) override {}
    void write_result(std::string_view /*line*/) override {}
};

engine::RunRequest small_scene() {
    write("cartpole.xml", asset("control/cartpole.xml"));
    return {.file = write("filmed.toml", "model = 'cartpole.xml'\ncamera.a = {target = [1, 0, 0], size = [2, 2]}"),
            .steps = 0,
            .arguments = {{{"--record", std::vector<std::string>{"qpos", "poses", "rgb"}}}}};
}

engine::RunRequest small_plasma() {
    return {.file = write("plasma.toml", R"(
        grid = {cells = [8], upper = [8]}
        time = {dt = 0.1, steps = 1}
        species.a = {density = 1, per_cell = 1})")};
}

engine::RunRequest small_orbits() {
    return {.file = write("orbits.toml", R"(
        equilibrium = {minor_radius = 0.36, q = 2}
        ions = {rho_star = 0.01}
        orbits = {r = [0.3], speed = [1], pitch = [0.9]}
        output = {every = 1}
        time = {dt = 0.1, steps = 1})")};
}

engine::RunRequest small_training() {
    write("photos/images/a.png", white_png);
    write("photos/cameras.txt", "1 SIMPLE_PINHOLE 9 7 20 4 3");
    return {
        .file = write("photos/images.txt", "1 1 0 0 0 0 0 2 1 a.png").parent_path(), .steps = 1, .subcommand = "train"};
}

/// The parts are the manifest, and the summary if there is one.
class SmallRun {
public:
    explicit SmallRun(engine::RunRequest request)
        : format_(*engine::recognise(request.file).kind->run_format()),
          target_{.folder = scratch_folder() / format_.name} {
        request.target = target_;
        request.device = {.backend = Backend::cpu, .threads = 1};
        SilentConsole console;
        engine::run_file(request, Ranks::alone(), console);

        target_.existing = engine::ExistingRun::resume;
        manifest_ = engine::StoredRun(target_.folder, format_).manifest();
        if (manifest_["inputs"].contains("model")) manifest_["inputs"]["model"] = {{"nq", 2}};  // of hundreds
        manifest_["resumed_from"] = engine::Json::array();
        seed_ = {manifest_.dump(), contents(target_.folder / format_.summary)};
    }

    [[nodiscard]] const Parts& seed() const { return seed_; }

    void export_with(const Parts& parts) const {
        replace_files(parts);
        // A CSV export skips the images, so they are read here.
        if (&format_ == &engine::robot_format) engine::RunReader(target_.folder).read([](const engine::Frames&) {});
        SilentConsole console;
        engine::export_folder(target_.folder, scratch_folder() / "a.csv", true, console);
    }

    void resume_with(const Parts& parts) const {
        replace_files(parts);
        const engine::StoredRun run(target_.folder, format_);
        std::ignore = run.overrides();
        std::ignore = run.input_paths();
        if (engine::RobotSettings settings; &format_ == &engine::robot_format) engine::take_settings(settings, run);
        engine::OutputFolder output(target_, format_, manifest_, {});
        if (!output.is_complete() || !output.is_reproducible()) output.reopen();
    }

private:
    void replace_files(const Parts& parts) const {
        write(fs::path(format_.name) / format_.manifest, parts[0]);
        const fs::path summary = write(fs::path(format_.name) / format_.summary, parts[1]);
        if (parts[1].empty()) fs::remove(summary);
    }

    const engine::RunFormat& format_;
    engine::RunTarget target_;
    engine::Json manifest_;
    Parts seed_;
};

template <engine::RunRequest (*make_request)()>
const SmallRun& small_run() {
    if (engine::kinds().empty()) {
        for (const auto kind : {engine::robots_kind, engine::plasma_kind, engine::tokamak_kind, engine::training_kind})
            register_kind(kind());
    }
    static const SmallRun run(make_request());
    return run;
}

}  // namespace

Targets run_targets() {
    std::vector<Reader> readers;
    for (const auto run :
         {small_run<small_scene>, small_run<small_plasma>, small_run<small_orbits>, small_run<small_training>}) {
        const Seeds seeds = [run] { return std::vector<Parts>{run().seed(), {run().seed()[0]}}; };
        readers.push_back({[run](const Parts& parts) { run().export_with(parts); }, seeds});
        readers.push_back({[run](const Parts& parts) { run().resume_with(parts); }, seeds});
    }
    return {{"manifest", readers}};
}

}  // namespace trine::fuzz
