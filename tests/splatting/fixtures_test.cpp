// One trained scene, as the tools in use write it, against its master.
#include <gtest/gtest.h>

#include <fstream>

#include "tests/support/files.h"
#include "trine/splat_files.h"

namespace trine::test {
namespace {

using Eigen::Vector3f;

constexpr std::size_t master_count = 1873;
constexpr float flat_harmonic = 0.2820948f;

/// A row of the master, which this test reads without Trine's help.
struct Row {
    float mean[3], normal[3], dc[3], rest[3][15], logit, log_scale[3], wxyz[4];
};

std::vector<Row> read_master() {
    std::vector<Row> rows(master_count);
    const auto size = std::streamsize(master_count * sizeof(Row));
    std::ifstream file(outside_data("splatting/formats/small.ply"), std::ios::binary);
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
    bool keeps_order = true, clips_colour = false;
};

// Bounds follow from each format's quantisation, and from the master's ranges.
constexpr float mean_range = 2.06f, log_scale_range = 9, dc_range = 10.5f;
constexpr float half_byte = 0.501f / 255;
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

const Fixture fixtures[] = {
    {"ply", "PLY", 3, exact},
    {"sh0.ply", "PLY", 0, exact},
    {"sh1.ply", "PLY", 1, exact},
    {"shuffled-nonormals.ply", "PLY", 3, exact},
    {"sh0-ascii.ply", "PLY", 0, exact},
    {"sh0-bigendian-double.ply", "PLY", 0, exact},
    {"compressed.ply", "compressed PLY", 3, compressed, false},
    {"v2.sog", "SOG 2", 3, sog2, false},
    {"v3.sog", "SOG 3", 3, sog3, false},
};

std::size_t nearest(const Splats& splats, const Vector3f& point) {
    const auto distance = [&](const Vector3f& mean) { return (mean - point).squaredNorm(); };
    return std::ranges::min_element(splats.means, {}, distance) - splats.means.begin();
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
        raise(errors.angle, splats.rotations[i].angularDistance(rotation.normalized()));
        raise(errors.opacity, splats.opacities[i] - 1 / (1 + std::exp(-row.logit)));
        for (int c = 0; c < 3; ++c) {
            const float dc =
                fixture.clips_colour ? std::clamp(row.dc[c], -0.5f / flat_harmonic, 0.5f / flat_harmonic) : row.dc[c];
            raise(errors.mean, splats.means[i][c] - row.mean[c]);
            raise(errors.log_scale, std::log(splats.scales[i][c]) - row.log_scale[c]);
            raise(errors.dc, harmonics[0][c] - dc);
            for (std::size_t n = 1; n < splats.coefficients(); ++n) {
                const float wanted = row.rest[c][n - 1], error = harmonics[n][c] - wanted;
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
    const auto path = outside_data("splatting/formats/small." + std::string(fixture.name));
    REQUIRE_FILE(path);
    SplatFile file = load_splats(path);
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

INSTANTIATE_TEST_SUITE_P(Small, Fixtures, testing::ValuesIn(fixtures), [](const auto& test) {
    std::string name = test.param.name;
    std::ranges::replace_if(
        name, [](char c) { return c == '.' || c == '-'; }, '_');
    return name;
});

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
