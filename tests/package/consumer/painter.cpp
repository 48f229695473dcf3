// Saves one grey splat, loads it again, and prints the colour, alpha and depth in the middle of its picture.
// Then prints how far a camera 2 m up is above a robot.
#include <trine/renderer.h>
#include <trine/scene.h>
#include <trine/splat_files.h>

#include <cstdio>

int main(int /*argc*/, char** argv) {
    trine::save_splats({.means = {{0, 0, 3}},
                        .scales = {{1, 1, 1}},
                        .rotations = {Eigen::Quaternionf::Identity()},
                        .opacities = {0.8f},
                        .harmonics = {{0, 0, 0}}},
                       argv[1]);
    trine::Renderer renderer({.backend = trine::Backend::cpu});
    renderer.add(trine::load_splats(argv[1]).splats);
    renderer.render(trine::look_at({0, 0, 0}, {0, 0, 1}, {.width = 1, .height = 1}), {.depth = true});
    for (const float value : renderer.read(trine::Layer::rgba)) std::printf("%f ", value);
    std::printf("%f\n", renderer.read(trine::Layer::median_depth)[0]);

    trine::Worlds worlds(trine::Model(argv[2]), {.simulation = {.device = renderer.device()}});
    trine::Cameras cameras(
        worlds, {.cameras = {trine::BodyCamera{trine::look_at({0, 0, 2}, {0, 0, 0}, {.width = 1, .height = 1})}}});
    cameras.render();
    float depth = 0;
    cameras.read_depth(0, {&depth, 1});
    std::printf("%f\n", depth);
}
