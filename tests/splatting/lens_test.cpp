// Lenses with distortion, against OpenCV's formulas in float64.
#include "splatting/cameras/lens_model.h"
#include "splatting/cameras/placing.h"
#include "splatting/render/rasteriser.h"
#include "tests/splatting/samples.h"
#include "tests/support/backends.h"
#include "tests/support/oracle.h"

namespace trine::test {
namespace {

/// It sees 229 degrees across.
Camera wide_fisheye() { return {.width = 96, .height = 96, .fx = 24, .fy = 24, .cx = 48, .cy = 48, .fisheye = true}; }

class Lenses : public LongKernelTest {
protected:
    std::vector<float> draw(const Splats& splats, const Camera& camera) {
        splatting::Rasteriser rasteriser(*queue);
        rasteriser.add(splats);
        rasteriser.render(camera);
        std::vector<float> rgba(rasteriser.size(Layer::rgba));
        rasteriser.read(Layer::rgba, rgba);
        return rgba;
    }
};
ON_EVERY_BACKEND(Lenses);

TEST_P(Lenses, DrawSplatsAsTheDefinitionDoes) {
    Camera pinhole = camera_before(2.2f, 75, 60);
    pinhole.fx = 50, pinhole.fy = 45, pinhole.cx = 40;
    Splats splats = random_splats(500, 1, 0.15f);
    crop(splats, {Eigen::Vector3f::Constant(-1), Eigen::Vector3f::Constant(1)});
    for (const Camera& camera : with_each_lens(pinhole)) {
        const std::vector<float> wanted = draw_by_definition({{splats}}, camera).rgba;
        EXPECT_GT(psnr(draw(splats, camera), wanted), same_picture);
        EXPECT_LT(psnr(draw(splats, pinhole), wanted), 40);  // so the lens matters
    }
}

TEST_P(Lenses, AFisheyeSeesBehindItself) {
    Splats splats;
    for (int degrees = 0; degrees <= 110; degrees += 10) {
        const float theta = float(degrees) * std::numbers::pi_v<float> / 180, phi = float(degrees);
        const Eigen::Vector3f direction(std::sin(theta) * std::cos(phi), std::sin(theta) * std::sin(phi),
                                        std::cos(theta));
        add_ball(splats, (2 + theta) * direction, 0.2f, {1, theta / 2, 0}, 0.9f);
    }
    EXPECT_GT(psnr(draw(splats, wide_fisheye()), draw_by_definition({{splats}}, wide_fisheye()).rgba), same_picture);
}

TEST_P(Lenses, WhatIsFarOutsideThePictureDoesNotFoldBackIntoIt) {
    Camera camera = camera_before(0, 64, 48);
    camera.distortion = {-0.25f, 0, 0.01f, -0.01f};  // the radial factor is 0 at a slope of 2
    Splats splats;
    for (int i = 0; i < 230; ++i) {
        const float slope = 1.2f * std::pow(1.03f, float(i));
        add_ball(splats, {slope, -slope, 1}, 0.02f, {1, 1, 1}, 1);
    }
    EXPECT_THAT(draw(splats, camera), ::testing::Each(0));
}

TEST(LensModel, APixelsRayFallsOnThatPixel) {
    std::vector<Camera> cameras =
        with_each_lens({.width = 640, .height = 480, .fx = 500, .fy = 480, .cx = 330, .cy = 235});
    cameras.push_back(wide_fisheye());
    for (const Camera& camera : cameras) {
        const kernel::Intrinsics lens = splatting::intrinsics_of(camera);
        for (int i = 0; i < 81; ++i) {
            const Eigen::Vector2f pixel(camera.width * (i % 9) / 8,
                                        camera.height * (i / 9) / 8);  // NOLINT(bugprone-integer-division)
            const Eigen::Vector3f ray = splatting::ray_through(lens, pixel);
            EXPECT_LT((pixel_by_definition(camera, ray.cast<double>()) - pixel.cast<double>()).norm(), 1e-3);
            EXPECT_LT((splatting::pixel_of(lens, 3 * ray) - pixel).norm(), 1e-3);
        }
    }
}

TEST(LensModel, AMirroredCameraSeesTheMirrorImage) {
    for (const Camera& camera : with_each_lens(camera_before(0, 64, 48))) {
        Camera mirrored = camera;
        splatting::move_with_splats(mirrored, {-1, 1, 1}, {});
        const Eigen::Vector2d pixel = pixel_by_definition(camera, {0.4, 0.3, 1});
        EXPECT_TRUE(pixel_by_definition(mirrored, {-0.4, 0.3, 1}).isApprox(Eigen::Vector2d(64 - pixel.x(), pixel.y())));
    }
}

}  // namespace
}  // namespace trine::test
