// One trained scene, as the tools in use write it, against its master.
#include <fstream>

#include "splatting/arrays.h"
#include "tests/splatting/samples.h"
#include "tests/support/backends.h"
#include "tests/support/files.h"
#include "tests/support/oracle.h"
#include "trine/splat_files.h"

namespace trine::test {
namespace {

using Eigen::Vector3f;

constexpr std::size_t master_count = 1873;

std::filesystem::path fixture_path(const std::string& name) { return outside_data("splatting/formats/small." + name); }

/// One SPZ has the axes that its specification names, and nothing in it says so.
SplatFile load_fixture(const std::string& name) {
    SplatFile file = load_splats(fixture_path(name));
    if (name == "v3-rub.spz") flip(file.splats, {1, -1, -1});
    return file;
}

const auto name_of_test = [](const auto& test) {
    std::string name = test.param.name;
    std::ranges::replace(name, '.', '_');
    std::ranges::replace(name, '-', '_');
    return name;
};

/// A row of the master, which this test reads without Trine's help.
struct Row {
    float mean[3], normal[3], dc[3], rest[3][15], logit, log_scale[3], wxyz[4];
};

std::vector<Row> read_master() {
    std::vector<Row> rows(master_count);
    const auto size = std::streamsize(master_count * sizeof(Row));
    std::ifstream file(fixture_path("ply"), std::ios::binary);
    file.seekg(-size, std::ios::end).read(reinterpret_cast<char*>(rows.data()), size);
    return rows;
}

/// The largest differences: in a coordinate, a scale's logarithm, radians, opacity, and coefficients.
struct Errors {
    float mean, log_scale, angle, opacity, dc, rest;
    float rest_share = 0.4f;  ///< the higher coefficients' whole error over their whole size, in the 2-norm
};

struct Fixture {
    const char *name, *format;
    int degree;
    Errors allowed;
    bool keeps_order = true;
    float dc_limit = INFINITY, rest_limit = INFINITY;  ///< what is larger is clipped
};

// Bounds follow from each format's quantisation, and from the master's ranges.
constexpr float mean_range = 2.06f, log_scale_range = 9, dc_range = 10.5f, rest_range = 3.3f;
constexpr float displayable = 0.5f / sh_c0, spz_dc_limit = 0.5f / 0.15f;
// A quaternion that is off by e in three components is off by at most 2 sqrt(3) e in all, and turns twice as far.
constexpr float angle_for(float e) { return 4 * 1.733f * e; }

constexpr Errors exact{1e-7f, 2e-6f, 1e-6f, 2e-7f, 1e-7f, 1e-7f, 1e-7f};
constexpr Errors compressed{mean_range / 1023 / 2,     log_scale_range / 1023 / 2,
                            angle_for(0.7072f / 1023), half_byte,
                            dc_range* half_byte,       4.01f / 256};
// SOG's writer rounds means down, by up to a step of 1.42 / 65535 in ln(1 + x). Its codebooks come from k-means and
// promise nothing for any one splat, but a wrong decoding would leave an error as large as the values.
constexpr Errors sog2{2.03f * 1.42f / 65535, 0.06f, angle_for(0.7072f / 255), half_byte, 0.06f, INFINITY, 0.4f};
constexpr Errors sog3{sog2.mean, sog2.log_scale, 3.15f * 1.733f / 254, 1.01f / 204,
                      sog2.dc,   sog2.rest,      sog2.rest_share};
// The writers of .splat and .ksplat round down, and so lose up to a whole step.
constexpr float byte = 1.001f / 255, half_float = 0x1p-10f;
constexpr Errors dot_splat{exact.mean, exact.log_scale, angle_for(1.0f / 128), byte, byte / sh_c0};
constexpr Errors ksplat0{exact.mean, exact.log_scale, exact.angle, byte, dot_splat.dc, exact.rest, exact.rest_share};
constexpr Errors ksplat1{2.51f / 32767, half_float, angle_for(half_float), byte, dot_splat.dc, half_float, half_float};
constexpr Errors ksplat2{ksplat1.mean, half_float, ksplat1.angle, byte, dot_splat.dc, rest_range* byte};
// SPZ's writers keep four bits of a higher coefficient, which takes most of these to zero.
constexpr Errors spz3{
    0.501f / 4096, 0.501f / 16, angle_for(0.3536f / 511), half_byte, half_byte / 0.15f, 8.5f / 128, 1};
// Version 2 finds w from the length of the rest, so near w = 0 an error e in those becomes sqrt(2 sqrt(3) e) = 0.117.
constexpr Errors spz2{spz3.mean, spz3.log_scale, 2.01f * 0.117f, spz3.opacity, spz3.dc, spz3.rest, spz3.rest_share};

const Fixture fixtures[] = {
    {"ply", "PLY", 3, exact},
    {"sh0.ply", "PLY", 0, exact},
    {"sh1.ply", "PLY", 1, exact},
    {"shuffled-nonormals.ply", "PLY", 3, exact},
    {"sh0-ascii.ply", "PLY", 0, exact},
    {"sh0-bigendian-double.ply", "PLY", 0, exact},
    {"compressed.ply", "compressed PLY", 3, compressed, false},
    {"splat", "splat", 0, dot_splat, false, displayable},
    {"v2.spz", "SPZ 2", 3, spz2, true, spz_dc_limit, 1},
    {"v3.spz", "SPZ 3", 3, spz3, true, spz_dc_limit, 1},
    {"v4.spz", "SPZ 4", 3, spz3, true, spz_dc_limit, 1},
    {"v3-rub.spz", "SPZ 3", 3, spz3, true, spz_dc_limit, 1},
    {"glb", "glTF", 3, exact},
    {"level0.ksplat", "ksplat", 2, ksplat0, false, displayable},
    {"level1.ksplat", "ksplat", 2, ksplat1, false, displayable},
    {"level2.ksplat", "ksplat", 2, ksplat2, false, displayable},
    {"v2.sog", "SOG 2", 3, sog2, false},
    {"v3.sog", "SOG 3", 3, sog3, false},
};

/// A half turn about one of its own axes leaves a splat as it was, and only permutes the quaternion between the two.
float angle_between(const Eigen::Quaternionf& a, const Eigen::Quaternionf& b) {
    Eigen::Vector4f parts = (a.conjugate() * b).coeffs().cwiseAbs();
    std::sort(parts.begin(), parts.end());
    return 2 * std::atan2(parts.head<3>().norm(), parts[3]);
}

void raise(float& largest, float difference) { largest = std::max(largest, std::abs(difference)); }

Errors compare(const Splats& splats, const Fixture& fixture) {
    Errors errors{};
    std::size_t next = 0;
    float squared_error = 0, squared_size = 1e-9f;
    for (const Row& row : read_master()) {
        const std::size_t i = fixture.keeps_order ? next++ : nearest(splats, Vector3f(row.mean));
        const Eigen::Quaternionf rotation(row.wxyz[0], row.wxyz[1], row.wxyz[2], row.wxyz[3]);
        const Vector3f* harmonics = &splats.harmonics[i * splats.coefficients()];
        raise(errors.angle, angle_between(splats.rotations[i], rotation.normalized()));
        raise(errors.opacity, splats.opacities[i] - 1 / (1 + std::exp(-row.logit)));
        for (int c = 0; c < 3; ++c) {
            const float dc = std::clamp(row.dc[c], -fixture.dc_limit, fixture.dc_limit);
            raise(errors.mean, splats.means[i][c] - row.mean[c]);
            raise(errors.log_scale, std::log(splats.scales[i][c]) - row.log_scale[c]);
            raise(errors.dc, harmonics[0][c] - dc);
            for (std::size_t n = 1; n < splats.coefficients(); ++n) {
                const float wanted = std::clamp(row.rest[c][n - 1], -fixture.rest_limit, fixture.rest_limit);
                const float error = harmonics[n][c] - wanted;
                raise(errors.rest, error);
                squared_error += error * error;
                squared_size += wanted * wanted;
            }
        }
    }
    errors.rest_share = std::sqrt(squared_error / squared_size);
    return errors;
}

class Fixtures : public testing::TestWithParam<Fixture> {};

TEST_P(Fixtures, DecodeToTheMaster) {
    const Fixture& fixture = GetParam();
    REQUIRE_FILE(fixture_path(fixture.name));
    const SplatFile file = load_fixture(fixture.name);
    EXPECT_EQ(file.format, fixture.format);
    EXPECT_TRUE(file.notes.empty());
    EXPECT_FALSE(file.splats.antialiased);
    ASSERT_EQ(file.splats.size(), master_count);
    ASSERT_EQ(file.splats.degree, fixture.degree);

    const Errors errors = compare(file.splats, fixture);
    EXPECT_LE(errors.mean, fixture.allowed.mean);
    EXPECT_LE(errors.log_scale, fixture.allowed.log_scale);
    EXPECT_LE(errors.angle, fixture.allowed.angle);
    EXPECT_LE(errors.opacity, fixture.allowed.opacity);
    EXPECT_LE(errors.dc, fixture.allowed.dc);
    EXPECT_LE(errors.rest, fixture.allowed.rest);
    EXPECT_LE(errors.rest_share, fixture.allowed.rest_share);
}

INSTANTIATE_TEST_SUITE_P(Small, Fixtures, testing::ValuesIn(fixtures), name_of_test);

/// What a correct decoder reaches against the master, cut to the same degree, from the front and from the back.
struct Likeness {
    const char* name;
    std::array<double, 2> psnr;
};

constexpr double same = INFINITY;
constexpr double rounded = 100;  // glTF holds what another program's exp made of the scales and opacities
constexpr Likeness likenesses[] = {
    {"ply", {same, same}},           {"sh0.ply", {same, same}},
    {"sh1.ply", {same, same}},       {"shuffled-nonormals.ply", {same, same}},
    {"sh0-ascii.ply", {same, same}}, {"sh0-bigendian-double.ply", {same, same}},
    {"sh0-2dgs.ply", {35.7, 42.9}},  {"compressed.ply", {47.4, 46.9}},
    {"splat", {35.4, 46.8}},         {"v2.spz", {37.0, 38.0}},
    {"v3.spz", {37.7, 38.7}},        {"v4.spz", {37.7, 38.7}},
    {"v3-rub.spz", {37.6, 38.7}},    {"v2.sog", {49.1, 48.0}},
    {"v3.sog", {47.3, 45.8}},        {"glb", {rounded, rounded}},
    {"level0.ksplat", {36.1, 46.9}}, {"level1.ksplat", {36.1, 46.7}},
    {"level2.ksplat", {36.0, 45.4}},
};

/// Red, green and blue, as a screen would show them.
std::vector<float> picture_of(const Splats& splats, const Camera& camera) {
    Renderer renderer({.backend = Backend::cpu});
    renderer.add(splats);
    renderer.render(camera);
    const std::vector<float> rgba = renderer.read(Layer::rgba);
    std::vector<float> rgb;
    for (std::size_t i = 0; i < rgba.size(); ++i) {
        if (i % 4 != 3) rgb.push_back(std::clamp(rgba[i], 0.0f, 1.0f));
    }
    return rgb;
}

class Pictures : public testing::TestWithParam<Likeness> {};

TEST_P(Pictures, AreAsLikeTheMastersAsTheFormatAllows) {
    constexpr double allowance = 1;  // dB
    const Likeness& likeness = GetParam();
    REQUIRE_FILE(fixture_path(likeness.name));
    const std::vector<Camera> cameras = load_cameras(outside_data("splatting/reference/small_cameras.json")).cameras;
    ASSERT_EQ(cameras.size(), likeness.psnr.size());
    const Splats splats = load_fixture(likeness.name).splats;
    Splats master = load_fixture("ply").splats;
    splatting::set_degree(master, splats.degree);
    for (std::size_t i = 0; i < cameras.size(); ++i) {
        const std::vector<float> wanted = picture_of(master, cameras[i]);
        ASSERT_GT(std::ranges::max(wanted), 0.5f);
        EXPECT_GE(measured(cameras[i].name, psnr(picture_of(splats, cameras[i]), wanted)),
                  likeness.psnr[i] - allowance);
    }
}

INSTANTIATE_TEST_SUITE_P(Small, Pictures, testing::ValuesIn(likenesses), name_of_test);

TEST(Fixture, ASogFolderOpensByItsNameOrItsJson) {
    const auto folder = outside_data("splatting/scenes/playbot");
    REQUIRE_FILE(folder);
    const Splats splats = load_splats(folder).splats;
    EXPECT_EQ(splats.size(), 250'000);
    EXPECT_EQ(splats.degree, 2);
    EXPECT_TRUE(load_splats(folder / "meta.json").splats.harmonics == splats.harmonics);
}

}  // namespace
}  // namespace trine::test
