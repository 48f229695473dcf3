// Moving, flipping, cropping and merging, against the laws that they must keep.
#include "tests/splatting/samples.h"
#include "tests/support/backends.h"
#include "tests/support/oracle.h"

namespace trine::test {
namespace {

using Eigen::Matrix3f;
using Eigen::Vector3f;
using ::testing::ElementsAre;

constexpr float edit_tolerance = 1e-5f;

/// From the table of Kerbl et al. 2023, which shares nothing with the product's Legendre functions.
Vector3f colour_along(const Splats& splats, std::size_t i, const Vector3f& direction) {
    const float x = direction.x(), y = direction.y(), z = direction.z(), xx = x * x, yy = y * y, zz = z * z;
    const float basis[] = {0.28209479f,
                           -0.48860251f * y,
                           0.48860251f * z,
                           -0.48860251f * x,
                           1.09254843f * x * y,
                           -1.09254843f * y * z,
                           0.31539157f * (2 * zz - xx - yy),
                           -1.09254843f * x * z,
                           0.54627422f * (xx - yy),
                           -0.59004359f * y * (3 * xx - yy),
                           2.89061144f * x * y * z,
                           -0.45704580f * y * (4 * zz - xx - yy),
                           0.37317633f * z * (2 * zz - 3 * xx - 3 * yy),
                           -0.45704580f * x * (4 * zz - xx - yy),
                           1.44530572f * z * (xx - yy),
                           -0.59004359f * x * (xx - 3 * yy)};
    Vector3f colour = Vector3f::Zero();
    for (std::size_t n = 0; n < splats.coefficients(); ++n) {
        colour += basis[n] * splats.harmonics[i * splats.coefficients() + n];
    }
    return colour;
}

/// The map takes x to `shift` + `size` `turn` x.
void expect_mapped(const Splats& before, const Splats& after, const Matrix3f& turn, float size, const Vector3f& shift) {
    ASSERT_EQ(after.size(), before.size());
    EXPECT_EQ(after.opacities, before.opacities);
    for (std::size_t i = 0; i < before.size(); ++i) {
        const Matrix3f covariance = size * size * turn * covariance_of(before, i) * turn.transpose();
        const Vector3f direction = before.means[i].normalized();
        EXPECT_LT((after.means[i] - (shift + size * turn * before.means[i])).norm(), edit_tolerance);
        EXPECT_TRUE(covariance_of(after, i).isApprox(covariance, edit_tolerance));
        EXPECT_LT((colour_along(after, i, turn * direction) - colour_along(before, i, direction)).norm(),
                  edit_tolerance);
    }
}

const Placement similarity{{1, -2, 3}, Eigen::Quaternionf(0.3f, -0.5f, 0.7f, 0.2f).normalized(), 2.5f};

TEST(Transform, KeepsTheColourThatIsSeenAlongATurnedDirection) {
    for (int degree = 0; degree <= Splats::highest_degree; ++degree) {
        const Splats before = random_splats(100, degree, 0.1f);
        Splats after = before;
        transform(after, similarity);
        expect_mapped(before, after, similarity.rotation.toRotationMatrix(), similarity.scale, similarity.position);
    }
}

TEST(Transform, GivesThePictureOfThePlacedSplats) {
    const Splats before = random_splats(100, 3, 0.2f);
    const Placement near_the_origin{{0.1f, 0, 0.2f}, similarity.rotation, 1.2f};
    Splats after = before;
    transform(after, near_the_origin);
    const Camera camera = camera_before(3, 48, 32);
    const Picture wanted = draw_by_definition({{before, near_the_origin}}, camera);
    EXPECT_GT(psnr(draw_by_definition({{after}}, camera).rgba, wanted.rgba), 100);
    EXPECT_LT(psnr(draw_by_definition({{before}}, camera).rgba, wanted.rgba), 30);
}

TEST(Flip, MirrorsShapesAndColoursAndUndoesItself) {
    const Splats before = random_splats(50, 3, 0.1f);
    for (int axes = 0; axes < 8; ++axes) {
        const Eigen::Vector3i signs(1 - 2 * (axes & 1), 1 - (axes & 2), 1 - (axes & 4) / 2);
        Splats after = before;
        flip(after, signs);
        expect_mapped(before, after, signs.cast<float>().asDiagonal(), 1, Vector3f::Zero());
        flip(after, signs);
        EXPECT_TRUE(after.means == before.means && after.rotations == before.rotations);
        EXPECT_TRUE(after.harmonics == before.harmonics);
    }
}

TEST(Crop, KeepsWhatIsInTheBoxOrOnItInOrder) {
    Splats splats = random_splats(4, 2, 0.1f);
    splats.means = {{2, 0, 0}, {1, 1, -1}, {0, 0, -1.001f}, {0, 0.5f, 0}};
    const Splats before = splats;
    crop(splats, {-Vector3f::Ones(), Vector3f::Ones()});
    EXPECT_THAT(splats.opacities, ElementsAre(before.opacities[1], before.opacities[3]));
    EXPECT_TRUE(splats.means[1] == before.means[3] && splats.scales[1] == before.scales[3]);
    EXPECT_TRUE(splats.rotations[1] == before.rotations[3]);
    EXPECT_TRUE(colour_along(splats, 1, similarity.position) == colour_along(before, 3, similarity.position));
    crop(splats, {});
    EXPECT_TRUE(splats.means.empty() && splats.harmonics.empty());
}

TEST(Merge, RaisesLowerDegreesWithoutChangingTheirColours) {
    Splats plain = random_splats(3, 1, 0.1f, 1), rich = random_splats(2, 3, 0.1f, 2);
    plain.antialiased = true;
    const Splats whole = merge({plain, {}, rich});
    ASSERT_EQ(whole.size(), 5);
    EXPECT_EQ(whole.degree, 3);
    EXPECT_TRUE(whole.antialiased);
    const Vector3f direction = similarity.position.normalized();
    for (std::size_t i = 0; i < whole.size(); ++i) {
        const auto& [part, j] = i < plain.size() ? std::pair(&plain, i) : std::pair(&rich, i - plain.size());
        EXPECT_TRUE(whole.means[i] == part->means[j] && whole.opacities[i] == part->opacities[j]);
        EXPECT_TRUE(covariance_of(whole, i) == covariance_of(*part, j));
        EXPECT_TRUE(colour_along(whole, i, direction) == colour_along(*part, j, direction));
    }
    EXPECT_EQ(merge({}).size(), 0);
}

TEST(Edits, RefuseBadArgumentsAndChangeNothing) {
    const Splats before = random_splats(3, 1, 0.1f);
    Splats splats = before;
    EXPECT_THAT([&] { transform(splats, {.scale = -1}); }, throws<InputError>("scale must be positive"));
    EXPECT_THAT([&] { transform(splats, {.rotation = {0, 0, 0, 0}}); }, throws<InputError>("rotation"));
    EXPECT_THAT([&] { flip(splats, {-1, 0, 1}); }, throws<InputError>("1 or -1"));
    EXPECT_THAT([&] { crop(splats, {Vector3f(NAN, 0, 0), Vector3f::Ones()}); }, throws<InputError>("corners"));
    EXPECT_TRUE(splats.means == before.means);
    splats.harmonics.pop_back();
    EXPECT_THAT([&] { merge({before, splats}); }, throws<InputError>("3 means need 12 harmonics"));
}

}  // namespace
}  // namespace trine::test
