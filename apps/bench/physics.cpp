// physics/<scene>/<worlds>/<backend or mujoco>: 25 steps of a stock file, with controls drawn afresh for each world.
// anchored/<scene>/<worlds>/<backend> is the same in that contact mode.
#include <mujoco/mujoco.h>

#include <numeric>
#include <random>

#include "apps/bench/benchmarks.h"
#include "apps/bench/bin.h"
#include "physics/import/import.h"
#include "physics/worlds.h"

namespace trine::bench {
namespace {

constexpr int steps_per_iteration = kernel::NOISE_PERIOD;
constexpr int max_bodies_for_mujoco = 1000;  // beyond that it takes minutes

struct Scene {
    std::string name;
    std::string file;  ///< or none, for a made pile
    std::string keyframe;
    float noise = 0;
    std::vector<int> world_counts{1, 256, 4096, 32768};
    int settling_steps = 0;
    int bodies = 0;  ///< of a made pile
    /// Iterations before worlds start again, so that a fast engine sees the same states as a slow one.
    int episode = 40;
};

std::vector<Scene> scenes() {
    std::vector<Scene> all{
        {"leap", "leap_hand/scene_cube.xml", "home", 0.3f},
        {"go2", "unitree_go2/scene_pd.xml", "home", 0.3f},
        {"humanoid", "humanoid/humanoid.xml", "", 0.4f},
        {"g1", "unitree_g1/scene.xml", "stand", 0.1f},
        {.name = "pile12", .file = "piles/pile_12.xml", .settling_steps = 1000},
        {.name = "pile100", .file = "piles/pile_100.xml", .world_counts = {1, 256}, .settling_steps = 1000},
        {.name = "pile1000", .file = "piles/pile_1000.xml", .world_counts = {1}, .settling_steps = 1000, .episode = 4}};
    for (const int bodies : {250, 500, 1000, 2000, 5000, 10000}) {
        all.push_back({.name = fmt::format("bin{}", bodies),
                       .world_counts = {1},
                       .settling_steps = 500,
                       .bodies = bodies,
                       .episode = 2});
    }
    return all;
}

struct Loaded {
    physics::Model model;
    physics::Keyframe start;
};

const Loaded& load(const Scene& scene) {
    static std::map<std::string, Loaded> loaded;
    if (const auto found = loaded.find(scene.name); found != loaded.end()) return found->second;

    const physics::Model model =
        physics::import_model(scene.file.empty() ? bin_arrays(scene.bodies)
                                                 : physics::compile_file(data_file("physics/models") / scene.file));
    physics::Keyframe start = scene.keyframe.empty() ? model.initial : model.keyframe(scene.keyframe);
    if (scene.settling_steps > 0) {
        const auto queue = open_device()->make_queue();
        physics::Worlds worlds(model, *queue, {.solver = physics::solver_options({.contact = ContactMode::anchored})});
        worlds.step(scene.settling_steps);
        start.qpos = worlds.read(Field::qpos);
        start.qvel = worlds.read(Field::qvel);
    }
    return loaded[scene.name] = {model, start};
}

/// Times whole episodes, and leaves out the restarts between them.
void time_episodes(benchmark::State& state, int episode, int worlds, const std::function<void()>& restart,
                   const std::function<void()>& iterate) {
    while (state.KeepRunningBatch(episode)) {
        state.PauseTiming();
        restart();
        state.ResumeTiming();
        for (int i = 0; i < episode; ++i) iterate();
    }
    state.SetItemsProcessed(state.iterations() * steps_per_iteration * worlds);
}

void check(benchmark::State& state, physics::Worlds& worlds) {
    for (const kernel::WorldStatus& status : worlds.status()) {
        if (status.diverged_at != 0) throw make_error("a world diverged at step {}", status.diverged_at);
        if (status.overflowed_at != 0)
            throw make_error("a world had {} contacts, and too little room", status.most_contacts);
    }
    const std::vector<float> contacts = worlds.read(Field::ncon);
    state.counters["contacts"] = std::reduce(contacts.begin(), contacts.end(), 0.0) / worlds.count();
}

void step_trine(benchmark::State& state, const Scene& scene, int count, Backend backend, ContactMode mode) {
    const auto device = open_device({.backend = backend});
    require_real(device->info());
    const auto queue = device->make_queue();
    const Loaded& loaded = load(scene);
    physics::Worlds worlds(loaded.model, *queue,
                           {.count = count, .solver = physics::solver_options({.contact = mode})});

    std::uint64_t seed = 0;
    const auto restart = [&] {
        worlds.reset(loaded.start);
        worlds.set_control_schedule({.starts = {0}, .values = loaded.start.ctrl, .noise = scene.noise, .seed = seed++});
        queue->finish();
    };
    const auto iterate = [&] {
        worlds.step(steps_per_iteration);
        queue->finish();
    };

    restart();
    warm_up(backend, iterate);
    time_episodes(state, scene.episode, count, restart, iterate);
    check(state, worlds);
}

void step_mujoco(benchmark::State& state, const Scene& scene) {
    const physics::Keyframe& start = load(scene).start;
    const MujocoModel m =
        scene.file.empty()
            ? compile_bin(scene.bodies, scene.bodies)
            : MujocoModel(mj_loadXML((data_file("physics/models") / scene.file).c_str(), nullptr, nullptr, 0),
                          mj_deleteModel);
    const std::unique_ptr<mjData, decltype(&mj_deleteData)> d(mj_makeData(m.get()), mj_deleteData);
    std::mt19937 random(0);
    std::uniform_real_distribution noise(-scene.noise, scene.noise);

    const auto restart = [&] {
        mj_resetData(m.get(), d.get());
        std::ranges::copy(start.qpos, d->qpos);
        std::ranges::copy(start.qvel, d->qvel);
    };
    const auto iterate = [&] {
        std::ranges::transform(start.ctrl, d->ctrl, [&](float control) { return control + noise(random); });
        for (int step = 0; step < steps_per_iteration; ++step) mj_step(m.get(), d.get());
    };
    time_episodes(state, scene.episode, 1, restart, iterate);
    if (d->warning[mjWARN_BADQACC].number > 0) throw make_error("MuJoCo diverged");
    state.counters["contacts"] = d->ncon;
}

}  // namespace

void add_physics_benchmarks() {
    mju_user_warning = [](const char*) {};  // or it writes a log file
    for (const Scene& scene : scenes()) {
        for (const int count : scene.world_counts) {
            for (const Backend backend : {Backend::cuda, Backend::vulkan, Backend::cpu}) {
                for (const ContactMode mode : {ContactMode::mujoco, ContactMode::anchored}) {
                    add(fmt::format("{}/{}/{}/{}", mode == ContactMode::mujoco ? "physics" : "anchored", scene.name,
                                    count, name_of(backend)),
                        [=](benchmark::State& state) { step_trine(state, scene, count, backend, mode); });
                }
            }
        }
        if (scene.bodies > max_bodies_for_mujoco) continue;
        add(fmt::format("physics/{}/1/mujoco", scene.name),
            [=](benchmark::State& state) { step_mujoco(state, scene); });
    }
}

}  // namespace trine::bench
