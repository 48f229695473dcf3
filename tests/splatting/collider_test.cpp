// Colliders and alignments of synthetic captures, against their true surfaces.
#include "trine/collider.h"

#include "splatting/alignment/alignment.h"
#include "splatting/arrays.h"
#include "tests/support/backends.h"
#include "tests/support/captures.h"
#include "tests/support/oracle.h"

namespace trine::test {
namespace {

/// A floor with a crate, and a table whose top is 0.5 m up.
Splats furnished_floor(float spacing) {
    Splats splats;
    add_floor(splats, 1, spacing);
    add_block(splats, {0.5f, 0.5f, 0.15f}, {0.2f, 0.2f, 0.15f}, spacing);
    add_block(splats, {-0.5f, 0.5f, 0.45f}, {0.3f, 0.3f, 0.05f}, spacing);
    add_block(splats, {-0.72f, 0.72f, 0.2f}, {0.05f, 0.05f, 0.2f}, spacing);
    return splats;
}

/// The heights at which a vertical line crosses the mesh, from the top.
std::vector<float> crossings(const ColliderMesh& mesh, float x, float y) {
    std::vector<float> heights;
    for (const auto& triangle : mesh.triangles) {
        Eigen::Matrix3f corners;
        for (int i = 0; i < 3; ++i) corners.col(i) = mesh.vertices[triangle[i]];
        if (std::abs(corners(0, 0) - x) > 0.2f || std::abs(corners(1, 0) - y) > 0.2f) continue;
        const Eigen::Vector3f z = corners.row(2);
        corners.row(2).setOnes();
        const Eigen::Vector3f weights = corners.inverse() * Eigen::Vector3f(x, y, 1);
        if ((weights.array() >= 0).all()) heights.push_back(weights.dot(z));
    }
    std::ranges::sort(heights, std::greater());
    return heights;
}

using Collider = OnBackend;
ON_EVERY_BACKEND(Collider);

TEST_P(Collider, HasTheTrueSurfacesWithoutFloatersOrHoles) {
    Splats splats = furnished_floor(0.02f);
    splatting::keep_if(
        splats, [&](std::size_t i) { return (splats.means[i] - Eigen::Vector3f(0.5f, -0.5f, 0)).norm() > 0.05f; });
    add_ball(splats, {-0.5f, -0.5f, 0.3f}, 0.02f, Eigen::Vector3f::Ones(), 0.9f);
    const ColliderMesh mesh = make_collider(splats, {.voxel = 0.025f, .device = {.backend = GetParam()}});
    const auto at_height = [](float height) { return testing::FloatNear(height, 0.003f); };
    EXPECT_THAT(crossings(mesh, 0.011f, -0.213f), testing::ElementsAre(at_height(0)));
    EXPECT_THAT(crossings(mesh, 0.503f, -0.501f), testing::ElementsAre(at_height(0))) << "the hole";
    EXPECT_THAT(crossings(mesh, -0.503f, -0.501f), testing::ElementsAre(at_height(0))) << "the floater";
    EXPECT_THAT(crossings(mesh, 0.503f, 0.501f), testing::ElementsAre(at_height(0.3f))) << "the crate";
    EXPECT_THAT(crossings(mesh, -0.453f, 0.451f), testing::ElementsAre(at_height(0.5f), at_height(0.4f), at_height(0)))
        << "the table";
}

// The shaft is 24 voxels wide, which is too wide for diffusion. The plug is level with the edge that diffusion has
// grown.
TEST(ColliderOfAPlace, PlugsAShaftThroughTheGround) {
    Splats splats;
    add_floor(splats, 1.1f, 0.03f);
    splatting::keep_if(splats, [&](std::size_t i) { return splats.means[i].norm() > 0.6f; });
    const ColliderMesh mesh = make_collider(splats, {.voxel = 0.05f, .device = {.backend = Backend::cpu}});
    for (const float x : {0.003f, 0.153f, 0.303f, 0.453f, 0.603f}) {
        const std::vector<float> heights = crossings(mesh, x, 0.011f);
        ASSERT_FALSE(heights.empty()) << x;
        EXPECT_NEAR(heights[0], 0, 0.05) << x;
    }
}

TEST(ColliderOfAnObject, EnclosesItsVolume) {
    Splats splats;
    add_globe(splats, {1, 2, 3}, 0.2f, 0.008f);
    const ColliderMesh mesh =
        make_collider(splats, {.voxel = 0.01f, .has_ground = false, .device = {.backend = Backend::cpu}});
    double volume = 0;
    const auto vertex = [&](int i) { return mesh.vertices[i].cast<double>().eval(); };
    for (const auto& [a, b, c] : mesh.triangles) volume += vertex(a).dot(vertex(b).cross(vertex(c))) / 6;
    EXPECT_NEAR(std::cbrt(volume * 3 / (4 * std::numbers::pi)), 0.2, 0.002);
}

TEST(ColliderOfAnObject, NamesWhatIsWrong) {
    const Splats splats = furnished_floor(0.1f);
    EXPECT_THAT([] { make_collider({}); }, throws<InputError>("no visible splat"));
    EXPECT_THAT([&] { make_collider(splats, {.voxel = -1}); }, throws<InputError>("positive"));
    EXPECT_THAT([&] { make_collider(splats, {.voxel = 1e-5f}); }, throws<InputError>("too many voxels"));
}

TEST(Aligning, FindsTheFloorTheScaleAndFreeSpaceInAnyPose) {
    for (int i = 0; i < 6; ++i) {
        const auto t = float(i);
        const Placement pose{{3 * t, -t, 7},
                             Eigen::Quaternionf(Eigen::AngleAxisf(1.1f * t, Eigen::Vector3f(1, t, 2 - t).normalized())),
                             std::pow(4.0f, t - 2)};
        Splats splats = furnished_floor(0.03f);
        transform(splats, pose);
        const splatting::Alignment found = splatting::align(splats, splatting::KnownLength{.metres = 0.5});
        const auto placed = [&](const Eigen::Vector3f& point) -> Eigen::Vector3d {
            return found.position +
                   found.rotation *
                       (found.scale * (pose.position + pose.rotation * (pose.scale * point)).cast<double>());
        };
        EXPECT_TRUE(found.floor.is_sure()) << i << ": " << found.floor.confidence;
        EXPECT_NEAR(found.scale * pose.scale, 1, 0.01) << i;
        for (const float x : {-1.0f, 1.0f}) EXPECT_NEAR(placed({x, x * x - 0.5f * x, 0}).z(), 0, 0.003) << i;
        EXPECT_NEAR(placed({-0.5f, 0.5f, 0.5f}).z(), 0.5, 0.005) << i;
        EXPECT_GT(found.clearance, 0.5) << i;
        EXPECT_GT(placed({0.5f, 0.5f, 0}).norm(), found.clearance + 0.15) << i;  // the crate
    }
}

TEST(Aligning, IsUnsureOfACloudAndOfACube) {
    Splats cube;
    add_block(cube, {0, 0, 0}, {1, 1, 1}, 0.05f);
    for (const Splats& splats : {cube, random_splats(3000, 0, 0.05f)})
        EXPECT_FALSE(splatting::align(splats, {}).floor.is_sure());
}

}  // namespace
}  // namespace trine::test
