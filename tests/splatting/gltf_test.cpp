// glTF's nodes, accessors and drafts, from a file of one splat.
#include "tests/splatting/samples.h"
#include "tests/support/backends.h"

namespace trine::test {
namespace {

using Eigen::Matrix3f;
using Eigen::Vector3f;
using ::testing::ElementsAre, ::testing::HasSubstr, ::testing::IsEmpty;

constexpr float gltf_tolerance = 1e-5f;
const Matrix3f to_ply_frame = Vector3f(-1, -1, 1).asDiagonal();

// Its rotation is normalised shorts, and its opacity a normalised byte. Every coefficient is the mean or the scale.
constexpr const char* one_splat = R"({
  "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
  "meshes": [{"primitives": [{"mode": 0,
    "extensions": {"KHR_gaussian_splatting": {"kernel": "ellipse", "colorSpace": "srgb_rec709_display"}},
    "attributes": {"POSITION": 0, "KHR_gaussian_splatting:SCALE": 1, "KHR_gaussian_splatting:ROTATION": 2,
      "KHR_gaussian_splatting:OPACITY": 3, "KHR_gaussian_splatting:SH_DEGREE_0_COEF_0": 1,
      "KHR_gaussian_splatting:SH_DEGREE_1_COEF_0": 0, "KHR_gaussian_splatting:SH_DEGREE_1_COEF_1": 1,
      "KHR_gaussian_splatting:SH_DEGREE_1_COEF_2": 1}}]}],
  "accessors": [
    {"bufferView": 0, "count": 1, "type": "VEC3", "componentType": 5126},
    {"bufferView": 0, "count": 1, "type": "VEC3", "componentType": 5126, "byteOffset": 12},
    {"bufferView": 0, "count": 1, "type": "VEC4", "componentType": 5122, "byteOffset": 24, "normalized": true},
    {"bufferView": 0, "count": 1, "type": "SCALAR", "componentType": 5121, "byteOffset": 35, "normalized": true},
    {"bufferView": 0, "count": 1, "type": "VEC4", "componentType": 5121, "byteOffset": 32, "normalized": true}],
  "bufferViews": [{"buffer": 0, "byteLength": 36}], "buffers": [{"byteLength": 36, "uri": "one%20splat.bin"}]
})";
const Vector3f stored_mean(1, 2, 3), stored_scale(0.1f, 0.2f, 0.4f);
const Matrix3f stored_axes = Eigen::Quaternionf(0.8f, 0, -0.6f, 0).toRotationMatrix() * stored_scale.asDiagonal();

class Gltf : public testing::Test {
protected:
    Gltf() {
        folder.write("one splat.bin", packed<float>({1, 2, 3, 0.1f, 0.2f, 0.4f}) +
                                          packed<std::int16_t>({0, -18000, 0, 24000}) +
                                          packed<std::uint8_t>({255, 0, 51, 102}));
    }

    SplatFile load(const std::string& old, const std::string& with) {
        return folder.load("a.gltf", replaced(one_splat, old, with));
    }
    std::string refusal(const std::string& old, const std::string& with) {
        return folder.refusal("a.gltf", replaced(one_splat, old, with));
    }

    /// The map is in glTF's frame.
    static void expect_mapped(const Splats& splats, std::size_t i, const Matrix3f& linear,
                              const Vector3f& shift = Vector3f::Zero()) {
        ASSERT_LT(i, splats.size());
        const Matrix3f mapped = to_ply_frame * linear * stored_axes;
        EXPECT_TRUE(splats.means[i].isApprox(to_ply_frame * (linear * stored_mean + shift), gltf_tolerance));
        EXPECT_TRUE(covariance_of(splats, i).isApprox(mapped * mapped.transpose(), gltf_tolerance));
    }

    SplatFolder folder;
};

TEST_F(Gltf, IsTurnedIntoAPlysFrame) {
    const SplatFile file = folder.load("scene.json", one_splat);
    expect_mapped(file.splats, 0, Matrix3f::Identity());
    EXPECT_THAT(file.splats.opacities, ElementsAre(0.4f));
    EXPECT_TRUE(file.splats.harmonics ==
                (std::vector<Vector3f>{stored_scale, -stored_mean, stored_scale, -stored_scale}));
    EXPECT_THAT(file.notes, IsEmpty());
}

TEST_F(Gltf, NodesPlaceAndRepeatAMesh) {
    const Splats splats = load(R"({"mesh": 0})", R"({"translation": [5, 0, 0], "children": [1, 2]},
        {"mesh": 0, "rotation": [0, 0, 1, 1], "scale": [2, 2, 2]}, {"mesh": 0})")
                              .splats;
    ASSERT_EQ(splats.size(), 2);
    expect_mapped(splats, 0, Matrix3f{{0, -2, 0}, {2, 0, 0}, {0, 0, 2}}, {5, 0, 0});
    expect_mapped(splats, 1, Matrix3f::Identity(), {5, 0, 0});
    // A quarter turn takes the coefficient of x to y, and that of y to -x. The half turn then negates both.
    EXPECT_TRUE(splats.harmonics[1].isApprox(-stored_scale, gltf_tolerance) &&
                splats.harmonics[3].isApprox(stored_mean, gltf_tolerance));
}

TEST_F(Gltf, ANodeMayStretchShearAndMirror) {
    const char* node = R"({"mesh": 0, "matrix": [-1, 0, 0, 0, 1, 2, 0, 0, 0, 0.5, 3, 0, 7, 8, 9, 1]})";
    expect_mapped(load(R"({"mesh": 0})", node).splats, 0, Matrix3f{{-1, 1, 0}, {0, 2, 0.5f}, {0, 0, 3}}, {7, 8, 9});
}

TEST_F(Gltf, EarlyDraftsHaveTheirColourInColor0) {
    const Splats splats = load(R"("primitives": [)", R"("primitives": [
        {"attributes": {"POSITION": 0, "_SCALE": 1, "_ROTATION": 2, "COLOR_0": 4}},)")
                              .splats;
    expect_mapped(splats, 0, Matrix3f::Identity());
    EXPECT_EQ(splats.opacities[0], 0.4f);
    EXPECT_TRUE(splats.harmonics[0].isApprox(Vector3f(0.5f, -0.5f, -0.3f) / sh_c0, gltf_tolerance));
}

TEST_F(Gltf, MayNestAnSpz) {
    const std::string spz = gzipped(spz_version_1());
    folder.write("spz.bin", spz);
    const std::string json = R"({"accessors": [{"count": 2}], "meshes": [{"primitives": [{"attributes": {"POSITION": 0},
        "extensions": {"KHR_gaussian_splatting": {"extensions": {
          "KHR_gaussian_splatting_compression_spz_2": {"bufferView": 0}}}}}]}],
        "bufferViews": [{"buffer": 0, "byteLength": SIZE}], "buffers": [{"uri": "spz.bin", "byteLength": SIZE}]})";
    const std::string size = std::to_string(spz.size());
    const Splats splats = folder.load("a.gltf", replaced(replaced(json, "SIZE", size), "SIZE", size)).splats;
    EXPECT_TRUE(splats.means == (std::vector<Vector3f>{{-1, 2, 0.5f}, {0, -3, -0.25f}}));
}

TEST_F(Gltf, LinearColoursAreEncodedWithANote) {
    const SplatFile file = load("srgb_rec709", "lin_rec709");
    const float linear = 0.5f + sh_c0 * stored_scale.x();
    EXPECT_NEAR(0.5f + sh_c0 * file.splats.harmonics[0].x(), 1.055f * std::pow(linear, 1 / 2.4f) - 0.055f,
                gltf_tolerance);
    EXPECT_THAT(file.notes, ElementsAre(HasSubstr("linear colours")));
}

TEST_F(Gltf, MeshesAreLeftOutOrRefused) {
    const std::string mesh = R"({"attributes": {"POSITION": 0}})";
    const SplatFile file = load(R"("primitives": [)", R"("primitives": [)" + mesh + ",");
    EXPECT_EQ(file.splats.size(), 1);
    EXPECT_THAT(file.notes, ElementsAre("meshes that are not splats are left out"));
    EXPECT_THAT(refusal(R"("primitives")", R"("primitives": [)" + mesh + R"(], "extras")"),
                HasSubstr("a mesh, not splats"));
}

TEST_F(Gltf, ABadOneIsToldWhy) {
    EXPECT_THAT(refusal(R"("mesh": 0)", R"("children": [0])"), HasSubstr("its own ancestor"));
    EXPECT_THAT(refusal(R"("mesh": 0)", R"("mesh": 3)"), HasSubstr("'meshes' has no entry 3"));
    EXPECT_THAT(refusal(":ROTATION", ":SPIN"), HasSubstr("no attribute ROTATION"));
    EXPECT_THAT(refusal(R"("count": 1)", R"("count": 4)"), HasSubstr("accessor 0 needs 48 bytes"));
    EXPECT_THAT(refusal("one%20splat.bin", "lost.bin"), HasSubstr("lost.bin: No such file"));
    EXPECT_THAT(refusal("one%20splat.bin", "data:;base64,AA*A"), HasSubstr("'*' is not a digit of base64"));
    EXPECT_THAT(refusal("{", R"({"extensionsRequired": ["EXT_meshopt_compression"],)"),
                HasSubstr("needs the extension EXT_meshopt_compression"));
}

}  // namespace
}  // namespace trine::test
