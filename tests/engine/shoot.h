// Taking pictures of models, for tests.
#pragma once

#include "tests/physics/control/support.h"
#include "trine/scene.h"

namespace trine::test {

/// One camera's images of one world, with colours from 0 to 1.
struct Shot {
    int width = 0;
    std::vector<float> rgba, depth;
    std::vector<std::int32_t> segments;

    [[nodiscard]] Eigen::Vector4f colour(int x, int y) const { return Eigen::Vector4f(&rgba[4 * (y * width + x)]); }
};

Shot shot_of(Cameras& cameras, int camera = 0, int world = 0, int worlds = 1);

/// With z up, and a near limit of 1 cm.
Camera aimed(const Eigen::Vector3f& from, const Eigen::Vector3f& at, int width = 96, int height = 72);

class CameraTest : public PublicTest {
protected:
    /// At the model's initial state.
    Shot shoot(const Model& model, const Scenery& scenery) {
        Worlds worlds(model, {.simulation = simulation()});
        Cameras cameras(worlds, scenery);
        cameras.render();
        return shot_of(cameras);
    }
};

}  // namespace trine::test
