// physics/<scene>/<worlds>/<backend or mujoco>: 25 steps of a stock file, with controls drawn afresh for each world.
#include <mujoco/mujoco.h>

#include <chrono>
#include <random>

#include "apps/bench/benchmarks.h"
#include "physics/import/import.h"
#include "physics/worlds.h"

namespace trine::bench {
namespace {

using namespace physics;

constexpr int steps_per_iteration = ControlSchedule::noise_period;
constexpr int iterations_per_episode =
    40;  // then worlds start again, so that a fast engine sees the same states as a slow one
constexpr std::chrono::seconds gpu_warm_up(1);

struct Scene {
    const char* name;
    const char* file;
    const char* keyframe;
    float noise;
    int settling_steps;
    std::vector<int> world_counts;
};

std::vector<Scene> scenes() {
    const std::vector<int> batches{1, 256, 4096, 32768};
    return {{"leap", "leap_hand/scene_cube.xml", "home", 0.3f, 0, batches},
            {"go2", "unitree_go2/scene_pd.xml", "home", 0.3f, 0, batches},
            {"humanoid", "humanoid/humanoid.xml", nullptr, 0.4f, 0, batches},
            {"g1", "unitree_g1/scene.xml", "stand", 0.1f, 0, batches},
            {"pile12", "piles/pile_12.xml", nullptr, 0, 1000, batches},
            {"pile100", "piles/pile_100.xml", nullptr, 0, 1000, {1, 256}},
            {"pile1000", "piles/pile_1000.xml", nullptr, 0, 1000, {1}}};
}

std::filesystem::path file_of(const Scene& scene) { return data_file("physics/models") / scene.file; }

struct Loaded {
    Model model;
    Keyframe start;
};

const Loaded& load(const Scene& scene) {
    static std::map<std::string, Loaded> loaded;
    if (const auto found = loaded.find(scene.name); found != loaded.end()) return found->second;

    const Model model = import_model(compile_file(file_of(scene)));
    Keyframe start = scene.keyframe != nullptr ? model.keyframe(scene.keyframe) : model.initial;
    if (scene.settling_steps > 0) {
        const auto queue = open_device({.backend = Backend::cpu})->make_queue();
        Worlds worlds(model, *queue);
        worlds.step(scene.settling_steps);
        start.qpos = worlds.read(Field::qpos);
        start.qvel = worlds.read(Field::qvel);
    }
    return loaded[scene.name] = {model, start};
}

/// Times whole episodes, and leaves out the restarts between them.
void time_episodes(benchmark::State& state, int worlds, const std::function<void()>& restart,
                   const std::function<void()>& iterate) {
    while (state.KeepRunningBatch(iterations_per_episode)) {
        state.PauseTiming();
        restart();
        state.ResumeTiming();
        for (int i = 0; i < iterations_per_episode; ++i) iterate();
    }
    state.SetItemsProcessed(state.iterations() * steps_per_iteration * worlds);
}

void check(benchmark::State& state, Worlds& worlds) {
    double contacts = 0;
    for (const kernel::WorldStatus& status : worlds.status()) {
        if (status.diverged_at != 0) throw Error("a world diverged at step {}", status.diverged_at);
        if (status.overflowed_at != 0)
            throw Error("a world had {} contacts, and too little room", status.most_contacts);
        contacts += status.cached_contacts;
    }
    state.counters["contacts"] = contacts / worlds.count();
}

void step_trine(benchmark::State& state, const Scene& scene, int count, Backend backend) {
    const auto device = open_device({.backend = backend});
    if (device->info().software) throw Error("{} is not a real GPU", device->info().name);
    const auto queue = device->make_queue();
    const Loaded& loaded = load(scene);
    Worlds worlds(loaded.model, *queue, {.count = count});

    std::uint64_t episode = 0;
    const auto restart = [&] {
        worlds.reset(loaded.start);
        worlds.follow({.starts = {0}, .values = loaded.start.ctrl, .noise = scene.noise, .seed = episode++});
        queue->finish();
    };
    const auto iterate = [&] {
        worlds.step(steps_per_iteration);
        queue->finish();
    };

    restart();
    const auto warm = std::chrono::steady_clock::now() + gpu_warm_up;
    while (backend != Backend::cpu && std::chrono::steady_clock::now() < warm) iterate();
    time_episodes(state, count, restart, iterate);
    check(state, worlds);
}

void step_mujoco(benchmark::State& state, const Scene& scene) {
    const Keyframe& start = load(scene).start;
    const std::unique_ptr<mjModel, decltype(&mj_deleteModel)> m(mj_loadXML(file_of(scene).c_str(), nullptr, nullptr, 0),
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
    time_episodes(state, 1, restart, iterate);
    if (d->warning[mjWARN_BADQACC].number > 0) throw Error("MuJoCo diverged");
    state.counters["contacts"] = d->ncon;
}

}  // namespace

void add_physics_benchmarks() {
    mju_user_warning = [](const char*) {};  // or it writes a log file
    for (const Scene& scene : scenes()) {
        for (const int count : scene.world_counts) {
            for (const Backend backend : {Backend::cuda, Backend::vulkan, Backend::cpu}) {
                add(fmt::format("physics/{}/{}/{}", scene.name, count, name_of(backend)),
                    [=](benchmark::State& state) { step_trine(state, scene, count, backend); });
            }
        }
        add(fmt::format("physics/{}/1/mujoco", scene.name),
            [=](benchmark::State& state) { step_mujoco(state, scene); });
    }
}

}  // namespace trine::bench
