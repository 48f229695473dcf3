// physics/<scene>/<worlds>/<backend or mujoco>: 25 steps of a stock file, as a training loop takes them: one in each
// call, with sensors, and with noise on each world's controls.
// anchored/<scene>/<worlds>/<backend> is the same in that contact mode.
#include <mujoco/mujoco.h>

#include <numeric>
#include <random>

#include "apps/bench/benchmarks.h"
#include "apps/bench/bin.h"
#include "physics/import/import.h"
#include "physics/worlds.h"
#include "splatting/formats/zip_archive.h"

namespace trine::bench {
namespace {

constexpr int steps_per_iteration = kernel::NOISE_PERIOD;
constexpr int max_bodies_for_mujoco = 1000;  // beyond that it takes minutes

struct Scene {
    std::string name;
    std::string file;  ///< or none, for a made pile
    std::string keyframe;
    float noise = 0;
    std::string recording;  ///< an .npz of states and controls, which replaces the keyframe
    std::vector<int> world_counts{1, 256, 4096, 8192, 32768};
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
        {"franka", "../benchmarks/franka.xml", "", 0.05f},
        {"g1_flat", "../benchmarks/g1_flat.xml", "", 0.02f, "../benchmarks/shuffle_dance.npz"},
        {"g1_hfield", "../benchmarks/g1_hfield.xml", "", 0.02f, "../benchmarks/shuffle_dance.npz"},
        {"g1_boxes", "../benchmarks/g1_boxes.xml", "", 0.02f, "../benchmarks/shuffle_dance.npz"},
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
    physics::ControlSchedule controls;
};

/// The elements of an array in an .npz file, which must be of this type.
template <class T>
std::vector<T> read_array(splatting::ZipArchive& archive, const std::string& name) {
    constexpr std::size_t header_size_at = 8, header_at = 10;
    const splatting::Bytes bytes = archive.read(name + ".npy");
    const std::size_t first = header_at + splatting::load<std::uint16_t>(&bytes.at(header_size_at));
    std::vector<T> values((bytes.size() - first) / sizeof(T));
    std::memcpy(values.data(), &bytes.at(first), values.size() * sizeof(T));
    return values;
}

void follow_recording(const std::filesystem::path& file, Loaded& loaded) {
    splatting::ZipArchive archive(file);
    std::copy_n(read_array<float>(archive, "qpos").begin(), loaded.start.qpos.size(), loaded.start.qpos.begin());
    std::copy_n(read_array<float>(archive, "qvel").begin(), loaded.start.qvel.size(), loaded.start.qvel.begin());
    physics::ControlSchedule& controls = loaded.controls;
    controls.values = read_array<float>(archive, "ctrl");
    controls.starts.resize(controls.values.size() / loaded.start.ctrl.size());
    const std::vector<double> times = read_array<double>(archive, "times");
    for (std::size_t row = 0; row < controls.starts.size(); ++row)
        controls.starts[row] = int(std::lround(times.at(row) / loaded.model.timestep));
}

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
    Loaded made{model, start, {.starts = {0}, .values = start.ctrl, .noise = scene.noise}};
    if (!scene.recording.empty()) follow_recording(data_file("physics/models") / scene.recording, made);
    return loaded[scene.name] = made;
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
    physics::Worlds worlds(
        loaded.model, *queue,
        {.count = count, .outputs = {Field::sensordata}, .solver = physics::solver_options({.contact = mode})});

    physics::ControlSchedule controls = loaded.controls;
    const auto restart = [&] {
        worlds.reset(loaded.start);
        worlds.set_control_schedule(controls);
        ++controls.seed;
        queue->finish();
    };
    const auto iterate = [&] {
        for (int step = 0; step < steps_per_iteration; ++step) worlds.step(1, physics::Outputs::all);
        queue->finish();
    };

    restart();
    warm_up(backend, iterate);
    time_episodes(state, scene.episode, count, restart, iterate);
    check(state, worlds);
}

void step_mujoco(benchmark::State& state, const Scene& scene) {
    const physics::Keyframe& start = load(scene).start;
    const physics::ControlSchedule& controls = load(scene).controls;
    const MujocoModel m =
        scene.file.empty()
            ? compile_bin(scene.bodies, scene.bodies)
            : MujocoModel(mj_loadXML((data_file("physics/models") / scene.file).c_str(), nullptr, nullptr, 0),
                          mj_deleteModel);
    const std::unique_ptr<mjData, decltype(&mj_deleteData)> d(mj_makeData(m.get()), mj_deleteData);
    std::mt19937 random(0);
    std::uniform_real_distribution noise(-scene.noise, scene.noise);
    std::vector<float> offsets(m->nu);
    int step = 0;

    const auto restart = [&] {
        step = 0;
        mj_resetData(m.get(), d.get());
        std::ranges::copy(start.qpos, d->qpos);
        std::ranges::copy(start.qvel, d->qvel);
    };
    const auto iterate = [&] {
        std::ranges::generate(offsets, [&] { return noise(random); });
        for (const int end = step + steps_per_iteration; step < end; ++step) {
            const auto row = std::ranges::upper_bound(controls.starts, step) - controls.starts.begin() - 1;
            for (int u = 0; u < m->nu; ++u) d->ctrl[u] = controls.values[row * m->nu + u] + offsets[u];
            mj_step(m.get(), d.get());
        }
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
