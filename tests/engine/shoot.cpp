#include "tests/engine/shoot.h"

namespace trine::test {

Shot shot_of(Cameras& cameras, int camera, int world, int worlds) {
    const Camera& lens = cameras.camera(camera);
    const auto own = [&]<class T>(void (Cameras::*read)(int, std::span<T>), int channels) {
        const int size = channels * lens.width * lens.height;
        std::vector<T> all(size * worlds);
        (cameras.*read)(camera, all);
        return std::vector<T>(all.begin() + size * world, all.begin() + size * (world + 1));
    };
    Shot shot{
        .width = lens.width, .depth = own(&Cameras::read_depth, 1), .segments = own(&Cameras::read_segmentation, 1)};
    for (const std::uint8_t byte : own(&Cameras::read_rgba, 4)) shot.rgba.push_back(float(byte) / 255);
    return shot;
}

Camera aimed(const Eigen::Vector3f& from, const Eigen::Vector3f& at, int width, int height) {
    Camera camera = look_at(from, at, {.width = width, .height = height, .up = Eigen::Vector3f::UnitZ()});
    camera.near = 0.01f;
    return camera;
}

}  // namespace trine::test
