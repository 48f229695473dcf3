// Steps one file in its own MuJoCo, and in Trine from both the file and that MuJoCo's model.
// It prints only what is written here, so anything else came from the library.
#include <mujoco/mujoco.h>
#include <trine/mujoco.h>
#include <trine/physics.h>

#include <cstdio>

namespace {

constexpr int steps = 20;

float swing(const trine::Model& model) {
    trine::Worlds world(model, {.simulation = {.device = {.backend = trine::Backend::cpu}}});
    trine::State start = model.initial_state();
    start.ctrl[0] = 3;
    world.restore(start);
    world.step(steps);
    return world.save().qpos[1];
}

}  // namespace

int main(int /*argc*/, char** argv) {
    mju_user_warning = [](const char* message) { std::printf("own handler: %s\n", message); };
    const trine::Model from_file(argv[1]);
    mjModel* m = mj_loadXML(argv[1], nullptr, nullptr, 0);
    mjData* d = mj_makeData(m);
    d->ctrl[0] = 3;
    for (int step = 0; step < steps; ++step) mj_step(m, d);
    std::printf("%s\n%.7f %.7f %.7f\n", mj_versionString(), d->qpos[1], swing(from_file),
                swing(trine::from_mujoco(*m)));

    try {
        const trine::Model spoiled(argv[2]);
    } catch (const trine::InputError&) {
        std::puts("refused");
    }
    mju_warning("kept");
    mj_deleteData(d);
    mj_deleteModel(m);
}
