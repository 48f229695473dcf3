// The spellings and versions that no tool at hand writes, from small files whose values are known.
#include <numbers>

#include "tests/splatting/samples.h"
#include "tests/support/backends.h"
#include "tests/support/oracle.h"

namespace trine::test {
namespace {

using Eigen::Vector3f;
using ::testing::ElementsAre, ::testing::HasSubstr, ::testing::IsEmpty;

constexpr float root_half = std::numbers::sqrt2_v<float> / 2;

testing::AssertionResult near(const Vector3f& value, const Vector3f& wanted) {
    if ((value - wanted).norm() < 1e-5f) return testing::AssertionSuccess();
    return testing::AssertionFailure() << fmt::format("it is {}, {}, {}", value.x(), value.y(), value.z());
}

Vector3f logs(const Vector3f& scales) { return scales.array().log(); }

class Load : public testing::Test {
protected:
    SplatFile load_ply(const std::string& old, const std::string& with) {
        return folder.load("a.ply", replaced(text_ply(), old, with));
    }
    std::string ply_refusal(const std::string& old, const std::string& with) {
        return folder.refusal("a.ply", replaced(text_ply(), old, with));
    }

    SplatFolder folder;
};

TEST_F(Load, APlyHoldsLogitsLogarithmsAndRawQuaternions) {
    const Splats splats = folder.load("a.ply", text_ply()).splats;
    ASSERT_EQ(splats.size(), 2);
    EXPECT_TRUE(near(splats.means[1], {4, 5, 6}));
    EXPECT_TRUE(near(splats.harmonics[0], {0.5f, 0, -0.5f}));
    EXPECT_TRUE(near(logs(splats.scales[0]), {0, -1, -2}));
    EXPECT_TRUE(near(splats.rotations[1].vec(), {0.6f, 0, 0.8f}));
    EXPECT_EQ(splats.opacities[0], 0.5f);
}

TEST_F(Load, APlyMayComeFromWindowsOrATextEditor) {
    std::string text = "\xEF\xBB\xBF";
    for (const char c : replaced(text_ply(), "\n4 5 6", "\n\n +4\t5.  6E0")) {
        text += c == '\n' ? " \r\n" : std::string{c};
    }
    const SplatFile file = folder.load("a.txt", text + "\r\n");
    EXPECT_TRUE(file.splats.means == folder.load("a.ply", text_ply()).splats.means);
    EXPECT_THAT(file.notes, IsEmpty());
}

TEST_F(Load, APlysOtherElementsAndListsAreSkipped) {
    std::string header = text_ply().substr(0, text_ply().find("1 2 3"));
    header = replaced(header, "element vertex 2\n",
                      "element tag 1\nproperty list uchar short ids\nelement vertex 1\nproperty list uchar int seen\n");
    const std::string binary = replaced(header, "ascii", "binary_little_endian") + '\2' + "aabb" + '\1' + "cccc" +
                               packed<float>({7, 8, 9, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0});
    for (const std::string& contents : {binary, header + "2 5 5\n1 5 7 8 9 0 0 0 0 0 0 0 1 0 0 0\n"}) {
        const SplatFile file = folder.load("a.ply", contents);
        EXPECT_TRUE(file.splats.means == std::vector{Vector3f(7, 8, 9)});
        EXPECT_THAT(file.notes, IsEmpty());
    }
}

TEST_F(Load, APlyMayHoldOtherQuantities) {
    EXPECT_TRUE(load_ply("element", "comment SplatRenderMode: mip\nelement").splats.antialiased);
    EXPECT_TRUE(load_ply("element", "comment postshot.anti_aliasing=1\nelement").splats.antialiased);
    EXPECT_THAT(load_ply("opacity", "opacity_linear").splats.opacities, ElementsAre(0, 1));

    const SplatFile surfels = load_ply("scale_2", "nx");
    EXPECT_EQ(surfels.splats.scales[0].z(), 0);
    EXPECT_THAT(surfels.notes, ElementsAre(HasSubstr("2DGS")));

    const std::string plain = replaced(text_ply(), "float f_dc_0\nproperty float f_dc_1\nproperty float f_dc_2",
                                       "uchar red\nproperty uchar green\nproperty uchar blue");
    const Splats splats = folder.load("a.ply", replaced(plain, "0.5 0 -0.5", "255 0 51")).splats;
    EXPECT_TRUE(near(sh_c0 * splats.harmonics[0], {0.5f, -0.5f, -0.3f}));
}

TEST_F(Load, AFourthBandIsCut) {
    std::string names, values;
    for (int i = 0; i < 72; ++i) {
        names += fmt::format("property float f_rest_{}\n", i);
        values += fmt::format(" {}", i);
    }
    std::string text = replaced(replaced(text_ply(), "end_header", names + "end_header"), "\n4 5", values + "\n4 5");
    const SplatFile file = folder.load("a.ply", text.insert(text.size() - 1, values));
    EXPECT_THAT(file.notes, ElementsAre("harmonics of degree 4 are cut to 3"));
    EXPECT_TRUE(near(file.splats.harmonics.at(15), {14, 38, 62}));
}

TEST_F(Load, InvalidSplatsAreDroppedAndCounted) {
    for (const char* row :
         {"nan 2 3 0 0 0 0 0 0 0 1 0 0 0", "1 inf 3 0 0 0 0 0 0 0 1 0 0 0", "1 2 3 0 nan 0 0 0 0 0 1 0 0 0",
          "1 2 3 0 0 0 nan 0 0 0 1 0 0 0", "1 2 3 0 0 0 0 0 99 0 1 0 0 0", "1 2 3 0 0 0 0 0 0 0 0 0 0 0"}) {
        const SplatFile file = load_ply("1 2 3 0.5 0 -0.5 0 0 -1 -2 2 0 0 0", row);
        EXPECT_EQ(file.dropped, 1) << row;
        EXPECT_TRUE(file.splats.means == std::vector{Vector3f(4, 5, 6)}) << row;
    }
    EXPECT_EQ(load_ply("-0.5 0", "-0.5 inf").splats.opacities[0], 1);
    EXPECT_EQ(load_ply("-0.5 0", "-0.5 -inf").splats.opacities[0], 0);
}

TEST_F(Load, RowsBeyondAPlysCountAreNoted) {
    EXPECT_THAT(load_ply("vertex 2", "vertex 1").notes, ElementsAre(HasSubstr("31 bytes follow the rows")));
}

TEST_F(Load, ABadPlyIsToldWhy) {
    const std::string points = "ply\nformat ascii 1.0\nelement vertex 9\nproperty float x\nproperty float y\n";
    EXPECT_THAT(folder.refusal("a.ply", points + "end_header\n"), HasSubstr("a.ply: a point cloud, not splats"));
    EXPECT_THAT(
        folder.refusal("a.ply", points + "element face 1\nproperty list uchar int vertex_indices\nend_header\n"),
        HasSubstr("a.ply: a mesh, not splats"));
    EXPECT_THAT(ply_refusal("rot_3", "w"), HasSubstr("has no property 'rot_3'"));
    EXPECT_THAT(ply_refusal("rot_3", "f_rest_0"), HasSubstr("degrees 1 to 4 have 9, 24, 45 and 72"));
    EXPECT_THAT(ply_refusal("rot_3", "trbf_center"), HasSubstr("Spacetime Gaussians"));
    EXPECT_THAT(ply_refusal("ply\n", "ply\r"), HasSubstr("lines must end with a line feed"));
    EXPECT_THAT(ply_refusal("float y", "real y"), HasSubstr("line 5 of the header: 'real' is not a type"));
    EXPECT_THAT(ply_refusal("vertex 2", "vertex -2"), HasSubstr("'-2' is not a count"));
    EXPECT_THAT(ply_refusal("0.5", "0,5"), HasSubstr("line 19: '0,5' is not a number"));
    EXPECT_THAT(ply_refusal("4 5 6", "4 5 6 7"), HasSubstr("line 20 has more numbers"));
}

TEST_F(Load, ACompressedPlyMayHaveNoBoundsForColour) {
    std::string text = "ply\nformat binary_little_endian 1.0\nelement chunk 1\n";
    for (const char* bound : {"min_", "max_", "min_scale_", "max_scale_"}) {
        text += fmt::format("property float {0}x\nproperty float {0}y\nproperty float {0}z\n", bound);
    }
    text += "element vertex 1\n";
    for (const char* word : {"position", "rotation", "scale", "color"}) {
        text += fmt::format("property uint packed_{}\n", word);
    }
    text += "end_header\n" + packed<float>({1, 2, 3, 4, 5, 6, -6, -5, -4, -3, -2, -1});
    const Splats splats = folder.load("a.ply", text + packed<std::uint32_t>({0x7FF, 0, 0xFFE00000, 0xFF003366})).splats;
    EXPECT_TRUE(near(splats.means.at(0), {1, 2, 6}));
    EXPECT_TRUE(near(logs(splats.scales[0]), {-3, -5, -4}));
    EXPECT_TRUE(near(sh_c0 * splats.harmonics[0], {0.5f, -0.5f, -0.3f}));
    EXPECT_FLOAT_EQ(splats.opacities[0], 0.4f);
}

TEST_F(Load, SpzVersion1HasMeansInHalfPrecision) {
    const SplatFile file = folder.load("a.spz", gzipped(spz_version_1()));
    const Splats& splats = file.splats;
    EXPECT_EQ(file.format, "SPZ 1");
    EXPECT_TRUE(splats.antialiased);
    ASSERT_TRUE(splats.means == (std::vector<Vector3f>{{1, -2, 0.5f}, {0, 3, -0.25f}}));
    ASSERT_EQ(splats.degree, 1);
    EXPECT_THAT(splats.opacities, ElementsAre(1, 0.2f));
    EXPECT_TRUE(near(logs(splats.scales[1]), {-10, -9, 1}));
    EXPECT_TRUE(near(splats.rotations[1].vec(), {0.6f, -1.0f / 255, 1.0f / 255}));
    EXPECT_TRUE(near(0.15f * splats.harmonics[0], {0.5f, -0.5f, 0.3f}));
    EXPECT_TRUE(near(splats.harmonics[1], {-1, -0.5f, -0.25f}));
    EXPECT_TRUE(near(splats.harmonics[7], {0.75f, -0.75f, 0}));
}

TEST_F(Load, AnSpzsOwnAxesAreNoted) {
    std::string bytes = spz_version_1() + packed<std::uint32_t>({0xADBE0003, 4, 4});
    bytes[14] = 2;
    EXPECT_THAT(folder.load("a.spz", gzipped(bytes)).notes, ElementsAre(HasSubstr("loaded as stored: RUB")));
    bytes[4] = 5;
    EXPECT_THAT(folder.refusal("a.spz", gzipped(bytes)), HasSubstr("SPZ version 5; Trine reads 1 to 4"));
}

TEST_F(Load, SogVersion1HasRangesAndLogits) {
    for (const auto& [name, contents] : sog_version_1()) folder.write(name, contents);
    const SplatFile file = load_splats(folder.path);
    const Splats& splats = file.splats;
    EXPECT_EQ(file.format, "SOG 1");
    ASSERT_EQ(splats.size(), 2);
    ASSERT_EQ(splats.degree, 1);
    EXPECT_TRUE(near(splats.means[0], {-std::expm1(1.0f), std::expm1(2.0f), std::expm1(1.0f)}));
    EXPECT_TRUE(near(logs(splats.scales[0]), {0, -3, -2}));
    EXPECT_TRUE(near(splats.rotations[0].vec(), root_half * Vector3f(1, 1.0f / 255, -1.0f / 255)));
    EXPECT_NEAR(splats.rotations[1].y(), root_half, 1e-4f);
    EXPECT_NEAR(splats.rotations[1].z(), -root_half, 1e-4f);
    EXPECT_FLOAT_EQ(splats.opacities[0], 1 / (1 + std::exp(-1.0f)));
    EXPECT_TRUE(near(splats.harmonics[0], {1, 0, 3}));
    EXPECT_TRUE(near(splats.harmonics[1], {0.5f, -0.3f, -0.5f}));
    EXPECT_TRUE(near(splats.harmonics[3], {-0.5f, -0.5f, 0.1f}));
    EXPECT_TRUE(near(splats.harmonics[7], {-0.5f, -0.5f, -0.3f}));
}

TEST_F(Load, ABadSogIsToldWhy) {
    for (const auto& [name, contents] : sog_version_1()) folder.write(name, contents);
    const auto refusal = [&](const char* old, const char* with) {
        return folder.refusal("meta.json", replaced(sog_version_1()["meta.json"], old, with));
    };
    EXPECT_THAT(refusal("low.webp", "lost.webp"), HasSubstr("lost.webp: No such file"));
    EXPECT_THAT(refusal("low.webp", "../low.webp"), HasSubstr("leads outside the scene's folder"));
    EXPECT_THAT(refusal("low.webp", "meta.json"), HasSubstr("not a WebP image"));
    EXPECT_THAT(refusal("[-1, 0, 0]", "[-1, 0]"), HasSubstr("'mins' must be a list of 3 numbers"));
    EXPECT_THAT(refusal("-1", "NaN"), HasSubstr("malformed at byte 41, where it has 'NaN, 0, 0]"));
    EXPECT_THAT(refusal("{", "// mine\n{"), HasSubstr("malformed at byte 1, where it has '// mine"));
    EXPECT_THAT(refusal("{", R"({"version": 4,)"), HasSubstr("SOG version 4; Trine reads 1 to 3"));
}

TEST_F(Load, ContentOverrulesTheName) {
    const Splats splats = random_splats(4, 1, 0.1f);
    for (const auto& [name, format] : std::map<std::string, std::string>{
             {"a.ply", "PLY"}, {"a.compressed.ply", "compressed PLY"}, {"a.spz", "SPZ 2"}, {"a.glb", "glTF"}}) {
        save_splats(splats, folder.path / name);
        for (const char* wrong : {"download", "b.splat", "b.ksplat", "b.ply"}) {
            EXPECT_EQ(folder.load(wrong, contents_of(folder.path / name)).format, format) << wrong;
        }
    }
}

TEST_F(Load, OtherFilesAreToldWhatTheyAre) {
    EXPECT_THAT(folder.refusal("a.ply", ""), HasSubstr("the file is empty"));
    EXPECT_THAT(folder.refusal("a.spz", "<!DOCTYPE html>"), HasSubstr("it begins with '<!DOCTYPE html>'"));
    EXPECT_THAT(folder.refusal("a.splat", "version https://git-lfs.github.c"), HasSubstr("git lfs pull"));
    EXPECT_THAT(folder.refusal("a.ply.gz", gzipped(text_ply())), HasSubstr("unpack it first"));
    EXPECT_THAT([&] { load_splats(folder.path); }, throws<InputError>("has no meta.json"));
    EXPECT_THAT([&] { load_splats(folder.path / "lost.ply"); }, throws<InputError>("lost.ply: No such file"));
}

}  // namespace
}  // namespace trine::test
