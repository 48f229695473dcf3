// A captured scene, against pictures from INRIA's rasteriser and, for the antialiased variant, from gsplat.
#include <png.h>

#include "tests/support/backends.h"
#include "tests/support/files.h"
#include "tests/support/oracle.h"
#include "trine/splat_files.h"

namespace trine::test {
namespace {

constexpr double same_as_reference = 55;  // dB
constexpr float levels = 255;

std::vector<float> read_rgb(const std::filesystem::path& path) {
    png_image image{.version = PNG_IMAGE_VERSION};
    EXPECT_TRUE(png_image_begin_read_from_file(&image, path.c_str())) << image.message;
    image.format = PNG_FORMAT_RGB;
    std::vector<std::uint8_t> bytes(PNG_IMAGE_SIZE(image));
    EXPECT_TRUE(png_image_finish_read(&image, nullptr, bytes.data(), 0, nullptr)) << image.message;
    std::vector<float> rgb(bytes.begin(), bytes.end());
    for (float& value : rgb) value /= levels;
    return rgb;
}

/// As a PNG would hold it.
std::vector<float> rounded_rgb(const std::vector<float>& rgba) {
    std::vector<float> rgb;
    for (std::size_t i = 0; i < rgba.size(); ++i) {
        if (i % 4 != 3) rgb.push_back(std::round(levels * std::clamp(rgba[i], 0.0f, 1.0f)) / levels);
    }
    return rgb;
}

class Reference : public LongKernelTest {
protected:
    void SetUp() override {
        LongKernelTest::SetUp();
        REQUIRE_FILE(folder / "reference");
    }

    Renderer renderer_of(const std::string& scene) {
        Renderer renderer({.backend = GetParam()});
        renderer.add(load_splats(folder / scene).splats);
        return renderer;
    }

    std::vector<Camera> cameras(const std::string& name) { return load_cameras(folder / "reference" / name).cameras; }

    void expect_picture(Renderer& renderer, const std::string& name) {
        const std::vector<float> ours = rounded_rgb(renderer.read(Layer::rgba));
        const std::vector<float> theirs = read_rgb(folder / "reference" / (name + ".png"));
        ASSERT_EQ(ours.size(), theirs.size()) << name;
        EXPECT_GE(measured(name, psnr(ours, theirs)), same_as_reference) << name;
    }

    std::filesystem::path folder = outside_data("splatting");
};
ON_EVERY_BACKEND(Reference);

TEST_P(Reference, TheWholeCapture) {
    Renderer renderer = renderer_of("scenes/playbot");
    const std::vector<Camera> all = cameras("playbot_cameras.json");
    ASSERT_EQ(all.size(), 3);
    for (const Camera& camera : all) {
        renderer.render(camera);
        expect_picture(renderer, camera.name);
    }
}

TEST_P(Reference, HarmonicsOfDegreeThree) {
    Renderer renderer = renderer_of("formats/small.ply");
    const std::vector<Camera> all = cameras("small_cameras.json");
    ASSERT_EQ(all.size(), 2);
    for (const Camera& camera : all) {
        renderer.render(camera);
        expect_picture(renderer, camera.name);
    }
}

TEST_P(Reference, Antialiased) {
    Renderer renderer = renderer_of("formats/small.ply");
    const Camera front = cameras("small_cameras.json").at(0);
    renderer.render(front, {.antialiased = true});
    expect_picture(renderer, front.name + "_antialiased");
}

}  // namespace
}  // namespace trine::test
