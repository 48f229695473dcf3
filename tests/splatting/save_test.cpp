// Each writer against its reader, which the fixtures hold to other tools' files.
#include "tests/splatting/samples.h"
#include "tests/support/backends.h"
#include "tests/support/oracle.h"

namespace trine::test {
namespace {

namespace fs = std::filesystem;
using Eigen::Vector3f;
using ::testing::ElementsAre, ::testing::HasSubstr, ::testing::IsEmpty;

/// Within the ranges of every format, and in more than one of a compressed PLY's chunks.
Splats modest_splats(int degree) {
    Splats splats = random_splats(700, degree, 0.1f);
    for (Vector3f& mean : splats.means) mean = mean.cwiseMax(-2).cwiseMin(2);
    for (Vector3f& k : splats.harmonics) k = k.cwiseMax(-0.99f).cwiseMin(0.99f);
    return splats;
}

struct Format {
    const char *ending, *name;
    float mean, covariance, opacity, dc, rest;  ///< the largest errors; that of a covariance is relative
    int highest_degree = 3;
    bool keeps_order = true, keeps_flag = true;
};

// Each is half a step. A quaternion that is off by e in all turns a covariance by 2e, which changes it by under 4e.
constexpr Format formats[] = {
    {".ply", "PLY", 0, 2e-6f, 2e-7f, 0, 0},
    {".compressed.ply", "compressed PLY", 2.01f / 1023, 4.01f / 1023 + 4 * 3.47f * 0.7072f / 1023, half_byte,
     2 * half_byte, 4.01f / 256, 3, false},
    {".splat", "splat", 0, 4 * 2 * 0.5f / 128, half_byte, half_byte / sh_c0, 0, 0, true, false},
    {".spz", "SPZ 2", 0.5f / 4096, 0.065f + 4 * 3.47f / 255, half_byte, half_byte / 0.15f, 0.501f / 128},
    {".glb", "glTF", 0, 2e-6f, 0, 0, 0, 3, true, false},
    {".gltf", "glTF", 0, 2e-6f, 0, 0, 0, 3, true, false},
};

void expect_alike(const Splats& saved, const Splats& loaded, const Format& format) {
    const auto error = [](const Vector3f& a, const Vector3f& b) { return (a - b).cwiseAbs().maxCoeff(); };
    for (std::size_t i = 0; i < saved.size(); ++i) {
        const std::size_t j = format.keeps_order ? i : nearest(loaded, saved.means[i]);
        ASSERT_LE(error(loaded.means[j], saved.means[i]), format.mean);
        ASSERT_LE((covariance_of(loaded, j) - covariance_of(saved, i)).norm() / covariance_of(saved, i).norm(),
                  format.covariance);
        ASSERT_NEAR(loaded.opacities[j], saved.opacities[i], format.opacity);
        for (std::size_t n = 0; n < loaded.coefficients(); ++n) {
            ASSERT_LE(
                error(loaded.harmonics[j * loaded.coefficients() + n], saved.harmonics[i * saved.coefficients() + n]),
                n == 0 ? format.dc : format.rest);
        }
    }
}

class Writers : public testing::TestWithParam<Format> {
protected:
    SplatFile round_trip(const Splats& splats) {
        losses = save_splats(splats, path, {.overwrite = true});
        return load_splats(path);
    }

    SplatFolder folder;
    fs::path path = folder.path / (std::string("scene") + GetParam().ending);
    std::vector<std::string> losses;
};

TEST_P(Writers, LoseOnlyTheirRounding) {
    for (int degree = 0; degree <= Splats::highest_degree; ++degree) {
        const Splats splats = modest_splats(degree);
        const SplatFile file = round_trip(splats);
        EXPECT_EQ(file.format, GetParam().name);
        EXPECT_THAT(file.notes, IsEmpty());
        EXPECT_EQ(losses.size(), degree > GetParam().highest_degree ? 1 : 0);
        ASSERT_EQ(file.splats.size(), splats.size());
        ASSERT_EQ(file.splats.degree, std::min(degree, GetParam().highest_degree));
        expect_alike(splats, file.splats, GetParam());
    }
}

TEST_P(Writers, KeepTheAntialiasedFlagOrSaySo) {
    Splats splats = modest_splats(0);
    splats.antialiased = true;
    EXPECT_EQ(round_trip(splats).splats.antialiased, GetParam().keeps_flag);
    EXPECT_EQ(losses.empty(), GetParam().keeps_flag);
}

TEST_P(Writers, WriteNoSplats) { EXPECT_EQ(round_trip({.degree = 2}).splats.size(), 0); }

TEST_P(Writers, WriteFlatClearAndOpaqueSplats) {
    Splats splats;
    add_ball(splats, {0, 0, 0}, 1, {0, 0, 0}, 0);
    add_ball(splats, {1, 0, 0}, 1, {1, 1, 1}, 1);
    splats.scales[0].z() = 0;
    const Splats loaded = round_trip(splats).splats;
    ASSERT_EQ(loaded.size(), 2);
    EXPECT_LT(loaded.scales[0].z(), 1e-4f);
    EXPECT_LT(loaded.opacities[0], 1e-12f);
    EXPECT_EQ(loaded.opacities[1], 1);
}

TEST_P(Writers, ReplaceAFileOnlyIfToldAndOnlyWithAWholeOne) {
    folder.write(path.filename(), "precious");
    Splats splats = modest_splats(0);
    EXPECT_THAT([&] { save_splats(splats, path); }, throws<InputError>("it exists"));
    splats.means[5].y() = NAN;
    EXPECT_THAT([&] { save_splats(splats, path, {.overwrite = true}); }, throws<InputError>("splat 5 has a NaN"));
    EXPECT_EQ(contents_of(path), "precious");
}

INSTANTIATE_TEST_SUITE_P(, Writers, testing::ValuesIn(formats), [](const auto& test) {
    std::string name = test.param.ending + 1;
    std::ranges::replace(name, '.', '_');
    return name;
});

TEST(Save, WritesMoreSplatsThanOneBatchOrOneThreadTakes) {
    const SplatFolder folder;
    const Splats splats = random_splats(140'000, 0, 0.1f);
    for (const char* name : {"many.ply", "many.gltf"}) {
        save_splats(splats, folder.path / name);
        const Splats loaded = load_splats(folder.path / name).splats;
        EXPECT_TRUE(loaded.means == splats.means && loaded.harmonics == splats.harmonics) << name;
    }
}

TEST(Save, CountsTheSplatsThatAFormatClips) {
    const SplatFolder folder;
    Splats splats = modest_splats(1);
    splats.harmonics[0].x() = 4;
    splats.harmonics[1].x() = 5;
    splats.harmonics[5].x() = -2;
    splats.scales[9].x() = 1e-6f;
    EXPECT_THAT(save_splats(splats, folder.path / "a.compressed.ply"),
                ElementsAre("higher harmonics are clipped to +-4, in 1 of 700 splats"));
    EXPECT_THAT(save_splats(splats, folder.path / "a.splat"),
                ElementsAre("harmonics of degree 1 are cut to 0",
                            "colours are clipped to between 0 and 1, in 1 of 700 splats"));
    EXPECT_THAT(save_splats(splats, folder.path / "a.spz"),
                ElementsAre(HasSubstr("colours are clipped"), HasSubstr("scales are clipped"),
                            "higher harmonics are clipped to +-1, in 2 of 700 splats"));
}

TEST(Save, CoarsensAnSpzForFarSplatsAndThenRefusesLeavingNoFile) {
    const SplatFolder folder;
    Splats splats = modest_splats(0);
    splats.means[0].x() = 1e7f;
    EXPECT_THAT([&] { save_splats(splats, folder.path / "far.spz"); }, throws<InputError>("move, scale or crop"));
    EXPECT_TRUE(fs::is_empty(folder.path));
    splats.means[0].x() = -100'000.25f;
    EXPECT_THAT(save_splats(splats, folder.path / "far.spz"), ElementsAre(HasSubstr("rounded to 1/64")));
    EXPECT_EQ(load_splats(folder.path / "far.spz").splats.means[0].x(), -100'000.25f);
}

TEST(Save, NamesWhatIsWrongWithAPath) {
    const SplatFolder folder;
    fs::create_directory(folder.path / "folder.ply");
    const auto saving = [&](const char* name) { return [&, name] { save_splats({}, folder.path / name); }; };
    EXPECT_THAT(saving("a.ksplat"), throws<InputError>("a.ksplat: the name must end with .ply,"));
    EXPECT_THAT(saving("folder.ply"), throws<InputError>("it is a folder"));
    EXPECT_THAT(saving("nowhere/a.ply"), throws<InputError>("there is no folder"));
}

}  // namespace
}  // namespace trine::test
